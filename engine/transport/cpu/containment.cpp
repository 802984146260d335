#include "transport/cpu/containment.hpp"

#include "transport/cpu/lane_loops.hpp"

namespace lucerna {

LUCERNA_VECTORISED void test_containment(const std::vector<ContainmentTest>& tests, Points& points) {
    for (const ContainmentTest& test : tests) {
        const float sign = test.inside ? -1.0f : 1.0f;
        with_known_form(test.solid, [&, frame = test.frame, tolerance = test.tolerance](const Piece& piece) {
            for_each_lane([&](std::size_t lane) {
                const Vec3 point = frame.rough_point_to_child(points.positions[lane]);
                const float ambiguous = ambiguity_margin(piece, kFloatError * max_abs(point) + tolerance);
                points.are_sure.set_if(!(sign * convex_value({}, piece, point) > ambiguous), lane, 0);
            });
        });
    }
}

LUCERNA_VECTORISED void locate_in(const PacketVolume& packet_volume, Points& points) {
    for_each_lane([&](std::size_t lane) { points.are_sure.set(lane, 1); });
    for (const PlacementCrossing& crossing : *packet_volume.crossings) {
        test_containment(crossing.tests, points);
        Frame frame = crossing.frame;
        frame.rotated = 0;
        for_each_lane(
            [&](std::size_t lane) { points.positions.set(lane, frame.point_to_child(points.positions[lane])); });
    }
    test_containment(packet_volume.tests, points);
}

}  // namespace lucerna
