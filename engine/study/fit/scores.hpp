// Runs the hits of a launch again, and gives each a score for each parameter: the derivative of the logarithm of its
// path's probability by the logarithm of a factor on a property.
#pragma once

#include "lucerna/progress.hpp"
#include "readout/time_kernels.hpp"
#include "scene/scene.hpp"
#include "transport/stepper.hpp"

namespace lucerna {

/// One pass scores so many parameters. A mask has a bit for each of those that a property belongs to.
inline constexpr std::size_t kScoresInPass = 32;

namespace material_term {
enum Term {
    absorption,
    rayleigh,
    mie,
    wls,
    wls2,
    reemission,
    wls_mean,
    wls2_mean,
    wls_delay,
    wls2_delay,
    yield,
    decay1,
    decay2,
    decay3,
    count
};
}
namespace surface_term {
enum Term { reflectivity, transmittance, efficiency, count };
}

struct ScoreMasks {
    Span<const std::uint32_t> materials, surfaces;  ///< a row of terms for each
    Span<const std::uint32_t> tubes;                ///< the QE scale, by sensor
    std::uint32_t parameters;
};

/// Follows one photon at a time for a Stepper.
struct Scores {
    const LaunchParams* launch;
    const ScoreMasks* masks;
    float* values;  ///< a score for each parameter, and then the weight

    /// Only the first photon of a shifter is followed, and it stands for them all.
    LUCERNA_HD float& weight() const { return values[masks->parameters]; }

    LUCERNA_HD void begin(std::uint32_t slot) {
        for (std::uint32_t i = 0; i < masks->parameters; ++i) values[i] = 0;
        weight() = 1;
        const std::uint32_t row = launch->source.genstep_of(launch->batch.key(slot));
        if (launch->source.gensteps[row].code != Gencode::scintillation_r4695) return;
        const GenstepSite& site = launch->source.sites[row];
        add(of_material(site.material, material_term::yield), 1);
        if (const std::uint32_t mask =
                site.component <= 3 ? of_material(site.material, material_term::decay1 + site.component - 1) : 0)
            add(mask, decays_waited(slot, row) - 1);
    }

    LUCERNA_HD void after_flight(std::uint32_t material, float energy_ev, float distance) {
        namespace term = material_term;
        std::uint32_t any = 0;
        for (int k = term::absorption; k <= term::wls2; ++k) any |= of_material(material, k);
        if (any == 0) return;
        const OpticsView& optics = launch->scene.optics;
        const Segment& segment = optics.curves.find(optics.material_grids[material], energy_ev);
        const float offset = energy_ev - segment.anchor;
        add(of_material(material, term::absorption),
            distance * rate_of(segment.lines.at(material_column::absorption, offset)));
        add(of_material(material, term::rayleigh),
            distance * rate_of(segment.lines.at(material_column::rayleigh, offset)));
        for (int k = 0; k < 3 && segment.extra != kNone; ++k)
            add(of_material(material, term::mie + k),
                distance * rate_of(optics.curves.extras[segment.extra].at(material_column::mie + k, offset)));
    }

    LUCERNA_HD void after_bulk(std::uint32_t material, Flag flag, const BulkOutcome& outcome) {
        namespace term = material_term;
        if (flag == Flag::scatter) add(of_material(material, outcome.by_mie ? term::mie : term::rayleigh), -1);
        if (flag != Flag::reemit) return;
        const int second = outcome.shifter == &launch->scene.optics.materials[material].shifters[1] ? 1 : 0;
        add(of_material(material, outcome.shifter != nullptr ? term::wls + second : term::absorption), -1);
        add(of_material(material, outcome.shifter != nullptr ? term::wls_mean + second : term::reemission), 1);
        if (outcome.shifter == nullptr) return;
        weight() *= float(outcome.others + 1);
        if (outcome.shifter->delay > 0)
            add(of_material(material, term::wls_delay + second), outcome.delay / outcome.shifter->delay - 1);
    }

    LUCERNA_HD void after_surface(std::uint32_t surface, float energy_ev, ShareDraws draws, Flag flag) {
        if (surface == kNone) return;
        const std::uint32_t* const of = &masks->surfaces[surface * surface_term::count];
        auto reflected = float(draws.reflected), transmitted = float(draws.transmitted);
        if (draws.absorbed > 0) {
            const Coating shares = coating_of(launch->scene.optics, surface, energy_ev);
            const float absorbed = max(1 - shares.reflectivity - shares.transmittance, 1e-7f);
            reflected -= shares.reflectivity / absorbed;
            transmitted -= shares.transmittance / absorbed;
        }
        add(of[surface_term::reflectivity], reflected);
        add(of[surface_term::transmittance], transmitted);
        if (flag == Flag::detect) add(of[surface_term::efficiency], 1);
    }

    /// A tube's QE counts unless its chance is capped at 1.
    LUCERNA_HD void end(const PhotonState& photon, SensorRow sensor) {
        if (photon.flag() != Flag::collect || masks->tubes[sensor] == 0) return;
        const CathodeView& model = launch->scene.cathodes;
        const PmtTube tube = model.tubes[sensor];
        const float chance = model.tables.categories[tube.category].small
                                 ? PmtWindow{model.tables, tube, photon.wavelength}.qe()
                                 : own_window(model.tables, tube, photon.wavelength).conversion();
        if (chance < 1) add(masks->tubes[sensor], 1);
    }

private:
    LUCERNA_HD std::uint32_t of_material(std::uint32_t material, int term) const {
        return masks->materials[material * material_term::count + term];
    }

