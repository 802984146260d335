// The volumes in which the CPU can step many photons at once.
#pragma once

#include <optional>
#include <vector>

#include "scene/scene.hpp"

namespace lucerna {

/// A solid that a packet knows: one piece, with no planes.
struct PlainSolid {
    enum class Form { box, ball, can } form;
    Piece piece;
};

/// A solid that a point must surely be inside, or outside, to be where it is expected.
struct ContainmentTest {
    PlainSolid solid;
    Frame frame;  ///< from the point's coordinates
    bool inside;
    float tolerance;  ///< the touch tolerance at its largest
};

/// A placement that is not rotated, and what shows that a point which goes through it meets no third volume.
struct PlacementCrossing {
    Frame frame;
    std::vector<ContainmentTest> tests;  ///< in the coordinates of the side that the point arrives on
};

/// A boundary of a packet volume: its own surface, or that of a daughter.
struct PacketBoundary {
    PlainSolid solid;
    std::uint32_t piece;
    std::uint32_t daughter;  ///< that daughter, or kNone

    /// If there is none, or the interface is not smooth, photons pass it one by one and nothing below is set.
    std::optional<PlacementCrossing> crossing;
    std::uint32_t far_volume = kNone;
    Interface interface{};
};

/// A volume that is placed once, so that its photons share a path. If it is plain and has a few plain daughters or
/// none, they need no tree of boxes, and all run the same instructions. If it has very many, its photons walk the tree
/// of boxes together (PacketTraversal).
struct PacketVolume {
    std::uint32_t volume;
    std::vector<std::uint32_t> path;
    /// The way out of each placement of the path, if all have one.
    std::optional<std::vector<PlacementCrossing>> crossings;
    std::vector<PacketBoundary> sides;   ///< its own first
    std::vector<ContainmentTest> tests;  ///< that a point in it passes: one for each side

    /// It then has no sides or tests, and its photons only begin their searches together.
    bool has_many_daughters() const { return sides.empty(); }
};

class PacketVolumes {
public:
    PacketVolumes() = default;
    /// There are none on a processor without AVX2.
    explicit PacketVolumes(const Scene& scene);

    std::size_t size() const { return packet_volumes_.size(); }
    const PacketVolume& operator[](std::uint32_t index) const { return packet_volumes_[index]; }
    /// kNone if that volume is not a packet volume.
    std::uint32_t index_of(std::uint32_t volume) const { return volume < indices_.size() ? indices_[volume] : kNone; }

private:
    std::vector<PacketVolume> packet_volumes_;
    std::vector<std::uint32_t> indices_;
};

}  // namespace lucerna
