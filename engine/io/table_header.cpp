#include "io/table_header.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "core/words.hpp"
#include "io/table_units.hpp"

namespace lucerna::tables {
namespace {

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

/// Whether it is a number, or would be but for letters typed in place of the digits that they look like.
bool reads_as_number(std::string_view cell) {
    if (cell.find_first_of(kDigits) == kAbsent) return false;
    std::string mended(cell);
    for (char& c : mended) c = c == 'O' || c == 'o' ? '0' : c == 'l' || c == 'I' ? '1' : c;
    return parse_number(mended).has_value();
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

/// Where the unit begins, and the unit. Of several brackets the first ends the name, and any may hold the unit.
std::pair<std::size_t, std::string_view> find_unit(std::string_view cell, UnitSuffix suffix) {
    if (const std::size_t first = cell.find_first_of("(["); first != kAbsent) {
        const auto within = [&](std::size_t open) {
            return trim(cell.substr(open + 1, cell.find_first_of(")]", open) - open - 1));
        };
        const std::string_view last = within(cell.find_last_of("(["));
        return {first, is_unit_word(within(first)) ? within(first) : last};
    }
    if (const std::size_t slash = cell.find('/'); slash != kAbsent) {
        const std::string_view rest = trim(cell.substr(slash + 1));
        if (rest.find_first_of(" _") == kAbsent) return {slash, rest};
    }
    if (suffix == UnitSuffix::keep) return {cell.size(), ""};
    if (cell.size() > 1 && cell.ends_with('%')) return {cell.size() - 1, "%"};
    const std::size_t gap = cell.find_last_of("_ ");
    // As in "x_in" and "x_out", that is seldom the inch.
    const bool is_suffix =
        gap != kAbsent && is_unit_word(cell.substr(gap + 1)) && lower_case(cell.substr(gap + 1)) != "in";
    return is_suffix ? std::pair(gap, cell.substr(gap + 1)) : std::pair(cell.size(), std::string_view());
}

Heading heading_of(std::string_view cell, UnitSuffix suffix) {
    const auto [end, unit] = find_unit(cell, suffix);
    std::string name = lower_case(cell.substr(0, end));
    std::erase_if(name, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.'; });
    return {std::string(cell), std::move(name), std::string(unit)};
}

/// A header may be written as a comment.
std::string_view uncommented(std::string_view line) { return is_comment(line) ? trim(line).substr(1) : line; }

/// Geant4's CSV ntuples name a column in each comment, as "#column double x0".
Cells ntuple_columns(const std::vector<NumberedLine>& above) {
    Cells names;
    for (const NumberedLine& line : above) {
        const Cells words = split(line.text, ' ');
        if (words.size() > 2 && words[0] == "#column") names.emplace_back(words[2].begin(), words.back().end());
    }
    return names;
}

class HeaderReader {
public:
    HeaderReader(std::vector<NumberedLine> above, char separator, std::size_t columns)
        : above_(std::move(above)), separator_(separator), columns_(columns) {
        // A row that is commented out is no header.
        std::erase_if(above_, [](const NumberedLine& line) {
            return is_comment(line.text) && separator_of(uncommented(line.text));
        });
    }

    /// Takes them off the end of the lines.
    std::vector<NumberedLine> take_damaged_rows() {
        const auto header =
            std::ranges::find_if(above_, [this](const NumberedLine& line) { return is_plain_header(line); });
        auto first = above_.end();
        for (auto line = above_.end(); line != above_.begin();) {
            if (is_comment((--line)->text)) continue;
            if (is_plain_header(*line) || !is_damaged(line->text, header < line)) break;
            first = line;
        }
        std::vector<NumberedLine> rows(first, above_.end());
        above_.erase(first, above_.end());
        return rows;
    }

    /// Of the lines that have a cell for each column, one with known headings counts most, then one that is no
    /// comment, and then the last. A row of units may follow it.
    std::vector<Heading> headings(UnitSuffix suffix, const std::string& file) const {
        if (above_.empty()) return {};
        const auto rank = [this](const NumberedLine& line) {
            const bool fitting = fits(line);
            return std::tuple(fitting, fitting && !is_unit_row(line), is_plain_header(line),
                              fitting && !is_comment(line.text), line.number);
        };
        const auto header = std::ranges::max_element(above_, {}, rank);
        const Cells cells = cells_of(*header);
        // A header too short for the rows is only a title, unless its cells are plainly meant as names.
        if (cells.size() < std::min<std::size_t>(2, columns_) || (separator_ == ' ' && cells.size() != columns_))
            return without_header(file);
        std::vector<Heading> found;
        for (const std::string_view cell : cells) {
            require_utf8(cell, file + ", in the header");
            found.push_back(heading_of(cell, suffix));
        }
        const auto units =
            std::find_if(header + 1, above_.end(), [this](const NumberedLine& line) { return is_unit_row(line); });
        const Cells given = units != above_.end() ? cells_of(*units) : Cells{};
        for (std::size_t i = 0; i < std::min(given.size(), found.size()); ++i) {
            if (const std::string_view unit = unbracketed(given[i]); !unit.empty() && unit != "-") found[i].unit = unit;
        }
        return found;
    }

private:
    Cells cells_of(const NumberedLine& line) const { return split_title(uncommented(line.text), separator_); }

    bool fits(const NumberedLine& line) const {
        const std::size_t cells = cells_of(line).size();
        return cells == columns_ || (cells > columns_ && separator_ != ' ');
    }
    bool is_plain_header(const NumberedLine& line) const {
        return fits(line) && std::ranges::any_of(cells_of(line), is_known_heading);
    }
    bool is_unit_row(const NumberedLine& line) const {
        const Cells cells = cells_of(line);
        return !cells.empty() && std::ranges::all_of(cells, is_unit);
    }

    /// Below a header any number betrays a row. Otherwise it must have the form of one.
    bool is_damaged(std::string_view line, bool below_header) const {
        const Cells cells = split(line, separator_);
        const auto numbers = std::size_t(std::ranges::count_if(cells, reads_as_number));
        if (below_header && (numbers > 0 || (cells.size() == columns_ && line.find_first_of(kDigits) != kAbsent &&
                                             !is_unit_row({line, 0}))))
            return true;
        if (separator_ == ' ' ? numbers >= columns_ && cells.size() <= columns_ + 1
                              : numbers > 0 && cells.size() == columns_)
            return true;
        return is_damaged_row(line, separator_, columns_);
    }

    std::vector<Heading> without_header(const std::string& file) const {
        const auto unit = scaling_unit_in(above_.back().text);
        if (!unit) return {};
        throw InputError(
            "{}: the line above the numbers has the unit {}, but not one heading for each of the {} columns; make each "
            "heading one word, or part the cells with commas or tabs",
            file, *unit, columns_);
    }

    std::vector<NumberedLine> above_;
    char separator_;
    std::size_t columns_;
};

}  // namespace

bool is_known_heading(std::string_view cell) {
    constexpr std::string_view kNames =
        "wavelength lambda wl nm energy ev value qe ce n k theta angle costheta x y z x0 x1 dx t time event edep id "
        "posx length intensity";
    if (cell.empty() || kDigits.find(cell[0]) != kAbsent) return false;
    const Heading heading = heading_of(cell, UnitSuffix::split);
    const bool has_unit = is_unit_word(heading.unit) && heading.name.find_first_of(kDigits) == std::string::npos;
    return (has_unit && !heading.name.empty()) || std::ranges::count(split_list(kNames, ' '), heading.name) > 0;
}

Header read_header(std::vector<NumberedLine> above, char separator, std::size_t columns, UnitSuffix suffix,
                   const std::string& file) {
    const Cells ntuple = ntuple_columns(above);
    HeaderReader reader(std::move(above), separator, columns);
    Header header{.damaged = reader.take_damaged_rows()};
    for (const std::string_view name : ntuple) header.headings.push_back(heading_of(name, suffix));
    if (ntuple.empty()) header.headings = reader.headings(suffix, file);
    return header;
}

}  // namespace lucerna::tables
