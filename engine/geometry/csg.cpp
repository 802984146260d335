#include "geometry/csg.hpp"

#include <algorithm>
#include <iterator>

namespace lucerna {
namespace {

bool is_plain(const Csg& csg, Csg::Kind kind) { return csg.kind == kind && !csg.negated; }

Csg combine(Csg::Kind kind, Csg first, Csg second, const Bounds& bounds) {
    Csg result{.kind = kind};
    if (is_plain(first, kind)) {
        result = std::move(first);
    } else {
        result.children.push_back(std::move(first));
    }
    if (is_plain(second, kind)) {
        std::ranges::move(second.children, std::back_inserter(result.children));
    } else {
        result.children.push_back(std::move(second));
    }
    result.bounds = bounds;
    if (result.children.size() == 1) return std::move(result.children[0]);
    return result;
}

}  // namespace

Csg leaf(Primitive primitive, const Bounds& bounds) {
    const Bounds placed = bounds.transformed(primitive.pose);
    return {.kind = Csg::Kind::primitive, .primitive = std::move(primitive), .bounds = placed};
}

Csg both(Csg first, Csg second) {
    const Bounds bounds = intersection(first.bounds, second.bounds);
    return combine(Csg::Kind::all, std::move(first), std::move(second), bounds);
}

Csg either(Csg first, Csg second) {
    Bounds bounds = first.bounds;
    bounds.add(second.bounds);
    return combine(Csg::Kind::any, std::move(first), std::move(second), bounds);
}

Csg without(Csg first, Csg second) {
    if (intersection(first.bounds, second.bounds).empty()) return first;
    const Bounds bounds = first.bounds;
    second.negated = true;
    return combine(Csg::Kind::all, std::move(first), std::move(second), bounds);
}

void transform(Csg& csg, const Affine& pose) {
    if (pose == Affine{}) return;
    csg.primitive.pose = pose * csg.primitive.pose;
    csg.bounds = csg.bounds.transformed(pose);
    for (Csg& child : csg.children) transform(child, pose);
}

}  // namespace lucerna
