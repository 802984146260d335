#include <fmt/format.h>

#include <algorithm>

#include "optics/compile.hpp"
#include "optics/properties.hpp"
#include "optics/scintillation.hpp"

namespace lucerna {
namespace {

constexpr double kMinSpeed = 1e-6;  // mm/ns

SpectrumRange add_spectrum(const Property& property, OpticsTables& tables) {
    const Property finite = clamped(property, 0, std::numeric_limits<double>::max());
    const std::vector<SpectrumPoint> points = integrate_spectrum(finite.energies, finite.values);
    const SpectrumRange range{std::uint32_t(tables.spectrum_points.size()), std::uint32_t(points.size())};
    tables.spectrum_points.insert(tables.spectrum_points.end(), points.begin(), points.end());
    return range;
}

void read_mie(PropertyReader& reader, MaterialRecord& record) {
    if (!reader.has("MIEHG")) return;
    const auto read = [&](std::string_view name, double low, double fallback) {
        if (!reader.has(name)) reader.note(fmt::format("has MIEHG but no {}; {} is used", name, fallback));
        return float(reader.constant(name, low, 1).value_or(fallback));
    };
    record.mie_forward_g = read("MIEHG_FORWARD", -1, 0);
    record.mie_backward_g = read("MIEHG_BACKWARD", -1, 0);
    record.mie_forward_fraction = read("MIEHG_FORWARD_RATIO", 0, 1);
}

/// `suffix` is "" or "2".
Shifter read_shifter(const Material& material, const std::string& suffix, PropertyReader& reader,
                     OpticsTables& tables) {
    if (!reader.has("WLSABSLENGTH" + suffix)) return {};
    const Property* spectrum = find_property(material.properties, "WLSCOMPONENT" + suffix);
    const SpectrumRange range = spectrum != nullptr ? add_spectrum(*spectrum, tables) : SpectrumRange{};
    if (range.count == 0) {
        reader.note(fmt::format("has WLSABSLENGTH{0} but no light in a WLSCOMPONENT{0}; it only absorbs", suffix));
        return {};
    }
    const double mean = reader.constant("WLSMEANNUMBERPHOTONS" + suffix, 0, kGreatestValue).value_or(-1);
    const std::optional<double> delay = reader.constant("WLSTIMECONSTANT" + suffix, 0, kGreatestValue);
    if (!delay) reader.note(fmt::format("has no WLSTIMECONSTANT{}; it emits shifted light at once", suffix));
    return {range, float(mean), float(delay.value_or(0))};
}

void read_scintillation(const Material& material, PropertyReader& reader, MaterialRecord& record,
                        OpticsTables& tables) {
    record.first_component = std::uint32_t(tables.components.size());
    const Scintillation scintillation = scintillation_of(material);
    for (const ScintillationComponent& component : scintillation.components) {
        tables.components.push_back(add_spectrum(component.spectrum, tables));
        if (record.reemission.count == 0) record.reemission = tables.components.back();
        ++record.component_count;
        if (scintillation.emits() && component.fraction > 0 && component.decay_time == 0) {
            reader.note(fmt::format("has no decay time for {}; that light is prompt", component.spectrum.name));
        }
    }
}

Property read_reemission(const MaterialRecord& record, PropertyReader& reader) {
    Property probability = reader.probability("REEMISSIONPROB", 0);
    if (record.reemission.count > 0 || std::ranges::max(probability.values) <= 0) return probability;
    reader.note("has REEMISSIONPROB but no scintillation spectrum; it does not re-emit");
    return constant_curve(0);
}

Property read_rayleigh(const Material& material, PropertyReader& reader) {
    const std::optional<Property> length = rayleigh_length(material);
    return length && !reader.has("RAYLEIGH") ? clamped(*length, 0, kGreatestValue) : reader.length("RAYLEIGH");
}

Property read_speed(const Material& material, PropertyReader& reader) {
    const Property* given = find_property(material.properties, "GROUPVEL");
    if (given != nullptr && std::ranges::min(given->values) <= 0) {
        reader.note("has a GROUPVEL that is not positive; the speed is derived from RINDEX instead");
    }
    return clamped(group_velocity(material), kMinSpeed, kGreatestValue);
}

}  // namespace

bool compile_material(const Material& material, bool reemission, PropertyReader& reader, OpticsTables& tables) {
    MaterialRecord record;
    read_mie(reader, record);
    record.shifters[0] = read_shifter(material, "", reader, tables);
    record.shifters[1] = read_shifter(material, "2", reader, tables);
    read_scintillation(material, reader, record, tables);
    if (reader.has("REALRINDEX") && reader.has("IMAGINARYRINDEX")) {
        reader.note("has a complex index, which counts only on a surface; light in the material goes by RINDEX");
    }

    // In the order of material_column.
    std::vector<Property> columns{
        reader.index("RINDEX"),         read_speed(material, reader),
        reader.length("ABSLENGTH"),     read_rayleigh(material, reader),
        reader.length("MIEHG"),         reader.length("WLSABSLENGTH"),
        reader.length("WLSABSLENGTH2"), reemission ? read_reemission(record, reader) : constant_curve(0)};
    const bool needs_full_physics = reader.has("MIEHG") || reader.has("WLSABSLENGTH") || reader.has("WLSABSLENGTH2") ||
                                    std::ranges::max(columns.back().values) > 0;
    if (!needs_full_physics) columns.resize(4);
    tables.material_grids.push_back(tables.curves.add(columns));
    tables.materials.push_back(record);
    return needs_full_physics;
}

}  // namespace lucerna
