// The optical properties of a detector as kernels read them. Materials and surfaces keep the Detector's indices.
#pragma once

#include <cstring>
#include <type_traits>

#include "optics/curves.hpp"
#include "optics/light.hpp"
#include "optics/spectrum.hpp"

namespace lucerna {

/// What a photon keeps about its material, at its energy.
struct Medium {
    float index;          ///< 0 without RINDEX
    float inverse_speed;  ///< ns/mm
    float attenuation;    ///< 1/mm, of all bulk processes together; finite, and 0 if there are none
    float absorption;     ///< 1/mm, the part that is due to ABSLENGTH
};

/// The columns of a material's curves. Lengths are what Geant4 interpolates; a process that is absent has infinity.
namespace material_column {
enum Common { index, speed, absorption, rayleigh };
enum Extra { mie, wls, wls2, reemission };
}  // namespace material_column

/// The columns of a surface's curves. A complex index has its real part in place of the reflectivity. The gap index
/// is that behind back paint, or that of a coating.
namespace surface_column {
enum Common { reflectivity, transmittance, efficiency, imaginary_index };
enum Extra { spike, lobe, backscatter, gap_index };
}  // namespace surface_column

/// A run of OpticsView::spectrum_points.
struct SpectrumRange {
    std::uint32_t first = 0, count = 0;
};

/// One wavelength-shifting process.
struct Shifter {
    SpectrumRange spectrum;
    float mean = -1;  ///< of the Poisson number of photons that it emits; negative if it always emits one
    float delay = 0;  ///< ns

    LUCERNA_HD bool is_poisson() const { return mean >= 0; }
};

/// What a material has besides its curves.
struct MaterialRecord {
    float mie_forward_g = 0, mie_backward_g = 0, mie_forward_fraction = 1;
    Shifter shifters[2];
    SpectrumRange reemission;
    std::uint32_t first_component = 0, component_count = 0;  ///< in OpticsView::components
};

/// Geant4's types, models and finishes, reduced to what they do.
struct SurfaceRecord {
    enum class Kind : std::uint8_t {
        dielectric,    ///< refracts between the two materials
        reflector,     ///< a metal or front paint
        back_painted,  ///< refracts into a gap, with paint behind it
        // The rest need the extended physics.
        lut,
        davis,
        dichroic,
        coated,
    };
    enum class Facets : std::uint8_t { none, unified, glisur };

    Grid grid;
    Kind kind = Kind::dielectric;
    bool needs_full_physics = false;  ///< if not, it is smooth and nothing below matters
    Facets facets = Facets::none;
    bool mixes_reflections = false;  ///< draws spike, lobe, backscatter or Lambertian by the unified constants
    bool complex_index = false;
    bool diffuse_paint = false;  ///< of a back-painted surface
    bool tunnels = true;         ///< of a coating: light may cross it beyond its critical angle
    float spread = 0;            ///< sigma alpha, or 1 - polish
    float upright_fraction = 0;  ///< of a two-dimensional Gaussian of width `spread`, within a right angle
    float roughness_nm = 0;      ///< SURFACEROUGHNESS
    float thickness_nm = 0;      ///< of a coating
    std::uint32_t table = 0;     ///< where its SurfaceTable begins in OpticsView::surface_words

    LUCERNA_HD bool is_extended() const { return kind >= Kind::lut; }
};

/// The measurements of a surface: floats and integers, laid out as its model's header says.
struct SurfaceTable {
    const std::uint32_t* words;

    LUCERNA_HD float number(std::uint32_t at) const {
        float value = 0;
        memcpy(&value, words + at, sizeof value);
        return value;
    }
    /// Among `count` rising numbers from `first` on, the place of the first that reaches `value`, or else of the last.
    LUCERNA_HD std::uint32_t first_at_least(std::uint32_t first, std::uint32_t count, float value) const {
        std::uint32_t low = 0, high = count - 1;
        while (low < high) {
            const std::uint32_t middle = (low + high) / 2;
            if (number(first + middle) < value) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
};

/// How often a photon has drawn each share of a surface in one visit. Derivatives need it; transport passes null.
struct ShareDraws {
    std::uint32_t reflected = 0, transmitted = 0, absorbed = 0;

    /// `excess` is the uniform draw less the reflectivity.
    LUCERNA_HD static void note(ShareDraws* draws, float excess, float transmittance) {
        if (draws != nullptr)
            ++(excess <= 0 ? draws->reflected : excess <= transmittance ? draws->transmitted : draws->absorbed);
    }
};

/// The probabilities of a surface, at one energy.
struct Coating {
    float reflectivity, transmittance, efficiency;

    /// The end of a photon that it absorbs.
    LUCERNA_HD Flag stop(Random& random) const {
        return random.uniform() < efficiency ? Flag::detect : Flag::surface_absorb;
    }
};

/// A length of zero acts at once, but its rate must stay finite.
LUCERNA_HD float rate_of(float length) { return 1.0f / max(length, 1e-12f); }

/// Borrows the tables of an Optics, on the host or a device.
struct OpticsView {
    Curves curves;
    Span<const Grid> material_grids;
    Span<const MaterialRecord> materials;
    Span<const SurfaceRecord> surfaces;
    Span<const SpectrumRange> components;
    Span<const SpectrumPoint> spectrum_points;
    Span<const std::uint32_t> surface_words;
    bool exponential_wls_delay = false;

    LUCERNA_HD Medium medium(std::uint32_t material, float energy_ev) const {
        namespace column = material_column;
        const Segment& segment = curves.find(material_grids[material], energy_ev);
        const float offset = energy_ev - segment.anchor;
        const Lines lines = segment.lines;
        const float absorption = rate_of(lines.at(column::absorption, offset));
        float attenuation = absorption + rate_of(lines.at(column::rayleigh, offset));
        if (segment.extra != kNone) {
            const Lines extra = curves.extras[segment.extra];
            for (int k = column::mie; k <= column::wls2; ++k) attenuation += rate_of(extra.at(k, offset));
        }
        return {lines.at(column::index, offset), 1.0f / lines.at(column::speed, offset), attenuation, absorption};
    }

    LUCERNA_HD Spectrum spectrum(SpectrumRange range) const { return spectrum_points.slice(range.first, range.count); }

    /// `component` counts from 1. Empty if the material has no such component.
    LUCERNA_HD Spectrum scintillation_spectrum(std::uint32_t material, std::uint32_t component) const {
        const MaterialRecord& record = materials[material];
        if (component == 0 || component > record.component_count) return {};
        return spectrum(components[record.first_component + component - 1]);
    }
};
static_assert(std::is_trivially_copyable_v<OpticsView>);

}  // namespace lucerna
