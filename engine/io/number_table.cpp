#include "io/number_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "core/words.hpp"
#include "io/assets.hpp"
#include "io/csv.hpp"

namespace lucerna {
namespace {

using Cells = std::vector<std::string_view>;
constexpr std::size_t kAbsent = std::string_view::npos;
constexpr std::string_view kNoBreakSpace = "\u00a0", kMinusSign = "\u2212", kDigits = "0123456789";

/// Short rows are filled up with empty cells, which could otherwise take memory out of all proportion to the file.
constexpr std::size_t kMaxFillerCells = 10'000'000;

std::string_view unquoted(std::string_view cell) {
    cell = trim(cell);
    while (cell.starts_with(kNoBreakSpace)) cell = trim(cell.substr(kNoBreakSpace.size()));
    while (cell.ends_with(kNoBreakSpace)) cell = trim(cell.substr(0, cell.size() - kNoBreakSpace.size()));
    const bool quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
    return quoted ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

/// A separator of ' ' stands for any run of white space. Empty cells at the end are dropped.
Cells split(std::string_view line, char separator) {
    Cells cells;
    for (const std::string_view field :
         split_fields(line, separator == ' ' ? " \t" : std::string_view(&separator, 1))) {
        const std::string_view cell = unquoted(field);
        if (cell.starts_with('#') && !cells.empty() && separator == ' ') break;
        if (!cell.empty() || separator != ' ') cells.push_back(cell);
    }
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

std::optional<double> parse_number(std::string_view cell, bool decimal_comma) {
    double scale = cell.starts_with(kMinusSign) ? -1 : 1;
    if (scale < 0 || cell.starts_with('+')) {
        cell.remove_prefix(scale < 0 ? kMinusSign.size() : 1);
        if (cell.starts_with('-')) return std::nullopt;
    }
    if (cell.ends_with('%')) scale /= 100;
    if (cell.ends_with('%')) cell = unquoted(cell.substr(0, cell.size() - 1));
    std::string respelt;
    if (decimal_comma && cell.find(',') != kAbsent) {
        respelt = cell;
        respelt[respelt.find(',')] = '.';
        cell = respelt;
    }
    const std::optional<double> value = parse_exactly<double>(cell);
    return value ? std::optional(scale * *value) : std::nullopt;
}

/// Whether most of the cells are numbers, so that a row with a slip in it is not taken for a title. Half will do if
/// they come first, unless the cells may be just the words of a title.
bool is_data(const Cells& cells, char separator) {
    const auto is_number = [](std::string_view cell) { return parse_number(cell, true).has_value(); };
    const std::size_t twice = 2 * std::ranges::count_if(cells, is_number);
    if (cells.size() < 2 || twice != cells.size()) return cells.size() >= 2 && twice > cells.size();
    return separator != ' ' && is_number(cells[0]);
}

/// A spreadsheet's #DIV/0! or #N/A is a bad cell, and no comment.
bool is_comment(std::string_view line) {
    const auto starts = [&](std::string_view start) { return trim(line).starts_with(start); };
    constexpr std::array kErrors{"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
    return starts("#") && std::ranges::none_of(kErrors, starts);
}

std::string_view unbracketed(std::string_view cell) {
    const bool bracketed = cell.size() >= 2 && (cell[0] == '(' || cell[0] == '[');
    return bracketed ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

bool is_unit_word(std::string_view word) { return find_table_unit(word).has_value(); }

bool is_unit(std::string_view cell) {
    return cell.empty() || cell == "-" || unbracketed(cell) != cell || is_unit_word(cell);
}

/// Where spaces part the cells, a unit in brackets goes with the name before it.
Cells split_title(std::string_view title, char separator) {
    Cells cells;
    for (const std::string_view cell : split(title, separator)) {
        const bool is_bracketed_unit = unbracketed(cell) != cell && is_unit_word(unbracketed(cell));
        if (separator == ' ' && is_bracketed_unit && !cells.empty() && !is_unit(cells.back())) {
            cells.back() = {cells.back().begin(), cell.end()};
        } else {
            cells.push_back(cell);
        }
    }
    return cells;
}

/// A unit in brackets that would change the numbers, if the title names one.
std::optional<std::string_view> scaling_unit_in(std::string_view title) {
    for (const std::string_view unit : {"cm", "m", "um", "\u00b5m", "ps", "us", "ms", "keV", "GeV"}) {
        if (title.find(fmt::format("({})", unit)) != kAbsent || title.find(fmt::format("[{}]", unit)) != kAbsent)
            return unit;
    }
    return std::nullopt;
}

/// The separator that makes this line a row of numbers, if any does.
std::optional<char> separator_of(std::string_view line) {
    for (const char separator : {';', '\t', '|', ' ', ','}) {
        const Cells cells = split(line, separator);
        const bool dangling = std::ranges::any_of(
            cells, [](std::string_view cell) { return cell.ends_with(',') || cell.starts_with(','); });
        if (is_data(cells, separator) && !dangling) return separator;
    }
    return std::nullopt;
}

/// Whether it is a number, or would be but for letters typed in place of the digits that they look like.
bool reads_as_number(std::string_view cell) {
    if (cell.find_first_of(kDigits) == kAbsent) return false;
    std::string mended(cell);
    for (char& c : mended) c = c == 'O' || c == 'o' ? '0' : c == 'l' || c == 'I' ? '1' : c;
    return parse_number(mended, true).has_value();
}

/// Whether it stands where a number was meant, as "4O0", "400nm", "n/a" and an empty cell do. "x0" is a name.
bool is_meant_as_number(std::string_view cell) {
    constexpr std::array kGaps{"", "-", "--", "?", "na", "n/a"};
    const auto is_digit = [](char c) { return kDigits.find(c) != kAbsent; };
    if (std::ranges::count(kGaps, lower_case(cell)) > 0 || cell[0] == '#') return true;
    return is_digit(cell[0]) || reads_as_number(cell) || 2 * std::ranges::count_if(cell, is_digit) > std::ssize(cell);
}

/// Whether a line just above the rows is one of them, too damaged for is_data(), and so no title.
bool is_damaged_row(std::string_view line, char separator, std::size_t columns) {
    const Cells cells = split(line, separator);
    if (std::ranges::none_of(cells, reads_as_number)) return false;
    if (separator == ' ') return cells.size() == columns && std::ranges::all_of(cells, is_meant_as_number);
    return line.find(separator) != kAbsent && is_meant_as_number(cells[0]);
}

struct NumberedLine {
    std::string_view text;
    std::size_t number;
};

/// Takes the damaged rows, and any comments among them, off the end of the lines `above` the first sound row.
std::vector<NumberedLine> take_damaged_rows(std::vector<NumberedLine>& above, char separator, std::size_t columns) {
    auto first = above.end();
    for (auto line = above.end(); line != above.begin();) {
        if (is_comment((--line)->text)) continue;
        if (!is_damaged_row(line->text, separator, columns)) break;
        first = line;
    }
    std::vector<NumberedLine> rows(first, above.end());
    above.erase(first, above.end());
    return rows;
}

/// A header may be written as a comment, but a row that is commented out is no header.
Cells titles_of(const std::vector<NumberedLine>& lines) {
    Cells titles;
    for (const NumberedLine& line : lines) {
        const std::string_view text = is_comment(line.text) ? trim(line.text).substr(1) : line.text;
        if (!separator_of(text)) titles.push_back(text);
    }
    return titles;
}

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

NumberTable::NumberTable(const std::filesystem::path& file, UnitSuffix suffix)
    : text_(read_file_or_example(file)), name_(file.native()), suffix_(suffix) {
    std::vector<NumberedLine> above;
    const std::string_view all = text_;
    for (std::size_t start = 0, number = 1; start < all.size(); ++number) {
        const std::size_t end = std::min(all.find_first_of("\r\n", start), all.size());
        const NumberedLine line{all.substr(start, end - start), number};
        start = end + (all.substr(end).starts_with("\r\n") ? 2 : 1);
        if (line.text.find_first_not_of(" \t,;|\"\x1a") == kAbsent) continue;

        if (lines_.empty()) {
            const std::optional<char> separator = is_comment(line.text) ? std::nullopt : separator_of(line.text);
            if (!separator) {
                above.push_back(line);
                continue;
            }
            separator_ = *separator;
            columns_ = split(line.text, separator_).size();
            const std::vector<NumberedLine> damaged = take_damaged_rows(above, separator_, columns_);
            if (const Cells titles = titles_of(above); !titles.empty()) read_titles(titles);
            for (const NumberedLine& row : damaged) add_row(row.text, row.number);
        }
        add_row(line.text, line.number);
    }
    if (lines_.empty())
        throw InputError(
            "{}: it has no rows of numbers; a row needs two or more, parted by commas, semicolons, tabs or spaces",
            name_);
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
                   return cell.find(mark) != kAbsent && parse_number(cell, true);
               });
    };
    has_decimal_points_ = has_decimal_points_ || has('.');
    has_decimal_commas_ = has_decimal_commas_ || has(',');
    cells.resize(columns_);
    cells_.insert(cells_.end(), cells.begin(), cells.end());
    lines_.push_back(number);
}

void NumberTable::read_titles(const std::vector<std::string_view>& titles) {
    const auto fits = [this](std::string_view title) {
        const std::size_t cells = split_title(title, separator_).size();
        return cells == columns_ || (cells > columns_ && separator_ != ' ');
    };
    const Cells last = split_title(titles.back(), separator_);
    const auto above = std::find_if(titles.rbegin() + 1, titles.rend(), fits);
    const bool has_units = above != titles.rend() && std::ranges::all_of(last, is_unit);
    const bool is_last = above == titles.rend() || (!has_units && fits(titles.back()));
    read_header(is_last ? last : split_title(*above, separator_));
    if (const auto unit = scaling_unit_in(titles.back()); unit && !has_header() && separator_ == ' ') {
        throw InputError(
            "{}: the line above the numbers has the unit {}, but not one heading for each of the {} columns; make each "
            "heading one word, or part the cells with commas or tabs",
            name_, *unit, columns_);
    }
    for (std::size_t i = 0; has_units && i < std::min(last.size(), units_.size()); ++i) {
        if (const std::string_view unit = unbracketed(last[i]); !unit.empty() && unit != "-") units_[i] = unit;
    }
}

void NumberTable::read_header(const Cells& cells) {
    // A header too short for the rows is only a title, unless its cells are plainly meant as names.
    if (cells.size() < 2 || (separator_ == ' ' && cells.size() != columns_)) return;
    columns_ = cells.size();
    for (const std::string_view cell : cells) {
        require_utf8(cell, name_ + ", in the header");
        std::size_t open = std::min(cell.find_first_of("([/"), cell.size());
        if (const std::size_t gap = cell.find_last_of("_ ");
            suffix_ == UnitSuffix::split && open == cell.size() && gap != kAbsent) {
            // As in "x_in" and "x_out", that is seldom the inch.
            const std::string word = lower_case(cell.substr(gap + 1));
            if (is_unit_word(word) && word != "in") open = gap;
        }
        std::string name = lower_case(cell.substr(0, open));
        std::erase_if(name, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.'; });
        names_.push_back(name);
        const std::string_view unit = cell.substr(std::min(open + 1, cell.size()));
        units_.emplace_back(trim(unit.substr(0, unit.find_first_of(")]"))));
    }
}

std::optional<std::size_t> NumberTable::find(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
        const auto found = std::ranges::find(names_, name);
        if (found == names_.end()) continue;
        if (std::ranges::count(names_, name) > 1)
            throw InputError("{}: two columns are named '{}'; remove one", name_, name);
        return found - names_.begin();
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
                             fmt::join(names_, ","), fmt::join(names.begin(), names.end(), ","));
        }
        found.push_back(*column);
    }
    return found;
}

std::vector<std::string> NumberTable::names_besides(std::span<const std::optional<std::size_t>> used) const {
    std::vector<std::string> others;
    for (std::size_t column = 0; column < names_.size(); ++column) {
        if (!names_[column].empty() && std::ranges::count(used, std::optional(column)) == 0)
            others.push_back(names_[column]);
    }
    return others;
}

double NumberTable::factor_to(std::size_t column, std::string_view wanted) const {
    if (unit(column).empty()) return 1;
    const std::optional<TableUnit> given = find_table_unit(unit(column));
    if (given && given->measure == find_table_unit(wanted)->measure) return conversion(*given, wanted);
    throw InputError("{}: column '{}' is in '{}', which is not known here; use {}", name_, names_[column], unit(column),
                     wanted);
}

bool NumberTable::is_in(std::size_t column, Measure measure) const {
    const std::optional<TableUnit> given = find_table_unit(unit(column));
    return given && given->measure == measure;
}

double NumberTable::number(std::size_t row, std::size_t column) const {
    const std::string_view cell = cells_[row * columns_ + column];
    const std::optional<double> value = parse_number(cell, true);
    const bool unclear = ((separator_ == ',' || has_decimal_points_) && is_ambiguous(cell, ',')) ||
                         (has_decimal_commas_ && is_ambiguous(cell, '.'));
    if (value && std::isfinite(*value) && !unclear) return *value;
    const std::string which = has_header() ? fmt::format("'{}'", names_[column]) : std::to_string(column + 1);
    if (cell.empty()) throw InputError("{}: column {} is empty; fill it in, or remove the row", place(row), which);
    throw InputError("{}: column {} holds '{}', which is not {}; write it like 1234.5", place(row), which, cell,
                     unclear ? "clearly one number" : "a finite number");
}

std::string NumberTable::place(std::size_t row) const { return fmt::format("{}:{}", name_, lines_[row]); }

}  // namespace lucerna
