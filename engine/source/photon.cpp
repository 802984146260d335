#include "source/photon.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"

namespace lucerna {
namespace {

constexpr std::array<std::string_view, 16> kFlagNames{"CK", "SI", "TO", "AB", "RE", "SC", "SD", "SA",
                                                      "DR", "SR", "BR", "BT", "NA", "EC", "EX", "MI"};

}  // namespace

const char* name_of(Fate fate) {
    constexpr std::array kNames{"detected", "surface_absorbed", "bulk_absorbed", "escaped", "truncated", "lost"};
    return kNames[std::size_t(fate)];
}

std::string flag_names(std::uint32_t mask, std::string_view separator) {
    std::vector<std::string_view> names;
    for (std::size_t i = 0; i < kFlagNames.size(); ++i) {
        if ((mask >> i & 1) != 0) names.push_back(kFlagNames[i]);
    }
    return fmt::to_string(fmt::join(names, separator));
}

std::uint32_t parse_flags(std::string_view names) {
    std::uint32_t mask = 0;
    for (const auto part : std::views::split(names, ',')) {
        const std::string_view word = trim({part.begin(), part.end()});
        const auto* const found = std::ranges::find(kFlagNames, lower_case(word), lower_case);
        if (found == kFlagNames.end()) {
            throw InputError("'{}' is not a flag; choose from {}", word, fmt::join(kFlagNames, ", "));
        }
        mask |= 1U << (found - kFlagNames.begin());
    }
    return mask;
}

std::string history_label(const Nibbles<2>& history) {
    std::vector<std::string_view> names(history.size());
    for (std::uint32_t k = 0; k < names.size(); ++k) names[k] = kFlagNames[history[k] - 1];
    return fmt::to_string(fmt::join(names, " "));
}

}  // namespace lucerna
