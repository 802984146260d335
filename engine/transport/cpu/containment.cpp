#include "transport/cpu/containment.hpp"

#include "transport/cpu/lane_loops.hpp"

namespace lucerna {

LUCERNA_VECTORISED void check_fences(const std::vector<Fence>& fences, Points& points) {
    for (const Fence& fence : fences) {
        const float sign = fence.inside ? -1.0f : 1.0f;
        with_known_form(fence.solid, [&, frame = fence.frame, tolerance = fence.tolerance](const Piece& piece) {
            for_each_lane([&](std::size_t lane) {
                const Vec3 point = frame.rough_point_to_child(points.positions[lane]);
                const float doubt = doubt_about(piece, kFloatError * max_abs(point) + tolerance);
                points.are_sure.set_if(!(sign * convex_value({}, piece, point) > doubt), lane, 0);
            });
        });
    }
}

LUCERNA_VECTORISED void locate_in(const Room& room, Points& points) {
    for_each_lane([&](std::size_t lane) { points.are_sure.set(lane, 1); });
    for (const Threshold& threshold : *room.thresholds) {
        check_fences(threshold.fences, points);
        Frame frame = threshold.frame;
        frame.turned = 0;
        for_each_lane(
            [&](std::size_t lane) { points.positions.set(lane, frame.point_to_child(points.positions[lane])); });
    }
    check_fences(room.fences, points);
}

}  // namespace lucerna
