#include "pmt/settings.hpp"

#include <algorithm>
#include <charconv>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"

namespace lucerna {
namespace {

/// A hit's identity has 24 bits, and is its sensor's id + 1.
constexpr std::uint32_t kLargestId = (1U << 24) - 2;

std::uint32_t parse_id(std::string_view word, std::string_view whole) {
    word = trim(word);
    std::uint32_t id = 0;
    const auto [end, failure] = std::from_chars(word.data(), word.data() + word.size(), id);
    if (failure != std::errc{} || end != word.data() + word.size() || id > kLargestId) {
        throw InputError("'{}' is not an id or a range of ids between 0 and {}; write them like 7,100-199,200-300:2",
                         trim(whole), kLargestId);
    }
    return id;
}

IdRange parse_range(std::string_view text) {
    const std::size_t colon = std::min(text.find(':'), text.size()), dash = text.substr(0, colon).find('-');
    IdRange range;
    range.first = range.last = parse_id(text.substr(0, dash), text);
    if (dash == std::string_view::npos) return range;
    range.last = parse_id(text.substr(dash + 1, colon - dash - 1), text);
    if (colon < text.size()) range.step = parse_id(text.substr(colon + 1), text);
    if (range.last < range.first || range.step == 0)
        throw InputError("the range '{}' holds no ids; write the lower id first, with a step of 1 or more", trim(text));
    return range;
}

double spread_factor(const PmtCategory& category, std::uint32_t id) {
    if (category.qe_spread == 0) return 1;
    Random random(0, 0, id);
    return std::max(0.0, 1 + category.qe_spread * random.gaussian());
}

/// `given`; or else the points of `other`, moved between angle and cosine by the falling function `convert`.
PmtCurve collection_curve(const PmtCurve& given, PmtCurve other, double (*convert)(double)) {
    if (!given.empty()) return given;
    if (other.empty()) return PmtCurve::constant(1);
    std::ranges::transform(other.x, other.x.begin(), convert);
    std::ranges::reverse(other.x);
    std::ranges::reverse(other.y);
    return other;
}

}  // namespace

PmtCurve PmtCategory::ce_by_angle() const {
    return collection_curve(ce_theta, ce_cos,
                            [](double cosine) { return std::acos(clamp(cosine, -1.0, 1.0)) * 180 / kPi; });
}

PmtCurve PmtCategory::ce_by_cosine() const {
    return collection_curve(ce_cos, ce_theta, [](double angle) { return std::cos(angle * kPi / 180); });
}

double PmtCurve::at(double where) const {
    const std::size_t above = std::ranges::upper_bound(x, where) - x.begin();
    if (above == 0) return y.empty() ? 0 : y.front();
    if (above == x.size()) return y.back();
    return std::lerp(y[above - 1], y[above], (where - x[above - 1]) / (x[above] - x[above - 1]));
}

std::optional<std::uint32_t> PmtSettings::default_category() const {
    // Opticks' folders list every tube.
    if (!opticks.empty() && tubes.empty() && !table.empty()) return std::nullopt;
    for (std::uint32_t i = 0; i < categories.size(); ++i) {
        if (categories[i].ids.empty() && std::ranges::find(table, i, &PmtEntry::category) == table.end()) return i;
    }
    return std::nullopt;
}

std::vector<std::optional<PmtEntry>> PmtSettings::find(const std::vector<std::uint32_t>& ids) const {
    const std::optional<std::uint32_t> fallback = default_category();
    const auto unscaled = [&](std::uint32_t id) -> std::optional<PmtEntry> {
        const auto row = std::ranges::lower_bound(table, id, {}, &PmtEntry::id);
        if (row != table.end() && row->id == id) return *row;
        std::optional<std::uint32_t> owner;
        for (std::uint32_t i = 0; i < categories.size(); ++i) {
            if (std::ranges::none_of(categories[i].ids, [id](IdRange range) { return range.holds(id); })) continue;
            if (owner) {
                throw InputError("PMT {} is in the ids of both '{}' and '{}'; give it to one category", id,
                                 categories[*owner].name, categories[i].name);
            }
            owner = i;
        }
        if (!owner) owner = fallback;
        return owner ? std::optional(PmtEntry{id, *owner}) : std::nullopt;
    };

    std::vector<std::optional<PmtEntry>> entries;
    entries.reserve(ids.size());
    for (const std::uint32_t id : ids) {
        std::optional<PmtEntry>& entry = entries.emplace_back(unscaled(id));
        if (!entry) continue;
        const PmtCategory& category = categories[entry->category];
        entry->qe_scale *= category.qe_scale * spread_factor(category, id);
    }
    return entries;
}

std::vector<std::uint32_t> PmtSettings::listed_ids() const {
    std::vector<std::uint32_t> ids;
    ids.reserve(table.size());
    for (const PmtEntry& entry : table) ids.push_back(entry.id);
    for (const PmtCategory& category : categories) std::ranges::copy(expand_ids(category.ids), std::back_inserter(ids));
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return ids;
}

std::vector<IdRange> parse_ids(std::string_view text) {
    std::vector<IdRange> ranges;
    while (!trim(text).empty()) {
        const std::size_t comma = std::min(text.find(','), text.size());
        ranges.push_back(parse_range(text.substr(0, comma)));
        text.remove_prefix(std::min(comma + 1, text.size()));
    }
    return ranges;
}

std::string format_ids(const std::vector<IdRange>& ranges) {
    std::string text;
    for (const IdRange& range : ranges) {
        text += fmt::format("{}{}", text.empty() ? "" : ",", range.first);
        if (range.last != range.first || range.step != 1) text += fmt::format("-{}", range.last);
        if (range.step != 1) text += fmt::format(":{}", range.step);
    }
    return text;
}

std::vector<std::uint32_t> expand_ids(const std::vector<IdRange>& ranges) {
    std::vector<std::uint32_t> ids;
    for (const IdRange& range : ranges) {
        for (std::uint32_t id = range.first; id <= range.last; id += range.step) ids.push_back(id);
    }
    return ids;
}

std::string summarise_ids(const std::vector<std::uint32_t>& ids) {
    constexpr std::size_t kMaxRanges = 8;
    std::vector<IdRange> ranges;
    for (const std::uint32_t id : ids) {
        if (!ranges.empty() && ranges.back().last + 1 == id) {
            ranges.back().last = id;
        } else if (ranges.size() == kMaxRanges) {
            return fmt::format("{} and more, up to {}", format_ids(ranges), ids.back());
        } else {
            ranges.push_back({id, id});
        }
    }
    return ranges.empty() ? "none" : format_ids(ranges);
}

}  // namespace lucerna
