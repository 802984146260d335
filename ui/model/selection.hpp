#pragma once

#include <variant>

#include "ui/model/jobs.hpp"
#include "ui/model/opening.hpp"
#include "ui/model/shown.hpp"
#include "view/faces.hpp"

namespace lucerna::ui {

/// What the inspector shows.
struct PickedFace {
    std::vector<view::Face> along;  ///< all that the line of sight meets
    std::size_t index = 0;
    // To find it again when the optics change.
    view::Sightline ray{};
    view::Stretch stretch{};
};
struct PickedVolume {
    std::uint32_t volume;
    std::optional<std::vector<std::uint32_t>> path;  ///< to one copy
    std::optional<DVec3> flaw;                       ///< where the audit found fault with it
};
struct PickedPhoton {
    std::uint64_t number;
    std::vector<Photon> points;
    std::vector<std::uint32_t> volumes;  ///< that each step runs through
};
using Picked = std::variant<std::monostate, PickedFace, PickedVolume, PickedPhoton>;

/// What the user has picked in the scene or the event, and the replays that finding a photon's steps takes.
class Selection {
public:
    Selection(Jobs& jobs, Shown& shown) : jobs_(jobs), shown_(shown) {}

    /// Throws InputError if the event has no such photon.
    void pick_photon(std::uint64_t number, const LoadedScene& loaded);
    /// A row of the tracks that are shown.
    void pick_track(std::uint32_t row, const LoadedScene& loaded);
    /// Seeks more tracks in the whole event, if the filter leaves few in the sample.
    void find_tracks(const LoadedScene& loaded);
    void stop_replays();

    Picked picked;

private:
    void inspect(std::uint64_t number, std::vector<Photon> points);

    Jobs& jobs_;
    Shown& shown_;
};

}  // namespace lucerna::ui
