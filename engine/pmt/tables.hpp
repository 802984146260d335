// The kinds of tube as kernels read them, and what one window does to light. Scans and transport share all of it.
#pragma once

#include <vector>

#include "core/arena.hpp"
#include "optics/curves.hpp"
#include "optics/thin_film.hpp"

namespace lucerna {

struct LayerRecord {
    Grid grid;        ///< n and k
    float thickness;  // nm
};

struct CategoryRecord {
    Grid qe, ce_theta, ce_cos;
    std::uint32_t first_layer;
    std::uint32_t film_count;  ///< they lie between the glass, which is the first layer, and the vacuum
    bool small;                ///< it has no layers
    bool measured_in_air;
};

struct PmtTube {
    std::uint32_t category = kNone;
    float qe_scale = 1;
    float glass_thickness = 0;  ///< mm at the apex; known only where its QE needs it
};

/// Angles, in degrees, and cosines are stored with this added, since the abscissa of a Grid must be positive.
inline constexpr float kAngleShift = 2;

/// Borrows PmtTables, on the host or a device.
struct PmtView {
    Curves curves;
    Span<const CategoryRecord> categories;
    Span<const LayerRecord> layers;

    LUCERNA_HD float value(Grid grid, float x) const {
        const Segment& segment = curves.find(grid, x);
        return segment.lines.at(0, x - segment.anchor);
    }

    /// Layer 0 is the glass, and the one after the films is the vacuum.
    LUCERNA_HD Film layer(const CategoryRecord& category, std::uint32_t layer, float energy_ev) const {
        const LayerRecord& record = layers[category.first_layer + layer];
        const Segment& segment = curves.find(record.grid, energy_ev);
        const float offset = energy_ev - segment.anchor;
        return {{segment.lines.at(0, offset), max(segment.lines.at(1, offset), 0.0f)}, record.thickness};
    }

    /// The collection efficiency at this cosine of the polar angle, from the table against the angle.
    LUCERNA_HD float collection(const CategoryRecord& category, float cos_theta) const {
        return value(category.ce_theta, std::acos(clamp(cos_theta, -1.0f, 1.0f)) * float(180 / kPi) + kAngleShift);
    }
};

/// One tube's window at one wavelength.
struct PmtWindow {
    const PmtView& tables;
    PmtTube tube;
    float wavelength;
    float glass, vacuum;  ///< the indices on each side of the films

    LUCERNA_HD const CategoryRecord& category() const { return tables.categories[tube.category]; }
    LUCERNA_HD float energy_ev() const { return float(kHc) / wavelength; }
    LUCERNA_HD float qe() const { return tube.qe_scale * tables.value(category().qe, energy_ev()); }

    /// `cosine` is that of the angle of incidence, in the medium that the light comes from.
    LUCERNA_HD PolarisedPowers powers(float cosine, bool from_glass) const {
        const std::uint32_t count = category().film_count;
        const auto films = [&](std::uint32_t j) {
            return tables.layer(category(), from_glass ? j + 1 : count - j, energy_ev());
        };
        return solve_films({from_glass ? glass : vacuum, cosine, wavelength}, films, count,
                           {from_glass ? vacuum : glass, 0});
    }

    /// As a whole tube in a medium of this index shows them: the glass is clear, and too thick to interfere.
    LUCERNA_HD PolarisedPowers powers_through_glass(float medium, float cosine) const {
        const PlaneWave wave(medium, cosine, wavelength);
        const PolarisedPowers face = solve_films(wave, NoFilms{}, 0, {glass, 0});
        const PolarisedPowers films = powers(wave.normal_index(Complex{glass, 0}).re / glass, true);
        const auto together = [](Powers outer, Powers inner) {
            const float arriving = outer.transmitted / max(1.0f - outer.reflected * inner.reflected, 1e-12f);
            return Powers{outer.reflected + arriving * inner.reflected * outer.transmitted,
                          arriving * inner.transmitted};
        };
        return {together(face.s, films.s), together(face.p, films.p)};
    }

    /// The fraction of the light of a QE measurement that the films absorb, given their powers at normal incidence and
    /// the fraction of a normal beam that crosses the glass once.
    LUCERNA_HD float absorbed_in_measurement(Powers normal, float clarity) const {
        if (!category().measured_in_air) return normal.absorbed();
        const float face = square((glass - 1) / (glass + 1));
        return normal.absorbed() * (1 - face) * clarity / (1 - face * normal.reflected * square(clarity));
    }

    /// The probability that a photon from the glass frees an electron, once absorbed.
    LUCERNA_HD float conversion(float clarity = 1) const {
        return min(qe() / max(absorbed_in_measurement(powers(1, true).s, clarity), 1e-30f), 1.0f);
    }
};

/// A window between the tube's own glass and a true vacuum.
LUCERNA_HD PmtWindow own_window(const PmtView& tables, PmtTube tube, float wavelength) {
    const Film glass = tables.layer(tables.categories[tube.category], 0, float(kHc) / wavelength);
    return {tables, tube, wavelength, glass.index.re, 1};
}

struct PmtCategory;

/// Where the compiled categories lie in an arena.
class PmtTables {
public:
    PmtTables() = default;
    PmtTables(const std::vector<PmtCategory>& categories, Arena& arena);

    /// `base` is the start of a copy of the arena, on the host or a device.
    PmtView view(const std::byte* base) const;

private:
    Table<std::uint32_t> bins_;
    Table<Segment> segments_;
    Table<CategoryRecord> categories_;
    Table<LayerRecord> layers_;
};

}  // namespace lucerna
