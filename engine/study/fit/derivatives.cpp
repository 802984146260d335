#include "study/fit/derivatives.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/error.hpp"
#include "run/event_batches.hpp"
#include "run/event_runner.hpp"
#include "run/summary.hpp"
#include "setup/edits.hpp"
#include "study/fit/measurement.hpp"
#include "study/fit/scores.hpp"
#include "transport/generate_primaries.hpp"

namespace lucerna {
namespace {

/// If more than this share of the hits are not detected when they are run again, the kernel that scores runs every
/// photon itself.
constexpr double kMaxStrayed = 1e-3;
/// The errors of finite differences come from at most about so many hits of each run.
constexpr double kMaxPairedHits = 4e6;

void score_on_cpu(const LaunchParams& launch, const ScoreHits& job, std::size_t number) {
    // Transport on the CPU does not store its primaries, so each is made again.
    GeneratePrimaries<true>{launch}(job.slot_of(number));
    Path path;
    std::array<float, kScoresInPass + 1> values{};
    Stepper<Features::all, Scores> stepper(launch, path, {}, job.observer(launch, values.data()));
    for (Stage stage = job.start(launch, stepper, std::uint32_t(number), 0); stage != Stage::end;) {
        if (stage == Stage::search) stage = stepper.search();
        if (stage == Stage::ambiguous) stage = stepper.resolve_ambiguity();
        if (stage == Stage::bulk) stage = stepper.meet_bulk();
        if (stage == Stage::boundary) {
            Step step{};
            stage = stepper.reach_face(step) ? stepper.meet_boundary(step) : Stage::ambiguous;
        }
    }
    job.finish(launch, stepper);
}

bool has_only_counts(const Settings& setup) {
    return !setup.source.file && std::ranges::all_of(setup.source.sources, [](const LightSource& source) {
        return uses(source, "count") && source.each_event.table.empty();
    });
}

bool has_own_events(const Settings& setup) {
    return (setup.source.file && setup.source.file->kind == SourceFile::Kind::steps) ||
           std::ranges::any_of(setup.source.sources,
                               [](const LightSource& source) { return !source.each_event.table.empty(); });
}

/// Runs one setup's light at some exposure, as often as it is asked to.
class Passes {
public:
    Passes(Simulation& simulation, const Binning& binning, Exposure exposure, Progress& progress)
        : simulation_(simulation),
          backend_(*simulation.backend()),
          binning_(binning),
          exposure_(exposure),
          progress_(progress),
          edges_(backend_, binning.times.edges),
          bins_((binning.by_sensor ? simulation.scene()->sensors().list().size() : 1) * binning.times.size()) {
        if (bins_ > kMaxSensorBins)
            throw InputError("{} bins are too many; the most is {}, so use wider bins of time", bins_, kMaxSensorBins);
    }

    /// Fills in the hits, and the derivatives of at most kScoresInPass parameters.
    void score(const Settings& setup, std::span<const Method* const> methods, std::span<Derivative* const> out,
               Derivatives& whole) {
        simulation_.update(setup);
        const Scene& scene = *simulation_.scene();
        const auto masks_of = [&](std::size_t size, std::vector<std::size_t> Method::* terms) {
            std::vector<std::uint32_t> masks(size);
            for (std::size_t k = 0; k < methods.size(); ++k) {
                for (const std::size_t term : methods[k]->*terms) masks[term] |= 1U << k;
            }
            return Buffer<std::uint32_t>(backend_, masks);
        };
        const auto materials =
                       masks_of(scene.detector().materials.size() * material_term::count, &Method::material_terms),
                   surfaces = masks_of(scene.detector().surfaces.size() * surface_term::count, &Method::surface_terms),
                   tubes = masks_of(scene.sensors().list().size(), &Method::tubes);
        const ScoreMasks masks{materials.span(), surfaces.span(), tubes.span(), std::uint32_t(methods.size())};
        Buffer<ScoreSums> sums(backend_, bins_ * (methods.size() + 1));
        Buffer<std::uint64_t> strayed(backend_, 1);
        double replay_correction = 1;  // the hits that were found again stand for those that strayed too
        for (const bool every_photon : {false, true}) {
            sums.fill_bytes(0);
            strayed.fill_bytes(0);
            const EventResult result = run(setup, Secondaries::first_only, [&](const LaunchOutput& output) {
                score_launch(output, every_photon, masks, sums.span(), strayed.span());
            });
            whole.photons = result.tallies.photons;
            whole.warnings = fate_warnings(result.tallies.fates, setup.run.max_bounce, result.step_limit);
            const double lost = double(strayed.download()[0]) / max(double(result.tallies.hits), 1.0);
            if (lost > kMaxStrayed) continue;
            replay_correction = 1 / (1 - lost);
            break;
        }
        const std::vector<ScoreSums> found = sums.download();
        for (std::size_t k = 0; k <= methods.size(); ++k) {
            Binned& binned = k == 0 ? whole.hits : *out[k - 1];
            binned = {};
            const double scale = replay_correction / (k == 0 ? 1 : methods[k - 1]->value);
            for (std::size_t bin = 0; bin < bins_; ++bin) {
                const ScoreSums& one = found[bin * (methods.size() + 1) + k];
                add(binned, double(std::int64_t(one.sum)) * ScoreSums::kUnit,
                    double(one.squares) * ScoreSums::kSquareUnit, scale, whole.photons);
            }
        }
    }

