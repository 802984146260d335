#include "transport/cpu/packet.hpp"

#include "core/random_lanes.hpp"
#include "transport/cpu/lane_loops.hpp"

namespace lucerna {
namespace {

/// A door with fewer photons than this before it is quicker passed one by one.
constexpr std::uint32_t kFewestAtDoor = 6;

/// Adds what a search of one more door has found. Whatever is within reach is the nearest, or else a cause for doubt.
Sighting joined(Sighting seen, const Search<false, false>& search) {
    const Nearest& found = search.nearest();
    if (!found.exists()) return seen;
    const bool sure = !found.doubtful() && search.reach() < seen.low;
    return {search.reach(), found.t, min(seen.low, found.low), found.piece, found.face, sure ? 1U : 0U};
}

/// Within the lanes, doors stand in for instances and pieces.
class PacketStep {
public:
    PacketStep(const Job& job, const Room& room, Packet& packet, PacketResults& results)
        : job_(job), room_(room), size_(packet.size), riders_(packet.riders), out_(results) {}

    void run() {
        draw();
        if (room_.is_hall()) return for_each_lane([&](std::size_t lane) { out_.advances.set(lane, Advance::drawn); });
        search();
        for (std::uint32_t index = 0; index < room_.doors.size(); ++index) {
            const Door& door = room_.doors[index];
            if (!door.threshold || count_before(index) < kFewestAtDoor) continue;
            with_known_form(door.solid, [&](const Piece& piece) {
                index == 0 ? reach<false>(piece, door.threshold->frame, index)
                           : reach<true>(piece, door.threshold->frame, index);
            });
            check_fences(door.threshold->fences, out_.beyond);
            meet(door);
        }
    }

private:
    /// The first half of Flight::search().
    void draw() {
        const auto random_of = [this, seed = job_.seed, event = job_.event, batch = job_.batch](std::size_t lane) {
            Rider rider = riders_[lane];
            Random random(seed, event, batch.index(rider.baggage.slot));
            random.skip_to_block(rider.random_blocks);
            return random;
        };
        for_each_lane([&](std::size_t lane) { out_.blocks.set(lane, random_of(lane).counter()); });
        philox_lanes(out_.blocks, job_.seed);
        for_each_lane([&](std::size_t lane) {
            Random random = random_of(lane);
            random.refill(out_.blocks[lane]);
            out_.limits.set(lane, random.uniform());
            out_.random.set(lane, random.pause());
        });
        for (std::size_t lane = 0; lane < size_; ++lane) {
            out_.limits.set(lane, free_path(riders_[lane].medium, out_.limits[lane]));
        }
    }

    /// Navigator::search(), which tries every daughter here.
    void search() {
        const GeometryView& geometry = job_.scene.geometry;
        with_known_form(room_.doors[0].solid, [&](const Piece& piece) {
            for_each_lane([&](std::size_t lane) {
                Rider rider = riders_[lane];
                Search<false, false> search(geometry, out_.limits[lane], false);
                search.try_simple_exit(piece, 0, rider.position.hi, rider.direction);
                out_.sightings.set(lane, joined({out_.limits[lane]}, search));
            });
        });
        for (std::uint32_t door = 1; door < room_.doors.size(); ++door) {
            with_known_form(room_.doors[door].solid, [&, frame = room_.fences[door].frame](const Piece& piece) {
                for_each_lane([&](std::size_t lane) {
                    Rider rider = riders_[lane];
                    Sighting seen = out_.sightings[lane];
                    Search<false, false> search(geometry, seen.reach, false);
                    search.try_simple_daughter(0, frame, piece, door, rider.position, rider.direction);
                    out_.sightings.set(lane, joined(seen, search));
                });
            });
        }
        for_each_lane([&, diameter = geometry.cells[room_.volume].diameter](std::size_t lane) {
            const Sighting seen = out_.sightings[lane];
            const bool in_sight = seen.door != kNone;
            const bool in_doubt = (in_sight && seen.sure == 0) || min(seen.t, out_.limits[lane]) > diameter;
            out_.advances.set(lane, in_doubt                                  ? Advance::none
                                    : in_sight && seen.t <= out_.limits[lane] ? Advance::to_face
                                                                              : Advance::to_bulk);
        });
    }

    bool is_before(std::size_t lane, std::uint32_t door) const {
        const Sighting seen = out_.sightings[lane];
        return out_.advances[lane] == Advance::to_face && seen.door == door;
    }

    std::uint32_t count_before(std::uint32_t door) const {
        std::uint32_t count = 0;
        for (std::size_t lane = 0; lane < kLaneCount; ++lane) count += is_before(lane, door) ? 1 : 0;
        return count;
    }

