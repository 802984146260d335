// The volumes in which the CPU can step many photons at once.
#pragma once

#include <vector>

#include "event/scene.hpp"

namespace lucerna {

/// The solids that a packet knows: one piece, with no planes.
enum class Form { box, ball, can };

/// A way out of a room: through its own surface, or into a daughter.
struct Door {
    Form form;
    Piece piece;
    Frame frame;             ///< of the placement that is left or entered
    std::uint32_t instance;  ///< that daughter, or kNone
    std::uint32_t piece_index;

    /// One volume lies beyond all of it, in axes that are not turned, and it is smooth. If not, nothing below is set.
    bool is_plain = false;
    std::uint32_t far_volume = kNone;
    Interface interface{};
};

/// A volume that is placed once and has few daughters, all of some Form as it is itself. Its photons share a path and
/// need no tree of boxes, so all run the same instructions.
struct Room {
    static constexpr std::size_t kMostDoors = 9;

    std::uint32_t volume;
    std::vector<std::uint32_t> path;
    std::vector<Door> doors;  ///< its own first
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
