// The life of one photon, a step at a time, for the CPU's loop and the GPU's alike.
#pragma once

#include "core/atomic.hpp"
#include "event/meet_cathode.hpp"
#include "event/recorder.hpp"
#include "optics/boundary.hpp"
#include "optics/bulk.hpp"

namespace lucerna {

/// What a kernel is compiled to handle. A scene pays only for what it has.
enum class Features { common, rare_physics, everything };

/// With its Path, all there is to a photon in flight.
struct FlightState {
    Whereabouts where;
    Baggage baggage;
    Medium medium;
    Random random;
    std::uint32_t material;
    std::uint32_t surface;  ///< the one that ended it, or kNone
    bool just_recovered;
};

struct Recovery {
    Whereabouts where;
    Vec3 polarisation;
};

template <bool RareSolids>
LUCERNA_HD_COLD Recovery recover(const Job& job, Path& path, Whereabouts where, Vec3 polarisation) {
    atomic_add(job.counters->recoveries, 1);
    Navigator<RareSolids> navigator(job.scene.geometry, path, where);
    navigator.recover(polarisation);
    return {navigator, polarisation};
}

template <Features Built>
class Flight {
    static constexpr bool kRareSolids = Built == Features::everything, kRarePhysics = Built != Features::common;

public:
    LUCERNA_HD Flight(const Job& job, Path& path)
        : job_(job), scene_(job.scene), path_(path), navigator_(job.scene.geometry, path) {}

    /// Takes up the photon in a slot. Returns whether it has a step to make.
    LUCERNA_HD bool start(std::uint32_t slot) {
        const Start start = job_.starts[slot];
        const bool outside = start.depth == kNone;
        const std::uint32_t depth = outside ? 0 : start.depth;
        for (std::uint32_t level = 0; level < depth; ++level) {
            path_.placements[level] = job_.start_paths[std::size_t(level) * job_.batch.count + slot];
        }
        navigator_.resume({start.position_hi, start.position_lo}, start.direction, depth);
        baggage_ = {start.polarisation, start.wavelength, start.time, start.flag, bit(start.flag), 0, slot, 0};
        random_ = Random(job_.seed, job_.event, job_.batch.index(slot));
        surface_ = kNone;
        just_recovered_ = false;
        look_up_medium();
        if (outside) raise(Flag::miss);
        return !outside && job_.max_bounce > 0;
    }

    /// Flies to the next interaction and plays it. Returns whether the photon goes on.
    LUCERNA_HD bool step() {
        random_.refill();
        StepNote note{.draws_begin = random_.place()};
        const float paths = random_.exponential();
        const Step step = navigator_.fly(medium_.attenuation > 0 ? paths / medium_.attenuation : kInfinity);
        baggage_.time += step.distance * medium_.inverse_speed;

        note.distance = step.distance;
        Light light{navigator_.direction, baggage_.polarisation, baggage_.wavelength};
        Flag flag = Flag::miss;
        if (step.arrival == Arrival::astray) {
            flag = go_astray();
            if (flag == Flag::none) return true;
        } else if (step.arrival == Arrival::inside) {
            flag = interact_in_bulk<kRarePhysics>(scene_.optics, material_, medium_, light, baggage_.time, random_);
            take(light);
            if (kRarePhysics && flag == Flag::reemit) look_up_medium();
        } else if (step.beyond.volume != kNone) {
            flag = meet_boundary(step, light, note);
        }
        just_recovered_ = false;

        raise(flag);
        const bool counts = flag != Flag::miss && flag != Flag::abort;
        if (job_.trail.wanted) record(note, baggage_.steps + 1);
        if (counts) ++baggage_.steps;
        return fate_of(flag) == Fate::truncated && baggage_.steps < job_.max_bounce;
    }

    /// Writes out a photon that has stopped.
    LUCERNA_HD Fate finish() const {
        const Fate fate = fate_of(baggage_.flag);
        const std::uint32_t slot = baggage_.slot;
        const bool hit = job_.hit_mask.selects(baggage_.flag_mask);
        job_.is_hit[slot] = hit ? 1 : 0;
        if (!hit && !job_.keep_all) return fate;

        const SensorPlace sensor = scene_.sensor_at(path_, navigator_.depth);
        job_.endings[slot] = {baggage_.time, sensor.row, fate == Fate::escaped ? kNone : navigator_.volume,
                              Ending::pack(surface_, fate, (baggage_.flag_mask & bit(Flag::reemit)) != 0)};
        // A loop, so that the kernel holds one copy of make_photon.
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
        for (int local = 0; local < 2; ++local) {
            const Span<Photon> out = local != 0 ? job_.local_photons : job_.photons;
            if (!out.empty())
                out[slot] = make_photon(job_, navigator_, baggage_, sensor, local != 0 ? sensor.depth : 0);
        }
        return fate;
    }

