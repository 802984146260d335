#include "io/table_cells.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "core/text.hpp"
#include "core/words.hpp"
#include "io/csv.hpp"

namespace lucerna::tables {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0", kMinusSign = "\u2212";

std::string_view unquoted(std::string_view cell) {
    cell = trim(cell);
    while (cell.starts_with(kNoBreakSpace)) cell = trim(cell.substr(kNoBreakSpace.size()));
    while (cell.ends_with(kNoBreakSpace)) cell = trim(cell.substr(0, cell.size() - kNoBreakSpace.size()));
    const bool quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
    return quoted ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

/// Whether most of the cells are numbers, so that a row with a slip in it is not taken for a title. Half will do if
/// they come first, unless the cells may be just the words of a title.
bool is_data(const Cells& cells, char separator) {
    const auto is_number = [](std::string_view cell) { return parse_number(cell).has_value(); };
    const std::size_t twice = 2 * std::ranges::count_if(cells, is_number);
    if (cells.size() < 2 || twice != cells.size()) return cells.size() >= 2 && twice > cells.size();
    return separator != ' ' && is_number(cells[0]);
}

}  // namespace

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

std::optional<double> parse_number(std::string_view cell) {
    double scale = cell.starts_with(kMinusSign) ? -1 : 1;
    if (scale < 0 || cell.starts_with('+')) {
        cell.remove_prefix(scale < 0 ? kMinusSign.size() : 1);
        if (cell.starts_with('-')) return std::nullopt;
    }
    if (cell.ends_with('%')) scale /= 100;
    if (cell.ends_with('%')) cell = unquoted(cell.substr(0, cell.size() - 1));
    std::string respelt;
    if (cell.find(',') != kAbsent) {
        respelt = cell;
        respelt[respelt.find(',')] = '.';
        cell = respelt;
    }
    const std::optional<double> value = parse_exactly<double>(cell);
    return value ? std::optional(scale * *value) : std::nullopt;
}

bool is_comment(std::string_view line) {
    const auto starts = [&](std::string_view start) { return trim(line).starts_with(start); };
    constexpr std::array kErrors{"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
    return starts("#") && std::ranges::none_of(kErrors, starts);
}

std::optional<char> separator_of(std::string_view line) {
    for (const char separator : {';', '\t', '|', ' ', ','}) {
        const Cells cells = split(line, separator);
        const bool dangling = std::ranges::any_of(
            cells, [](std::string_view cell) { return cell.ends_with(',') || cell.starts_with(','); });
        if (is_data(cells, separator) && !dangling) return separator;
    }
    return std::nullopt;
}

}  // namespace lucerna::tables
