#include "io/lab_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/number_table.hpp"
#include "source/photon.hpp"

namespace lucerna {
namespace {

using Words = std::initializer_list<std::string_view>;

/// What the numbers of an axis are: a measure in some unit, or a cosine, which has none.
struct AxisUnit {
    std::optional<TableUnit> unit;
    bool is_cosine = false;

    bool is_known() const { return unit || is_cosine; }
    bool is_of_light() const { return unit && unit->measure != Measure::angle; }
};

/// A heading such as "QE at 420 nm" ends in a unit that is not its own, so stated_unit() judges those.
NumberTable open_lab_table(const std::filesystem::path& file) {
    return NumberTable{file, NumberTable::UnitSuffix::keep};
}

bool is_any(std::string_view word, Words words) { return std::ranges::count(words, word) > 0; }

bool starts_with_any(std::string_view name, Words words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return name.starts_with(word); });
}

bool is_wavelength(std::string_view name) { return starts_with_any(name, {"wave", "lambda", "\u03bb", "wl"}); }
bool is_energy(std::string_view name) { return name == "e" || name.find("energy") != std::string_view::npos; }

bool is_angle(std::string_view name) {
    return starts_with_any(name, {"theta", "\u03b8", "polar", "tilt", "aoi"}) ||
           name.find("angle") != std::string_view::npos;
}

/// The unit that a column's header states, in brackets or at the end of its name.
AxisUnit stated_unit(const NumberTable& table, std::size_t column) {
    if (!table.has_header()) return {};
    const std::string_view name = table.column_name(column);
    if (name.starts_with("cos")) return {.is_cosine = true};
    std::optional<TableUnit> unit = find_table_unit(table.unit(column));
    const bool is_axis = is_wavelength(name) || is_energy(name) || is_angle(name);
    // A unit of one letter, or the inch, is too easily the end of a word.
    for (std::size_t start = 0; !unit && start + 1 < name.size() && (is_axis || start == 0); ++start) {
        if (name.substr(start) != "in") unit = find_table_unit(name.substr(start));
    }
    const bool suits = unit && unit->measure != Measure::fraction && unit->measure != Measure::time;
    return {suits ? unit : std::nullopt};
}

std::size_t axis_column(const NumberTable& table) {
    for (std::size_t column = 0; table.has_header() && column < table.columns(); ++column) {
        const std::string& name = table.column_name(column);
        if (stated_unit(table, column).is_known() || is_wavelength(name) || is_energy(name) || is_angle(name))
            return column;
    }
    return 0;
}

double largest_in(const NumberTable& table, std::size_t column) {
    double largest = -HUGE_VAL;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (!table.is_empty(row, column)) largest = std::max(largest, table.number(row, column));
    }
    return largest;
}

/// Light is some hundreds of nm or a few eV, so the numbers tell which; small angles do not.
AxisUnit axis_unit(const NumberTable& table, std::size_t column, LabAxis axis) {
    const AxisUnit stated = stated_unit(table, column);
    const bool by_light = axis == LabAxis::energy_ev;
    const std::string name = table.has_header() ? table.column_name(column) : "";
    const bool mismatched = !stated.is_known() ? (by_light ? is_angle(name) : is_wavelength(name) || is_energy(name))
                                               : by_light != stated.is_of_light();
    if (mismatched || (!stated.is_known() && !table.unit(column).empty())) {
        throw InputError(
            "{}: column '{}' is not {}", table.name(), name,
            by_light ? "a wavelength in nm or an energy in eV" : "an angle in degrees or radians, or a cosine");
    }
    if (stated.is_known()) return stated;
    const double largest = largest_in(table, column);
    if (by_light) return {find_table_unit(largest > 50 && !is_energy(name) ? "nm" : is_wavelength(name) ? "um" : "eV")};
    if (largest > 3.2) return {find_table_unit("deg")};
    if (axis == LabAxis::cosine && largest <= 1 && !is_angle(name)) return {.is_cosine = true};
    throw InputError(
        "{}: its angles could be in degrees or radians, or be cosines; head them 'theta (deg)', "
        "'theta (rad)' or 'cos_theta'",
        table.name());
}

/// NaN for a number that cannot be in that unit.
double converted(double x, AxisUnit given, LabAxis axis) {
    if (axis == LabAxis::energy_ev) {
        const TableUnit unit = *given.unit;
        const double energy =
            unit.measure == Measure::length ? kHc / (x * conversion(unit, "nm")) : x * conversion(unit, "eV");
        return energy >= 0.1 && energy <= 50 ? energy : NAN;
    }
    if (given.is_cosine && axis == LabAxis::cosine) return std::fabs(x) <= 1 ? x : NAN;
    const double degrees = given.is_cosine ? std::acos(x) * 180 / kPi : x * conversion(*given.unit, "deg");
    if (!(degrees >= 0 && degrees <= 180.001)) return NAN;
    return axis == LabAxis::degrees ? degrees : std::cos(degrees * kPi / 180);
}