    /// The hits alone, which need no second kernel.
    void count(const Settings& setup, Derivatives& whole) {
        const Listing listing = list(setup, kNone);
        whole.photons = listing.result.tallies.photons;
        whole.warnings = fate_warnings(listing.result.tallies.fates, setup.run.max_bounce, listing.result.step_limit);
        for (const double hits : listing.counts)
            add(whole.hits, hits, hits, 1, simulation_.scene()->shifter_mean() ? 0 : whole.photons);
    }

    /// Both runs have the same random numbers, so only the photons that end differently add to the error.
    void difference(const Settings& setup, const Method& method, const Derivatives& whole, Derivative& out) {
        const double hits = std::reduce(whole.hits.values.begin(), whole.hits.values.end());
        const auto stride = std::uint32_t(1 + hits / kMaxPairedHits);
        const double high =
            method.value <= method.limit ? min(method.value + method.step, method.limit) : method.value + method.step;
        const double low =
            method.is_signed ? method.value - method.step : max(method.value - method.step, method.value / 2);
        const Listing above = list(with_value(setup, method.key, high), stride),
                      below = list(with_value(setup, method.key, low), stride);
        if (above.counts.size() != below.counts.size() || above.sensors != whole.sensor_ids.size() ||
            below.sensors != above.sensors)
            throw InputError("{}: it changes the number of sensors, so their hits have no derivative by it",
                             method.key);
        std::vector<double> squares(bins_);
        for (std::size_t a = 0, b = 0; a < above.sample.size() || b < below.sample.size();) {
            const Key key = b == below.sample.size()   ? above.sample[a]
                            : a == above.sample.size() ? below.sample[b]
                                                       : std::min(above.sample[a], below.sample[b]);
            double excess = 0;
            for (; a < above.sample.size() && above.sample[a] == key; ++a) ++excess;
            for (; b < below.sample.size() && below.sample[b] == key; ++b) --excess;
            squares[std::get<3>(key)] += stride * square(excess);
        }
        for (std::size_t bin = 0; bin < bins_; ++bin)
            add(out, above.counts[bin] - below.counts[bin], squares[bin], 1 / (high - low), whole.photons);
    }

private:
    /// The repetition, the event, the photon and the bin.
    using Key = std::tuple<std::uint32_t, std::uint32_t, std::uint64_t, std::uint32_t>;
    struct Listing {
        EventResult result;
        std::size_t sensors;
        std::vector<double> counts;
        std::vector<Key> sample;  ///< sorted
    };

    /// A sum over `photons`, most of which add nothing.
    static void add(Binned& to, double sum, double squares, double scale, std::uint64_t photons) {
        to.values.push_back(scale * sum);
        to.errors.push_back(std::fabs(scale) *
                            std::sqrt(max(squares - (photons > 0 ? square(sum) / double(photons) : 0), 0.0)));
    }

    HitBins bins_for(const LaunchOutput& output) const {
        return {edges_.span(), float(binning_.times.jitter), binning_.by_sensor, output.params.seed};
    }

    EventResult run(Settings setup, Secondaries secondaries, const EventRunner::OnLaunch& on_launch) {
        auto repetitions = std::uint32_t(max(exposure_.multiple, 1.0));
        if (exposure_.multiple < 1) {
            for (LightSource& source : setup.source.sources)
                source.count = std::uint64_t(std::llround(exposure_.multiple * double(source.count)));
        } else if (!has_own_events(setup) && std::uint64_t(setup.events) * repetitions <= kMaxEvents) {
            setup.events *= std::exchange(repetitions, 1);
        }
        EventResult total;
        for (repetition_ = 0; repetition_ < repetitions; ++repetition_) {
            setup.run.seed = (exposure_.seed + repetition_) & INT64_MAX;
            simulation_.update(setup);
            const EventSeries series = simulation_.events(progress_);
            EventRunner& runner = simulation_.runner();
            EventBatches batches(series, setup, runner.usual_slots(), 0);
            for (std::vector<EventInput> inputs; !(inputs = batches.next()).empty();) {
                NullSink sink;
                if (total.launches == 0) progress_.start(inputs[0].count() * series.numbers.size() * repetitions);
                const EventResult result = runner.run(inputs, setup.run, sink, progress_, on_launch, secondaries);
                refuse_source_outside(*simulation_.scene(), inputs[0], result.events[0].born_outside);
                total.add(result);
            }
        }
        return total;
    }

