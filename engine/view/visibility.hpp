// Which copies of volumes are drawn. To hide or isolate a volume is to do so with all that it holds.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/span.hpp"
#include "setup/view_settings.hpp"

namespace lucerna {
struct Detector;
}

namespace lucerna::view {

/// The part of a path that is drawn. The world is at depth 0.
struct DrawnDepths {
    std::uint32_t first = 0, end = kNone;

    LUCERNA_HD bool holds(std::uint32_t depth) const { return depth >= first && depth < end; }
};

struct Visibility {
    enum Mark : std::uint32_t { hidden = 1, isolated = 2 };
    static constexpr std::size_t kHeader = 2;

    /// Empty if all is drawn. Otherwise: whether any is isolated; the number of placements; the marks of each
    /// placement; and for each single copy its mark, its depth and its path.
    Span<const std::uint32_t> words;

    /// Of the path that has `kept` placements of `outer`, and then `entered` of `inner`.
    LUCERNA_HD DrawnDepths along(const std::uint32_t* outer, std::uint32_t kept, const std::uint32_t* inner = nullptr,
                                 std::uint32_t entered = 0) const {
        if (words.empty()) return {};
        DrawnDepths drawn{words[0] != 0 ? kNone : 0};
        const auto placement = [&](std::uint32_t level) { return level < kept ? outer[level] : inner[level - kept]; };
        const auto take = [&](std::uint32_t marks, std::uint32_t depth) {
            if ((marks & hidden) != 0) drawn.end = min(drawn.end, depth);
            if ((marks & isolated) != 0) drawn.first = min(drawn.first, depth);
        };
        for (std::uint32_t level = 0; level < kept + entered; ++level)
            take(words[kHeader + placement(level)], level + 1);
        for (std::size_t at = kHeader + words[1]; at < words.size; at += 2 + words[at + 1]) {
            const std::uint32_t depth = words[at + 1];
            std::uint32_t same = 0;
            while (same < min(depth, kept + entered) && placement(same) == words[at + 2 + same]) ++same;
            if (same == depth) take(words[at], depth);
        }
        return drawn;
    }

    bool draws(std::span<const std::uint32_t> path) const {
        return along(path.data(), std::uint32_t(path.size())).holds(std::uint32_t(path.size()));
    }
};

/// The words of a Visibility. A name that the detector lacks chooses nothing.
std::vector<std::uint32_t> visibility_words(const Detector& detector, const ViewSettings& settings);

/// A name for one copy, such as "/cryostat/pmt:12". It is that of path_name(), with "#2" after the second of several
/// placements that would share a name.
std::string copy_name(const Detector& detector, std::span<const std::uint32_t> path);
std::optional<std::vector<std::uint32_t>> copy_named(const Detector& detector, std::string_view name);

}  // namespace lucerna::view
