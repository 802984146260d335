#include "transport/cpu/packet_volumes.hpp"

#include <algorithm>
#include <deque>

#include "core/lanes.hpp"

namespace lucerna {
namespace {

/// Among more volumes, photons would be spread too thinly to fill packets. The outer ones are taken first.
constexpr std::size_t kMaxPacketVolumes = 256;
/// A packet tries every daughter. Beyond this many, a tree of boxes is quicker.
constexpr std::uint32_t kMaxDaughters = 8;
/// A smaller tree stays in the cache.
constexpr std::uint32_t kManyDaughters = 1024;

class PacketVolumeBuilder {
public:
    explicit PacketVolumeBuilder(const Scene& scene)
        : volumes_(scene.detector().volumes),
          scene_(scene.host_view()),
          geometry_(scene_.geometry),
          tolerance_(touch_tolerance(float(scene.geometry().bounds(geometry_.world).reach()))) {}

    /// With no sides or containment tests yet.
    PacketVolume inner(const PacketVolume& mother, std::uint32_t placement) const {
        PacketVolume packet_volume{geometry_.placements[placement].volume, mother.path};
        packet_volume.path.push_back(placement);
        if (!mother.crossings) return packet_volume;
        if (const std::optional<PlacementCrossing> last = way_out(mother.volume, placement)) {
            packet_volume.crossings = mother.crossings;
            packet_volume.crossings->push_back(*last);
        }
        return packet_volume;
    }

    /// Returns false if the volume is unfit for packets.
    bool add_boundaries(PacketVolume& packet_volume) const {
        if (volumes_[packet_volume.volume].placement_count >= kManyDaughters)
            return is_node(geometry_.volumes[packet_volume.volume].daughters);
        if (!require_inside(packet_volume.volume, packet_volume.tests) ||
            !require_outside_daughters(packet_volume.volume, kNone, packet_volume.tests))
            return false;
        for (std::uint32_t i = 0; i < packet_volume.tests.size(); ++i) {
            const std::uint32_t daughter = i == 0 ? kNone : volumes_[packet_volume.volume].first_placement + i - 1;
            const Shell shell =
                i == 0 ? geometry_.volumes[packet_volume.volume].shell : geometry_.placements[daughter].shell;
            packet_volume.sides.push_back({packet_volume.tests[i].solid, shell.root & ~kLeaf, daughter});
            if (i > 0 || !packet_volume.path.empty()) describe_far_side(packet_volume.sides.back(), packet_volume);
        }
        return true;
    }

private:
    // These return false if that takes too many containment tests, or a solid that is not plain.

    bool add_test(Shell shell, const Frame& frame, bool inside, std::vector<ContainmentTest>& tests) const {
        using Form = PlainSolid::Form;
        if (!shell.is_simple()) return false;
        const Piece& piece = geometry_.pieces[shell.root & ~kLeaf];
        const bool round = piece.plane_count == 0 && piece.curve == Curve::quadric && !piece.has(Piece::slab_xy);
        if (!round && !shell.is_box()) return false;
        const Form form = !round ? Form::box : piece.has(Piece::slab_z) ? Form::can : Form::ball;
        tests.push_back({{form, piece}, frame, inside, tolerance_});
        return true;
    }

    bool require_inside(std::uint32_t volume, std::vector<ContainmentTest>& tests) const {
        return add_test(geometry_.volumes[volume].shell, make_frame({}), true, tests);
    }

    bool require_outside(std::uint32_t placement, std::vector<ContainmentTest>& tests) const {
        return add_test(geometry_.placements[placement].shell, geometry_.placements[placement].frame, false, tests);
    }

    bool require_outside_daughters(std::uint32_t volume, std::uint32_t but, std::vector<ContainmentTest>& tests) const {
        const Volume& mother = volumes_[volume];
        if (mother.placement_count > kMaxDaughters) return false;
        for (std::uint32_t i = mother.first_placement; i < mother.first_placement + mother.placement_count; ++i) {
            if (i != but && !require_outside(i, tests)) return false;
        }
        return true;
    }

    std::optional<PlacementCrossing> way_out(std::uint32_t mother, std::uint32_t placement) const {
        const PlacementRecord& placed = geometry_.placements[placement];
        PlacementCrossing crossing{placed.frame};
        const bool known = !placed.frame.is_rotated() &&
                           (placed.is_clear != 0 || require_inside(mother, crossing.tests)) &&
                           (placed.neighbours == kNone || require_outside_daughters(mother, placement, crossing.tests));
        return known ? std::optional(crossing) : std::nullopt;
    }

    std::optional<PlacementCrossing> way_in(std::uint32_t placement) const {
        const PlacementRecord& placed = geometry_.placements[placement];
        PlacementCrossing crossing{placed.frame};
        const bool known = !placed.frame.is_rotated() &&
                           (placed.lining == kNone || require_outside_daughters(placed.volume, kNone, crossing.tests));
        return known ? std::optional(crossing) : std::nullopt;
    }

    bool is_smooth(std::uint32_t surface) const {
        return surface == kNone || !(scene_.optics.surfaces[surface].needs_full_physics ||
                                     scene_.cathodes.models(surface) || scene_.cathodes.has_small_tubes);
    }

    void describe_far_side(PacketBoundary& side, const PacketVolume& packet_volume) const {
        Path path{.entered = {side.daughter}};
        std::ranges::copy(packet_volume.path, path.placements);
        const auto depth = std::uint32_t(packet_volume.path.size());
        const bool inward = side.daughter != kNone;
        const Beyond far = inward ? Beyond{{}, geometry_.placements[side.daughter].volume, depth, 1}
                                  : Beyond{{}, volume_at(geometry_, path, depth - 1), depth - 1, 0};
        const Navigator<false> near(geometry_, path, {.volume = packet_volume.volume, .depth = depth});
        side.far_volume = far.volume;
        side.interface = scene_.interface(near, path, far);
        if (!is_smooth(side.interface.surface)) return;
        side.crossing = inward ? way_in(side.daughter) : way_out(far.volume, packet_volume.path.back());
    }

    const std::vector<Volume>& volumes_;
    SceneView scene_;
    const GeometryView& geometry_;
    float tolerance_;
};

}  // namespace

PacketVolumes::PacketVolumes(const Scene& scene) : indices_(scene.detector().volumes.size(), kNone) {
    if (!has_avx2()) return;
    const Detector& detector = scene.detector();
    const PacketVolumeBuilder builder(scene);
    std::deque<PacketVolume> placed_once{{detector.world, {}, std::vector<PlacementCrossing>{}}};
    for (; !placed_once.empty() && size() < kMaxPacketVolumes; placed_once.pop_front()) {
        PacketVolume& packet_volume = placed_once.front();
        const Volume& volume = detector.volumes[packet_volume.volume];
        for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
            if (scene.geometry().copies(detector.placements[i].volume) == 1)
                placed_once.push_back(builder.inner(packet_volume, i));
        }
        if (!builder.add_boundaries(packet_volume)) continue;
        indices_[packet_volume.volume] = std::uint32_t(size());
        packet_volumes_.push_back(std::move(packet_volume));
    }
}

}  // namespace lucerna
