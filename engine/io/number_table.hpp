// Tables of numbers as people, spreadsheets and lab software save them.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/text_file.hpp"
#include "io/table_header.hpp"
#include "io/table_units.hpp"

namespace lucerna {

/// Cells are parted by commas, semicolons, tabs or spaces, and may be quoted. Where commas part nothing they may be
/// decimal marks. Blank lines and those that start with # are skipped. Lines above the first row of numbers are titles,
/// but for the header, which has a name for each column. A row of units may follow it.
class NumberTable {
public:
    using UnitSuffix = tables::UnitSuffix;
    /// In pieces, a file of any size takes a few megabytes, and the rows are those of the piece in hand.
    /// A lone number is usually part of a title, so a table of one column is read only where it is asked for.
    enum class Reading { whole, in_pieces, whole_or_one_column };

    /// Throws InputError if it has no rows, or a row with more cells than the header.
    explicit NumberTable(const std::filesystem::path& file, UnitSuffix suffix = UnitSuffix::split,
                         Reading reading = Reading::whole);
    NumberTable(const NumberTable&) = delete;
    NumberTable& operator=(const NumberTable&) = delete;

    /// Returns false if there is none. A piece may have no rows.
    bool read_next_piece();

    const std::string& name() const { return name_; }
    std::size_t rows() const { return lines_.size(); }
    std::size_t columns() const { return columns_; }

    bool has_header() const { return !headings_.empty(); }
    /// In lower case, without any unit or separator: "Start X (mm)" is "startx".
    const std::string& column_name(std::size_t column) const { return headings_[column].name; }
    const std::string& heading(std::size_t column) const { return headings_[column].text; }
    /// What the header has in brackets, as written; else empty.
    std::string_view unit(std::size_t column) const {
        return has_header() ? std::string_view(headings_[column].unit) : "";
    }
    /// The column with the first of these names that there is. They are given as column_name() gives them.
    std::optional<std::size_t> find(std::initializer_list<std::string_view> names) const;
    /// The named columns; without a header, the first ones in that order. Throws InputError naming any that is missing.
    std::vector<std::size_t> require(std::initializer_list<std::string_view> names) const;

    /// The names of the other columns, so that a mistyped one need not be passed over in silence.
    std::vector<std::string> names_besides(std::span<const std::optional<std::size_t>> used) const;

    /// Whether the header gives the column a unit of this measure.
    bool is_in(std::size_t column, Measure measure) const;
    /// What the column's values are multiplied by to be in the unit `wanted`; 1 if the header names none. Throws
    /// InputError for a unit of another measure.
    double factor_to(std::size_t column, std::string_view wanted) const;

    /// Throws InputError, with the line, unless the cell is a finite number. "12%" is 0.12.
    double number(std::size_t row, std::size_t column) const;
    /// The same, as a fraction of 1 if the header says that the column is in per cent.
    double fraction(std::size_t row, std::size_t column) const;
    /// The cell as it is written, without quotes.
    std::string_view text(std::size_t row, std::size_t column) const { return cells_[row * columns_ + column]; }
    bool is_empty(std::size_t row, std::size_t column) const { return cells_[row * columns_ + column].empty(); }
    /// Such as "rays.csv:12".
    std::string place(std::size_t row) const;

private:
    void add_row(std::string_view line, std::size_t number);
    void read_lines(std::string text, bool one_column = false);

    std::string text_, name_;
    UnitSuffix suffix_;
    char separator_ = ',';
    bool has_decimal_points_ = false, has_decimal_commas_ = false;  ///< noted unless commas part the cells
    bool commas_are_decimal_ = false;                               ///< and so "1,500" is not fifteen hundred
    std::size_t columns_ = 0;
    std::size_t lines_read_ = 0;
    std::optional<TextBlocks> blocks_;
    std::vector<tables::Heading> headings_;
    std::vector<std::string_view> cells_;
    std::vector<std::size_t> lines_;
};

/// The column of wavelengths, by any of its usual names.
std::optional<std::size_t> find_wavelengths(const NumberTable& table);

}  // namespace lucerna