    void score_launch(const LaunchOutput& output, bool every_photon, const ScoreMasks& masks, Span<ScoreSums> sums,
                      Span<std::uint64_t> strayed) {
        const Span<const std::uint32_t> slots = every_photon ? Span<const std::uint32_t>{} : output.hit_slots.span();
        const std::size_t count = every_photon ? output.batch.count : slots.size;
        const ScoreHits job{slots, masks, bins_for(output), sums, strayed};
#ifdef LUCERNA_CUDA
        if (backend_.is_cuda())
            return score_on_cuda(backend_, *simulation_.scene(), output.params, job, count, pools_, progress_);
#endif
        backend_.for_ranges(count, [&](std::size_t begin, std::size_t end) {
            for (std::size_t number = begin; number < end; ++number) {
                progress_.check();
                score_on_cpu(output.params, job, number);
            }
        });
    }

    /// The sample has the hits of one photon in `stride`.
    Listing list(const Settings& setup, std::uint32_t stride) {
        Listing listing{.counts = std::vector<double>(bins_)};
        Buffer<BinnedHit> hits(backend_);
        listing.result = run(setup, Secondaries::all, [&](const LaunchOutput& output) {
            hits.resize(output.hit_slots.size());
            backend_.for_each(hits.size(), ListHits{output.batch, output.hit_slots.span(), output.track_ends.span(),
                                                    output.stamps, bins_for(output), hits.span()});
            for (const BinnedHit& hit : hits.download()) {
                if (hit.bin >= bins_) continue;
                ++listing.counts[hit.bin];
                if ((hit.index + hit.event) % stride == 0 && stride != kNone)
                    listing.sample.emplace_back(repetition_, hit.event, hit.index, hit.bin);
            }
        });
        listing.sensors = simulation_.scene()->sensors().list().size();
        if (!std::ranges::is_sorted(listing.sample)) std::ranges::sort(listing.sample);
        return listing;
    }

    Simulation& simulation_;
    Backend& backend_;
    const Binning& binning_;
    Exposure exposure_;
    Progress& progress_;
    Buffer<double> edges_;
    Buffer<std::byte> pools_{backend_};  ///< of the kernel that scores
    std::size_t bins_;
    std::uint32_t repetition_ = 0;
};

}  // namespace

double possible_multiple(const Settings& setup, double wanted) {
    // Counts are rounded, so a small one is not divided.
    const bool divides =
        has_only_counts(setup) && std::ranges::all_of(setup.source.sources, [&](const LightSource& source) {
            return wanted * double(source.count) >= 1e4;
        });
    return wanted < 1 && divides ? wanted : clamp(std::round(wanted), 1.0, 1e9);
}

Derivatives run_derivatives(Simulation& simulation, const Settings& setup, std::span<const Method> methods,
                            const Binning& binning, Exposure exposure, Progress& progress) {
    const std::vector<double>& edges = binning.times.edges;
    if (edges.size() == 1 || std::ranges::adjacent_find(edges, std::greater_equal{}) != edges.end())
        throw InputError("the bins of time need two or more rising edges");
    simulation.update(setup);
    Derivatives whole{.by = std::vector<Derivative>(methods.size())};
    for (const Sensor& sensor : simulation.scene()->sensors().list()) whole.sensor_ids.push_back(sensor.id);
    std::vector<const Method*> scored;
    std::vector<Derivative*> places;
    for (std::size_t i = 0; i < methods.size(); ++i) {
        whole.by[i] = {{}, methods[i].key, methods[i].value, methods[i].by_score};
        if (!methods[i].by_score) continue;
        scored.push_back(&methods[i]);
        places.push_back(&whole.by[i]);
    }
    Passes passes(simulation, binning, exposure, progress);
    const std::size_t parts =
        max<std::size_t>((scored.size() + kScoresInPass - 1) / kScoresInPass, 1) + methods.size() - scored.size();
    std::size_t part = 0;
    for (std::size_t first = 0; first == 0 || first < scored.size(); first += kScoresInPass) {
        const std::size_t count = min(kScoresInPass, scored.size() - first);
        progress.enter_part(part++, parts);
        count > 0 ? passes.score(setup, std::span(scored).subspan(first, count),
                                 std::span(places).subspan(first, count), whole)
                  : passes.count(setup, whole);
    }
    for (std::size_t i = 0; i < methods.size(); ++i) {
        if (methods[i].by_score) continue;
        progress.enter_part(part++, parts);
        passes.difference(setup, methods[i], whole, whole.by[i]);
    }
    return whole;
}

Derivatives differentiate(const Simulation& simulation, const std::vector<Parameter>& parameters, const TimeBins& times,
                          Progress& progress) {
    Simulation own = simulation.fork();
    Settings setup = setup_for_derivatives(simulation, progress);
    for (const Parameter& parameter : parameters) {
        if (parameter.start) setup = with_value(setup, parameter.key, *parameter.start);
    }
    own.update(setup);
    std::vector<Method> methods;
    for (const Parameter& parameter : parameters)
        methods.push_back(method_for(own, parameter, value_of(own, parameter.key), !times.edges.empty()));
    return run_derivatives(own, setup, methods, {times}, {1, setup.run.seed}, progress);
}

}  // namespace lucerna
