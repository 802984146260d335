// Detectors put together in code. The last volume made is the world.
#pragma once

#include "gdml/detector.hpp"

namespace lucerna::test {

struct Builder {
    using Operation = shapes::Boolean::Operation;
    struct Daughter {
        std::uint32_t volume;
        Affine pose;
    };

    std::uint32_t solid(Shape shape) {
        detector.solids.push_back({.shape = std::move(shape)});
        return std::uint32_t(detector.solids.size() - 1);
    }
    std::uint32_t box(double x, double y, double z) { return solid(shapes::Box{{x, y, z}}); }
    std::uint32_t ball(double radius) { return solid(shapes::Sphere{0, radius}); }
    std::uint32_t tube(double radius, double half_z) {
        return solid(shapes::Revolution{{{0, -half_z}, {radius, -half_z}, {radius, half_z}, {0, half_z}}});
    }
    std::uint32_t boolean(Operation operation, std::uint32_t first, std::uint32_t second, const Affine& pose = {}) {
        return solid(shapes::Boolean{operation, {{first, {}}, {second, pose}}});
    }

    std::uint32_t volume(std::uint32_t solid, const std::vector<Daughter>& daughters = {}) {
        detector.volumes.push_back({.solid = solid,
                                    .first_placement = std::uint32_t(detector.placements.size()),
                                    .placement_count = std::uint32_t(daughters.size())});
        for (const auto& [volume, pose] : daughters) detector.placements.push_back({.volume = volume, .pose = pose});
        return detector.world = std::uint32_t(detector.volumes.size() - 1);
    }
    std::uint32_t world(const std::vector<Daughter>& daughters) { return volume(box(4e4, 4e4, 4e4), daughters); }

    Detector detector;
};

}  // namespace lucerna::test
