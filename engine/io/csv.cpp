#include "io/csv.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace lucerna {
namespace {

using Cells = std::vector<std::string_view>;
constexpr std::size_t kAbsent = std::string_view::npos;
constexpr std::string_view kNoBreakSpace = "\u00a0", kMinusSign = "\u2212", kDigits = "0123456789";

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
    bool quoted = false;
    for (std::size_t start = 0, i = 0; i <= line.size(); ++i) {
        if (i < line.size()) {
            quoted = quoted != (line[i] == '"');
            if (quoted || (line[i] != separator && (separator != ' ' || line[i] != '\t'))) continue;
        }
        const std::string_view cell = unquoted(line.substr(start, i - start));
        start = i + 1;
        if (cell.starts_with('#') && !cells.empty() && separator == ' ') break;
        if (!cell.empty() || separator != ' ') cells.push_back(cell);
    }
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

std::optional<double> parse_number(std::string_view cell, bool decimal_comma) {
    double scale = 1;
    if (cell.starts_with(kMinusSign)) scale = -1;
    if (cell.starts_with(kMinusSign) || cell.starts_with('+')) cell.remove_prefix(scale < 0 ? kMinusSign.size() : 1);
    if (cell.ends_with('%')) scale /= 100;
    if (cell.ends_with('%')) cell = unquoted(cell.substr(0, cell.size() - 1));
    std::string respelt;
    if (decimal_comma && cell.find(',') != kAbsent) {
        respelt = cell;
        respelt[respelt.find(',')] = '.';
        cell = respelt;
    }
    double value = 0;
    const auto [end, failure] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    if (failure != std::errc{} || end != cell.data() + cell.size()) return std::nullopt;
    return scale * value;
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

bool is_unit(std::string_view cell) {
    constexpr std::array kUnits{"",   "-",  "%",       "mm", "cm", "m",  "um",  "\u00b5m", "nm",  "in",  "ps",
                                "ns", "us", "\u00b5s", "ms", "s",  "ev", "kev", "mev",     "gev", "deg", "rad"};
    return unbracketed(cell) != cell || std::ranges::count(kUnits, lower_case(cell)) > 0;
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

/// Whether a comma in it could as well part thousands, as in "1,234".
bool is_ambiguous(std::string_view cell) {
    const std::size_t comma = cell.find(','), first_digit = cell.find_first_of(kDigits);
    return comma != kAbsent && first_digit < comma && cell[first_digit] != '0' && comma - first_digit <= 3 &&
           cell.size() - comma == 4;
}

bool is_formula(std::string_view text) {
    return !text.empty() && std::string_view("=+-@\t\r").find(text[0]) != kAbsent;
}

}  // namespace

NumberTable::NumberTable(const std::filesystem::path& file) : NumberTable(read_text_file(file), file.native()) {}

NumberTable::NumberTable(std::string text, std::string name) : text_(std::move(text)), name_(std::move(name)) {
    const auto add_row = [this](const NumberedLine& line) {
        if (is_comment(line.text)) return;
        Cells cells = split(line.text, separator_);
        if (cells.size() > columns_) {
            throw InputError(
                "{}:{}: this row has {} cells where {} are expected; if its commas are decimal marks, part the cells "
                "with semicolons",
                name_, line.number, cells.size(), columns_);
        }
        cells.resize(columns_);
        cells_.insert(cells_.end(), cells.begin(), cells.end());
        lines_.push_back(line.number);
    };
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
            std::ranges::for_each(damaged, add_row);
        }
        add_row(line);
    }
    if (lines_.empty())
        throw InputError("{}: it has no rows of numbers; part them with commas, semicolons, tabs or spaces", name_);
}

void NumberTable::read_titles(const std::vector<std::string_view>& titles) {
    const auto fits = [this](std::string_view title) {
        const std::size_t cells = split(title, separator_).size();
        return cells == columns_ || (cells > columns_ && separator_ != ' ');
    };
    const Cells last = split(titles.back(), separator_);
    const auto above = std::find_if(titles.rbegin() + 1, titles.rend(), fits);
    const bool has_units = above != titles.rend() && std::ranges::all_of(last, is_unit);
    const bool is_last = above == titles.rend() || (!has_units && fits(titles.back()));
    read_header(is_last ? last : split(*above, separator_));
    for (std::size_t i = 0; has_units && i < std::min(last.size(), units_.size()); ++i) {
        if (const std::string_view unit = unbracketed(last[i]); !unit.empty() && unit != "-") units_[i] = unit;
    }
}

