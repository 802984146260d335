#include "view/sample.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/stopwatch.hpp"
#include "run/events.hpp"
#include "run/simtrace.hpp"
#include "run/summary.hpp"
#include "transport/simtrace_kernel.hpp"
#include "view/default_view.hpp"
#include "view/filtered_tallies.hpp"

namespace lucerna::view {
namespace {

constexpr std::uint32_t kMinRecordPoints = 32, kLongRecordPoints = 160;
/// An event that ends sooner than the first of these is shown only whole.
constexpr double kFirstLookSeconds = 0.05, kPartSeconds = 0.12;

/// The fewest shards that together are all those before this one. Their count must be a power of two.
std::vector<Shard> parts_before(Shard part) {
    std::vector<Shard> parts;
    for (; part.index > 0; part = {part.index / 2, part.count / 2}) {
        if (part.index % 2 == 1) parts.insert(parts.begin(), {part.index - 1, part.count});
    }
    return parts;
}

std::uint64_t divide_up(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

std::uint64_t stride_for(std::uint64_t count, std::uint64_t most) {
    return max<std::uint64_t>(1, divide_up(count, most));
}

std::vector<std::string> source_names(const Settings& setup) {
    std::vector<std::string> names;
    for (const LightSource& source : setup.source.sources) {
        const std::string_view kind = kSourceKindNames[std::size_t(source.kind)];
        names.push_back(source.name.empty() ? fmt::format("{} {}", kind, names.size() + 1) : source.name);
    }
    if (names.empty() && !setup.source.file) names.emplace_back("automatic source");
    return names;
}

std::string source_name(const Genstep& genstep, const std::vector<std::string>& names) {
    std::string name = genstep.track < names.size() ? names[genstep.track] : fmt::format("track {}", genstep.track);
    switch (genstep.code) {
        case Gencode::cerenkov:
        case Gencode::cerenkov_modified: return name + ", Cerenkov";
        case Gencode::scintillation:
        case Gencode::scintillation_r4695: return name + ", scintillation";
        case Gencode::input_photon: return "input photons";
        default: return name;
    }
}

class IntersectionSink final : public ArraySink {
public:
    explicit IntersectionSink(std::uint64_t stride) : stride_(stride) {}

    void write(Array /*array*/, std::span<const std::byte> rows) override {
        for (; !rows.empty(); rows = rows.subspan(sizeof(RayHit))) {
            if (seen_++ % stride_ == 0) add_intersections(rows.first(sizeof(RayHit)), points);
        }
    }

    std::vector<Vec3> points;

private:
    std::uint64_t stride_, seen_ = 0;
};

/// The earliest time and the shortest wavelength that the light starts with, judged from a few tracks.
void note_births(Backend& backend, EventSample& sample) {
    constexpr std::size_t kLooks = 64;
    const Tracks& tracks = *sample.tracks;
    const std::size_t count = tracks.outcomes.size();
    for (std::size_t i = 0; i < count; i += divide_up(count, kLooks)) {
        Photon birth{};
        backend.copy(&birth, &tracks.points().data[i * tracks.capacity], sizeof birth);
        backend.finish();
        sample.first_birth = i == 0 ? birth.time : min(sample.first_birth, birth.time);
        sample.shortest_birth = min(sample.shortest_birth, birth.wavelength);
    }
}

}  // namespace

std::size_t max_outcomes(const Backend& backend) {
    return min<std::size_t>(backend.is_cuda() ? 20'000'000 : 2'000'000, backend.free_bytes() / 8 / sizeof(Outcome) + 1);
}

std::size_t max_tracks(const Backend& backend, std::uint32_t wanted, std::uint32_t capacity) {
    const std::size_t suits = backend.is_cuda() ? 1'000'000 : 20'000;
    return min<std::size_t>(wanted > 0 ? wanted : suits,
                            backend.free_bytes() / 4 / ((capacity + 4) * sizeof(Photon)) + 1);
}

std::uint64_t EventSample::outcome_count() const {
    std::uint64_t count = 0;
    for (const auto& part : outcomes) count += part.rows.size;
    return count;
}

EventInput accumulated_event(Simulation& simulation, std::uint32_t others, const Progress& progress) {
    const EventSeries series = simulation.events(progress);
    const std::uint32_t number = series.numbers.front() + others;
    EventInput input =
        series.make(simulation.settings().source.file ? series.numbers[others % series.numbers.size()] : number);
    input.number = number;
    return input;
}

Sampler::Sampler(Simulation simulation)
    : simulation_(std::move(simulation)),
      backend_(simulation_.backend()),
      scene_(simulation_.scene()),
      source_starts_(*backend_),
      sources_(*backend_),
      namesakes_(first_namesakes(scene_->detector())),
      device_namesakes_(*backend_, namesakes_) {}

void Sampler::label_sources(const EventInput& input, EventSample& sample) {
    const std::vector<std::string> names = source_names(simulation_.settings());
    std::map<std::string, std::uint32_t> known;
    for (const std::string& name : sample.sources) known.emplace(name, known.size());
    std::vector<std::uint64_t> starts{0};
    std::vector<std::uint32_t> labels{0};
    const std::size_t every = stride_for(input.gensteps.size(), kMaxEmitters);
    const Genstep* last = nullptr;
    std::uint64_t first = 0;
    for (std::size_t i = 0; i < input.gensteps.size(); first += input.gensteps[i++].count) {
        const Genstep& genstep = input.gensteps[i];
        if (genstep.count == 0) continue;
        if (last == nullptr || last->track != genstep.track || last->code != genstep.code) {
            const auto [entry, is_new] = known.emplace(source_name(genstep, names), known.size());
            if (is_new) sample.sources.push_back(entry->first);
            starts.push_back(first);
            labels.push_back(entry->second);
        }
        last = &genstep;
        const auto emitter = emitter_of(genstep);
        if (emitter && sample.outcomes.empty() && i % every == 0) sample.emitters.push_back(*emitter);
    }
    source_starts_.upload(starts);
    sources_.upload(labels);
}

void Sampler::gather(const LaunchOutput& output, const RunSettings& settings, std::uint64_t first_slot,
                     std::uint64_t stride, Span<Outcome> out) {
    backend_->for_each(
        out.size, GatherOutcomes{output.batch, first_slot, stride, output.rows<const Photon>(Array::photon),
                                 output.track_ends.span(), output.rows<const Sequence>(Array::seq), settings.hit_mask,
                                 scene_->detector().world, device_namesakes_.span(), source_starts_.span(),
                                 sources_.span(), out});
}

void Sampler::run_event(const EventInput& input, EventSample& sample, Progress& progress, const Partial& partial) {
    // Where shifters multiply there is room for several generations, and what does not fit is left out.
    const double room = scene_->shifter_mean() ? square(1.0 + scene_->shifter_mean().value_or(0)) : 1;
    const std::uint64_t count = std::uint64_t(min(room * double(input.count()), 1e18)), most = max_outcomes(*backend_);
    const std::uint64_t stride = sample.outcomes.empty() ? stride_for(count, most) : sample.outcomes[0].stride;
    const bool keep = sample.outcomes.empty() || sample.outcome_count() + divide_up(count, stride) <= most;
    if (keep)
        sample.outcomes.push_back(
            {backend_, std::make_shared<Buffer<Outcome>>(*backend_, divide_up(count, stride)), {}, stride});

    // A watched event runs in parts, which give the same photons as the whole. Their number is a power of two, so that
    // two neighbours can be run as one when they turn out to be quick.
    const std::uint64_t first_size = backend_->is_cuda() ? 4'000'000 : 25'000;
    Shard part{
        0, partial ? std::uint32_t(min<std::uint64_t>(std::bit_ceil(stride_for(input.count(), first_size)), 1U << 31))
                   : 1};
    for (const Stopwatch whole; part.index < part.count;) {
        const Stopwatch watch;
        run_part(input, part, sample, keep, progress);
        if (++part.index == part.count) break;
        sample.parts_done = parts_before(part);
        if (whole.seconds() > kFirstLookSeconds) partial(sample);
        const double wanted = clamp(whole.seconds() / 10, kPartSeconds, 3 * kPartSeconds);
        if (watch.seconds() < wanted && part.index % 2 == 0) part = {part.index / 2, part.count / 2};
    }
    sample.parts_done.clear();
}

void Sampler::run_part(const EventInput& input, Shard part, EventSample& sample, bool keep, Progress& progress) {
    RunSettings settings = sample.settings;
    settings.shard = part;
    settings.time_origin = input.time_origin();
    Outcomes& kept = sample.outcomes.back();
    NullSink sink;
    EventResult result = simulation_.runner().run(input, settings, sink, progress, [&](const LaunchOutput& output) {
        if (!keep) return;
        const std::uint64_t first = std::exchange(kept.ended, kept.ended + output.batch.count), begin = kept.rows.size;
        const std::uint64_t end = min<std::uint64_t>(divide_up(kept.ended, kept.stride), kept.store->size());
        gather(output, settings, begin * kept.stride - first, kept.stride,
               kept.store->span().slice(begin, end - begin));
        kept.rows = kept.store->span().slice(0, end);
    });
    backend_->finish();
    for (double& time : result.tallies.first_times) time -= settings.time_origin;
    result.tallies.details.time_origin = 0;
    std::vector<FateCounts>& by_volume = result.tallies.details.by_volume;
    for (std::size_t i = 0; i < by_volume.size(); ++i) {
        for (int fate = 0; namesakes_[i] != i && fate < kFateCount; ++fate)
            by_volume[namesakes_[i]][fate] += std::exchange(by_volume[i][fate], 0);
    }
    sample.result.add(result);
    sample.warnings = summary_of(sample.settings, sample.result, sample.events).warnings;
    sample.memory = simulation_.runner().memory();
}

EventSample Sampler::run(const Setup& setup, std::uint32_t tracks, Progress& progress, const Partial& partial,
                         std::optional<std::uint32_t> number) {
    simulation_.update(setup);
    EventInput input =
        number ? simulation_.events(progress).make(*number) : accumulated_event(simulation_, 0, progress);
    RunSettings settings = setup.settings().run;
    if (is_simtrace(input, settings)) return trace(input, settings, progress);
    settings.save = {};
    settings.response = {};
    settings.merge_window = 0;
    settings.details = true;
    settings.shares_gpu = bool(partial);
    settings.time_origin = input.time_origin();
    EventSample sample;
    sample.scene = scene_;
    sample.input = std::make_shared<EventInput>(std::move(input));
    sample.settings = settings;
    sample.notes = simulation_.events(progress).notes;
    if (settings.time_origin != 0)
        sample.notes.push_back(
            fmt::format("Times are shown from the start of the light, at {} ns", settings.time_origin));
    const std::uint64_t count = sample.input->count();
    progress.start(count + min<std::uint64_t>(count, max_tracks(*backend_, tracks, kMinRecordPoints)));
    label_sources(*sample.input, sample);
    sample.tracks = sample_tracks(sample, tracks, progress);
    note_births(*backend_, sample);
    run_event(*sample.input, sample, progress, partial);
    refuse_source_outside(*scene_, *sample.input, sample.result.tallies.born_outside);
    return sample;
}

EventSample Sampler::trace(const EventInput& input, RunSettings settings, Progress& progress) {
    IntersectionSink sink(stride_for(input.count(), kMaxIntersections));
    settings.save = {Array::simtrace};
    settings.details = false;
    progress.start(input.count());
    simulation_.runner().run(input, settings, sink, progress);

    EventSample sample;
    sample.scene = scene_;
    sample.tracks = std::make_shared<const Tracks>();
    sample.notes = simulation_.events(progress).notes;
    sample.simtrace = std::move(sink.points);
    sample.result.tallies = tally_filtered(*backend_, sample, {}).tallies;
    return sample;
}

EventSample Sampler::accumulate(EventSample sample, Progress& progress) {
    const EventInput input = accumulated_event(simulation_, sample.events++, progress);
    progress.start(input.count());
    label_sources(input, sample);
    run_event(input, sample, progress, {});
    return sample;
}

LaunchOutput Sampler::replay(const EventSample& sample, const Batch& batch, std::uint32_t capacity,
                             Progress& progress) {
    RunSettings settings = sample.settings;
    settings.save = {Array::record, Array::photon, Array::seq};
    settings.max_record = capacity;
    return simulation_.runner().replay(*sample.input, settings, batch, progress);
}

std::shared_ptr<const Tracks> Sampler::sample_tracks(const EventSample& sample, std::uint32_t wanted,
                                                     Progress& progress) {
    std::uint32_t capacity = max(kMinRecordPoints, sample.settings.max_record);
    const auto batch_for = [&, count = sample.input->count()](std::uint32_t fewer) {
        const std::uint64_t stride = stride_for(count, divide_up(max_tracks(*backend_, wanted, capacity), fewer));
        return Batch{0, stride, std::uint32_t(divide_up(count, stride))};
    };
    Batch batch = batch_for(1);
    LaunchOutput output = replay(sample, batch, capacity, progress);
    // In a light guide most photons would vanish in mid flight, so fewer are followed for longer.
    if (capacity < kLongRecordPoints && output.counters.steps > std::uint64_t(capacity) * batch.count) {
        const std::uint32_t fewer = wanted > 0 ? 1 : kLongRecordPoints / capacity;
        capacity = kLongRecordPoints;
        output = LaunchOutput(*backend_);
        batch = batch_for(fewer);
        output = replay(sample, batch, capacity, progress);
    }
    auto tracks =
        std::make_shared<Tracks>(Tracks{backend_, Buffer<Outcome>(*backend_, batch.count), {}, capacity, batch.stride});
    gather(output, sample.settings, 0, 1, tracks->outcomes.span());
    backend_->finish();
    tracks->record = std::move(output.buffer(Array::record));
    return tracks;
}

std::shared_ptr<const Tracks> Sampler::find_tracks(const EventSample& sample, const Filter& filter, std::size_t most,
                                                   Progress& progress) {
    constexpr double kPatienceSeconds = 1.5;
    const Outcomes& all = sample.outcomes.front();
    Buffer<std::uint8_t> flags(*backend_, all.rows.size);
    Buffer<std::uint32_t> places(*backend_, all.rows.size);
    backend_->for_each(flags.size(), FlagPassing{all.rows, filter, flags.span()});
    // Only a photon that the source made can be run again alone.
    if (scene_->shifter_mean()) most = 0;
    places.resize(min(most, Algorithms(*backend_).select(flags.span(), places.span())));

    const std::uint32_t capacity = sample.tracks->capacity;
    const std::size_t row_bytes = capacity * sizeof(Photon);
    auto tracks =
        std::make_shared<Tracks>(Tracks{backend_, Buffer<Outcome>(*backend_, places.size()),
                                        Buffer<std::byte>(*backend_, places.size() * row_bytes), capacity, 0});
    const Stopwatch watch;
    std::size_t found = 0;
    for (const std::uint32_t place : places.download()) {
        if (watch.seconds() > kPatienceSeconds) break;
        const LaunchOutput output = replay(sample, {place * all.stride, 1, 1}, capacity, progress);
        backend_->copy(tracks->record.data() + found * row_bytes, output.buffer(Array::record).data(), row_bytes);
        backend_->copy(tracks->outcomes.data() + found++, all.rows.data + place, sizeof(Outcome));
        backend_->finish();
    }
    tracks->outcomes.resize(found);
    return tracks;
}

std::vector<Photon> Sampler::life(const EventSample& sample, std::uint64_t photon, std::uint32_t most,
                                  Progress& progress) {
    const LaunchOutput output = replay(sample, {photon, 1, 1}, most, progress);
    std::vector<Photon> points(most);
    backend_->copy(points.data(), output.buffer(Array::record).data(), most * sizeof(Photon));
    backend_->finish();
    points.erase(std::ranges::find(points, Flag::none, &Photon::flag), points.end());
    return points;
}

}  // namespace lucerna::view
