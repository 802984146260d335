// How a source changes from one event to the next.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/random.hpp"

namespace lucerna {

struct EventVariation {
    enum class Direction {
        fixed,
        isotropic,
        cone,    ///< evenly within `half_angle_deg` of the source's direction
        cosmic,  ///< as the squared cosine from the source's direction, which is straight down
    };

    // The position is drawn evenly in one of these: a volume's material, or a box or a ball about the source's own.
    std::string volume;
    std::optional<DVec3> box;  ///< its whole size
    double radius = 0;

    Direction direction = Direction::fixed;
    double half_angle_deg = 10;

    /// Of a deposit, or the kinetic energy of a track. The density is linear between them, or even with no weights.
    std::vector<double> energies_mev, weights;

    std::filesystem::path table;  ///< with a row for each event
    bool all_events = true;       ///< of the table; otherwise as many as the run asks for, even if that is 1

    bool operator==(const EventVariation&) const = default;
};

/// What is given for one event. The rest is as the source says.
struct EventRow {
    std::optional<DVec3> position, direction;
    std::optional<double> energy_mev, time, wavelength;
    std::optional<std::uint64_t> count;
};

/// Draws all but a position within a volume. `position` and `direction` are the source's own.
EventRow draw_event(const EventVariation& variation, DVec3 position, DVec3 direction, Random& random);

}  // namespace lucerna
