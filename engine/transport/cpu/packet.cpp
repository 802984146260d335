#include "transport/cpu/packet.hpp"

#include "core/random_lanes.hpp"
#include "transport/cpu/lane_loops.hpp"

namespace lucerna {
namespace {

/// With fewer photons than this at a boundary, it is quicker to step them one by one.
constexpr std::uint32_t kMinTracksAtBoundary = 6;

/// Adds what a search of one more boundary has found. A face within reach is the nearest, or makes the result
/// ambiguous.
NearestFace joined(NearestFace seen, const Search<false, false>& search) {
    const Nearest& found = search.nearest();
    if (!found.exists()) return seen;
    const bool sure = !found.is_ambiguous() && search.reach() < seen.low;
    return {search.reach(), found.t, min(seen.low, found.low), found.piece, found.face, sure ? 1U : 0U};
}

/// Within the lanes, the index of a PacketBoundary stands for both the daughter and the piece.
class PacketStep {
public:
    PacketStep(const LaunchParams& launch, const PacketVolume& packet_volume, Packet& packet, PacketResults& results)
        : launch_(launch), packet_volume_(packet_volume), size_(packet.size), tracks_(packet.tracks), out_(results) {}

    void run() {
        draw();
        if (packet_volume_.has_many_daughters())
            return for_each_lane([&](std::size_t lane) { out_.advances.set(lane, Advance::drawn); });
        search();
        for (std::uint32_t index = 0; index < packet_volume_.sides.size(); ++index) {
            const PacketBoundary& side = packet_volume_.sides[index];
            if (!side.crossing || count_before(index) < kMinTracksAtBoundary) continue;
            with_known_form(side.solid, [&](const Piece& piece) {
                index == 0 ? reach<false>(piece, side.crossing->frame, index)
                           : reach<true>(piece, side.crossing->frame, index);
            });
            test_containment(side.crossing->tests, out_.beyond);
            meet(side);
        }
    }

private:
    /// The first half of Stepper::search().
    void draw() {
        const auto random_of = [this, event = launch_.batch.event, first = launch_.batch.first,
                                stride = launch_.batch.stride](std::size_t lane) {
            PacketTrack track = tracks_[lane];
            Random random(0, event, first + stride * track.photon.slot);
            random.skip_to_block(track.random_blocks);
            return random;
        };
        for_each_lane([&](std::size_t lane) { out_.blocks.set(lane, random_of(lane).counter()); });
        for (std::size_t lane = 0; lane < size_ && !launch_.batch.keys.empty(); ++lane) {
            Random random = launch_.random_of(tracks_[lane].photon.slot);
            random.skip_to_block(tracks_[lane].random_blocks);
            out_.blocks.set(lane, random.counter());
        }
        philox_lanes(out_.blocks, launch_.seed);
        for_each_lane([&](std::size_t lane) {
            Random random = random_of(lane);
            random.refill(out_.blocks[lane]);
            out_.limits.set(lane, random.uniform());
            out_.random.set(lane, random.pause());
        });
        for (std::size_t lane = 0; lane < size_; ++lane) {
            out_.limits.set(lane, free_path(tracks_[lane].medium, out_.limits[lane]));
        }
    }

    /// Navigator::search(), which tries every daughter here.
    void search() {
        const GeometryView& geometry = launch_.scene.geometry;
        with_known_form(packet_volume_.sides[0].solid, [&](const Piece& piece) {
            for_each_lane([&](std::size_t lane) {
                PacketTrack track = tracks_[lane];
                Search<false, false> search(geometry, out_.limits[lane], false);
                search.try_simple_exit(piece, 0, track.position.hi, track.direction);
                out_.nearest_faces.set(lane, joined({out_.limits[lane]}, search));
            });
        });
        for (std::uint32_t side = 1; side < packet_volume_.sides.size(); ++side) {
            with_known_form(packet_volume_.sides[side].solid,
                            [&, frame = packet_volume_.tests[side].frame](const Piece& piece) {
                                for_each_lane([&](std::size_t lane) {
                                    PacketTrack track = tracks_[lane];
                                    NearestFace seen = out_.nearest_faces[lane];
                                    Search<false, false> search(geometry, seen.reach, false);
                                    search.try_simple_daughter(0, frame, piece, side, track.position, track.direction);
                                    out_.nearest_faces.set(lane, joined(seen, search));
                                });
                            });
        }
        for_each_lane([&, diameter = geometry.volumes[packet_volume_.volume].diameter](std::size_t lane) {
            const NearestFace seen = out_.nearest_faces[lane];
            const bool in_sight = seen.side != kNone;
            const bool ambiguous = (in_sight && seen.sure == 0) || min(seen.t, out_.limits[lane]) > diameter;
            out_.advances.set(lane, ambiguous                                 ? Advance::none
                                    : in_sight && seen.t <= out_.limits[lane] ? Advance::to_face
                                                                              : Advance::to_bulk);
        });
    }