/// A header's name for the values, less any word for per cent.
std::string bare_name(std::string_view name) {
    std::string bare = lower_case(name.substr(0, name.find_first_of("([/")));
    std::erase_if(bare, [](char c) { return std::string_view(" _-.%").find(c) != std::string_view::npos; });
    for (const std::string_view word : {"percent", "pct"}) {
        if (bare.ends_with(word)) bare.resize(bare.size() - word.size());
    }
    return bare;
}

bool is_named_for(std::string_view name, LabQuantity quantity) {
    switch (quantity) {
        case LabQuantity::qe: return is_any(name, {"qe", "quantumefficiency", "efficiency"});
        case LabQuantity::ce: return is_any(name, {"ce", "collectionefficiency", "efficiency"});
        case LabQuantity::n: return is_any(name, {"n", "rindex", "index", "refractiveindex"});
        case LabQuantity::k: return is_any(name, {"k", "kindex", "extinction", "extinctioncoefficient"});
        default: return false;
    }
}

std::size_t value_column(const NumberTable& table, std::size_t axis, LabQuantity quantity, const std::string& wanted) {
    std::vector<std::string> names;
    std::vector<std::size_t> found;
    for (std::size_t column = 0; table.has_header() && column < table.columns(); ++column) {
        if (column == axis) continue;
        names.push_back(bare_name(table.column_name(column)));
        if (wanted.empty() ? is_named_for(names.back(), quantity) : names.back() == bare_name(wanted))
            found.push_back(column);
    }
    if (found.size() == 1) return found[0];
    const bool is_index = quantity == LabQuantity::n || quantity == LabQuantity::k;
    const bool of_the_other = is_index && names.size() == 1 &&
                              is_named_for(names[0], quantity == LabQuantity::n ? LabQuantity::k : LabQuantity::n);
    if (wanted.empty() && table.columns() == 2 && !of_the_other) return 1 - axis;
    if (wanted.empty() && table.columns() == 3 && is_index && names.empty()) return quantity == LabQuantity::n ? 1 : 2;
    if (names.empty())
        throw InputError("{}: it has {} columns and no header; name them in a first row", table.name(),
                         table.columns());
    throw InputError("{}: {} among {}; keep one, or choose it with column = \"NAME\" beside the file's name",
                     table.name(),
                     wanted.empty() ? "the column to use is not plain" : fmt::format("'{}' is not one column", wanted),
                     fmt::join(names, ", "));
}

/// Whether the plain numbers of a column of fractions are per cent. No share is well above 1.
bool is_in_percent(const NumberTable& table, std::size_t column) {
    if (table.has_header()) {
        const std::string header = table.column_name(column) + lower_case(table.unit(column));
        const auto has = [&](const char* word) { return header.find(word) != std::string::npos; };
        if (std::ranges::any_of(std::array{"%", "percent", "pct"}, has)) return true;
    }
    return largest_in(table, column) > 1.5;
}

struct LabRow {
    DVec2 point;
    std::string place;
};

std::vector<LabRow> read_rows(const NumberTable& table, std::size_t x_column, std::size_t y_column, LabAxis axis,
                              LabQuantity quantity) {
    const AxisUnit unit = axis == LabAxis::mm ? AxisUnit{} : axis_unit(table, x_column, axis);
    const bool percent = quantity != LabQuantity::n && quantity != LabQuantity::k && is_in_percent(table, y_column);
    const ValueLimits limits = limits_of(quantity);
    if (const std::string_view given = table.unit(y_column); given.find("/W") != std::string_view::npos) {
        throw InputError(
            "{}: its values are in {}, which is a radiant sensitivity; give the QE, which is that in mA/W times 1.24 "
            "over the wavelength in nm",
            table.name(), given);
    }

    std::vector<LabRow> rows;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        // In a sheet of several curves, not every one is measured at every point.
        if (table.columns() > 2 && table.is_empty(row, y_column)) continue;
        const double given = table.number(row, x_column);
        const double x = axis == LabAxis::mm ? given * table.factor_to(x_column, "mm") : converted(given, unit, axis);
        const double y = table.number(row, y_column) / (percent && !table.text(row, y_column).ends_with('%') ? 100 : 1);
        if (std::isnan(x)) {
            throw InputError("{}: {} cannot be {}; give that column's unit in its header, as in {}", table.place(row),
                             table.text(row, x_column), axis == LabAxis::energy_ev ? "light" : "a polar angle",
                             axis == LabAxis::energy_ev ? "'wavelength (nm)' or 'energy (eV)'" : "'theta (deg)'");
        }
        if (y < limits.least || y > limits.most) {
            throw InputError("{}: {} is not from {} to {}{}; correct it, or remove the row", table.place(row),
                             table.text(row, y_column), limits.least, limits.most * (percent ? 100 : 1),
                             percent ? " per cent" : "");
        }
        rows.push_back({{x, y}, table.place(row)});
    }
    if (rows.empty()) throw InputError("{}: the column of values is empty; fill it in", table.name());
    return rows;
}