    /// Navigator::reach_face() and pass_surely(), for a landing in one round.
    template <bool Inward>
    void reach(const Piece& piece, Frame frame, std::uint32_t door) {
        frame.turned = 0;
        for_each_lane([&](std::size_t lane) {
            Rider rider = riders_[lane];
            const Sighting seen = out_.sightings[lane];
            WideVec point = advance(rider.position, seen.t, rider.direction);
            Probe probe{point, rider.direction, 0};
            if (Inward) probe = probe.in_child(frame);

            Nearest nearest{.t = seen.t, .instance = Inward ? 0 : kNone, .face = seen.face};
            Landing landing{};
            float last_move = 0;
            if (piece.curve == Curve::none || (piece.has(Piece::slab_z) && seen.face != kCurvedFace)) {
                landing = land_on_slab(piece, nearest, probe);
            } else {
                nearest.face = kCurvedFace;
                last_move = approach<false>({}, piece, nearest, landing_range(piece, nearest, probe), probe, landing);
            }
            const bool landed = is_before(lane, door) && last_move < piece.settle && seen.t > kShortHop &&
                                dot(landing.normal, probe.lean) < -kLean;
            out_.arrivals.set(lane, {Inward ? nudged(point, frame.to_parent(landing.moved)) : probe.point,
                                     Inward ? frame.to_parent(landing.normal) : landing.normal,
                                     seen.t + dot(landing.moved, probe.lean)});
            out_.beyond.positions.set(lane, Inward ? probe.point : frame.point_to_parent(probe.point));
            out_.beyond.are_sure.set(lane, landed ? 1U : 0U);
        });
    }

    /// Tables are read lane by lane, and once for a run of equal wavelengths.
    void look_up(const Door& door, std::uint32_t far_material) {
        const OpticsView& tables = job_.scene.optics;
        DoorOptics found{};
        Light light{.wavelength = -1};
        for (std::size_t lane = 0; lane < size_; ++lane) {
            if (const float wavelength = riders_[lane].baggage.wavelength; wavelength != light.wavelength) {
                light.wavelength = wavelength;
                found.far = tables.medium(far_material, light.energy_ev());
                if (door.interface.surface != kNone) {
                    found.coating = coating_of(tables, door.interface.surface, light.energy_ev());
                }
            }
            out_.optics.set(lane, found);
        }
    }

    /// Flight::meet_boundary().
    void meet(const Door& door) {
        const SceneView& scene = job_.scene;
        const std::uint32_t far_material = scene.volumes[door.far_volume].material;
        look_up(door, far_material);

        const Interface interface = door.interface;
        const bool same = far_material == scene.volumes[room_.volume].material;
        const bool dielectric = is_dielectric(scene.optics, interface.surface);
        for_each_lane([&](std::size_t lane) {
            Rider rider = riders_[lane];
            WideVec far = out_.beyond.positions[lane];
            const bool landed = out_.beyond.are_sure[lane] != 0;
            AtDoor at = out_.arrivals[lane];
            DoorOptics met = out_.optics[lane];
            Random random;
            random.resume(out_.random[lane]);

            Baggage& baggage = rider.baggage;
            Light light{rider.direction, baggage.polarisation, baggage.wavelength};
            Boundary boundary{at.normal, rider.medium.index, met.far.index, same, interface.surface};
            const Flag flag = interface.screen(apply_boundary_rules(boundary, dielectric, light, [&] {
                return interact_at_smooth(boundary, dielectric, [&] { return met.coating; }, light, random);
            }));
            baggage.time += at.distance * rider.medium.inverse_speed;
            baggage.polarisation = light.polarisation;
            baggage.boundary = interface.boundary;
            baggage.raise(flag);
            ++baggage.steps;

            const bool crosses = interface.lets_in(flag);
            rider.position = at.position;
            rider.direction = light.direction;
            rider.random_blocks = random.pause().blocks;
            if (crosses) {
                rider.position = far;
                rider.medium = met.far;
            }
            riders_.set_if(landed, lane, rider);
            out_.advances.set_if(landed, lane, crosses ? Advance::crossed : Advance::stayed);
        });
    }

    const Job& job_;
    const Room& room_;
    std::size_t size_;
    Lanes<Rider>& riders_;
    PacketResults& out_;
};

}  // namespace

LUCERNA_VECTORISED void step_packet(const Job& job, const Room& room, Packet& packet, PacketResults& results) {
    PacketStep(job, room, packet, results).run();
}

}  // namespace lucerna
