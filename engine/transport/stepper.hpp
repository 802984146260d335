// The life of one photon, a stage at a time, for the CPU's loop and the GPU's queues alike.
#pragma once

#include "core/atomic.hpp"
#include "optics/boundary.hpp"
#include "optics/bulk.hpp"
#include "scene/meet_cathode.hpp"
#include "transport/secondaries.hpp"

namespace lucerna {

/// What a photon needs next. A step is a search for the next face, a precise search if that was ambiguous, and then a
/// bulk or a boundary process.
enum class Stage { search, ambiguous, bulk, boundary, end };

/// The part of a photon's state that only interactions change.
struct alignas(16) PhysicsState {
    PhotonState photon;
    std::uint32_t surface;  ///< the one that ended the photon, or kNone
    LossGuard guard;
    Medium medium;
};

/// The whole state of a photon between two stages, but for its path of placements.
struct StepperState {
    PhysicsState physics;
    NavigationState where;
    Random::Paused random;
    StepSegment segment;
};

/// The smaller state that suffices between two steps in which the navigator met no trouble.
struct PacketTrack {
    WideVec position;
    Vec3 direction;
    PhotonState photon;
    Medium medium;
    std::uint32_t random_blocks;
};

/// The boundary step, for a Stepper and for the CPU's packets alike. `process(Light&)` gives the flag, and changes the
/// light's direction and polarisation. The caller takes the photon across if Interface::lets_in() says so.
template <class Process>
LUCERNA_HD Flag meet_interface(const Interface& interface, PhotonState& photon, Vec3& direction, Process process) {
    Light light{direction, photon.polarisation, photon.wavelength};
    const Flag flag = process(light);
    direction = light.direction;
    photon.polarisation = light.polarisation;
    photon.boundary_flag = interface.boundary;
    return flag;
}

struct Recovery {
    NavigationState where;
    Vec3 polarisation;
};

template <bool ComplexSolids>
LUCERNA_HD_COLD Recovery recover(const LaunchParams& launch, PathRef path, NavigationState where, Vec3 polarisation) {
    atomic_add(launch.counters->recoveries, 1);
    Navigator<ComplexSolids> navigator(launch.scene.geometry, path, where);
    navigator.recover(polarisation);
    return {navigator, polarisation};
}

/// What a Stepper tells of a photon's life besides its arrays. Transport needs none of it; see study/fit/scores.hpp.
struct NoObserver {};

template <Features Built, class Observer = NoObserver>
class Stepper : PhysicsState {
    static constexpr bool kObserved = !std::is_same_v<Observer, NoObserver>;
    static constexpr bool kFullPhysics = Built >= Features::full_physics,
                          kComplexSolids = Built >= Features::complex_solids, kExtended = Built == Features::all;

public:
    LUCERNA_HD Stepper(const LaunchParams& launch, PathRef path, const StepperState& state = {},
                       Observer its_observer = {})
        : PhysicsState(state.physics),
          observer(its_observer),
          launch_(launch),
          scene_(launch.scene),
          path_(path),
          navigator_(launch.scene.geometry, path, state.where),
          segment_(state.segment),
          random_(launch.random_of(photon.slot)) {
        random_.resume(state.random);
    }

    [[no_unique_address]] Observer observer;

    LUCERNA_HD StepperState state() const { return {*this, navigator_, random_.pause(), segment_}; }
    LUCERNA_HD std::uint32_t volume() const { return navigator_.volume; }

    /// Whether track() holds the whole state. Only meaningful before a search.
    LUCERNA_HD bool has_regular_state() const {
        return navigator_.stalls == 0 && navigator_.misses == 0 && !guard.just_relocated;
    }
    LUCERNA_HD PacketTrack track() const {
        return {navigator_.position, navigator_.direction, photon, medium, random_.pause().blocks};
    }

    /// Starts the photon of a slot from its TrackInitializer.
    LUCERNA_HD Stage start(std::uint32_t slot) {
        const TrackInitializer start = launch_.initializers.get(slot);
        const bool outside = start.depth == kNone;
        const std::uint32_t depth = outside ? 0 : start.depth;
        LUCERNA_ROLLED
        for (std::uint32_t level = 0; level < depth; ++level) {
            path_.placements[level] = launch_.initial_paths[std::size_t(level) * launch_.capacity + slot];
        }
        navigator_.resume({start.position_hi, start.position_lo}, start.direction, depth);
        photon = PhotonState::at_birth({start.direction, start.polarisation, start.wavelength}, start.time, start.flag,
                                       slot);
        if (is_secondary()) {
            const Ancestry ancestry = launch_.ancestries[slot];
            photon.boundary_flag |= ancestry.boundary_mask & 0xffff0000;
            photon.flag_mask = ancestry.boundary_mask & 0xffff;
            photon.steps = ancestry.steps;
        }
        random_ = launch_.random_of(slot);
        surface = kNone;
        guard = {outside};
        look_up_medium();
        if (outside) photon.raise(Flag::miss);
        return !outside && photon.steps < launch_.max_bounce ? Stage::search : Stage::end;
    }

