#include "io/number_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "io/assets.hpp"

namespace lucerna {
namespace {

using namespace tables;  // NOLINT(google-build-using-namespace)

/// Short rows are filled up with empty cells, which could otherwise take memory out of all proportion to the file.
constexpr std::size_t kMaxFillerCells = 10'000'000;

bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

/// Whether that mark in it could as well part thousands, as in "1,234".
bool is_ambiguous(std::string_view cell, char mark) {
    const std::size_t at = cell.find(mark), first_digit = cell.find_first_of(kDigits);
    return at != kAbsent && first_digit < at && cell[first_digit] != '0' && at - first_digit <= 3 &&
           cell.size() - at == 4;
}

}  // namespace

NumberTable::NumberTable(const std::filesystem::path& file, UnitSuffix suffix, Reading reading)
    : name_(file.native()), suffix_(suffix) {
    if (reading == Reading::in_pieces && !is_example(file)) blocks_.emplace(file);
    read_lines(blocks_ ? blocks_->next() : read_file_or_example(file));
    if (lines_.empty() && reading == Reading::whole_or_one_column) {
        lines_read_ = 0;
        read_lines(std::move(text_), true);
    }
    if (lines_.empty())
        throw InputError(
            "{}: it has no rows of numbers; a row needs two or more, parted by commas, semicolons, tabs or spaces",
            name_);
}

bool NumberTable::read_next_piece() {
    std::string text = blocks_ ? blocks_->next() : "";
    if (text.empty()) return false;
    read_lines(std::move(text));
    return true;
}

void NumberTable::read_lines(std::string text, bool one_column) {
    text_ = std::move(text);
    cells_.clear();
    lines_.clear();
    std::vector<NumberedLine> above;
    const std::string_view all = text_;
    for (std::size_t start = 0; start < all.size();) {
        const std::size_t end =
            std::find_if(all.begin() + start, all.end(), [](char c) { return c == '\r' || c == '\n'; }) - all.begin();
        const NumberedLine line{all.substr(start, end - start), ++lines_read_};
        start = end + (all.substr(end).starts_with("\r\n") ? 2 : 1);
        if (line.text.find_first_not_of(" \t,;|\"\x1a") == kAbsent) continue;

        if (columns_ == 0) {
            const bool is_lone = one_column && parse_number(trim(line.text));
            const char separator = is_lone                 ? '\t'
                                   : is_comment(line.text) ? '\0'
                                                           : separator_of(line.text).value_or('\0');
            // Headings may be numbers, such as angles, but not the first.
            if (separator == '\0' || is_known_heading(split(line.text, separator)[0])) {
                above.push_back(line);
                continue;
            }
            separator_ = separator;
            columns_ = split(line.text, separator_).size();
            Header header = read_header(std::exchange(above, {}), separator_, columns_, suffix_, name_);
            headings_ = std::move(header.headings);
            if (has_header()) columns_ = headings_.size();
            for (const NumberedLine& row : header.damaged) add_row(row.text, row.number);
        }
        add_row(line.text, line.number);
    }
}

void NumberTable::add_row(std::string_view line, std::size_t number) {
    if (is_comment(line)) return;
    Cells cells = split(line, separator_);
    for (const std::string_view cell : cells) {
        if (!is_ascii(cell)) require_utf8(cell, fmt::format("{}:{}", name_, number));
    }
    if (cells.size() > columns_) {
        throw InputError(
            "{}:{}: this row has {} cells where {} are expected; if its commas are decimal marks, part the cells with "
            "semicolons",
            name_, number, cells.size(), columns_);
    }
    if (cells_.size() + columns_ > text_.size() + kMaxFillerCells) {
        throw InputError("{}:{}: the rows up to here lack over {} cells of their {} columns; remove the empty columns",
                         name_, number, kMaxFillerCells, columns_);
    }
    const auto has = [&](char mark) {
        return separator_ != ',' && std::ranges::any_of(cells, [mark](std::string_view cell) {
                   return cell.find(mark) != kAbsent && parse_number(cell);
               });
    };
    has_decimal_points_ = has_decimal_points_ || has('.');
    has_decimal_commas_ = has_decimal_commas_ || has(',');
    // Semicolons part the cells where commas are decimal marks.
    commas_are_decimal_ = commas_are_decimal_ || separator_ == ';' ||
                          (separator_ != ',' && std::ranges::any_of(cells, [](std::string_view cell) {
                               return cell.find(',') != kAbsent && parse_number(cell) && !is_ambiguous(cell, ',');
                           }));
    cells.resize(columns_);
    cells_.insert(cells_.end(), cells.begin(), cells.end());
    lines_.push_back(number);
}

std::optional<std::size_t> NumberTable::find(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
        const auto found = std::ranges::find(headings_, name, &Heading::name);
        if (found == headings_.end()) continue;
        if (std::ranges::count(headings_, name, &Heading::name) > 1)
            throw InputError("{}: two columns are named '{}'; remove one", name_, name);
        return found - headings_.begin();
    }
    return std::nullopt;
}

