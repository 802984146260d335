// The units that a table's header may name. Every reader of tables uses these.
#pragma once

#include <optional>
#include <string_view>

namespace lucerna {

enum class Measure { length, time, energy, angle, fraction };

struct TableUnit {
    Measure measure;
    double size;  ///< in nm, ps, eV, degrees or per cent, so that most are whole numbers

    bool operator==(const TableUnit&) const = default;
};

/// In any letter case; "mev" is MeV.
std::optional<TableUnit> find_table_unit(std::string_view spelling);

/// What a value in the unit `from` is multiplied by to be in `to`, which is spelt as above and is of the same measure.
double conversion(TableUnit from, std::string_view to);

}  // namespace lucerna