    /// Draws how far the photon would fly in its medium, and looks for a face before that. Changes only the state's
    /// `segment` and `random`.
    LUCERNA_HD Stage search() {
        draw_segment();
        return look_ahead({});
    }

    /// The same in a volume that `is_sparse`. If a daughter may be in the way it returns Stage::search, and the state
    /// must not be kept.
    LUCERNA_HD Stage search_briefly() {
        draw_segment();
        Ahead ahead{};
        return navigator_.search_briefly(segment_, ahead) ? stage_for(ahead) : Stage::search;
    }

    // The halves of search().
    LUCERNA_HD void draw_segment() {
        random_.refill(philox(random_.counter(), launch_.round_keys));
        segment_ = {free_path(medium, random_.uniform())};
    }
    LUCERNA_HD Stage look_ahead(Span<Pending> shortlist) { return stage_for(navigator_.search(segment_, shortlist)); }

    LUCERNA_HD Stage resolve_ambiguity() {
        const Ahead ahead = navigator_.resolve_ambiguity(segment_);
        if (ahead != Ahead::lost) return stage_for(ahead);
        const StepNote note = begin_interaction(segment_.flown);
        const Flag flag = relocate();
        return flag == Flag::none ? Stage::search : end_step(flag, note);
    }

    LUCERNA_HD Stage meet_bulk() {
        const StepNote note = begin_interaction(navigator_.advance_to_limit(segment_));
        Light light = this->light();
        BulkOutcome outcome;
        const Flag flag =
            interact_in_bulk<kFullPhysics, kExtended>(scene_.optics, material(), medium, light, outcome, random_);
        if constexpr (kObserved) observer.after_bulk(material(), flag, outcome);
        if (kExtended && outcome.others > 0 && !launch_.ancestries.empty())
            emit_secondaries(launch_, path_, navigator_, photon, outcome, note.distance);
        take(light);
        if (kFullPhysics && flag == Flag::reemit) {
            photon.wait(outcome.delay);
            look_up_medium();
        }
        return end_step(flag, note);
    }

    /// The first half of Stage::boundary, which needs only `where` and `segment`. If it returns false, Stage::ambiguous
    /// follows.
    LUCERNA_HD bool reach_face(Step& step) { return navigator_.reach_face(segment_, step); }

    LUCERNA_HD Stage meet_boundary(const Step& step) {
        StepNote note = begin_interaction(step.distance);
        const Flag flag = step.beyond.volume == kNone ? Flag::miss : meet_volume(step, note);
        return end_step(flag, note);
    }

    LUCERNA_HD bool is_hit() const { return launch_.hit_mask.selects(photon.flag_mask); }
    /// Whether finish() has more to write than that the photon is no hit.
    LUCERNA_HD bool is_kept() const { return is_hit() || launch_.keep_all; }
    LUCERNA_HD SensorPlace sensor() const { return scene_.sensor_at(path_, navigator_.depth); }
    /// Without those of its ancestors.
    LUCERNA_HD std::uint32_t steps() const {
        return photon.steps - (is_secondary() ? launch_.ancestries[photon.slot].steps : 0);
    }

    /// Writes out a photon that has stopped.
    LUCERNA_HD Fate finish() const {
        const Fate fate = fate_of(photon.flag());
        const std::uint32_t slot = photon.slot;
        launch_.is_hit[slot] = is_hit() ? 1 : 0;
        if (!launch_.totals.empty()) launch_.totals[slot] = {steps(), std::uint16_t(fate), was_born_outside()};
        if (!is_kept()) return fate;

        const SensorPlace sensor = this->sensor();
        launch_.track_ends[slot] = {photon.time, sensor.row, fate == Fate::escaped ? kNone : navigator_.volume,
                                    TrackEnd::pack(surface, fate, (photon.flag_mask & bit(Flag::reemit)) != 0)};
        // A loop, so that the kernel holds one copy of make_photon.
        LUCERNA_ROLLED
        for (int local = 0; local < 2; ++local) {
            const Span<Photon> out = local != 0 ? launch_.local_photons : launch_.photons;
            if (!out.empty())
                out[slot] = make_photon(launch_, navigator_, photon, sensor, local != 0 ? sensor.depth : 0);
        }
        return fate;
    }

private:
    LUCERNA_HD bool is_secondary() const { return kExtended && photon.slot >= launch_.batch.count; }

