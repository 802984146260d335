#include "core/text.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <numeric>

namespace lucerna {
namespace {

/// Edits that turn one word into the other, a swap of neighbours counting as one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older.swap(old);
        old.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
    }
    return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = char(c - 'A' + 'a');
    }
    return lower;
}

std::string_view trim(std::string_view text) {
    const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
}

bool matches_glob(std::string_view pattern, std::string_view text) {
    // Names in GDML may hold brackets, so those are no wildcards here.
    std::string escaped;
    for (const char c : pattern) {
        if (c == '[' || c == '\\') escaped += '\\';
        escaped += c;
    }
    return fnmatch(escaped.c_str(), std::string(text).c_str(), 0) == 0;
}

std::optional<std::string> closest_match(std::string_view word, const std::vector<std::string>& choices) {
    constexpr std::size_t kLongestWord = 256;  // the comparison is quadratic
    if (word.empty() || word.size() > kLongestWord) return std::nullopt;
    const std::string lower = lower_case(word);
    std::size_t too_far = std::clamp<std::size_t>(word.size() / 3, 1, 4) + 1;
    std::optional<std::string> best;
    for (const std::string& choice : choices) {
        if (choice.size() >= word.size() + too_far || word.size() >= choice.size() + too_far) continue;
        const std::size_t distance = edit_distance(lower, lower_case(choice));
        if (distance < too_far && distance < std::max(word.size(), choice.size())) {
            too_far = distance;
            best = choice;
        }
    }
    return best;
}

}  // namespace lucerna
