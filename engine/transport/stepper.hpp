// The life of one photon, a stage at a time, for the CPU's loop and the GPU's queues alike.
#pragma once

#include "core/atomic.hpp"
#include "optics/boundary.hpp"
#include "optics/bulk.hpp"
#include "scene/meet_cathode.hpp"
#include "transport/recorder.hpp"

namespace lucerna {

/// What a photon needs next. A step is a search, then now and again a doubt, then bulk or boundary.
enum class Stage { search, doubt, bulk, boundary, end };

/// What only interactions change.
struct alignas(16) Cargo {
    Baggage baggage;
    std::uint32_t surface;  ///< the one that ended the photon, or kNone
    bool just_recovered;
    Medium medium;
};

/// With its path, all there is to a photon between two stages.
struct FlightState {
    Whereabouts where;
    Cargo cargo;
    Leg leg;
    Random::Paused random;
};

/// With its path, all there is to a photon between two steps that went well.
struct Rider {
    WideVec position;
    Vec3 direction;
    Baggage baggage;
    Medium medium;
    std::uint32_t random_blocks;
};

struct Recovery {
    Whereabouts where;
    Vec3 polarisation;
};

template <bool RareSolids>
LUCERNA_HD_COLD Recovery recover(const Job& job, PathRef path, Whereabouts where, Vec3 polarisation) {
    atomic_add(job.counters->recoveries, 1);
    Navigator<RareSolids> navigator(job.scene.geometry, path, where);
    navigator.recover(polarisation);
    return {navigator, polarisation};
}

template <Features Built>
class Flight : Cargo {
    static constexpr bool kRareSolids = Built == Features::everything, kRarePhysics = Built != Features::common;

public:
    LUCERNA_HD Flight(const Job& job, PathRef path, const FlightState& state = {})
        : Cargo(state.cargo),
          job_(job),
          scene_(job.scene),
          path_(path),
          navigator_(job.scene.geometry, path, state.where),
          leg_(state.leg),
          random_(job.seed, job.event, job.batch.index(baggage.slot)) {
        random_.resume(state.random);
    }

    LUCERNA_HD FlightState state() const { return {navigator_, *this, leg_, random_.pause()}; }
    LUCERNA_HD std::uint32_t volume() const { return navigator_.volume; }

    /// Whether rider() leaves nothing out, before a search.
    LUCERNA_HD bool is_untroubled() const {
        return navigator_.stalls == 0 && navigator_.misses == 0 && !just_recovered;
    }
    LUCERNA_HD Rider rider() const {
        return {navigator_.position, navigator_.direction, baggage, medium, random_.pause().blocks};
    }

    /// Takes up the photon in a slot.
    LUCERNA_HD Stage start(std::uint32_t slot) {
        const Start start = job_.starts.get(slot);
        const bool outside = start.depth == kNone;
        const std::uint32_t depth = outside ? 0 : start.depth;
        LUCERNA_ROLLED
        for (std::uint32_t level = 0; level < depth; ++level) {
            path_.placements[level] = job_.start_paths[std::size_t(level) * job_.batch.count + slot];
        }
        navigator_.resume({start.position_hi, start.position_lo}, start.direction, depth);
        baggage =
            Baggage::at_birth({start.direction, start.polarisation, start.wavelength}, start.time, start.flag, slot);
        random_ = Random(job_.seed, job_.event, job_.batch.index(slot));
        surface = kNone;
        just_recovered = false;
        look_up_medium();
        if (outside) baggage.raise(Flag::miss);
        return !outside && job_.max_bounce > 0 ? Stage::search : Stage::end;
    }

    /// Draws how far the photon would fly in its medium, and looks for a face before that. Changes only the state's
    /// `leg` and `random`.
    LUCERNA_HD Stage search() {
        draw_leg();
        return look_ahead({});
    }

    // The halves of search().
    LUCERNA_HD void draw_leg() {
        random_.refill();
        leg_ = {free_path(medium, random_.uniform())};
    }
    LUCERNA_HD Stage look_ahead(Span<Pending> shortlist) { return stage_for(navigator_.search(leg_, shortlist)); }

    LUCERNA_HD Stage settle_doubt() {
        const Ahead ahead = navigator_.settle_doubt(leg_);
        if (ahead != Ahead::astray) return stage_for(ahead);
        const StepNote note = begin_interaction(leg_.flown);
        const Flag flag = go_astray();
        return flag == Flag::none ? Stage::search : end_step(flag, note);
    }

    LUCERNA_HD Stage meet_bulk() {
        const StepNote note = begin_interaction(navigator_.fly_out(leg_));
        Light light = this->light();
        const Flag flag =
            interact_in_bulk<kRarePhysics>(scene_.optics, material(), medium, light, baggage.time, random_);
        take(light);
        if (kRarePhysics && flag == Flag::reemit) look_up_medium();
        return end_step(flag, note);
    }

    /// The first half of Stage::boundary, which needs only `where` and `leg`. If it returns false, a doubt follows.
    LUCERNA_HD bool reach_face(Step& step) { return navigator_.reach_face(leg_, step); }

    LUCERNA_HD Stage meet_boundary(const Step& step) {
        StepNote note = begin_interaction(step.distance);
        const Flag flag = step.beyond.volume == kNone ? Flag::miss : meet_volume(step, note);
        return end_step(flag, note);
    }

