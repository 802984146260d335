#include "mutate_text.hpp"

#include <array>
#include <cctype>
#include <random>
#include <string_view>
#include <vector>

namespace lucerna::fuzz {
namespace {

constexpr std::array<std::string_view, 18> kExtremes{
    "0",      "-1",  "-0",   "1",     "2",      "0.5", "360", "1e-9",       "1e-30",
    "1e-320", "1e9", "1e30", "1e308", "-1e308", "nan", "inf", "4294967296", "9223372036854775807"};

struct Tokens {
    std::vector<std::string_view> numbers, names, lines;
};

Tokens tokens_of(std::string_view text) {
    const auto is_in_word = [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '-';
    };
    Tokens tokens;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        for (end = start; end < text.size() && is_in_word(text[end]);) ++end;
        const std::string_view word = text.substr(start, end - start);
        if (word.empty()) continue;
        if (word.find_first_not_of("0123456789.-e") == std::string_view::npos)
            tokens.numbers.push_back(word);
        else if (start > 0 && text[start - 1] == '"')
            tokens.names.push_back(word);
    }
    for (std::size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string_view::npos; start = end + 1)
        tokens.lines.push_back(text.substr(start, end + 1 - start));
    return tokens;
}

}  // namespace

std::string mutate_text(std::string text, unsigned seed) {
    std::mt19937 random(seed);
    const Tokens tokens = tokens_of(text);
    const auto any_of = [&](const auto& words) {
        return words.empty() ? std::string_view(text).substr(0, 0) : words[random() % words.size()];
    };
    std::string_view old, replacement;
    switch (random() % 8) {
        case 0:  // Equal numbers make the degenerate cases: no width, coinciding corners, repeated energies.
            old = any_of(tokens.numbers), replacement = any_of(tokens.numbers);
            break;
        case 1: old = any_of(tokens.names), replacement = any_of(tokens.names); break;
        case 2: old = any_of(tokens.lines); break;
        case 3: old = any_of(tokens.lines).substr(0, 0), replacement = any_of(tokens.lines); break;
        default: old = any_of(tokens.numbers), replacement = any_of(kExtremes);
    }
    return text.replace(old.data() - text.data(), old.size(), std::string(replacement));
}

}  // namespace lucerna::fuzz
