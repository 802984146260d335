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
struct Fence {
    PlainSolid solid;
    Frame frame;  ///< from the point's coordinates
    bool inside;
    float tolerance;  ///< the touch tolerance at its largest
};

/// A placement that is not turned, and what shows that a point which goes through it meets no third volume.
struct Threshold {
    Frame frame;
    std::vector<Fence> fences;  ///< in the coordinates of the side that the point arrives on
};

/// A way out of a room: through its own surface, or into a daughter.
struct Door {
    PlainSolid solid;
    std::uint32_t piece;
    std::uint32_t instance;  ///< that daughter, or kNone

    /// If there is none, or the interface is not smooth, photons pass it one by one and nothing below is set.
    std::optional<Threshold> threshold;
    std::uint32_t far_volume = kNone;
    Interface interface{};
};

/// A volume that is placed once, so that its photons share a path. If it is plain and has a few plain daughters or
/// none, they need no tree of boxes, and all run the same instructions. If it has many, it is a hall.
struct Room {
    std::uint32_t volume;
    std::vector<std::uint32_t> path;
    /// The way out of each placement of the path, if all have one.
    std::optional<std::vector<Threshold>> thresholds;
    std::vector<Door> doors;    ///< its own first
    std::vector<Fence> fences;  ///< round a point that is in it: one for each door

    /// It has no doors or fences. Its photons only begin their searches together.
    bool is_hall() const { return doors.empty(); }
};

class Rooms {
public:
    Rooms() = default;
    /// There are none on a processor without AVX2.
    explicit Rooms(const Scene& scene);

    std::size_t size() const { return rooms_.size(); }
    const Room& operator[](std::uint32_t index) const { return rooms_[index]; }
    /// kNone if that volume is no room.
    std::uint32_t index_of(std::uint32_t volume) const { return volume < indices_.size() ? indices_[volume] : kNone; }

private:
    std::vector<Room> rooms_;
    std::vector<std::uint32_t> indices_;
};

}  // namespace lucerna