std::uint32_t category_in(const NumberTable& table, std::size_t row, std::size_t column,
                          const std::vector<PmtCategory>& categories) {
    const std::string word = lower_case(table.text(row, column));
    std::vector<std::string> names;
    names.reserve(categories.size());
    for (const PmtCategory& category : categories) names.push_back(lower_case(category.name));
    const auto named = std::ranges::find(names, word);
    if (named != names.end()) return std::uint32_t(named - names.begin());
    for (std::uint32_t i = 0; i < categories.size(); ++i) {
        if (word == std::to_string(i) || word == fmt::format("{}.0", i)) return i;
    }
    throw InputError("{}: '{}' is not a category; write one of {}, or its place among them from 0", table.place(row),
                     table.text(row, column), fmt::join(names, ", "));
}

}  // namespace

ValueLimits limits_of(LabQuantity quantity) {
    // Measured points are only shown, and their noise may take them past the limits of a fraction.
    if (quantity == LabQuantity::fraction) return {-1, 2};
    return quantity == LabQuantity::n   ? ValueLimits{0.01, 100}
           : quantity == LabQuantity::k ? ValueLimits{0, 100}
                                        : ValueLimits{0, 1};
}

std::vector<LabColumn> read_lab_columns(const std::filesystem::path& file, LabAxis axis, LabQuantity quantity) {
    const NumberTable table = open_lab_table(file);
    const std::size_t x_column = axis == LabAxis::mm ? 0 : axis_column(table);
    std::vector<LabColumn> columns;
    for (std::size_t column = 0; column < table.columns(); ++column) {
        const std::string name = table.has_header() ? bare_name(table.column_name(column)) : "";
        const auto has = [&](const char* word) { return name.find(word) != std::string::npos; };
        const bool is_error = std::ranges::any_of(std::array{"err", "sigma", "uncertainty", "stddev"}, has);
        if (column == x_column || is_error || stated_unit(table, column).is_known()) continue;
        LabColumn& read = columns.emplace_back(name);
        for (const LabRow& row : read_rows(table, x_column, column, axis, quantity)) read.points.push_back(row.point);
    }
    if (columns.empty()) throw InputError("{}: it has no column of values; add one", table.name());
    return columns;
}

PmtCurve read_lab_curve(const std::filesystem::path& file, LabAxis axis, LabQuantity quantity,
                        const std::string& column) {
    const NumberTable table = open_lab_table(file);
    const std::size_t x_column = axis_column(table);
    std::vector<LabRow> rows =
        read_rows(table, x_column, value_column(table, x_column, quantity, column), axis, quantity);
    std::ranges::stable_sort(rows, {}, [](const LabRow& row) { return row.point.x; });
    PmtCurve curve;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const DVec2 point = rows[i].point;
        if (i > 0 && point == rows[i - 1].point) continue;
        if (i > 0 && point.x == rows[i - 1].point.x) {
            throw InputError("{}: this point has another value at {}; keep one of them, or their mean", rows[i].place,
                             rows[i - 1].place);
        }
        curve.x.push_back(point.x);
        curve.y.push_back(point.y);
    }
    return curve;
}

std::vector<PmtEntry> read_tube_table(const std::filesystem::path& file, const std::vector<PmtCategory>& categories) {
    constexpr double kLargestScale = 10;
    const NumberTable table = open_lab_table(file);
    const std::size_t none = table.columns();
    const bool by_place = !table.has_header() && table.columns() == 3;
    const std::size_t id =
        by_place ? 0 : table.find({"id", "pmtid", "pmt", "copy", "copyno", "channel"}).value_or(none);
    const std::size_t category = by_place ? 1 : table.find({"category", "cat", "type", "tube"}).value_or(none);
    const std::size_t scale = by_place ? 2 : table.find({"qescale", "scale"}).value_or(none);
    if (id == none || scale == none || (category == none && categories.size() != 1))
        throw InputError("{}: it needs the columns id, category and qe_scale; name them in a first row", table.name());

    std::vector<std::pair<PmtEntry, std::size_t>> rows;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const double number = table.number(row, id);
        const bool percent = table.unit(scale) == "%" && !table.text(row, scale).ends_with('%');
        const double factor = table.number(row, scale) / (percent ? 100 : 1);
        if (number < 0 || number >= kSensorIdLimit || number != std::floor(number))
            throw InputError("{}: {} is not an id; give a whole number from 0", table.place(row), table.text(row, id));
        if (factor < 0 || factor > kLargestScale) {
            throw InputError("{}: {} is not a QE scale; give the factor on the category's QE, which is near 1",
                             table.place(row), table.text(row, scale));
        }
        rows.push_back(
            {{std::uint32_t(number), category == none ? 0 : category_in(table, row, category, categories), factor},
             row});
    }
    std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.first.id; });
    std::vector<PmtEntry> entries;
    for (const auto& [entry, row] : rows) {
        if (!entries.empty() && entries.back().id == entry.id)
            throw InputError("{}: PMT {} is listed twice; keep one row", table.place(row), entry.id);
        entries.push_back(entry);
    }
    return entries;
}

}  // namespace lucerna
