#include "core/words.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "core/text.hpp"
#include "core/text_file.hpp"

namespace lucerna {

std::vector<std::string> split_list(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        parts.emplace_back(trim(text.substr(start, end - start)));
        start = end + 1;
    }
    return parts;
}

std::vector<std::string> read_lines(const std::filesystem::path& file) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(file, ignored)) return {};
    std::string text = read_text_file(file);
    std::ranges::replace(text, '\r', '\n');
    std::vector<std::string> lines = split_list(text, '\n');
    std::erase(lines, "");
    return lines;
}

std::string suggest(std::string_view word, const std::vector<std::string>& choices) {
    if (const auto near = closest_match(word, choices)) return fmt::format("did you mean '{}'?", *near);
    constexpr std::size_t kMaxListed = 24;
    if (choices.empty()) return "there are none to choose from";
    const std::span listed(choices.data(), std::min(choices.size(), kMaxListed));
    return fmt::format("choose from {}{}", fmt::join(listed, ", "), listed.size() < choices.size() ? ", ..." : "");
}

}  // namespace lucerna
