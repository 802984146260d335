#include "setup/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/text.hpp"
#include "core/text_file.hpp"

namespace lucerna {
namespace {

using Type = Value::Type;

constexpr std::size_t kLineWidth = 100;

std::string in_quotes(std::string_view text) {
    std::string out = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\') out += '\\';
        const bool control = static_cast<unsigned char>(c) < 0x20 || c == 0x7f;
        out += control ? fmt::format("\\u{:04x}", int(c)) : std::string(1, c);
    }
    return out + '"';
}

bool is_block(const Value& value) { return value.is(Type::table) && !value.on_one_line; }
bool is_blocks(const Value& value) { return value.is(Type::list) && !value.items.empty() && is_block(value.items[0]); }

void write_entry(std::string& out, const std::string& key, const Value& value) {
    const std::string line = fmt::format("{} = {}", key, format_value(value));
    if (line.size() > kLineWidth && value.is(Type::table)) {
        for (const Value& item : value.items) write_entry(out, key + '.' + format_key(item.key), item);
    } else if (line.size() > kLineWidth && value.is(Type::list)) {
        out += key + " = [";
        for (std::size_t width = kLineWidth; const Value& item : value.items) {
            const std::string text = ' ' + format_value(item) + ',';
            if (width + text.size() > kLineWidth) {
                out += "\n ";
                width = 1;
            }
            out += text;
            width += text.size();
        }
        out += "\n]\n";
    } else {
        out += value.note.empty() ? line + '\n' : fmt::format("{:<28}  # {}\n", line, value.note);
    }
}

void write_block(std::string& out, const std::string& path, const Value& table, bool repeats) {
    std::string entries;
    for (const Value& item : table.items) {
        if (!item.is(Type::absent) && !is_block(item) && !is_blocks(item)) {
            write_entry(entries, format_key(item.key), item);
        }
    }
    if (repeats) out += fmt::format("\n[[{}]]\n", path);
    if (!repeats && !entries.empty() && !path.empty()) out += fmt::format("\n[{}]\n", path);
    out += entries;
    for (const Value& item : table.items) {
        const std::string inner = (path.empty() ? "" : path + '.') + format_key(item.key);
        if (is_block(item)) write_block(out, inner, item, false);
        if (!is_blocks(item)) continue;
        for (const Value& element : item.items) write_block(out, inner, element, true);
    }
}

}  // namespace

const Value* Value::find(std::string_view name) const {
    const auto found = std::ranges::find(items, name, &Value::key);
    return type == Type::table && found != items.end() ? &*found : nullptr;
}

Value& Value::add(std::string_view name, Value entry) {
    entry.key = name;
    return items.emplace_back(std::move(entry));
}

Value flag_value(bool flag) { return {Type::flag, flag ? "true" : "false"}; }
Value number_value(double number) { return {Type::number, fmt::to_string(number), number}; }
Value number_value(float number) { return {Type::number, fmt::to_string(number), number}; }
Value number_value(std::int64_t number) { return {Type::number, fmt::to_string(number), double(number)}; }
Value text_value(std::string text) { return {Type::text, std::move(text)}; }

Value list_value(const std::vector<double>& numbers) {
    Value list{Type::list};
    for (const double number : numbers) list.items.push_back(number_value(number));
    return list;
}

std::string format_key(std::string_view key) {
    const auto plain = [](unsigned char c) { return c < 0x80 && (std::isalnum(c) != 0 || c == '_' || c == '-'); };
    return !key.empty() && std::ranges::all_of(key, plain) ? std::string(key) : in_quotes(key);
}

std::string format_value(const Value& value) {
    if (value.is(Type::text)) return in_quotes(valid_utf8(value.text));
    if (!value.is(Type::list) && !value.is(Type::table)) return value.text;
    std::string inner;
    for (const Value& item : value.items) {
        if (!inner.empty()) inner += ", ";
        inner += (value.is(Type::table) ? format_key(item.key) + " = " : "") + format_value(item);
    }
    return value.is(Type::table) ? "{ " + inner + " }" : '[' + inner + ']';
}

std::string format_toml(const Value& table) {
    std::string out;
    write_block(out, "", table, false);
    return out;
}

}  // namespace lucerna
