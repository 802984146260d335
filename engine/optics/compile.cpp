#include "optics/compile.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "optics/properties.hpp"

namespace lucerna {
namespace {

/// Within these, Fresnel's terms neither overflow nor vanish. An index of 0 reflects totally, as it does in Geant4.
constexpr double kMinIndex = 1e-3, kGreatestIndex = 1e3;

std::string located(const std::string& origin, const std::string& text) {
    return origin.empty() ? text : origin + ": " + text;
}

bool is_table(const Property& property) {
    const auto is_nan = [](double x) { return std::isnan(x); };
    return property.values.size() == max<std::size_t>(property.energies.size(), 1) &&
           std::ranges::none_of(property.values, is_nan) && std::ranges::none_of(property.energies, is_nan) &&
           std::ranges::is_sorted(property.energies);
}

}  // namespace

Property clamped(Property property, double low, double high) {
    for (double& value : property.values) value = clamp(value, low, high);
    return property;
}

Property constant_curve(double value) { return {.values = {value}}; }

PropertyReader::PropertyReader(std::string_view kind, std::string_view name, std::string origin,
                               const Properties& properties)
    : subject_(fmt::format("{} '{}'", kind, display_name(name))), origin_(std::move(origin)), properties_(properties) {
    for (const Property& property : properties) {
        if (is_table(property)) continue;
        throw InputError("{} is not a table of numbers; give one value, or one for each energy in ascending order",
                         located(property.origin, property.name + " of " + subject_));
    }
}

Property PropertyReader::curve(std::string_view name, double fallback) {
    const Property* property = find_property(properties_, name);
    if (property == nullptr) return constant_curve(fallback);
    return clamped(*property, -kGreatestValue, kGreatestValue);
}

Property PropertyReader::index(std::string_view name) {
    Property index = curve(name, 0);
    if (!has(name)) return index;
    const auto [least, greatest] = std::ranges::minmax(index.values);
    if (least < kMinIndex || greatest > kGreatestIndex) {
        note(index, fmt::format("runs from {:g} to {:g}; it is held between {} and {}", least, greatest, kMinIndex,
                                kGreatestIndex));
    }
    return clamped(index, kMinIndex, kGreatestIndex);
}

Property PropertyReader::length(std::string_view name) {
    Property length = curve(name, HUGE_VAL);
    if (std::ranges::min(length.values) < 0) note(length, "is negative in places; there it acts as a length of zero");
    return length;
}

Property PropertyReader::probability(std::string_view name, double fallback) {
    Property probability = curve(name, fallback);
    const auto [least, greatest] = std::ranges::minmax(probability.values);
    if (least < 0 || greatest > 1) {
        note(probability,
             fmt::format("runs from {:g} to {:g}, but is a fraction; it acts as 0 or 1 where it lies outside", least,
                         greatest));
    }
    return probability;
}

std::optional<double> PropertyReader::constant(std::string_view name, double low, double high) {
    const Property* property = find_property(properties_, name);
    if (property == nullptr) return std::nullopt;
    const double given = property->at(kNominalEnergy), value = clamp(given, low, high);
    if (!is_flat(*property)) note(*property, fmt::format("should be a constant; it is read at {} eV", kNominalEnergy));
    if (value != given) note(*property, fmt::format("is {:g}, which is out of range; {:g} is used", given, value));
    return value;
}

void PropertyReader::note(std::string_view text) {
    notes_.push_back(located(origin_, fmt::format("{} {}", subject_, text)));
}

void PropertyReader::note(const Property& property, std::string_view text) {
    notes_.push_back(located(property.origin, fmt::format("{} of {} {}", property.name, subject_, text)));
}

}  // namespace lucerna
