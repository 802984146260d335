// A table that gives a source its place, direction and energy, with a row for each event.
#include <algorithm>

#include "core/error.hpp"
#include "io/number_table.hpp"
#include "io/source_files.hpp"

namespace lucerna {
namespace {

using Place = std::optional<std::size_t>;

/// `unit` is null for a direction.
std::optional<DVec3> read_vector(const NumberTable& table, std::size_t row, std::span<const Place, 3> columns,
                                 const char* unit) {
    const auto given = std::ranges::count_if(columns, [](Place column) { return column.has_value(); });
    if (given == 0) return std::nullopt;
    if (given < 3) throw InputError("{}: give all of x, y and z, or none; and likewise dx, dy and dz", table.name());
    DVec3 vector{};
    for (int axis = 0; axis < 3; ++axis)
        vector[axis] =
            table.number(row, *columns[axis]) * (unit != nullptr ? table.factor_to(*columns[axis], unit) : 1);
    return vector;
}

}  // namespace

std::vector<EventRow> read_event_table(const std::filesystem::path& file, std::vector<std::string>& unused_columns) {
    const NumberTable table(file, NumberTable::UnitSuffix::split, NumberTable::Reading::whole_or_one_column);
    const std::array columns{table.find({"x"}),
                             table.find({"y"}),
                             table.find({"z"}),
                             table.find({"dx", "dirx"}),
                             table.find({"dy", "diry"}),
                             table.find({"dz", "dirz"}),
                             table.find({"energy", "ekin", "edep"}),
                             table.find({"time", "t"}),
                             find_wavelengths(table),
                             table.find({"count", "photons"})};
    if (std::ranges::none_of(columns, [](Place column) { return column.has_value(); })) {
        throw InputError(
            "{}: name its columns in a first row, from x,y,z, dx,dy,dz, energy, time, wavelength and count",
            table.name());
    }
    std::ranges::copy(table.names_besides(columns), std::back_inserter(unused_columns));
    std::vector<EventRow> rows(table.rows());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const auto number = [&](Place column, const char* unit) {
            return column ? std::optional(table.factor_to(*column, unit) * table.number(i, *column)) : std::nullopt;
        };
        const auto require = [&](bool holds, const char* problem) {
            if (!holds) throw InputError("{}: {}", table.place(i), problem);
        };
        EventRow& row = rows[i] = {read_vector(table, i, std::span(columns).first<3>(), "mm"),
                                   read_vector(table, i, std::span(columns).subspan<3, 3>(), nullptr),
                                   number(columns[6], "MeV"), number(columns[7], "ns"), number(columns[8], "nm")};
        require(!row.direction || max_abs(*row.direction) > 1e-30, "the direction is zero; give dx, dy or dz a value");
        require(row.energy_mev.value_or(0) >= 0, "the energy is negative");
        require(row.wavelength.value_or(1) >= 1 && row.wavelength.value_or(1) <= 1e6,
                "the wavelength is no light's; give it in nm");
        if (row.direction) row.direction = normalize(*row.direction);
        if (!columns[9]) continue;
        const double count = table.number(i, *columns[9]);
        require(count >= 0 && count <= double(kMaxPhotons) && count == std::floor(count),
                "the count is no whole number of photons");
        row.count = std::uint64_t(count);
    }
    return rows;
}

}  // namespace lucerna