    LUCERNA_HD void add(std::uint32_t mask, float score) {
        LUCERNA_ROLLED
        for (; mask != 0; mask &= mask - 1) values[lowest_bit(mask)] += score;
    }

    LUCERNA_HD static int lowest_bit(std::uint32_t mask) {
#ifdef __CUDA_ARCH__
        return __ffs(int(mask)) - 1;
#else
        return std::countr_zero(mask);
#endif
    }

    /// Its delay in decay times, from making it again with a step of no length and a decay time of 1.
    LUCERNA_HD float decays_waited(std::uint32_t slot, std::uint32_t row) const {
        auto step = launch->source.gensteps[row].as<ScintillationStep>();
        step.step.length = 0;
        step.decay_time = 1;
        Genstep unit{};  // NOLINT(bugprone-invalid-enum-default-initialization): only its body is read
        memcpy(unit.body, &step, sizeof step);
        Random random = launch->random_of(slot, Random::Stage::birth);
        random.refill();
        return generate_scintillation(launch->scene.optics, launch->source.sites[row], unit, random).time;
    }
};

/// Sorts hits by sensor and time.
struct HitBins {
    Span<const double> edges;
    float jitter;
    bool by_sensor;
    std::uint64_t seed;

    /// kNone outside them all.
    LUCERNA_HD std::uint32_t of(SensorRow sensor, double time, PhotonKey key) const {
        if (sensor == kNoSensor) return kNone;
        const std::uint32_t row = by_sensor ? std::uint32_t(sensor) : 0;
        if (edges.empty()) return row;
        if (jitter > 0) time += jitter * Random(~seed, key.event, key.stream).gaussian();
        if (time < edges[0] || time >= edges[edges.size - 1]) return kNone;
        return row * std::uint32_t(edges.size - 1) +
               last_up_to(0, edges.size, time, [this](std::uint32_t i) { return edges[i]; });
    }
};

/// Of weights or weighted scores, in fixed point so that the order of the hits does not matter.
struct ScoreSums {
    static constexpr float kUnit = 0x1p-22f, kSquareUnit = 0x1p-20f;

    std::uint64_t sum, squares;  ///< the first is a two's complement

    LUCERNA_HD void add(float value) {
        if (value == 0) return;
        atomic_add(sum, std::uint64_t(std::llrint(value / kUnit)));
        atomic_add(squares, std::uint64_t(std::llrint(value * value / kSquareUnit)));
    }
};

/// Runs photons again, and adds the scores of those that are hits to the sums of their bins. On a GPU it is a Job of
/// the transport kernel.
struct ScoreHits {
    using Observer = Scores;

    Span<const std::uint32_t> slots;  ///< of the hits; if empty, every photon is run
    ScoreMasks masks;
    HitBins bins;
    Span<ScoreSums> sums;         ///< for each bin, its hits and then each parameter
    Span<std::uint64_t> strayed;  ///< counts the hits that are none this time, as rounding may have it

    LUCERNA_HD std::uint32_t slot_of(std::size_t number) const {
        return slots.empty() ? std::uint32_t(number) : slots[number];
    }

    LUCERNA_HD unsigned observer_words() const { return masks.parameters + 1; }
    LUCERNA_HD Scores observer(const LaunchParams& launch, float* values) const { return {&launch, &masks, values}; }

    template <class Stepper>
    LUCERNA_HD Stage start(const LaunchParams& /*launch*/, Stepper& stepper, std::uint32_t first, unsigned rank) const {
        const std::uint32_t slot = slot_of(first + rank);
        stepper.observer.begin(slot);
        return stepper.start(slot);
    }

    template <class Stepper>
    LUCERNA_HD Fate finish(const LaunchParams& launch, Stepper& stepper) const {
        const PhotonState photon = stepper.state().physics.photon;
        if (stepper.is_hit()) {
            tally(launch, stepper.observer, photon, stepper.sensor().row);
        } else if (!slots.empty()) {
            atomic_add(strayed[0], 1);
        }
        return fate_of(photon.flag());
    }

private:
    LUCERNA_HD void tally(const LaunchParams& launch, Scores& scores, const PhotonState& photon,
                          SensorRow sensor) const {
        const double time = LateStarts{launch.source, launch.batch, !bins.edges.empty()}.of(photon.slot) + photon.time;
        const std::uint32_t bin = bins.of(sensor, time, launch.batch.key(photon.slot));
        if (bin == kNone) return;
        scores.end(photon, sensor);
        ScoreSums* const own = &sums[std::size_t(bin) * (masks.parameters + 1)];
        own[0].add(scores.weight());
        LUCERNA_ROLLED
        for (std::uint32_t k = 0; k < masks.parameters; ++k) own[k + 1].add(scores.weight() * scores.values[k]);
    }
};

/// Does the job for its first `count` photons, in `memory`, which it sizes. Throws Interrupted.
void score_on_cuda(Backend& backend, const Scene& scene, LaunchParams launch, const ScoreHits& job, std::size_t count,
                   Buffer<std::byte>& memory, const Progress& progress);

/// A hit, by the photon of the source that it descends from.
struct BinnedHit {
    std::uint64_t index;
    std::uint32_t event, bin;
};

/// For each hit.
struct ListHits {
    Batch batch;
    Span<const std::uint32_t> slots;
    Span<const TrackEnd> track_ends;
    Span<const HitStamp> stamps;
    HitBins bins;
    Span<BinnedHit> hits;

    LUCERNA_HD void operator()(std::size_t i) const {
        const PhotonKey key = batch.key(slots[i]);
        hits[i] = {key.index(), key.event, bins.of(track_ends[slots[i]].sensor, stamps[i].time, key)};
    }
};

}  // namespace lucerna
