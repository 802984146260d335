#include "io/csv.hpp"

#include "core/text.hpp"

namespace lucerna {
namespace {

bool is_formula(std::string_view text) { return text.find_first_of("=+-@\t\r") == 0; }

/// The reverse of csv_text().
std::string text_of_cell(std::string_view cell) {
    if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return std::string(cell);
    cell = cell.substr(1, cell.size() - 2);
    if (cell.starts_with('\'') && is_formula(cell.substr(1))) cell.remove_prefix(1);
    std::string text;
    for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) text += cell[i];
    return text;
}

}  // namespace

std::vector<std::string_view> split_fields(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> fields;
    bool quoted = false;
    std::size_t start = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        quoted = quoted != (text[i] == '"');
        if (quoted || separators.find(text[i]) == std::string_view::npos) continue;
        fields.push_back(text.substr(start, i - start));
        start = i + 1;
    }
    fields.push_back(text.substr(start));
    return fields;
}

std::string csv_text(std::string_view text) {
    const bool formula = is_formula(text);
    if (!formula && text.find_first_of(",;\"\r\n") == std::string_view::npos && trim(text) == text)
        return std::string(text);
    std::string cell = formula ? "\"'" : "\"";
    for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
    return cell + '"';
}

std::vector<std::vector<std::string>> csv_rows(std::string_view text) {
    std::vector<std::vector<std::string>> rows;
    for (const std::string_view line : split_fields(text, "\r\n")) {
        if (line.empty()) continue;
        std::vector<std::string>& row = rows.emplace_back();
        for (const std::string_view cell : split_fields(line, ",")) row.push_back(text_of_cell(cell));
    }
    return rows;
}

}  // namespace lucerna
