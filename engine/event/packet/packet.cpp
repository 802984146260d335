#include "event/packet/packet.hpp"

namespace lucerna {
namespace {

/// A door with fewer photons than this before it is quicker passed one by one.
constexpr std::uint32_t kFewestAtDoor = 6;

/// Calls `work(lane)` for every lane, in vector registers if `work` has no loop or call, and reads only Lanes and local
/// variables. The results are the same bits either way.
template <class Work>
void for_each_lane(Work work) {
#pragma omp simd
    for (std::size_t lane = 0; lane < kLaneCount; ++lane) work(lane);
}

/// Hands `work` a copy of the door's piece whose form the compiler knows, so that only the code of that form is left.
template <class Work>
void with_known_form(const Door& door, Work work) {
    const auto known = [&door](int slabs, Curve curve) {
        Piece piece = door.piece;
        piece.traits = std::uint8_t(slabs | Piece::decides_entry | Piece::decides_exit);
        piece.curve = curve;
        piece.frame = kNone;
        piece.plane_count = 0;
        return piece;
    };
    if (door.form == Form::box) return work(known(Piece::slab_xy | Piece::slab_z, Curve::none));
    if (door.form == Form::ball) return work(known(0, Curve::quadric));
    work(known(Piece::slab_z, Curve::quadric));
}

/// Adds what a search of one more door has found. Whatever is within reach is the nearest, or else a cause for doubt.
Sighting joined(Sighting seen, const Search<false, false>& search) {
    const Nearest& found = search.nearest();
    if (!found.exists()) return seen;
    const bool sure = !found.doubtful() && search.reach() < seen.low;
    return {seen.limit, search.reach(), found.t, min(seen.low, found.low), found.piece, found.face, sure ? 1U : 0U};
}

/// A rider on the face of a door.
struct AtDoor {
    WideVec near, far;  ///< in the coordinates of each side
    Vec3 normal;
    float distance;
    std::uint32_t landed;
};

/// What a door is to light of one wavelength.
struct DoorOptics {
    Medium far;
    Coating coating;
};

/// Within the lanes, doors stand in for instances and pieces.
class PacketStep {
public:
    PacketStep(const Job& job, const Room& room, Packet& packet, PacketResults& results)
        : job_(job), room_(room), size_(packet.size), riders_(packet.riders), out_(results) {}

    void run() {
        draw();
        search();
        for (std::uint32_t index = 0; index < room_.doors.size(); ++index) {
            const Door& door = room_.doors[index];
            if (!door.is_plain || count_before(index) < kFewestAtDoor) continue;
            Lanes<AtDoor> arrivals;
            with_known_form(door, [&](const Piece& piece) {
                index == 0 ? reach<false>(piece, door.frame, index, arrivals)
                           : reach<true>(piece, door.frame, index, arrivals);
            });
            meet(door, arrivals);
        }
    }

private:
    /// The first half of Flight::search().
    void draw() {
        Lanes<float> draws;
        for_each_lane([&, seed = job_.seed, event = job_.event, batch = job_.batch](std::size_t lane) {
            Rider rider = riders_[lane];
            Random random(seed, event, batch.index(rider.baggage.slot));
            random.skip_to_block(rider.random_blocks);
            random.refill();
            draws.set(lane, random.uniform());
            out_.random.set(lane, random.pause());
        });
        for (std::size_t lane = 0; lane < size_; ++lane) limits_.set(lane, free_path(riders_[lane].medium, draws[lane]));
    }

    /// Navigator::search(), which tries every daughter here.
    void search() {
        const GeometryView& geometry = job_.scene.geometry;
        with_known_form(room_.doors[0], [&](const Piece& piece) {
            for_each_lane([&](std::size_t lane) {
                Rider rider = riders_[lane];
                Search<false, false> search(geometry, limits_[lane], false);
                search.try_simple_exit(piece, 0, rider.position.hi, rider.direction);
                out_.sightings.set(lane, joined({limits_[lane], limits_[lane]}, search));
            });
        });
        for (std::uint32_t door = 1; door < room_.doors.size(); ++door) {
            with_known_form(room_.doors[door], [&, frame = room_.doors[door].frame](const Piece& piece) {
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
            const bool in_doubt = (in_sight && seen.sure == 0) || min(seen.t, seen.limit) > diameter;
            out_.advances.set(lane, in_doubt                            ? Advance::none
                                    : in_sight && seen.t <= seen.limit ? Advance::to_face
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
    void reach(const Piece& piece, Frame frame, std::uint32_t door, Lanes<AtDoor>& arrivals) const {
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
            const bool landed = is_before(lane, door) && last_move < piece.settle && seen.t > kShortHop && dot(landing.normal, probe.lean) < -kLean;
            arrivals.set(lane, {Inward ? nudged(point, frame.to_parent(landing.moved)) : probe.point,
                                Inward ? probe.point : frame.point_to_parent(probe.point),
                                Inward ? frame.to_parent(landing.normal) : landing.normal,
                                seen.t + dot(landing.moved, probe.lean), landed ? 1U : 0U});
        });
    }

    /// Tables are read lane by lane, and once for a run of equal wavelengths.
    void look_up(const Door& door, std::uint32_t far_material, Lanes<DoorOptics>& optics) const {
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
            optics.set(lane, found);
        }
    }

    /// Flight::meet_boundary().
    void meet(const Door& door, const Lanes<AtDoor>& arrivals) {
        const SceneView& scene = job_.scene;
        const std::uint32_t far_material = scene.volumes[door.far_volume].material;
        Lanes<DoorOptics> optics;
        look_up(door, far_material, optics);

        const Interface interface = door.interface;
        const bool same = far_material == scene.volumes[room_.volume].material;
        const bool dielectric = is_dielectric(scene.optics, interface.surface);
        for_each_lane([&](std::size_t lane) {
            Rider rider = riders_[lane];
            AtDoor at = arrivals[lane];
            DoorOptics met = optics[lane];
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
            rider.position = at.near;
            rider.direction = light.direction;
            rider.random_blocks = random.pause().blocks;
            if (crosses) {
                rider.position = at.far;
                rider.medium = met.far;
            }
            riders_.set_if(at.landed != 0, lane, rider);
            out_.advances.set_if(at.landed != 0, lane, crosses ? Advance::crossed : Advance::stayed);
        });
    }

    const Job& job_;
    const Room& room_;
    std::size_t size_;
    Lanes<Rider>& riders_;
    PacketResults& out_;
    Lanes<float> limits_;
};

}  // namespace

[[gnu::target("avx2"), gnu::flatten]] void step_packet(const Job& job, const Room& room, Packet& packet,
                                                       PacketResults& results) {
    PacketStep(job, room, packet, results).run();
}

}  // namespace lucerna
