#include "source/genstep_builder.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "optics/scintillation.hpp"

namespace lucerna {
namespace {

using Kind = LightSource::Kind;
using Points = std::vector<SpectrumPoint>;

constexpr float kUsualWavelength = 420;
constexpr std::size_t kMaxCopies = 2'000'000;

/// Linear between its points. A Spectrum is flat between its own, so each interval is cut into many.
Points tabulated_spectrum(std::vector<double> wavelengths, std::vector<double> values) {
    if (wavelengths.front() < wavelengths.back()) {
        std::ranges::reverse(wavelengths);
        std::ranges::reverse(values);
    }
    const std::size_t cuts = max<std::size_t>(1024 / wavelengths.size(), 4);
    std::vector<double> integral{0};
    Points points{{float(kHc / wavelengths[0]), 0}};
    for (std::size_t i = 1; i < wavelengths.size(); ++i) {
        const double width = (wavelengths[i - 1] - wavelengths[i]) / double(cuts);
        for (std::size_t cut = 1; cut <= cuts; ++cut) {
            integral.push_back(integral.back() +
                               width * std::lerp(values[i - 1], values[i], (double(cut) - 0.5) / double(cuts)));
            points.push_back({float(kHc / (wavelengths[i - 1] - double(cut) * width)), 0});
        }
    }
    for (std::size_t i = 0; i < points.size(); ++i) points[i].fraction_below = float(integral[i] / integral.back());
    return points;
}

/// All of a material's components, each with its fraction. Empty if it has none.
Points scintillation_spectrum(const Material& material) {
    std::vector<std::pair<Points, double>> parts;
    std::set<float> energies;
    for (const ScintillationComponent& component : scintillation_of(material).components) {
        if (component.fraction == 0) continue;
        const Points part = integrate_spectrum(component.spectrum.energies, component.spectrum.values);
        for (const SpectrumPoint& point : part) energies.insert(point.energy_ev);
        energies.insert(std::nextafter(part[0].energy_ev, 0.0f));  // below a line, should it be one
        parts.emplace_back(part, component.fraction);
    }
    Points points;
    for (const float energy : energies) {
        double below = 0;
        for (const auto& [part, fraction] : parts)
            below += fraction * fraction_below({part.data(), part.size()}, energy);
        points.push_back({energy, float(below)});
    }
    if (!points.empty()) points.back().fraction_below = 1;
    return points;
}

/// `materials` are those that the source lies in.
std::string choose_colour(SourceGenstep& params, const LightSource& source, const std::set<std::uint32_t>& materials,
                          const Survey& survey, SourceTables& tables) {
    Points points;
    std::string name = "its own spectrum";
    if (!source.spectrum_wavelengths.empty()) {
        points = tabulated_spectrum(source.spectrum_wavelengths, source.spectrum_intensities);
    } else if (source.wavelength == 0) {
        for (const std::uint32_t material : materials) {
            points = scintillation_spectrum(survey.scene().detector().materials[material]);
            name = fmt::format("the scintillation spectrum of {}", survey.material_name(material));
            if (!points.empty() && materials.size() > 1) {
                throw InputError("'{}' is of several materials, so {} cannot serve; give a wavelength or a spectrum",
                                 source.volume, name);
            }
        }
    }
    if (points.empty()) {
        params.wavelength = source.wavelength > 0 ? float(source.wavelength) : kUsualWavelength;
        return fmt::format("at {:g} nm", params.wavelength);
    }
    params.spectrum = {std::uint32_t(tables.spectra.size()), std::uint32_t(points.size())};
    tables.spectra.insert(tables.spectra.end(), points.begin(), points.end());
    return fmt::format("with {} (median {:.0f} nm)", name,
                       kHc / energy_at_fraction({points.data(), points.size()}, 0.5f));
}

/// Leaves out a copy within another of the same material, which already covers it.
std::vector<Copy> copies_to_fill(const std::string& name, const Survey& survey) {
    std::vector<Copy> found = survey.find_copies(name, kMaxCopies + 1), kept;
    if (found.size() > kMaxCopies)
        throw InputError("'{}' fits more than {} volumes; fill one that holds them", name, kMaxCopies);
    std::vector<std::size_t> above;
    for (Copy& copy : found) {
        std::erase_if(above, [&](std::size_t i) {
            return std::ranges::mismatch(kept[i].path, copy.path).in1 != kept[i].path.end();
        });
        const auto covers = [&](std::size_t i) {
            return survey.material_of(kept[i].volume) == survey.material_of(copy.volume);
        };
        if (std::ranges::any_of(above, covers)) continue;
        above.push_back(kept.size());
        kept.push_back(std::move(copy));
    }
    return kept;
}

void check_can_be_hit(Span<const FilledCopy> copies, const std::string& name, const Survey& survey) {
    constexpr int kHitsWanted = 16;  // in a quarter of the tries that each photon has
    Random random(0, 0, 0);
    int hits = 0;
    for (std::uint32_t tries = 0; tries < kMaxFillTries / 4 && hits < kHitsWanted; ++tries) {
        const FilledCopy& copy = choose_copy(copies, random);
        if (survey.in_own_material(copy.volume, point_in_box(copy, random))) ++hits;
    }
    if (hits < kHitsWanted) {
        throw InputError(
            "the material of '{}' takes up too little of its bounding box to be filled; use a disc or input photons",
            name);
    }
}

/// Returns the materials filled.
std::set<std::uint32_t> fill_with_light(SourceGenstep& params, const std::string& name, const Survey& survey,
                                        SourceTables& tables) {
    const std::vector<Copy> copies = copies_to_fill(name, survey);
    const auto box_volume = [&](const Copy& copy) {
        const Bounds& box = survey.scene().geometry().bounds(copy.volume);
        return box.empty() ? 0 : box.size().x * box.size().y * box.size().z;
    };
    double total = 0, below = 0;
    for (const Copy& copy : copies) total += box_volume(copy);
    if (!(total > 0)) throw InputError("'{}' has no volume to fill", name);

    const Fill fill{std::uint32_t(tables.copies.size()), std::uint32_t(copies.size())};
    std::set<std::uint32_t> materials;
    for (const Copy& copy : copies) {
        const Bounds& box = survey.scene().geometry().bounds(copy.volume);
        const auto& rows = copy.pose.rows;
        tables.copies.push_back({{to_float(rows[0]), to_float(rows[1]), to_float(rows[2])},
                                 to_wide(copy.pose.shift),
                                 to_float(box.low),
                                 to_float(box.size()),
                                 copy.volume,
                                 std::uint32_t(min(0x1p32 * below / total, 0x1p32 - 1))});
        below += box_volume(copy);
        materials.insert(survey.material_of(copy.volume));
    }
    check_can_be_hit({&tables.copies[fill.first], fill.count}, name, survey);
    params.fill = std::uint32_t(tables.fills.size());
    tables.fills.push_back(fill);
    return materials;
}

SourceGenstep::Shape shape_of(Kind kind) {
    switch (kind) {
        case Kind::beam: return SourceGenstep::Shape::beam;
        case Kind::cone: return SourceGenstep::Shape::cone;
        case Kind::disc: return SourceGenstep::Shape::disc;
        case Kind::sphere: return SourceGenstep::Shape::ball;
        case Kind::volume: return SourceGenstep::Shape::volume;
        default: return SourceGenstep::Shape::point;
    }
}

}  // namespace

Fill fill_volume(const std::string& name, const Survey& survey, SourceTables& tables) {
    SourceGenstep unused{};
    fill_with_light(unused, name, survey, tables);
    return tables.fills.back();
}

BuiltSource build_source_genstep(const LightSource& source, const Survey& survey, SourceTables& tables) {
    SourceGenstep params{.centre = to_wide(source.position),
                         .axis = to_float(source.direction),
                         .polarisation = source.polarisation ? to_float(normalize(*source.polarisation)) : Vec3{},
                         .time = float(source.time),
                         .pulse_width = float(source.pulse_width),
                         .shape = shape_of(source.kind),
                         .pulse = SourceGenstep::Pulse(source.pulse)};
    if (uses(source, "radius")) params.size = float(source.radius);
    if (source.kind == Kind::cone) params.size = float(2 * square(std::sin(source.half_angle_deg * kPi / 360)));
    const std::set<std::uint32_t> materials =
        source.kind == Kind::volume ? fill_with_light(params, source.volume, survey, tables)
                                    : std::set{survey.material_of(survey.volume_at(source.position, source.direction))};
    std::string colour = choose_colour(params, source, materials, survey, tables);
    return {make_genstep(Gencode::light_source, 0, params), std::move(colour)};
}

}  // namespace lucerna