    LUCERNA_HD bool is_hit() const { return job_.hit_mask.selects(baggage.flag_mask); }
    /// Whether finish() has more to write than that the photon is no hit.
    LUCERNA_HD bool is_kept() const { return is_hit() || job_.keep_all; }
    LUCERNA_HD std::uint32_t steps() const { return baggage.steps; }

    /// Writes out a photon that has stopped.
    LUCERNA_HD Fate finish() const {
        const Fate fate = fate_of(baggage.flag);
        const std::uint32_t slot = baggage.slot;
        job_.is_hit[slot] = is_hit() ? 1 : 0;
        if (!is_kept()) return fate;

        const SensorPlace sensor = scene_.sensor_at(path_, navigator_.depth);
        job_.endings[slot] = {baggage.time, sensor.row, fate == Fate::escaped ? kNone : navigator_.volume,
                              Ending::pack(surface, fate, (baggage.flag_mask & bit(Flag::reemit)) != 0)};
        // A loop, so that the kernel holds one copy of make_photon.
        LUCERNA_ROLLED
        for (int local = 0; local < 2; ++local) {
            const Span<Photon> out = local != 0 ? job_.local_photons : job_.photons;
            if (!out.empty()) out[slot] = make_photon(job_, navigator_, baggage, sensor, local != 0 ? sensor.depth : 0);
        }
        return fate;
    }

private:
    LUCERNA_HD static Stage stage_for(Ahead ahead) {
        return ahead == Ahead::nothing ? Stage::bulk : ahead == Ahead::face ? Stage::boundary : Stage::doubt;
    }

    LUCERNA_HD StepNote begin_interaction(float distance) {
        baggage.time += distance * medium.inverse_speed;
        return {.distance = distance, .draws_begin = random_.place() - 1};
    }

    LUCERNA_HD Stage end_step(Flag flag, StepNote note) {
        just_recovered = false;
        baggage.raise(flag);
        note.draws_end = random_.place();
        if (job_.trail.wanted) record_point(job_, path_, navigator_, baggage, baggage.steps + 1, note);
        if (flag != Flag::miss && flag != Flag::abort) ++baggage.steps;
        return baggage.flies_on(job_.max_bounce) ? Stage::search : Stage::end;
    }

    LUCERNA_HD Light light() const { return {navigator_.direction, baggage.polarisation, baggage.wavelength}; }

    LUCERNA_HD void take(const Light& light) {
        navigator_.direction = light.direction;
        baggage.polarisation = light.polarisation;
        baggage.wavelength = light.wavelength;
    }

    LUCERNA_HD std::uint32_t material() const { return scene_.volumes[navigator_.volume].material; }
    LUCERNA_HD void look_up_medium() { medium = scene_.optics.medium(material(), light().energy_ev()); }

    /// Flag::none if the photon was found again, and goes on from there.
    LUCERNA_HD Flag go_astray() {
        if (just_recovered) return Flag::abort;
        just_recovered = true;
        const Recovery found = recover<kRareSolids>(job_, path_, navigator_, baggage.polarisation);
        static_cast<Whereabouts&>(navigator_) = found.where;
        baggage.polarisation = found.polarisation;
        if (navigator_.volume == kNone) return Flag::miss;
        look_up_medium();
        return Flag::none;
    }

    LUCERNA_HD Flag meet_volume(const Step& step, StepNote& note) {
        const Interface interface = scene_.interface(navigator_, path_, step.beyond);
        baggage.boundary = interface.boundary;
        const std::uint32_t far_material = scene_.volumes[step.beyond.volume].material;
        const bool same = far_material == material();
        const Medium far = same ? medium : scene_.optics.medium(far_material, light().energy_ev());
        const Flag flag =
            interact(step.beyond, interface, {step.normal, medium.index, far.index, same, interface.surface});

        if (job_.trail.wanted) {
            note.normal = navigator_.outer_vector(step.beyond.entered > 0 ? step.normal : -step.normal);
            note.on_surface = interface.surface != kNone;
        }
        if (is_final(flag)) surface = interface.surface;
        if (interface.lets_in(flag)) {
            navigator_.cross(step.beyond, baggage.polarisation);
            medium = far;
        }
        return flag;
    }

    /// By the PMT model where it applies, and otherwise by Geant4's rules.
    LUCERNA_HD Flag interact(const Beyond& beyond, const Interface& interface, const Boundary& boundary) {
        const Contact contact{navigator_.position.hi, navigator_.depth, beyond.kept, beyond.entered};
        Light light = this->light();
        Flag flag = Flag::none;
        if (kRarePhysics && scene_.cathodes.models(interface.surface)) {
            const CathodeOutcome met =
                meet_cathode(scene_, path_, contact, boundary, medium.absorption, light, random_.uniform());
            flag = met.flag;
            light = {met.direction, met.polarisation, light.wavelength};
        }
        if (flag == Flag::none) {
            flag = interface.screen(interact_at_boundary<kRarePhysics>(scene_.optics, boundary, light, random_));
            if (kRarePhysics && flag == Flag::detect && scene_.cathodes.has_small_tubes)
                flag = meet_small_tube(scene_, path_, contact, light.wavelength, random_.uniform());
        }
        take(light);
        return flag;
    }

    const Job& job_;
    const SceneView& scene_;
    PathRef path_;
    Navigator<kRareSolids> navigator_;
    Leg leg_;
    Random random_;
};

}  // namespace lucerna
