#include "gdml/units.hpp"

#include <string>
#include <unordered_map>

#include "core/math.hpp"
#include "core/text.hpp"

namespace lucerna::gdml {
namespace {

constexpr double kMetre = 1e3, kSecond = 1e9, kDegree = kPi / 180, kParsec = 3.0856775807e19;
constexpr double kCoulomb = 1 / 1.602176634e-19, kJoule = 1e-6 * kCoulomb, kVolt = 1e-6;
constexpr double kKilogram = kJoule * kSecond * kSecond / (kMetre * kMetre);
constexpr double kPascal = kJoule / (kMetre * kMetre * kMetre), kAmpere = kCoulomb / kSecond;
constexpr double kWeber = kVolt * kSecond, kTesla = kWeber / (kMetre * kMetre), kFarad = kCoulomb / kVolt;

struct Spellings {
    std::string_view names;  ///< separated by spaces
    double value;
};

using Table = std::unordered_map<std::string_view, double>;

Table make_table(std::initializer_list<Spellings> rows) {
    Table table;
    for (auto [names, value] : rows) {
        for (std::size_t end = 0; end != std::string_view::npos; names.remove_prefix(end + 1)) {
            end = names.find(' ');
            table.emplace(names.substr(0, end), value);
        }
    }
    return table;
}

std::optional<double> find(const Table& table, std::string_view name) {
    const auto found = table.find(name);
    return found == table.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::optional<double> built_in_value(std::string_view name) {
    // clang-format off
    static const Table table = make_table({
        {"pi", kPi}, {"e", std::numbers::e}, {"gamma", std::numbers::egamma},
        {"radian rad steradian sr", 1}, {"milliradian mrad", 1e-3}, {"degree deg", kDegree},
        {"parsec pc", kParsec}, {"kilometer km", 1e6}, {"meter metre m", kMetre}, {"decimeter", 100},
        {"centimeter cm", 10}, {"millimeter mm", 1}, {"micrometer micron um", 1e-3}, {"nanometer nm", 1e-6},
        {"angstrom", 1e-7}, {"fermi", 1e-12},
        {"kilometer2 km2", 1e12}, {"meter2 m2", 1e6}, {"centimeter2 cm2", 100}, {"millimeter2 mm2", 1},
        {"barn", 1e-22}, {"millibarn mbarn", 1e-25}, {"microbarn", 1e-28}, {"nanobarn", 1e-31}, {"picobarn", 1e-34},
        {"kilometer3 km3", 1e18}, {"meter3 m3", 1e9}, {"liter litre L", 1e6}, {"centiliter cL", 1e4},
        {"centimeter3 cm3 cc milliliter mL", 1e3}, {"millimeter3 mm3", 1},
        {"year", 365 * 86400 * kSecond}, {"day", 86400 * kSecond}, {"hour", 3600 * kSecond}, {"minute", 60 * kSecond},
        {"second s", kSecond}, {"millisecond ms", 1e6}, {"microsecond us", 1e3}, {"nanosecond ns", 1},
        {"picosecond ps", 1e-3},
        {"hertz Hz becquerel Bq", 1e-9}, {"kilohertz kHz kilobecquerel kBq", 1e-6},
        {"megahertz MHz megabecquerel MBq", 1e-3}, {"gigabecquerel GBq", 1},
        {"curie Ci", 37}, {"millicurie mCi", 37e-3}, {"microcurie uCi", 37e-6},
        {"kilogram kg", kKilogram}, {"gram g", 1e-3 * kKilogram}, {"milligram mg", 1e-6 * kKilogram},
        {"electronvolt eV", 1e-6}, {"kiloelectronvolt keV", 1e-3}, {"megaelectronvolt MeV", 1},
        {"gigaelectronvolt GeV", 1e3}, {"teraelectronvolt TeV", 1e6}, {"petaelectronvolt PeV", 1e9},
        {"joule J", kJoule}, {"kilojoule kJ", 1e3 * kJoule}, {"megajoule MJ", 1e6 * kJoule},
        {"gigajoule GJ", 1e9 * kJoule}, {"newton N", kJoule / kMetre}, {"kilonewton kN", kJoule},
        {"watt W", kJoule / kSecond}, {"kilowatt kW", 1e3 * kJoule / kSecond}, {"megawatt MW", 1e6 * kJoule / kSecond},
        {"pascal Pa", kPascal}, {"kilobar kbar", 1e8 * kPascal}, {"bar", 1e5 * kPascal},
        {"millibar mbar", 100 * kPascal}, {"atmosphere atm", 101325 * kPascal},
        {"coulomb C", kCoulomb}, {"ampere amp A", kAmpere}, {"milliampere mA", 1e-3 * kAmpere},
        {"microampere", 1e-6 * kAmpere}, {"nanoampere", 1e-9 * kAmpere},
        {"volt V", kVolt}, {"kilovolt kV", 1e-3}, {"megavolt MV", 1}, {"ohm", kVolt / kAmpere},
        {"siemens S", kAmpere / kVolt}, {"farad F", kFarad}, {"millifarad mF", 1e-3 * kFarad},
        {"microfarad uF", 1e-6 * kFarad}, {"nanofarad nF", 1e-9 * kFarad}, {"picofarad pF", 1e-12 * kFarad},
        {"weber Wb", kWeber}, {"henry H", kWeber / kAmpere},
        {"tesla T", kTesla}, {"kilogauss kGs", 0.1 * kTesla}, {"gauss Gs", 1e-4 * kTesla},
        {"kelvin K mole mol candela cd lumen lm", 1}, {"lux lx", 1e-6},
        {"gray Gy sievert Sv", 1e-12}, {"kilogray", 1e-9}, {"milligray", 1e-15}, {"microgray", 1e-18},
    });
    // clang-format on
    return find(table, name);
}

std::optional<Unit> find_unit(std::string_view name) {
    // clang-format off
    static const Table lengths = make_table({
        {"parsec pc", kParsec}, {"kilometer km", 1e6}, {"meter m", kMetre}, {"centimeter cm", 10}, {"millimeter mm", 1},
        {"micrometer um", 1e-3}, {"nanometer nm", 1e-6}, {"angstrom Ang", 1e-7}, {"fermi fm", 1e-12}});
    static const Table angles = make_table({{"radian rad", 1}, {"milliradian mrad", 1e-3}, {"degree deg", kDegree}});
    static const Table other_lengths = make_table({
        {"in inch inches", 25.4}, {"ft foot feet", 304.8}, {"mil", 0.0254}, {"metre metres meters", kMetre},
        {"dm decimeter", 100}, {"centimetre centimetres centimeters cm", 10},
        {"millimetre millimetres millimeters mm", 1}, {"micron microns micrometre \u00b5m \u03bcm", 1e-3}});
    static const Table other_angles = make_table({{"radians radian rad", 1}, {"degrees degree deg \u00b0", kDegree}});
    // clang-format on
    name = trim(name);
    if (const auto value = find(lengths, name)) return Unit{*value, Dimension::length};
    if (const auto value = find(angles, name)) return Unit{*value, Dimension::angle};
    const std::string lower = lower_case(name);
    if (const auto value = find(other_lengths, lower)) return Unit{*value, Dimension::length, false};
    if (const auto value = find(other_angles, lower)) return Unit{*value, Dimension::angle, false};

    // Products and quotients, from left to right.
    double product = 1;
    for (char operation = '*';;) {
        const std::size_t end = name.find_first_of("*/");
        const std::string_view word = trim(name.substr(0, end));
        const std::optional<double> factor = word == "1" ? 1 : built_in_value(word);
        if (!factor) return std::nullopt;
        product = operation == '*' ? product * *factor : product / *factor;
        if (end == std::string_view::npos) return Unit{product, Dimension::other};
        operation = name[end];
        name.remove_prefix(end + 1);
    }
}

}  // namespace lucerna::gdml
