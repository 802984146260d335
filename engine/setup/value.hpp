// The contents of a TOML file as a plain tree, so that only one source file compiles the parser.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lucerna {

struct Value {
    enum class Type { absent, flag, number, text, list, table };

    Type type = Type::absent;
    std::string text;  ///< of a flag or a number, as TOML spells it
    double number = 0;
    std::vector<Value> items;  ///< of a list or a table, in the file's order

    std::string key;    ///< within its table
    std::string place;  ///< for messages: "file:line", or the option
    std::size_t line = 0;
    std::string note;          ///< written as a comment
    bool unquoted = false;     ///< from the command line, where `text` is all that was typed and may stand for a text
    bool on_one_line = false;  ///< a table that is written in braces

    bool is(Type other) const { return type == other; }
    /// A table's entry, or null.
    const Value* find(std::string_view name) const;
    /// Adds an entry to a table, and returns it.
    Value& add(std::string_view name, Value entry);
};

Value flag_value(bool flag);
Value number_value(double number);
Value number_value(float number);
Value number_value(std::int64_t number);
Value text_value(std::string text);
Value list_value(const std::vector<double>& numbers);

/// A whole file, as a table. Throws InputError with the line.
Value parse_toml(std::string_view text, const std::string& file);
/// What follows the = of an assignment on the command line, where brackets and quotes may be left out.
Value parse_typed_value(std::string_view text, const std::string& place);

/// A table as a file.
std::string format_toml(const Value& table);
std::string format_value(const Value& value);
/// In quotes, unless it needs none.
std::string format_key(std::string_view key);

}  // namespace lucerna
