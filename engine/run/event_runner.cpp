#include "run/event_runner.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "io/opticks/event_arrays.hpp"
#include "readout/rec_domain.hpp"
#include "run/simtrace.hpp"

namespace lucerna {
namespace {

using enum Array;

/// For each thread or multiprocessor. Larger launches gain little, and would only take more memory.
constexpr std::size_t kSlotsPerWorker = 1 << 17;
/// A card waits for the last photon of each launch, so where photons live long its launches are this much larger.
constexpr std::size_t kSlotsFactorForLongLives = 8;

/// Likewise, once a launch has spent this share of its time on its last photons.
std::size_t slots_factor_for(double tail_share) { return tail_share > 0.3 ? 4 : tail_share > 0.08 ? 2 : 1; }
constexpr std::size_t kMaxSlots = std::size_t{1} << 30;
/// Keys, order and sorting space for merging or for the history table, a hit's stamp, and an input photon.
constexpr std::size_t kScratchPerSlot = 32 + sizeof(HitStamp) + sizeof(InputPhoton);
/// Below this, the backend's free memory is not worth asking about, which takes longer than a small event.
constexpr std::size_t kNegligibleBytes = std::size_t{64} << 20;

template <class Element>
Span<const std::byte> bytes_of(Span<Element> rows) {
    return {reinterpret_cast<const std::byte*>(rows.data), rows.size * sizeof(Element)};
}

}  // namespace

bool can_share_launches(const EventInput& first, const EventInput& other, const RunSettings& settings) {
    if (first.photons || is_simtrace(other, settings) || settings.save.has_any({rec, domain, seqnib_table}))
        return false;
    return (!settings.details && settings.merge_window == 0) || first.time_origin() == other.time_origin();
}

ArraySet arrays_saved(std::span<const EventInput> inputs, const RunSettings& settings) {
    return std::ranges::any_of(inputs, &EventInput::may_be_late) ? with_times(settings.kept()) : settings.kept();
}

EventRunner::EventRunner(Backend& backend, std::shared_ptr<const Scene> scene)
    : backend_(backend),
      host_scene_(std::move(scene)),
      scene_(backend, host_scene_),
      source_(backend),
      launcher_(backend, scene_),
      outputs_{LaunchOutput(backend), LaunchOutput(backend)},
      algorithms_(backend),
      selector_(backend, algorithms_),
      grouping_(backend, algorithms_),
      merger_(backend, grouping_),
      lite_merger_(backend, grouping_),
      tallier_(backend, scene_, grouping_),
      downloader_(backend) {}

bool EventRunner::change_scene(const std::shared_ptr<const Scene>& scene) {
    if (scene == host_scene_) return true;
    if (scene->model() != host_scene_->model() ||
        scene->sensors().list().size() != host_scene_->sensors().list().size())
        return false;
    scene_.change(scene);
    launcher_.follow_scene();
    responder_.reset();
    host_scene_ = scene;
    return true;
}

std::size_t EventRunner::usual_slots() const { return kSlotsPerWorker * backend_.workers(); }

void EventRunner::configure(std::span<const EventInput> inputs, const RunSettings& settings, Secondaries secondaries) {
    const EventInput& first = inputs.front();
    settings_ = settings;
    settings_.save = arrays_saved(inputs, settings);
    launcher_.configure(settings_, secondaries);
    source_.load(inputs, settings.shard);
    scales_ = {.time_origin = settings.time_origin};
    if (settings.save.has_any({rec, domain})) scales_.domain = domain_of(*host_scene_, first, settings.max_record);
    input_photons_ = first.photons;
    step_limit_ = first.step_limit ? first.step_limit
                                   : std::make_shared<SharedStepLimit>([&first] { return std::vector{first}; });
}

bool EventRunner::merges(Array array) const {
    const ArraySet& save = settings_.save;
    return settings_.merge_window > 0 &&
           (save.has(array) || (array == hitmerged && save.has(hitmerged_time) && !save.has(hitlitemerged)));
}

void EventRunner::prepare_response(const RunSettings& settings) {
    if (settings.response.empty() && !settings.save.has_any(kResponseArrays)) return;
    // A shard makes one too, so that it refuses what joining the shards would.
    if (!responder_ || !responder_->serves(settings)) responder_.emplace(backend_, *host_scene_, settings);
    responder_->begin_batch();
}

EventResult EventRunner::run(std::span<const EventInput> inputs, const RunSettings& settings, ArraySink& sink,
                             Progress& progress, const OnLaunch& on_launch, Secondaries secondaries) {
    const EventInput& first = inputs.front();
    if (is_simtrace(first, settings)) {
        if (settings.shard != Shard{}) throw InputError("simtrace cannot be split into shards or ranks; run it whole");
        EventResult result = run_simtrace(backend_, scene_, first, settings, sink, progress);
        result.events = {{.number = first.number, .gensteps = first.gensteps.size(), .photons = result.tallies.rays}};
        return result;
    }
    const Stopwatch watch;
    check_event_arrays(first, settings);
    configure(inputs, settings, secondaries);
    prepare_response(settings);
    const double origin = settings.details || settings.merge_window > 0 ? first.time_origin() : 0;
    tallier_.reset(settings.details, inputs.size() > 1 ? inputs.size() : 0, origin);
    if (merges(hitmerged)) merger_.reset(settings.merge_window, origin);
    if (merges(hitlitemerged)) lite_merger_.reset(settings.merge_window, origin);

    EventResult result;
    std::vector<std::uint64_t> merged;
    try {
        run_launches(first.number, sink, progress, on_launch, result);
        result.tallies = tallier_.collect();
        merged = write_merged(inputs.size(), sink, progress);
    } catch (...) {
        downloader_.abandon();
        throw;
    }
    result.events = inputs.size() > 1 ? tallier_.collect_events() : std::vector{totals_of(result.tallies)};
    for (std::size_t i = 0; EventTotals& event : result.events) {
        event.number = inputs[i].number;
        event.gensteps = inputs[i].gensteps.size();
        event.photons = settings.shard.size(inputs[i].count());
        event.merged_hits = settings.merge_window > 0 ? merged[i] : event.hits;
        ++i;
    }
    if (settings.responds()) responder_->finish(inputs, settings_, sink, result.events, progress);
    if (result.tallies.fate(Fate::truncated) > 0 && !settings.max_bounce) result.step_limit = *step_limit_->known();
    result.event_seconds = watch.seconds() - downloader_.take_sink_seconds();
    for (const EventInput& input : inputs)
        write_event_arrays(input, settings, scales_.domain, tallier_, result.tallies, sink);
    return result;
}

void EventRunner::run_launches(std::uint32_t event, ArraySink& sink, Progress& progress, const OnLaunch& on_launch,
                               EventResult& result) {
    std::size_t slots = reserve_slots();
    for (std::uint64_t first = source_.begin(), end = source_.end(); first < end; ++result.launches) {
        const Batch batch{first, 1, std::uint32_t(min<std::uint64_t>(slots, end - first)), event};
        LaunchOutput& output = outputs_[result.launches % 2];
        const SourceView source = source_.view_for(batch);
        scales_.is_late = source_.is_late();
        launch(source, batch, *step_limit_, output, progress);
        first += output.primaries.count;
        const Counters& counters = output.counters;
        if (input_photons_ && counters.born_outside > 0) {
            throw InputError("{}: this photon starts outside the world of {}; positions are in mm",
                             input_photons_->place_of(batch.index(counters.first_outside)),
                             scene_.host().detector().file);
        }
        result.transport_seconds += output.transport_seconds;
        result.packet_steps += counters.packet_steps;
        tallier_.add(source, output, selector_.stamps());
        if (on_launch) on_launch(output);
        if (settings_.responds()) responder_->add(output.rows<const Photon>(hit), selector_.stamps());
        if (merges(hitmerged)) merger_.add({output.rows<const Photon>(hit), selector_.stamps()});
        if (merges(hitlitemerged)) lite_merger_.add({output.rows<const LitePhoton>(hitlite), selector_.stamps()});
        backend_.finish();
        if (sink.takes_rows()) downloader_.send(chunks_of(output), sink, progress, first < end);

        const std::size_t factor = slots_factor_for(counters.tail_seconds / output.transport_seconds);
        if (batch.count < usual_slots() || factor <= slots_factor_) continue;
        slots_factor_ = factor;
        if (first == end) continue;
        downloader_.wait();
        slots = reserve_slots();
    }
}

/// Returns how many each event has. It waits for all that is on its way to the sink.
std::vector<std::uint64_t> EventRunner::write_merged(std::size_t events, ArraySink& sink, Progress& progress) {
    std::vector<ArrayChunk> chunks;
    Span<const HitStamp> on_backend;
    const auto finish = [&](auto& merger, Array array) {
        if (!merges(array)) return;
        const auto merged = merger.finish();
        on_backend = merged.stamps;
        if (settings_.save.has(array)) chunks.push_back({array, bytes_of(merged.hits), sizeof *merged.hits.data});
    };
    finish(merger_, hitmerged);
    finish(lite_merger_, hitlitemerged);
    downloader_.send(std::move(chunks), sink, progress, false);
    downloader_.wait();

    std::vector<std::uint64_t> counts(events);
    constexpr std::size_t kRowsAtOnce = 1 << 20;
    for (std::size_t first = 0; first < on_backend.size; first += kRowsAtOnce) {
        std::vector<HitStamp> stamps(min(kRowsAtOnce, on_backend.size - first));
        backend_.copy(stamps.data(), on_backend.data + first, stamps.size() * sizeof(HitStamp));
        backend_.finish();
        std::vector<double> times(stamps.size());
        std::ranges::transform(stamps, times.begin(), &HitStamp::time);
        for (const HitStamp& stamp : stamps) ++counts[stamp.event];
        if (settings_.save.has(hitmerged_time)) sink.write(hitmerged_time, std::as_bytes(std::span(times)));
    }
    return counts;
}

std::size_t EventRunner::reserve_slots() {
    constexpr std::uint64_t kRoomForSecondaries = 3;
    const std::uint64_t total =
        max<std::uint64_t>(source_.end() - source_.begin(), 1) * (launcher_.multiplies() ? kRoomForSecondaries : 1);
    const bool long_lived =
        backend_.is_cuda() &&
        settings_.max_bounce.value_or(step_limit_->known().value_or(StepLimit{}).steps) > 10 * kFirstStepLimit;
    const std::size_t factor = long_lived ? kSlotsFactorForLongLives : slots_factor_;
    std::size_t slots = settings_.max_slot > 0 ? settings_.max_slot : usual_slots() * factor;
    slots = min<std::size_t>(min<std::uint64_t>(slots, total), kMaxSlots);

    const std::size_t per_slot =
        launcher_.working_bytes_per_slot() + 2 * launcher_.output_bytes_per_slot() + kScratchPerSlot;
    if (slots * per_slot > kNegligibleBytes) {
        std::size_t available = backend_.free_bytes();
        for (const BufferUse& use : memory()) available += backend_.is_cuda() ? use.bytes : 0;
        slots = clamp<std::size_t>(available / 10 * 8 / per_slot, 1, slots);
    }
    for (;; slots /= 2) {
        try {
            // Under a limit on its addresses, a process must keep some for the threads and the scratch that follow.
            const bool is_large = !backend_.is_cuda() && slots * per_slot > kNegligibleBytes / 16;
            const Buffer<std::byte> spare(backend_, is_large ? kNegligibleBytes + slots * kScratchPerSlot : 0);
            launcher_.reserve(slots, outputs_[0]);
            if (slots < total) launcher_.reserve(slots, outputs_[1]);
            return slots;
        } catch (const OutOfMemory& error) {
            if (slots == 1)
                throw OutOfMemory("{}; free some, save fewer arrays, or lower run.max_record", error.what());
            outputs_ = {LaunchOutput(backend_), LaunchOutput(backend_)};
        }
    }
}

std::vector<ArrayChunk> EventRunner::chunks_of(const LaunchOutput& output) const {
    std::vector<ArrayChunk> chunks;
    for (const Array array : settings_.save.list()) {
        // With no window, merged hits are just the hits.
        Array origin = array;
        if (settings_.merge_window == 0)
            origin = array == hitmerged        ? hit
                     : array == hitlitemerged  ? hitlite
                     : array == hitmerged_time ? hit_time
                                               : array;
        chunks.push_back({array, output.rows<const std::byte>(origin), format_of(array, settings_).row_bytes});
    }
    return chunks;
}

LaunchOutput EventRunner::replay(const EventInput& input, const RunSettings& settings, Batch batch, Progress& progress,
                                 Secondaries secondaries) {
    configure({&input, 1}, settings, secondaries);
    LaunchOutput output(backend_);
    batch.event = input.number;
    const SourceView source = source_.view_for(batch);
    scales_.is_late = source_.is_late();
    if (batch.count > 0) launch(source, batch, *step_limit_, output, progress);
    backend_.finish();
    return output;
}

std::size_t EventRunner::prepare_launches(const RunSettings& settings, std::size_t slots,
                                          std::size_t own_bytes_per_slot) {
    settings_ = settings;
    settings_.response = {};
    scales_ = {};
    launcher_.configure(settings_);
    const std::size_t per_slot =
        launcher_.working_bytes_per_slot() + launcher_.output_bytes_per_slot() + own_bytes_per_slot;
    slots = std::min({slots, backend_.free_bytes() / 2 / per_slot + 1, kMaxSlots});
    launcher_.reserve(slots, outputs_[0]);
    return slots;
}

const LaunchOutput& EventRunner::launch(const SourceView& source, const Batch& batch, SharedStepLimit& limit,
                                        Progress& progress) {
    launch(source, batch, limit, outputs_[0], progress);
    return outputs_[0];
}

void EventRunner::launch(const SourceView& source, const Batch& batch, SharedStepLimit& limit, LaunchOutput& output,
                         Progress& progress) {
    const std::uint64_t done = progress.done();
    const std::uint32_t steps = settings_.max_bounce.value_or(limit.known().value_or(StepLimit{kFirstStepLimit}).steps);
    launcher_.run(source, batch, steps, output, progress);
    if (!settings_.max_bounce && output.counters.fates[std::size_t(Fate::truncated)] > 0) {
        if (const std::uint32_t found = limit.find(host_scene_, progress).steps; found > steps) {
            progress.start(progress.total(), done);
            launcher_.run(source, batch, found, output, progress);
        }
    }
    progress.start(progress.total(), done + output.primaries.count);
    selector_.run(source, scales_, output);
    output.stamps = selector_.stamps();
}

std::vector<BufferUse> EventRunner::memory() const {
    std::vector<BufferUse> uses{{"scene", scene_.held_bytes()},
                                {"sources", source_.held_bytes()},
                                {"transport", launcher_.held_bytes() + algorithms_.held_bytes()}};
    std::size_t track_ends = selector_.held_bytes(), keys = 0;
    for (const LaunchOutput& output : outputs_) {
        track_ends += output.is_hit.held_bytes() + output.track_ends.held_bytes() + output.hit_slots.held_bytes();
        keys += output.keys.held_bytes() + output.sorted_keys.held_bytes() + output.totals.held_bytes();
    }
    uses.push_back({"track ends", track_ends});
    uses.push_back({"photon keys", keys});
    for (std::size_t i = 0; i < kArrayCount; ++i) {
        const auto array = Array(i);
        uses.push_back({std::string(name_of(array)),
                        outputs_[0].buffer(array).held_bytes() + outputs_[1].buffer(array).held_bytes()});
    }
    uses.push_back({"merging and sorting", grouping_.held_bytes() + merger_.held_bytes() + lite_merger_.held_bytes()});
    uses.push_back({"response", responder_ ? responder_->held_bytes() : 0});
    uses.push_back({"tallies", tallier_.held_bytes()});
    uses.push_back({"staging on the host", downloader_.held_bytes()});
    std::erase_if(uses, [](const BufferUse& use) { return use.bytes == 0; });
    return uses;
}

}  // namespace lucerna
