// Lists, lines and numbers in text, for the readers and the command line.
#pragma once

#include <charconv>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lucerna {

/// The parts, trimmed. There is always at least one.
std::vector<std::string> split_list(std::string_view text, char separator);

/// The lines that are not blank, trimmed; none if there is no such file. Throws InputError.
std::vector<std::string> read_lines(const std::filesystem::path& file);

/// Nothing unless all of `text` is one number.
template <class Number>
std::optional<Number> parse_exactly(std::string_view text) {
    Number value{};
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
    return failure == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// "did you mean 'x'?", or else "choose from x, y, z".
std::string suggest(std::string_view word, const std::vector<std::string>& choices);

}  // namespace lucerna
