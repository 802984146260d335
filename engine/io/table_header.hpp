// Makes sense of the lines above a table's first sound row: titles, comments, headings, units, and damaged rows.
#pragma once

#include <string>

#include "io/table_cells.hpp"

namespace lucerna::tables {

/// Whether the last word of a heading may be its unit, as in "time_ns". A unit in brackets always is.
enum class UnitSuffix { split, keep };

struct Heading {
    std::string text;  ///< as it is written
    std::string name;  ///< in lower case, without any unit or separator: "Start X (mm)" is "startx"
    std::string unit;
};

struct NumberedLine {
    std::string_view text;
    std::size_t number;
};

struct Header {
    std::vector<Heading> headings;      ///< empty if there is no header
    std::vector<NumberedLine> damaged;  ///< rows of the table, although too little of them is numbers to tell
};

/// Throws InputError, naming `file`, if a unit is given that cannot be matched to its column.
Header read_header(std::vector<NumberedLine> above, char separator, std::size_t columns, UnitSuffix suffix,
                   const std::string& file);

/// Whether it has a unit, or a name that the columns of Lucerna's tables have.
bool is_known_heading(std::string_view cell);

}  // namespace lucerna::tables
