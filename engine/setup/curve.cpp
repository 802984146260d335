#include "setup/curve.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "io/number_table.hpp"

namespace lucerna {
namespace {

constexpr std::string_view kLengthAdvice =
    "Give the lengths, in a unit such as mm or m: they are the inverses of coefficients, or 4343 m divided by a loss "
    "in dB/km";

// Wide enough for any optical table, and narrow enough to catch one in the other's unit.
constexpr KeyRange kWavelengths{30, 1e6}, kEnergies{1e-3, 100};

std::optional<std::size_t> find_energies(const NumberTable& table) {
    return table.find({"energy", "energyev", "photonenergy", "ev", "e", "ephoton"});
}

/// The columns of the axis and of the values: those named so, or else the only two.
std::pair<std::size_t, std::size_t> curve_columns(const NumberTable& table) {
    for (std::size_t i = 0; i < table.columns() && table.has_header(); ++i) {
        const std::string& name = table.column_name(i);
        if (!name.empty() && name.find_first_not_of("0123456789,%") == std::string::npos) {
            throw InputError("{}: the line above this one is neither a header nor a row of numbers; mend it",
                             table.place(0));
        }
    }
    const std::size_t axis = find_wavelengths(table).value_or(
        find_energies(table).value_or(table.columns() == 2 && table.is_in(1, Measure::energy) ? 1 : 0));
    if (table.has_header() && axis == 0 &&
        table.find({"frequency", "wavenumber", "angle", "theta", "time", "temperature"}) == 0) {
        throw InputError("{}: '{}' is no axis for this curve; give 'wavelength (nm)' or 'energy (eV)'", table.name(),
                         table.heading(0));
    }
    if (table.columns() == 2) return {axis, 1 - axis};
    if (const auto values = table.find({"value"})) return {axis, *values};
    throw InputError("{}: it has {} columns; keep two, or head the ones to use 'wavelength' and 'value'", table.name(),
                     table.columns());
}

/// To Geant4's units. Only a spectrum's values may be in any unit, such as counts.
double value_scale(const NumberTable& table, std::size_t column, CurveKind kind) {
    const std::string unit = lower_case(table.unit(column)), name = table.has_header() ? table.column_name(column) : "";
    const bool is_loss = name.ends_with("db") || name.ends_with("per") || name.find("coeff") != std::string::npos;
    if (kind == CurveKind::length && is_loss) {
        throw InputError("{}: '{}' is no length. {}", table.name(), table.heading(column), kLengthAdvice);
    }
    if (kind == CurveKind::length && unit.empty() && name.ends_with("cm")) return 10;
    if (unit.empty() || unit == "-" || kind == CurveKind::spectrum) return 1;
    if (kind == CurveKind::time) return table.factor_to(column, "ns");
    if (kind == CurveKind::length) {
        if (table.is_in(column, Measure::length)) return table.factor_to(column, "mm");
        throw InputError("{}: its values are in {}. {}", table.name(), table.unit(column), kLengthAdvice);
    }
    if (kind == CurveKind::speed) {
        const std::size_t slash = min(unit.find('/'), unit.size() - 1);
        const auto length = find_table_unit(unit.substr(0, slash)), time = find_table_unit(unit.substr(slash + 1));
        if (length && time && length->measure == Measure::length && time->measure == Measure::time)
            return conversion(*length, "mm") / conversion(*time, "ns");
    } else if (table.is_in(column, Measure::fraction) ||
               (!find_table_unit(unit) && unit.find('/') == std::string::npos &&
                std::ranges::count(split_list("db od ppm permille \u2030", ' '), unit) == 0)) {
        // What is left in brackets is a remark, such as the maker's name.
        return 1;
    }
    throw InputError(
        "{}: its values are in '{}', which does not fit this key; give {}", table.name(), table.unit(column),
        kind == CurveKind::speed ? "mm/ns" : "plain numbers with no unit, or percentages under 'value (%)'");
}

/// The axis is the wavelength in nm, or the energy if the header says so.
GivenCurve read_curve_file(const std::filesystem::path& file, KeyRange range, CurveKind kind) {
    const NumberTable table(file);
    const auto [along, values] = curve_columns(table);
    GivenCurve curve{table.is_in(along, Measure::energy) ||
                     (table.unit(along).empty() && find_energies(table) == along)};
    const double to_axis = table.factor_to(along, curve.by_energy ? "eV" : "nm");
    const KeyRange axis = curve.by_energy ? kEnergies : kWavelengths;
    const double scale = value_scale(table, values, kind);
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const double x = to_axis * table.number(row, along), value = scale * table.fraction(row, values);
        if (x < axis.least || x > axis.most) {
            throw InputError("{}: {} {} is not light; head the first column 'wavelength (nm)' or 'energy (eV)'",
                             table.place(row), x, curve.by_energy ? "eV" : "nm");
        }
        if (value < range.least || value > range.most) {
            throw InputError("{}: {} is not from {} to {}; if it is a percentage, head its column 'value (%)'",
                             table.place(row), value, range.least, range.most);
        }
        curve.axis.push_back(x);
        curve.values.push_back(value);
    }
    return curve;
}

}  // namespace

