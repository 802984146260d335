#include "io/table_units.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "core/text.hpp"
#include "core/words.hpp"

namespace lucerna {

std::optional<TableUnit> find_table_unit(std::string_view spelling) {
    using enum Measure;
    struct Spelt {
        std::string_view spellings;
        TableUnit unit;
    };
    static constexpr auto kUnits =
        std::to_array<Spelt>({{"angstrom angstroms \u00c5", {length, 0.1}},
                              {"nm nanometre nanometres nanometer nanometers", {length, 1}},
                              {"um \u00b5m \u03bcm micron microns", {length, 1e3}},
                              {"mm millimetre millimetres millimeter millimeters", {length, 1e6}},
                              {"cm centimetre centimetres centimeter centimeters", {length, 1e7}},
                              {"in inch inches", {length, 25.4e6}},
                              {"ft feet", {length, 304.8e6}},
                              {"m metre metres meter meters", {length, 1e9}},
                              {"km", {length, 1e12}},
                              {"ps", {time, 1}},
                              {"ns nsec nanoseconds", {time, 1e3}},
                              {"us \u00b5s \u03bcs", {time, 1e6}},
                              {"ms", {time, 1e9}},
                              {"s sec seconds", {time, 1e12}},
                              {"ev", {energy, 1}},
                              {"kev", {energy, 1e3}},
                              {"mev", {energy, 1e6}},
                              {"gev", {energy, 1e9}},
                              {"tev", {energy, 1e12}},
                              {"mrad", {angle, 0.18 / std::numbers::pi}},
                              {"deg degree degrees \u00b0", {angle, 1}},
                              {"rad radian radians", {angle, 180 / std::numbers::pi}},
                              {"% percent pct", {fraction, 1}}});
    const std::string wanted = lower_case(spelling);
    for (const auto& [spellings, unit] : kUnits) {
        if (std::ranges::count(split_list(spellings, ' '), wanted) > 0) return unit;
    }
    return std::nullopt;
}

double conversion(TableUnit from, std::string_view to) { return from.size / find_table_unit(to)->size; }

}  // namespace lucerna