    LUCERNA_HD std::uint32_t steps() const { return baggage_.steps; }

    LUCERNA_HD FlightState state() const {
        return {navigator_, baggage_, medium_, random_, material_, surface_, just_recovered_};
    }

    LUCERNA_HD void resume(const FlightState& state) {
        static_cast<Whereabouts&>(navigator_) = state.where;
        baggage_ = state.baggage;
        medium_ = state.medium;
        random_ = state.random;
        material_ = state.material;
        surface_ = state.surface;
        just_recovered_ = state.just_recovered;
    }

private:
    LUCERNA_HD void raise(Flag flag) {
        baggage_.flag = flag;
        baggage_.flag_mask |= bit(flag);
    }

    LUCERNA_HD void take(const Light& light) {
        navigator_.direction = light.direction;
        baggage_.polarisation = light.polarisation;
        baggage_.wavelength = light.wavelength;
    }

    LUCERNA_HD void look_up_medium() {
        material_ = scene_.volumes[navigator_.volume].material;
        medium_ = scene_.optics.medium(material_, float(kHc) / baggage_.wavelength);
    }

    /// Flag::none if the photon was found again, and goes on from there.
    LUCERNA_HD Flag go_astray() {
        if (just_recovered_) return Flag::abort;
        just_recovered_ = true;
        const Recovery found = recover<kRareSolids>(job_, path_, navigator_, baggage_.polarisation);
        static_cast<Whereabouts&>(navigator_) = found.where;
        baggage_.polarisation = found.polarisation;
        if (navigator_.volume == kNone) return Flag::miss;
        look_up_medium();
        return Flag::none;
    }

    LUCERNA_HD Flag meet_boundary(const Step& step, Light& light, StepNote& note) {
        const Interface interface = scene_.interface(navigator_, path_, step.beyond);
        const bool inward = step.beyond.entered > 0;
        baggage_.boundary = (inward ? 1U << 31 : 0) | interface.boundary << 16;
        const std::uint32_t far_material = scene_.volumes[step.beyond.volume].material;
        const Medium far = far_material == material_ ? medium_ : scene_.optics.medium(far_material, light.energy_ev());

        const Boundary boundary{step.normal, medium_.index, far.index, far_material == material_, interface.surface};
        const Contact contact{navigator_.position.hi, navigator_.depth, step.beyond.kept, step.beyond.entered};
        Flag flag = Flag::none;
        if (kRarePhysics && scene_.cathodes.models(interface.surface)) {
            const CathodeOutcome met =
                meet_cathode(scene_, path_, contact, boundary, medium_.absorption, light, random_.uniform());
            flag = met.flag;
            light = {met.direction, met.polarisation, light.wavelength};
        }
        if (flag == Flag::none) {
            flag = interact_at_boundary<kRarePhysics>(scene_.optics, boundary, light, random_);
            if (flag == Flag::detect && !scene_.surfaces_detect && !interface.detects_on_entry)
                flag = Flag::surface_absorb;
            if (kRarePhysics && flag == Flag::detect && scene_.cathodes.has_small_tubes)
                flag = meet_small_tube(scene_, path_, contact, light.wavelength, random_.uniform());
        }
        take(light);

        if (job_.trail.wanted) {
            note.normal = navigator_.outer_vector(inward ? step.normal : -step.normal);
            note.on_surface = interface.surface != kNone;
        }
        // A photon that ends on a sensor is credited to it.
        const bool ends = fate_of(flag) != Fate::truncated;
        if (ends) surface_ = interface.surface;
        if (flag == Flag::transmit || (ends && interface.into_sensor)) {
            navigator_.cross(step.beyond, baggage_.polarisation);
            material_ = far_material;
            medium_ = far;
        }
        return flag;
    }

    LUCERNA_HD void record(StepNote note, std::uint32_t point) {
        note.draws_end = random_.place();
        record_point(job_, path_, navigator_, baggage_, point, note);
    }

    const Job& job_;
    const SceneView& scene_;
    Path& path_;
    Navigator<kRareSolids> navigator_;
    Baggage baggage_{};
    Medium medium_{};
    Random random_;
    std::uint32_t material_ = 0, surface_ = kNone;
    bool just_recovered_ = false;
};

}  // namespace lucerna
