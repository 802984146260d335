#include "run/event_runner.hpp"

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "io/opticks/event_arrays.hpp"
#include "readout/hit_selection.hpp"
#include "run/simtrace.hpp"

namespace lucerna {
namespace {

/// For each thread or multiprocessor. Larger launches gain little, and would only take more memory.
constexpr std::size_t kSlotsPerWorker = 1 << 17;
constexpr std::size_t kMaxSlots = std::size_t{1} << 30;
/// Keys, order and sorting space for merging or for the history table, and an input photon.
constexpr std::size_t kScratchPerSlot = 32 + sizeof(Photon);
/// Below this, the backend's free memory is not worth asking about, which takes longer than a small event.
constexpr std::size_t kNegligibleBytes = std::size_t{64} << 20;

template <class Element>
Span<const std::byte> bytes_of(Span<Element> rows) {
    return {reinterpret_cast<const std::byte*>(rows.data), rows.size * sizeof(Element)};
}

}  // namespace

void EventResult::add(const EventResult& other) {
    tallies.add(other.tallies);
    launches += other.launches;
    packet_steps += other.packet_steps;
    transport_seconds += other.transport_seconds;
    event_seconds += other.event_seconds;
}

EventRunner::EventRunner(Backend& backend, std::shared_ptr<const Scene> scene)
    : backend_(backend),
      scene_(backend, std::move(scene)),
      source_(backend),
      launcher_(backend, scene_),
      outputs_{LaunchOutput(backend), LaunchOutput(backend)},
      algorithms_(backend),
      grouping_(backend, algorithms_),
      merger_(backend, grouping_),
      lite_merger_(backend, grouping_),
      tallier_(backend, scene_.host(), grouping_),
      downloader_(backend) {}

EventResult EventRunner::run(const EventInput& input, const RunSettings& settings, ArraySink& sink, Progress& progress,
                             const OnLaunch& on_launch) {
    if (is_simtrace(input, settings)) {
        if (settings.shard != Shard{}) throw InputError("simtrace cannot be split into shards or ranks; run it whole");
        return run_simtrace(backend_, scene_, input, settings, sink, progress);
    }
    const Stopwatch watch;
    check_event_arrays(input, settings);
    launcher_.configure(settings);
    source_.load(input);
    tallier_.reset(settings.details);
    if (settings.merge_window > 0) {
        merger_.reset(float(settings.merge_window));
        lite_merger_.reset(float(settings.merge_window));
    }

    EventResult result;
    try {
        run_launches(input, settings, sink, progress, on_launch, result);
        result.tallies = tallier_.collect();
        downloader_.wait();
    } catch (...) {
        downloader_.abandon();
        throw;
    }
    result.event_seconds = watch.seconds() - downloader_.take_sink_seconds();
    write_event_arrays(scene_.host(), input, settings, tallier_, result.tallies, sink);
    return result;
}

void EventRunner::run_launches(const EventInput& input, const RunSettings& settings, ArraySink& sink,
                               Progress& progress, const OnLaunch& on_launch, EventResult& result) {
    const std::uint64_t begin = settings.shard.begin(input.count()), total = settings.shard.end(input.count());
    const std::size_t slots = reserve_slots(input, settings);
    const bool merge_full = settings.merge_window > 0 && settings.save.has(Array::hitmerged);
    const bool merge_lite = settings.merge_window > 0 && settings.save.has(Array::hitlitemerged);

    for (std::uint64_t first = begin; first < total; first += slots, ++result.launches) {
        const Batch batch{first, 1, std::uint32_t(min<std::uint64_t>(slots, total - first))};
        LaunchOutput& output = outputs_[result.launches % 2];
        launch(source_.view_for(batch), input.number, batch, output, progress);
        const Counters& counters = output.counters;
        if (input.photons && counters.born_outside > 0) {
            throw InputError("{}: this photon starts outside the world of {}; positions are in mm",
                             input.photons->place_of(batch.index(counters.first_outside)),
                             scene_.host().detector().file);
        }
        result.transport_seconds += output.transport_seconds;
        result.packet_steps += counters.packet_steps;
        tallier_.add(output);
        if (on_launch) on_launch(output);
        if (merge_full) merger_.add(output.rows<const Photon>(Array::hit));
        if (merge_lite) lite_merger_.add(output.rows<const LitePhoton>(Array::hitlite));
        backend_.finish();
        downloader_.send(chunks_of(output, settings), sink, progress, first + slots < total);
    }

    std::vector<ArrayChunk> merged;
    if (merge_full) merged.push_back({Array::hitmerged, bytes_of(merger_.finish()), sizeof(Photon)});
    if (merge_lite) merged.push_back({Array::hitlitemerged, bytes_of(lite_merger_.finish()), sizeof(LitePhoton)});
    downloader_.send(std::move(merged), sink, progress, false);
}

std::size_t EventRunner::reserve_slots(const EventInput& input, const RunSettings& settings) {
    const std::uint64_t total = max<std::uint64_t>(settings.shard.size(input.count()), 1);
    std::size_t slots = settings.max_slot > 0 ? settings.max_slot : kSlotsPerWorker * backend_.workers();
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

std::vector<ArrayChunk> EventRunner::chunks_of(const LaunchOutput& output, const RunSettings& settings) const {
    std::vector<ArrayChunk> chunks;
    for (const Array array : settings.save.list()) {
        // With no window, merged hits are just the hits.
        Array origin = array;
        if (settings.merge_window == 0 && array == Array::hitmerged) origin = Array::hit;
        if (settings.merge_window == 0 && array == Array::hitlitemerged) origin = Array::hitlite;
        chunks.push_back(
            {array, output.rows<const std::byte>(origin), format_of(array, settings.max_record).row_bytes});
    }
    return chunks;
}

LaunchOutput EventRunner::replay(const EventInput& input, const RunSettings& settings, const Batch& batch,
                                 Progress& progress) {
    launcher_.configure(settings);
    source_.load(input);
    LaunchOutput output(backend_);
    if (batch.count > 0) launch(source_.view_for(batch), input.number, batch, output, progress);
    backend_.finish();
    return output;
}

std::size_t EventRunner::prepare_launches(const RunSettings& settings, std::size_t slots,
                                          std::size_t own_bytes_per_slot) {
    launcher_.configure(settings);
    const std::size_t per_slot =
        launcher_.working_bytes_per_slot() + launcher_.output_bytes_per_slot() + own_bytes_per_slot;
    slots = std::min({slots, backend_.free_bytes() / 2 / per_slot + 1, kMaxSlots});
    launcher_.reserve(slots, outputs_[0]);
    return slots;
}

const LaunchOutput& EventRunner::launch(const SourceView& source, const Batch& batch, Progress& progress) {
    launch(source, 0, batch, outputs_[0], progress);
    return outputs_[0];
}

void EventRunner::launch(const SourceView& source, std::uint32_t event, const Batch& batch, LaunchOutput& output,
                         Progress& progress) {
    launcher_.run(source, event, batch, output, progress);
    select_and_derive(backend_, algorithms_, scene_.host(), source, output);
}

std::vector<BufferUse> EventRunner::memory() const {
    std::vector<BufferUse> uses{{"scene", scene_.held_bytes()},
                                {"sources", source_.held_bytes()},
                                {"transport", launcher_.held_bytes() + algorithms_.held_bytes()}};
    std::size_t track_ends = 0;
    for (const LaunchOutput& output : outputs_)
        track_ends += output.is_hit.held_bytes() + output.track_ends.held_bytes() + output.hit_slots.held_bytes();
    uses.push_back({"track ends", track_ends});
    for (std::size_t i = 0; i < kArrayCount; ++i) {
        const auto array = Array(i);
        uses.push_back({std::string(name_of(array)),
                        outputs_[0].buffer(array).held_bytes() + outputs_[1].buffer(array).held_bytes()});
    }
    uses.push_back({"merging and sorting", grouping_.held_bytes() + merger_.held_bytes() + lite_merger_.held_bytes()});
    uses.push_back({"tallies", tallier_.held_bytes()});
    uses.push_back({"staging on the host", downloader_.held_bytes()});
    std::erase_if(uses, [](const BufferUse& use) { return use.bytes == 0; });
    return uses;
}

}  // namespace lucerna