std::vector<std::size_t> NumberTable::require(std::initializer_list<std::string_view> names) const {
    if (!has_header() && columns_ != names.size()) {
        throw InputError("{}: {} columns and no header; give the {} columns {}, or name them in a first row", place(0),
                         columns_, names.size(), fmt::join(names.begin(), names.end(), ","));
    }
    std::vector<std::size_t> found;
    for (const std::string_view name : names) {
        const std::optional<std::size_t> column = has_header() ? find({name}) : found.size();
        if (!column) {
            throw InputError("{}: no column is named '{}'; the header has {} and needs {}", name_, name,
                             fmt::join(names_besides({}), ","), fmt::join(names.begin(), names.end(), ","));
        }
        found.push_back(*column);
    }
    return found;
}

std::vector<std::string> NumberTable::names_besides(std::span<const std::optional<std::size_t>> used) const {
    std::vector<std::string> others;
    for (std::size_t column = 0; column < headings_.size(); ++column) {
        if (!column_name(column).empty() && std::ranges::count(used, std::optional(column)) == 0)
            others.push_back(column_name(column));
    }
    return others;
}

double NumberTable::factor_to(std::size_t column, std::string_view wanted) const {
    if (unit(column).empty()) return 1;
    const std::optional<TableUnit> given = find_table_unit(unit(column));
    if (given && given->measure == find_table_unit(wanted)->measure) return conversion(*given, wanted);
    throw InputError("{}: column '{}' is in '{}', which is not known here; use {}", name_, column_name(column),
                     unit(column), wanted);
}

bool NumberTable::is_in(std::size_t column, Measure measure) const {
    const std::optional<TableUnit> given = find_table_unit(unit(column));
    return given && given->measure == measure;
}

double NumberTable::number(std::size_t row, std::size_t column) const {
    const std::string_view cell = cells_[row * columns_ + column];
    const std::optional<double> value = parse_number(cell);
    const bool unclear = ((!commas_are_decimal_ || has_decimal_points_) && is_ambiguous(cell, ',')) ||
                         (has_decimal_commas_ && is_ambiguous(cell, '.'));
    if (value && std::isfinite(*value) && !unclear) return *value;
    const std::string which = has_header() ? fmt::format("'{}'", column_name(column)) : std::to_string(column + 1);
    if (cell.empty()) throw InputError("{}: column {} is empty; fill it in, or remove the row", place(row), which);
    throw InputError("{}: column {} holds '{}', which is not {}; write it like 1234.5", place(row), which, cell,
                     unclear ? "clearly one number" : "a finite number");
}

double NumberTable::fraction(std::size_t row, std::size_t column) const {
    return number(row, column) / (is_in(column, Measure::fraction) && !text(row, column).ends_with('%') ? 100 : 1);
}

std::optional<std::size_t> find_wavelengths(const NumberTable& table) {
    return table.find({"wavelength", "wavelengthnm", "lambda", "\u03bb", "wl", "nm"});
}

std::string NumberTable::place(std::size_t row) const { return fmt::format("{}:{}", name_, lines_[row]); }

}  // namespace lucerna
