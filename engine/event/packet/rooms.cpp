#include "event/packet/rooms.hpp"

#include <algorithm>
#include <deque>
#include <optional>

namespace lucerna {
namespace {

/// Among more, photons would be spread too thinly to fill packets. The outer ones are taken first.
constexpr std::size_t kMostRooms = 256;

std::optional<Form> form_of(const GeometryView& geometry, Shell shell) {
    if (shell.program == Shell::kBox) return Form::box;
    if (!shell.is_simple()) return {};
    const Piece& piece = geometry.pieces[shell.root & ~kLeaf];
    if (piece.plane_count > 0 || piece.curve != Curve::quadric || piece.has(Piece::slab_xy)) return {};
    return piece.has(Piece::slab_z) ? Form::can : Form::ball;
}

bool is_smooth(const SceneView& scene, std::uint32_t surface) {
    return surface == kNone ||
           !(scene.optics.surfaces[surface].rare || scene.cathodes.models(surface) || scene.cathodes.has_small_tubes);
}

/// Fills in what lies beyond a door, if that is the same everywhere.
void look_through(Door& door, const SceneView& scene, const Room& room) {
    const GeometryView& geometry = scene.geometry;
    const bool inward = door.instance != kNone;
    if (!inward && room.path.empty()) return;
    const Instance& placed = geometry.instances[inward ? door.instance : room.path.back()];
    door.frame = placed.frame;
    const bool alone = inward ? placed.lining == kNone : placed.is_clear != 0 && placed.neighbours == kNone;
    if (!alone || placed.frame.turned != 0) return;

    Path path{.entered = {door.instance}};
    std::ranges::copy(room.path, path.placements);
    const auto depth = std::uint32_t(room.path.size());
    const Beyond far =
        inward ? Beyond{{}, placed.volume, depth, 1} : Beyond{{}, volume_at(geometry, path, depth - 1), depth - 1, 0};
    door.far_volume = far.volume;
    door.interface = scene.interface(Navigator<false>(geometry, path, {.volume = room.volume, .depth = depth}), path, far);
    door.is_plain = is_smooth(scene, door.interface.surface);
}

/// Returns false if the volume is no room.
bool find_doors(Room& room, const SceneView& scene, const Volume& volume) {
    const auto add_door = [&](Shell shell, std::uint32_t instance) {
        const std::optional<Form> form = form_of(scene.geometry, shell);
        if (!form) return false;
        const std::uint32_t piece = shell.root & ~kLeaf;
        room.doors.push_back({*form, scene.geometry.pieces[piece], {}, instance, piece});
        look_through(room.doors.back(), scene, room);
        return true;
    };
    if (volume.placement_count >= Room::kMostDoors || !add_door(scene.geometry.cells[room.volume].shell, kNone)) {
        return false;
    }
    for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
        if (!add_door(scene.geometry.instances[i].shell, i)) return false;
    }
    return true;
}

}  // namespace

Rooms::Rooms(const Scene& scene) : indices_(scene.detector().volumes.size(), kNone) {
    if (!__builtin_cpu_supports("avx2")) return;
    const Detector& detector = scene.detector();
    const SceneView view = scene.host_view();
    for (std::deque<Room> placed_once{{detector.world}}; !placed_once.empty() && size() < kMostRooms;
         placed_once.pop_front()) {
        Room& room = placed_once.front();
        const Volume& volume = detector.volumes[room.volume];
        for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
            const std::uint32_t daughter = detector.placements[i].volume;
            if (scene.geometry().copies(daughter) != 1) continue;
            placed_once.push_back({daughter, room.path});
            placed_once.back().path.push_back(i);
        }
        if (!find_doors(room, view, volume)) continue;
        indices_[room.volume] = std::uint32_t(size());
        rooms_.push_back(std::move(room));
    }
}

}  // namespace lucerna
