#include <algorithm>
#include <charconv>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "setup/toml.hpp"
#include "setup/value.hpp"

namespace lucerna {
namespace {

using Type = Value::Type;

constexpr int kDeepest = 16;

/// `numbered` is false on the command line, which has no lines.
Value convert(const toml::node& node, const std::string& file, bool numbered, int depth = 0) {
    const std::size_t line = node.source().begin.line;
    const std::string place = numbered ? fmt::format("{}:{}", file, line) : file;
    if (depth > kDeepest) throw InputError("{}: tables are nested deeper here than in any setup", place);
    Value value;
    if (const auto* table = node.as_table()) {
        value.type = Type::table;
        // Overrides apply in the order in which they are written, and toml++ sorts by name.
        std::vector<std::pair<std::string_view, const toml::node*>> entries;
        for (const auto& [key, entry] : *table) entries.emplace_back(key.str(), &entry);
        std::ranges::stable_sort(entries, std::less{}, [](const auto& entry) { return entry.second->source().begin; });
        for (const auto& [key, entry] : entries) value.add(key, convert(*entry, file, numbered, depth + 1));
    } else if (const auto* list = node.as_array()) {
        value.type = Type::list;
        for (const toml::node& item : *list) value.items.push_back(convert(item, file, numbered, depth + 1));
    } else if (node.is_string()) {
        value = text_value(node.as_string()->get());
    } else if (node.is_integer()) {
        value = number_value(node.as_integer()->get());
    } else if (node.is_floating_point()) {
        value = number_value(node.as_floating_point()->get());
    } else if (node.is_boolean()) {
        value = flag_value(node.as_boolean()->get());
    } else {
        throw InputError("{}: no key takes a date or a time of day; put a name in quotes", place);
    }
    value.place = place;
    value.line = line;
    return value;
}

/// Returns the text with only ASCII in its comments, where a file may hold any bytes. It refuses a key of very many
/// parts, since the parser limits only the nesting of values, and would overflow its stack.
std::string checked_for_parser(std::string_view text, const std::string& file) {
    constexpr int kMaxDots = 2 * kDeepest;
    std::string kept;
    char closer = 0;  // of the quotes or the comment that is open
    int dots = 0;
    for (std::size_t i = 0, line = 1, line_start = 0; i <= text.size(); ++i) {
        const char c = i < text.size() ? text[i] : '\n';
        if (c == '\n') {
            require_utf8(std::string_view(kept).substr(line_start), fmt::format("{}:{}", file, line++));
            line_start = kept.size();
            closer = 0;
            dots = 0;
        } else if (closer == '\n' && static_cast<unsigned char>(c) >= 0x80) {
            continue;
        } else if (closer == '"' && (text.substr(i).starts_with(R"(\")") || text.substr(i).starts_with(R"(\\)"))) {
            kept += text[i++];
        } else if (closer != 0) {
            if (c == closer) closer = 0;
        } else if (c == '"' || c == '\'' || c == '#') {
            closer = c == '#' ? '\n' : c;
        } else if (c == ',' || c == '=') {
            dots = 0;
        } else if (c == '.' && !text.substr(i).starts_with("..") && ++dots > kMaxDots) {
            throw InputError("{}:{}: tables are nested deeper here than in any setup", file, line);
        }
        if (i < text.size()) kept += text[i];
    }
    return kept;
}

std::string_view line_of(std::string_view text, std::size_t number) {
    for (; number > 1 && text.find('\n') != std::string_view::npos; --number) text.remove_prefix(text.find('\n') + 1);
    return trim(text.substr(0, text.find('\n')));
}

const char* remedy_for(std::string_view line) {
    const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
    if (line.starts_with('<')) return "this looks like XML; give a detector the extension .gdml";
    if (has("\r")) return "save it with the line ends of Linux or Windows";
    if (has("\u201c") || has("\u201d") || has("\u2018") || has("\u2019")) return "use straight quotes";
    if (has("\u2212") || has("\u00a0")) return "retype its minus signs and spaces, which are typographic ones";
    if (has("\\")) return "write / in a path, or put it in single quotes";
    if (has(",") && !has("[") && !has("\"")) return "write a decimal point, and put a list in [brackets]";
    return R"(write key = 1.5, key = "text" or key = [1, 2, 3], with no unit, and each key once)";
}

}  // namespace

Value parse_toml(std::string_view text, const std::string& file) {
    const std::string checked = checked_for_parser(text, file);
    try {
        return convert(toml::parse(checked), file, true);
    } catch (const toml::parse_error& error) {
        const std::size_t line = error.source().begin.line;
        throw InputError("{}:{}: this is not valid TOML ({}); {}", file, line, error.description(),
                         remedy_for(line_of(text, line)));
    }
}

Value parse_typed_value(std::string_view text, const std::string& place) {
    if (text.starts_with('{') || text.starts_with('[')) checked_for_parser(text, place);
    Value value = text_value(std::string(text));
    double number = 0;
    try {
        const toml::table table = toml::parse(fmt::format("v = {}", text));
        const toml::node& node = *table.get("v");
        const bool is_date = node.is_date() || node.is_time() || node.is_date_time();
        if (table.size() == 1 && !is_date) value = convert(node, place, false);
        if (node.is_string() || node.is_array() || node.is_table()) return value;
    } catch (const toml::parse_error& error) {
        if (text.starts_with('[') || text.starts_with('{') || text.starts_with('"')) {
            throw InputError("{}: this is not a valid TOML value ({})", place, error.description());
        }
        const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);  // TOML refuses .5 and 5.
        if (failure == std::errc{} && end == text.end()) value = number_value(number);
    }
    if (text.find(',') != std::string_view::npos) {
        value = {Type::list};
        for (std::size_t start = 0, stop = 0; start <= text.size(); start = stop + 1) {
            stop = std::min(text.find(',', start), text.size());
            value.items.push_back(parse_typed_value(trim(text.substr(start, stop - start)), place));
        }
    }
    value.text = text;
    value.place = place;
    value.unquoted = true;
    return value;
}

}  // namespace lucerna