GivenCurve read_curve(const Keys& keys, std::string_view name, const Value& table, KeyRange range, CurveKind kind) {
    GivenCurve curve;
    std::filesystem::path file;
    keys.read_within(name, table, [&](Keys& parts) {
        parts.numbers("wavelength", curve.axis, kWavelengths);
        parts.numbers("energy_ev", curve.axis, kEnergies);
        parts.numbers("value", curve.values, range);
        parts.path("file", file);
        curve.by_energy = parts.given("energy_ev");
    });
    if (table.items.size() != (file.empty() ? 2 : 1) || (file.empty() && curve.values.empty())) {
        keys.fail(name,
                  R"(must be { wavelength = [...], value = [...] }, the same with energy_ev, or { file = "a.csv" })");
    }
    if (!file.empty()) curve = read_curve_file(file, range, kind);
    if (curve.axis.size() != curve.values.size()) {
        keys.fail(name, fmt::format("has {} {} and {} values; give one value for each", curve.axis.size(),
                                    curve.by_energy ? "energies" : "wavelengths", curve.values.size()));
    }
    if (!std::ranges::is_sorted(curve.axis) && !std::ranges::is_sorted(curve.axis, std::greater{})) {
        keys.fail(name, "has its points out of order; let them rise or fall throughout");
    }
    return curve;
}

CurveKind kind_of_property(std::string_view name) {
    const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    if (has("LENGTH") || has("THICKNESS") || has("ROUGHNESS") || name == "RAYLEIGH" || name == "MIEHG")
        return CurveKind::length;
    if (has("TIME")) return CurveKind::time;
    if (name == "GROUPVEL") return CurveKind::speed;
    return has("COMPONENT") ? CurveKind::spectrum : CurveKind::number;
}

Value curve_value(const GivenCurve& curve) {
    Value table{.type = Value::Type::table, .on_one_line = true};
    table.add(curve.by_energy ? "energy_ev" : "wavelength", list_value(curve.axis));
    table.add("value", list_value(curve.values));
    return table;
}

Value curve_value(const std::vector<double>& energies, const std::vector<double>& values) {
    if (energies.empty()) return values.empty() ? Value{} : number_value(values[0]);
    // It goes by wavelength if short wavelengths give exactly these energies, as they do when it was read so.
    GivenCurve curve{false, {}, {values.rbegin(), values.rend()}};
    for (std::size_t i = energies.size(); i-- > 0;) {
        curve.axis.push_back(std::round(kHc / energies[i] * 1e6) / 1e6);
        if (kHc / curve.axis.back() != energies[i]) return curve_value(GivenCurve{true, energies, values});
    }
    return curve_value(curve);
}

void Keys::curve(Name name, std::vector<double>& energies, std::vector<double>& values, KeyRange range,
                 CurveKind kind) {
    const Value* value = exchange(name, reading() ? Value{} : curve_value(energies, values));
    if (value == nullptr) return;
    if (!value->is(Value::Type::table)) {
        values = {as_number(name, *value, range)};
        energies.clear();
        return;
    }
    GivenCurve curve = read_curve(*this, name, *value, range, kind);
    if (!curve.by_energy) {
        for (double& x : curve.axis) x = kHc / x;
    }
    if (curve.axis.front() > curve.axis.back()) {
        std::ranges::reverse(curve.axis);
        std::ranges::reverse(curve.values);
    }
    energies = std::move(curve.axis);
    values = std::move(curve.values);
}

}  // namespace lucerna
