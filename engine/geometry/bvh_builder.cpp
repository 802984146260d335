#include "geometry/bvh_builder.hpp"

#include <algorithm>
#include <bit>

namespace lucerna {
namespace {

constexpr int kBins = 16;

Bounds bounds_of(std::span<const BoxedItem> items) {
    Bounds all;
    for (const BoxedItem& item : items) all.add(item.bounds);
    return all;
}

/// Items whose key falls in a bin below `bin` go first.
struct Split {
    double cost = HUGE_VAL;
    int axis = 0, bin = 0;
};

/// Bins by centre along axes 0 to 2. "Axis" 3 bins by size, which parts a vessel from the tubes round it.
class Binning {
public:
    explicit Binning(std::span<const BoxedItem> items) : area_(bounds_of(items).area()) {
        for (const BoxedItem& item : items) centres_.add(item.bounds.centre());
    }

    int bin(const Bounds& box, int axis) const {
        if (axis == 3) return box.area() > 0.25 * area_ ? 0 : 1;
        const double width = centres_.size()[axis];
        return width > 0 ? min(kBins - 1, int(kBins * (box.centre()[axis] - centres_.low[axis]) / width)) : 0;
    }

    const Bounds& centres() const { return centres_; }

private:
    double area_;
    Bounds centres_;
};

/// The surface area heuristic.
Split cheapest_split(std::span<const BoxedItem> items, const Binning& binning) {
    Split best;
    for (int axis = 0; axis < 4; ++axis) {
        std::array<Bounds, kBins> boxes;
        std::array<std::size_t, kBins> counts{};
        for (const BoxedItem& item : items) {
            const int bin = binning.bin(item.bounds, axis);
            boxes[bin].add(item.bounds);
            ++counts[bin];
        }
        std::array<double, kBins> area_above{};
        Bounds above, below;
        for (int bin = kBins - 1; bin > 0; --bin) {
            above.add(boxes[bin]);
            area_above[bin] = above.area();
        }
        std::size_t count = 0;
        for (int bin = 1; bin < kBins; ++bin) {
            below.add(boxes[bin - 1]);
            count += counts[bin - 1];
            if (count == 0 || count == items.size()) continue;
            const double cost = below.area() * double(count) + area_above[bin] * double(items.size() - count);
            if (cost < best.cost) best = {cost, axis, bin};
        }
    }
    return best;
}

BvhChild build(std::span<BoxedItem> items, int depth, std::vector<BvhNode>& nodes) {
    const Bounds box = float_safe(bounds_of(items));
    BvhChild child{to_float(box.centre()), items[0].index | kLeaf, to_float(0.5 * box.size())};
    if (items.size() == 1) return child;

    child.link = std::uint32_t(nodes.size());
    nodes.emplace_back();
    const std::size_t half = split_items(items, depth);
    const BvhChild left = build(items.first(half), depth + 1, nodes);
    const BvhChild right = build(items.subspan(half), depth + 1, nodes);
    nodes[child.link] = {left, right};
    return child;
}

}  // namespace

Bounds float_safe(const Bounds& bounds) { return bounds.padded(0x1p-19 * bounds.reach() + 1e-8); }

std::size_t split_items(std::span<BoxedItem> items, int depth) {
    if (items.size() == 2) return 1;
    const Binning binning(items);
    // Near the depth limit only halving is sure to finish in time.
    if (depth + int(std::bit_width(items.size())) < kMaxTreeDepth - 1) {
        const Split split = cheapest_split(items, binning);
        if (split.cost < HUGE_VAL) {
            const auto first = [&](const BoxedItem& item) { return binning.bin(item.bounds, split.axis) < split.bin; };
            return items.size() - std::ranges::partition(items, first).size();
        }
    }
    const DVec3 spread = binning.centres().size();
    const int axis = spread.x >= max(spread.y, spread.z) ? 0 : spread.y >= spread.z ? 1 : 2;
    const std::size_t half = items.size() / 2;
    std::ranges::nth_element(items, items.begin() + std::ptrdiff_t(half), {},
                             [axis](const BoxedItem& item) { return item.bounds.centre()[axis]; });
    return half;
}

std::uint32_t build_bvh(std::vector<BoxedItem> items, std::vector<BvhNode>& nodes) {
    std::erase_if(items, [](const BoxedItem& item) { return item.bounds.empty(); });
    return items.empty() ? kNone : build(items, 0, nodes).link;
}

}  // namespace lucerna