    /// Any other photon's first step clears the guard.
    LUCERNA_HD bool was_born_outside() const { return guard.just_relocated && photon.flag() == Flag::miss; }

    LUCERNA_HD static Stage stage_for(Ahead ahead) {
        return ahead == Ahead::nothing ? Stage::bulk : ahead == Ahead::face ? Stage::boundary : Stage::ambiguous;
    }

    LUCERNA_HD StepNote begin_interaction(float distance) {
        photon.fly(distance, medium);
        if constexpr (kObserved) observer.after_flight(material(), light().energy_ev(), distance);
        return {.distance = distance, .draws_begin = random_.place() - 1};
    }

    LUCERNA_HD Stage end_step(Flag flag, StepNote note) {
        guard.note_step();
        const std::uint32_t point = photon.steps + 1;
        photon.end_step(flag);
        note.draws_end = random_.place();
        if (LUCERNA_SELDOM(launch_.records.wanted)) record_point(launch_, path_, navigator_, photon, point, note);
        return photon.is_alive(launch_.max_bounce) ? Stage::search : Stage::end;
    }

    LUCERNA_HD Light light() const { return {navigator_.direction, photon.polarisation, photon.wavelength}; }

    LUCERNA_HD void take(const Light& light) {
        navigator_.direction = light.direction;
        photon.polarisation = light.polarisation;
        photon.wavelength = light.wavelength;
    }

    LUCERNA_HD std::uint32_t material() const { return scene_.volumes[navigator_.volume].material; }
    LUCERNA_HD void look_up_medium() { medium = scene_.optics.medium(material(), light().energy_ev()); }

    /// Flag::none if the photon was found again, and goes on from there.
    LUCERNA_HD Flag relocate() {
        if (!guard.allows_relocation()) return Flag::abort;
        const Recovery found = recover<kComplexSolids>(launch_, path_, navigator_, photon.polarisation);
        static_cast<NavigationState&>(navigator_) = found.where;
        photon.polarisation = found.polarisation;
        if (navigator_.volume == kNone) return Flag::miss;
        look_up_medium();
        return Flag::none;
    }

    LUCERNA_HD Flag meet_volume(const Step& step, StepNote& note) {
        const Interface interface = scene_.interface(navigator_, path_, step.beyond);
        const std::uint32_t far_material = scene_.volumes[step.beyond.volume].material;
        const bool same = far_material == material();
        const Medium far = same ? medium : scene_.optics.medium(far_material, light().energy_ev());
        const Flag flag = meet_interface(interface, photon, navigator_.direction, [&](Light& light) {
            return interact(step.beyond, interface, {step.normal, medium.index, far.index, same, interface.surface},
                            light);
        });

        note.on_surface = interface.surface != kNone;
        if (LUCERNA_SELDOM(!launch_.records.prd.empty()))
            note.normal = navigator_.outer_vector(step.beyond.entered > 0 ? step.normal : -step.normal);
        if (is_final(flag)) surface = interface.surface;
        if (interface.lets_in(flag)) {
            navigator_.cross(step.beyond, photon.polarisation);
            medium = far;
        }
        return flag;
    }

    /// By the PMT model where it applies, and otherwise by Geant4's rules.
    LUCERNA_HD Flag interact(const Beyond& beyond, const Interface& interface, const Boundary& boundary, Light& light) {
        const Contact contact{navigator_.position.hi, navigator_.depth, beyond.kept, beyond.entered};
        Flag flag = Flag::none;
        if (kFullPhysics && scene_.cathodes.models(interface.surface)) {
            const CathodeOutcome met =
                meet_cathode(scene_, path_, contact, boundary, medium.absorption, light, random_.uniform());
            flag = met.flag;
            light = {met.direction, met.polarisation, light.wavelength};
        }
        if (flag == Flag::none) {
            ShareDraws draws;
            flag = interface.screen(interact_at_boundary<kFullPhysics, kExtended>(
                scene_.optics, boundary, light, random_, kObserved ? &draws : nullptr));
            if constexpr (kObserved) observer.after_surface(interface.surface, light.energy_ev(), draws, flag);
            if (kFullPhysics && flag == Flag::detect && scene_.cathodes.has_small_tubes)
                flag = meet_small_tube(scene_, path_, contact, light.wavelength, random_.uniform());
        }
        return flag;
    }

    const LaunchParams& launch_;
    const SceneView& scene_;
    PathRef path_;
    Navigator<kComplexSolids> navigator_;
    StepSegment segment_;
    Random random_;
};

}  // namespace lucerna
