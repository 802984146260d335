// Where a map's photons are born: evenly through the part of a voxel that a volume's material fills.
#pragma once

#include "core/random.hpp"
#include "scene/scene_view.hpp"

namespace lucerna {

/// Tells one placement of a volume from the others, by the path that leads to it. The world's is 0.
LUCERNA_HD std::uint32_t extend_tag(std::uint32_t tag, std::uint32_t placement) {
    const std::uint32_t mixed = (tag + placement + 1) * 0x9E3779B1U;
    return mixed ^ mixed >> 15;
}

/// A box within a voxel that may hold some of one placement. Those of a voxel cover all its material.
struct alignas(16) BirthBox {
    Vec3 low;
    float fraction_through;  ///< of the voxel's boxes by volume, this one included
    Vec3 size;
    std::uint32_t tag;
};

/// The material of the chosen volumes, in them and in their daughters, but not in a sensor that they hold.
struct Filling {
    Span<const std::uint8_t> chosen;  ///< by volume
    std::uint32_t material;

    /// Whether a point lies in it, and in the placement with that tag.
    template <bool ComplexSolids>
    LUCERNA_HD bool holds(const SceneView& scene, Vec3 point, std::uint32_t tag) const {
        Path path;
        Navigator<ComplexSolids> navigator(scene.geometry, path);
        Vec3 unused{};
        navigator.locate({point, {}}, {0, 0, 1}, unused);
        if (navigator.volume == kNone || scene.volumes[navigator.volume].material != material) return false;

        bool within = chosen[scene.geometry.world] != 0;
        std::uint32_t its_tag = 0;
        for (std::uint32_t level = 0; level < navigator.depth; ++level) {
            const std::uint32_t placement = path.placements[level];
            const bool is_chosen = chosen[scene.geometry.placements[placement].volume] != 0;
            if (within && !is_chosen && scene.placement(placement).is_sensor != 0) return false;
            if (!within) its_tag = extend_tag(its_tag, placement);
            within = within || is_chosen;
        }
        return within && its_tag == tag;
    }

    /// Draws a point evenly from a voxel's boxes, and returns whether it will do.
    template <bool ComplexSolids>
    LUCERNA_HD bool try_point(const SceneView& scene, Span<const BirthBox> boxes, Random& random, Vec3& point) const {
        random.refill();
        const float fraction = random.uniform();
        std::uint32_t low = 0, high = std::uint32_t(boxes.size) - 1;
        while (low < high) {
            const std::uint32_t middle = (low + high) / 2;
            if (boxes[middle].fraction_through < fraction) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        const BirthBox box = boxes[low];
        point =
            box.low + Vec3{box.size.x * random.uniform(), box.size.y * random.uniform(), box.size.z * random.uniform()};
        return holds<ComplexSolids>(scene, point, box.tag);
    }
};

}  // namespace lucerna