void NumberTable::read_header(const Cells& cells) {
    // A header too short for the rows is only a title, unless its cells are plainly meant as names.
    if (cells.size() < 2 || (separator_ == ' ' && cells.size() != columns_)) return;
    columns_ = cells.size();
    for (const std::string_view cell : cells) {
        const std::size_t open = std::min(cell.find_first_of("([/"), cell.size());
        std::string name = lower_case(cell.substr(0, open));
        std::erase_if(name, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.'; });
        names_.push_back(name);
        const std::string_view unit = cell.substr(std::min(open + 1, cell.size()));
        units_.emplace_back(trim(unit.substr(0, unit.find_first_of(")]"))));
    }
}

std::optional<std::size_t> NumberTable::find(std::initializer_list<std::string_view> names) const {
    const auto found = std::ranges::find_first_of(names_, names);
    if (found == names_.end()) return std::nullopt;
    if (std::ranges::count(names_, *found) > 1)
        throw InputError("{}: two columns are named '{}'; remove one", name_, *found);
    return found - names_.begin();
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

double NumberTable::scale(std::size_t column, std::initializer_list<std::pair<std::string_view, double>> units) const {
    if (unit(column).empty()) return 1;
    for (const auto& [spelling, factor] : units) {
        if (lower_case(unit(column)) == spelling) return factor;
    }
    throw InputError("{}: column '{}' is in '{}', which is not known here; use {}", name_, names_[column], unit(column),
                     units.begin()->first);
}

double NumberTable::to_mm(std::size_t column) const {
    return scale(column, {{"mm", 1}, {"cm", 10}, {"m", 1e3}, {"um", 1e-3}, {"\u00b5m", 1e-3}, {"in", 25.4}});
}

double NumberTable::to_ns(std::size_t column) const {
    return scale(column, {{"ns", 1}, {"ps", 1e-3}, {"us", 1e3}, {"\u00b5s", 1e3}, {"ms", 1e6}, {"s", 1e9}});
}

double NumberTable::number(std::size_t row, std::size_t column) const {
    const std::string_view cell = cells_[row * columns_ + column];
    const std::optional<double> value = parse_number(cell, true);
    const bool unclear = is_ambiguous(cell) && separator_ == ',';
    if (value && std::isfinite(*value) && !unclear) return *value;
    const std::string which = has_header() ? fmt::format("'{}'", names_[column]) : std::to_string(column + 1);
    if (cell.empty()) throw InputError("{}: column {} is empty; fill it in, or remove the row", place(row), which);
    throw InputError("{}: column {} holds '{}', which is not {}; write it like 1234.5", place(row), which, cell,
                     unclear ? "clearly one number" : "a finite number");
}

std::string NumberTable::place(std::size_t row) const { return fmt::format("{}:{}", name_, lines_[row]); }

std::string csv_text(std::string_view text) {
    const bool formula = is_formula(text);
    if (!formula && text.find_first_of(",;\"\r\n") == kAbsent && trim(text) == text) return std::string(text);
    std::string cell = formula ? "\"'" : "\"";
    for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
    return cell + '"';
}

std::vector<std::vector<std::string>> csv_rows(std::string_view text) {
    std::vector<std::vector<std::string>> rows;
    std::vector<std::string> row(1);
    bool quoted = false;
    for (std::size_t i = 0; i <= text.size(); ++i) {
        if (i == text.size() || (!quoted && (text[i] == '\n' || text[i] == '\r'))) {
            if (row.size() > 1 || !row[0].empty()) rows.push_back(std::exchange(row, {""}));
        } else if (text[i] == ',' && !quoted) {
            row.emplace_back();
        } else if (text[i] != '"') {
            row.back() += text[i];
        } else if (quoted && text.substr(i).starts_with("\"\"")) {
            row.back() += text[++i];
        } else {
            quoted = !quoted;
            if (quoted && text.substr(i + 1).starts_with('\'') && is_formula(text.substr(i + 2))) ++i;
        }
    }
    return rows;
}

}  // namespace lucerna
