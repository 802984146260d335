#include "setup/filter_table.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "core/error.hpp"
#include "io/assets.hpp"
#include "io/number_table.hpp"
#include "optics/measured_tables.hpp"

namespace lucerna {
namespace {

constexpr std::size_t kMaxFilterValues = 10'000'000;
constexpr const char* kHowToHead =
    "give the columns wavelength, angle and transmittance, or head a column for each angle like 'T45 (%)'";

/// Transmittances by angle, then wavelength.
using Points = std::map<std::pair<double, double>, double>;

void add_point(const NumberTable& table, std::size_t row, double angle, std::size_t wavelengths, std::size_t values,
               Points& points) {
    const double wavelength = table.factor_to(wavelengths, "nm") * table.number(row, wavelengths);
    const double value = table.fraction(row, values);
    if (value < 0 || value > 1) {
        throw InputError("{}: {} is not from 0 to 1; if it is a percentage, put (%) in its column's heading",
                         table.place(row), value);
    }
    if (wavelength < 30 || angle < 0 || angle > 90)
        throw InputError("{}: {} nm at {} degrees is no light on a filter; check the columns and their units",
                         table.place(row), wavelength, angle);
    if (!points.try_emplace({angle, wavelength}, value).second)
        throw InputError("{}: {} nm at {} degrees is given twice; remove one", table.place(row), wavelength, angle);
}

/// The number in a heading such as "45 deg" or "T22.5 (%)".
double angle_in_heading(const NumberTable& table, std::size_t column) {
    const std::string& heading = table.heading(column);
    double angle = 0;
    const char* digit = heading.data() + min(heading.find_first_of("0123456789"), heading.size());
    if (std::from_chars(digit, heading.data() + heading.size(), angle).ec == std::errc()) return angle;
    throw InputError("{}: the heading '{}' names no angle; {}", table.name(), heading, kHowToHead);
}

Points read_points(const NumberTable& table) {
    const std::optional<std::size_t> wavelengths = find_wavelengths(table);
    if (!wavelengths) throw InputError("{}: no column is named 'wavelength'; {}", table.name(), kHowToHead);
    const auto angles = table.find({"angle", "aoi", "theta", "incidence", "angleofincidence"});
    const auto values = table.find({"transmittance", "transmission", "t", "value"});
    if (angles && !values) throw InputError("{}: no column is named 'transmittance'", table.name());
    Points points;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (angles)
            add_point(table, row, table.factor_to(*angles, "deg") * table.number(row, *angles), *wavelengths, *values,
                      points);
        for (std::size_t column = 0; !angles && column < table.columns(); ++column) {
            if (column != *wavelengths)
                add_point(table, row, column == values ? 0 : angle_in_heading(table, column), *wavelengths, column,
                          points);
        }
    }
    return points;
}

/// A table with columns needs headings, and Geant4's has nothing but numbers.
bool is_geant4_filter(const std::filesystem::path& file) {
    return read_file_or_example(file).find_first_not_of("0123456789+-.eE \t\r\n") == std::string::npos;
}

/// Each angle may have wavelengths of its own.
FilterTable on_one_grid(const Points& points, const std::filesystem::path& file) {
    std::set<double> wavelengths;
    std::map<double, Property> curves;
    for (const auto& [place, value] : points) {
        wavelengths.insert(place.second);
        curves[place.first].energies.push_back(place.second);
        curves[place.first].values.push_back(value);
    }
    if (wavelengths.size() * curves.size() > kMaxFilterValues)
        throw InputError(
            "{}: it has {} wavelengths at {} angles, and the limit is {} values; measure all angles at the same "
            "wavelengths",
            file.native(), wavelengths.size(), curves.size(), kMaxFilterValues);
    FilterTable filter{.wavelengths = {wavelengths.begin(), wavelengths.end()}};
    for (const auto& [angle, curve] : curves) {
        filter.angles.push_back(angle);
        for (const double wavelength : wavelengths) filter.transmittances.push_back(curve.at(wavelength));
    }
    return filter;
}

}  // namespace

FilterTable read_filter(Keys& keys, std::string_view name) {
    FilterTable filter;
    std::filesystem::path file;
    keys.table(name, [&](Keys& parts) {
        parts.numbers("wavelength", filter.wavelengths, {30, 1e6});
        parts.numbers("angle", filter.angles, {0, 90});
        parts.numbers("value", filter.transmittances, {0, 1});
        parts.path("file", file);
    });
    if (!file.empty())
        filter = is_geant4_filter(file) ? read_geant4_filter(file) : on_one_grid(read_points(NumberTable(file)), file);
    if (const std::string fault = fault_of(filter); !fault.empty()) keys.fail(name, fault);
    return filter;
}

Value filter_value(const FilterTable& filter) {
    Value table{.type = Value::Type::table, .on_one_line = true};
    table.add("wavelength", list_value(filter.wavelengths));
    table.add("angle", list_value(filter.angles));
    table.add("value", list_value(filter.transmittances));
    return table;
}

}  // namespace lucerna