    bool is_before(std::size_t lane, std::uint32_t side) const {
        const NearestFace seen = out_.nearest_faces[lane];
        return out_.advances[lane] == Advance::to_face && seen.side == side;
    }

    std::uint32_t count_before(std::uint32_t side) const {
        std::uint32_t count = 0;
        for (std::size_t lane = 0; lane < kLaneCount; ++lane) count += is_before(lane, side) ? 1 : 0;
        return count;
    }

    /// Navigator::reach_face() and pass_surely(), for a landing in one round.
    template <bool Inward>
    void reach(const Piece& piece, Frame frame, std::uint32_t side) {
        frame.rotated = 0;
        for_each_lane([&](std::size_t lane) {
            PacketTrack track = tracks_[lane];
            const NearestFace seen = out_.nearest_faces[lane];
            WideVec point = advance(track.position, seen.t, track.direction);
            Probe probe{point, track.direction, 0};
            if (Inward) probe = probe.in_child(frame);

            Nearest nearest{.t = seen.t, .daughter = Inward ? 0 : kNone, .face = seen.face};
            Landing landing{};
            float last_move = 0;
            if (piece.curve == Curve::none || (piece.has(Piece::slab_z) && seen.face != kCurvedFace)) {
                landing = land_on_slab(piece, nearest, probe);
            } else {
                nearest.face = kCurvedFace;
                last_move = approach<false>({}, piece, nearest, landing_range(piece, nearest, probe), probe, landing);
            }
            const bool landed = is_before(lane, side) && last_move < piece.settle && seen.t > kShortHop &&
                                dot(landing.normal, probe.lean) < -kLean;
            out_.arrivals.set(lane, {Inward ? nudged(point, frame.to_parent(landing.moved)) : probe.point,
                                     Inward ? frame.to_parent(landing.normal) : landing.normal,
                                     seen.t + dot(landing.moved, probe.lean)});
            out_.beyond.positions.set(lane, Inward ? probe.point : frame.point_to_parent(probe.point));
            out_.beyond.are_sure.set(lane, landed ? 1U : 0U);
        });
    }

    /// Tables are read lane by lane, and once for a run of equal wavelengths.
    void look_up(const PacketBoundary& side, std::uint32_t far_material) {
        const OpticsView& tables = launch_.scene.optics;
        BoundaryOptics found{};
        Light light{.wavelength = -1};
        for (std::size_t lane = 0; lane < size_; ++lane) {
            if (const float wavelength = tracks_[lane].photon.wavelength; wavelength != light.wavelength) {
                light.wavelength = wavelength;
                found.far = tables.medium(far_material, light.energy_ev());
                if (side.interface.surface != kNone) {
                    found.coating = coating_of(tables, side.interface.surface, light.energy_ev());
                }
            }
            out_.optics.set(lane, found);
        }
    }

    /// Takes the boundary step for the lanes that have landed on this side.
    void meet(const PacketBoundary& side) {
        const SceneView& scene = launch_.scene;
        const std::uint32_t far_material = scene.volumes[side.far_volume].material;
        look_up(side, far_material);

        const Interface interface = side.interface;
        const bool same = far_material == scene.volumes[packet_volume_.volume].material;
        const bool dielectric = is_dielectric(scene.optics, interface.surface);
        for_each_lane([&](std::size_t lane) {
            PacketTrack track = tracks_[lane];
            WideVec far = out_.beyond.positions[lane];
            const bool landed = out_.beyond.are_sure[lane] != 0;
            BoundaryPoint at = out_.arrivals[lane];
            BoundaryOptics met = out_.optics[lane];
            Random random;
            random.resume(out_.random[lane]);

            Boundary boundary{at.normal, track.medium.index, met.far.index, same, interface.surface};
            track.photon.fly(at.distance, track.medium);
            const Flag flag = meet_interface(interface, track.photon, track.direction, [&](Light& light) {
                return interface.screen(apply_boundary_rules(boundary, dielectric, light, [&] {
                    return interact_at_smooth(boundary, dielectric, [&] { return met.coating; }, light, random);
                }));
            });
            track.photon.end_step(flag);

            const bool crosses = interface.lets_in(flag);
            track.position = at.position;

            track.random_blocks = random.pause().blocks;
            if (crosses) {
                track.position = far;
                track.medium = met.far;
            }
            tracks_.set_if(landed, lane, track);
            out_.advances.set_if(landed, lane, crosses ? Advance::crossed : Advance::stayed);
        });
    }

    const LaunchParams& launch_;
    const PacketVolume& packet_volume_;
    std::size_t size_;
    Lanes<PacketTrack>& tracks_;
    PacketResults& out_;
};

}  // namespace

LUCERNA_VECTORISED void step_packet(const LaunchParams& launch, const PacketVolume& packet_volume, Packet& packet,
                                    PacketResults& results) {
    PacketStep(launch, packet_volume, packet, results).run();
}

}  // namespace lucerna
