#include "transport/cpu/packet_volumes.hpp"

#include <algorithm>
#include <deque>

#include "core/lanes.hpp"

namespace lucerna {
namespace {

/// Among more, photons would be spread too thinly to fill packets. The outer ones are taken first.
constexpr std::size_t kMostRooms = 256;
/// A packet tries every daughter. Beyond this many, a tree of boxes is quicker.
constexpr std::uint32_t kMostDaughters = 8;
/// A smaller tree stays in the cache.
constexpr std::uint32_t kFewestInHall = 1024;

class RoomSurvey {
public:
    explicit RoomSurvey(const Scene& scene)
        : volumes_(scene.detector().volumes),
          scene_(scene.host_view()),
          geometry_(scene_.geometry),
          tolerance_(touch_tolerance(float(scene.geometry().bounds(geometry_.world).reach()))) {}

    /// With no doors or fences yet.
    Room inner(const Room& mother, std::uint32_t placement) const {
        Room room{geometry_.instances[placement].volume, mother.path};
        room.path.push_back(placement);
        if (!mother.thresholds) return room;
        if (const std::optional<Threshold> last = way_out(mother.volume, placement)) {
            room.thresholds = mother.thresholds;
            room.thresholds->push_back(*last);
        }
        return room;
    }

    /// Returns false if the volume is no room.
    bool furnish(Room& room) const {
        if (volumes_[room.volume].placement_count >= kFewestInHall)
            return is_node(geometry_.cells[room.volume].daughters);
        if (!fence_in(room.volume, room.fences) || !fence_off_daughters(room.volume, kNone, room.fences)) return false;
        for (std::uint32_t i = 0; i < room.fences.size(); ++i) {
            const std::uint32_t instance = i == 0 ? kNone : volumes_[room.volume].first_placement + i - 1;
            const Shell shell = i == 0 ? geometry_.cells[room.volume].shell : geometry_.instances[instance].shell;
            room.doors.push_back({room.fences[i].solid, shell.root & ~kLeaf, instance});
            if (i > 0 || !room.path.empty()) look_through(room.doors.back(), room);
        }
        return true;
    }

private:
    // These return false if that takes too many fences, or a solid that is not plain.

    bool add_fence(Shell shell, const Frame& frame, bool inside, std::vector<Fence>& fences) const {
        using Form = PlainSolid::Form;
        if (!shell.is_simple()) return false;
        const Piece& piece = geometry_.pieces[shell.root & ~kLeaf];
        const bool round = piece.plane_count == 0 && piece.curve == Curve::quadric && !piece.has(Piece::slab_xy);
        if (!round && !shell.is_box()) return false;
        const Form form = !round ? Form::box : piece.has(Piece::slab_z) ? Form::can : Form::ball;
        fences.push_back({{form, piece}, frame, inside, tolerance_});
        return true;
    }

    bool fence_in(std::uint32_t volume, std::vector<Fence>& fences) const {
        return add_fence(geometry_.cells[volume].shell, make_frame({}), true, fences);
    }

    bool fence_off(std::uint32_t placement, std::vector<Fence>& fences) const {
        return add_fence(geometry_.instances[placement].shell, geometry_.instances[placement].frame, false, fences);
    }

    bool fence_off_daughters(std::uint32_t volume, std::uint32_t but, std::vector<Fence>& fences) const {
        const Volume& mother = volumes_[volume];
        if (mother.placement_count > kMostDaughters) return false;
        for (std::uint32_t i = mother.first_placement; i < mother.first_placement + mother.placement_count; ++i) {
            if (i != but && !fence_off(i, fences)) return false;
        }
        return true;
    }

    std::optional<Threshold> way_out(std::uint32_t mother, std::uint32_t placement) const {
        const Instance& placed = geometry_.instances[placement];
        Threshold threshold{placed.frame};
        const bool known = !placed.frame.is_turned() && (placed.is_clear != 0 || fence_in(mother, threshold.fences)) &&
                           (placed.neighbours == kNone || fence_off_daughters(mother, placement, threshold.fences));
        return known ? std::optional(threshold) : std::nullopt;
    }

    std::optional<Threshold> way_in(std::uint32_t placement) const {
        const Instance& placed = geometry_.instances[placement];
        Threshold threshold{placed.frame};
        const bool known = !placed.frame.is_turned() &&
                           (placed.lining == kNone || fence_off_daughters(placed.volume, kNone, threshold.fences));
        return known ? std::optional(threshold) : std::nullopt;
    }

    bool is_smooth(std::uint32_t surface) const {
        return surface == kNone || !(scene_.optics.surfaces[surface].rare || scene_.cathodes.models(surface) ||
                                     scene_.cathodes.has_small_tubes);
    }

    void look_through(Door& door, const Room& room) const {
        Path path{.entered = {door.instance}};
        std::ranges::copy(room.path, path.placements);
        const auto depth = std::uint32_t(room.path.size());
        const bool inward = door.instance != kNone;
        const Beyond far = inward ? Beyond{{}, geometry_.instances[door.instance].volume, depth, 1}
                                  : Beyond{{}, volume_at(geometry_, path, depth - 1), depth - 1, 0};
        const Navigator<false> near(geometry_, path, {.volume = room.volume, .depth = depth});
        door.far_volume = far.volume;
        door.interface = scene_.interface(near, path, far);
        if (!is_smooth(door.interface.surface)) return;
        door.threshold = inward ? way_in(door.instance) : way_out(far.volume, room.path.back());
    }

    const std::vector<Volume>& volumes_;
    SceneView scene_;
    const GeometryView& geometry_;
    float tolerance_;
};

}  // namespace

Rooms::Rooms(const Scene& scene) : indices_(scene.detector().volumes.size(), kNone) {
    if (!has_avx2()) return;
    const Detector& detector = scene.detector();
    const RoomSurvey survey(scene);
    std::deque<Room> placed_once{{detector.world, {}, std::vector<Threshold>{}}};
    for (; !placed_once.empty() && size() < kMostRooms; placed_once.pop_front()) {
        Room& room = placed_once.front();
        const Volume& volume = detector.volumes[room.volume];
        for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
            if (scene.geometry().copies(detector.placements[i].volume) == 1)
                placed_once.push_back(survey.inner(room, i));
        }
        if (!survey.furnish(room)) continue;
        indices_[room.volume] = std::uint32_t(size());
        rooms_.push_back(std::move(room));
    }
}

}  // namespace lucerna
