#include "transport/launcher.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "transport/slot_kernels.hpp"

namespace lucerna {
namespace {

using enum Array;

/// A photon with more descendants than this has set off a cascade without end.
constexpr std::size_t kMaxFamily = 1 << 20, kFewestSlotsForFamilies = 1 << 12;

ArraySet arrays_to_make(const RunSettings& settings) {
    ArraySet made = settings.save;
    if (made.has(hitmerged_time) && !made.has(hitlitemerged)) made.add(hit);
    if (settings.responds()) made.add(hit);
    if (settings.details) made.add(seq);
    if (settings.details) made.add(photon);
    // Each array, and the one it is made from or with. Those that others need come later.
    constexpr std::pair<Array, Array> kNeeds[] = {{hitmerged_time, hit_time},
                                                  {inphoton_time, inphoton},
                                                  {photon_time, photon},
                                                  {rec, record_time},
                                                  {record_time, record},
                                                  {hitmerged, hit},
                                                  {hitlitemerged, hitlite},
                                                  {hit, photon},
                                                  {hitlite, photonlocal},
                                                  {hitlocal, photonlocal},
                                                  {photonlite, photonlocal},

                                                  {seqnib_table, seqnib},
                                                  {seqnib, seq},
                                                  {tag, flat},
                                                  {flat, tag}};
    for (const auto& [array, origin] : kNeeds) {
        if (made.has(array)) made.add(origin);
    }
    for (const Array whole :
         {genstep, domain, seqnib_table, hitmerged, hitlitemerged, hitmerged_time, simtrace, pulse, digit, waveform})
        made.remove(whole);
    return made;
}

void check_fields(const Scene& scene, const ArraySet& saved) {
    constexpr std::uint32_t kLargest = 0xffff;
    const std::vector<Sensor>& sensors = scene.sensors().list();
    for (const Array array : {photonlite, hitlite, hitlitemerged, prd}) {
        if (!saved.has(array)) continue;
        const auto highest = std::ranges::max_element(sensors, {}, &Sensor::id);
        if (highest != sensors.end() && highest->id + 1 > kLargest) {
            throw InputError(
                "{}: sensor id {} does not fit {}, whose ids end at {}; save hit, hitmerged or photon instead",
                scene.detector().file, highest->id, name_of(array), kLargest - 1);
        }
    }
    if (saved.has(prd) && scene.detector().volumes.size() > kLargest + 1) {
        throw InputError("{}: prd cannot tell {} volumes apart; save record instead", scene.detector().file,
                         scene.detector().volumes.size());
    }
    const bool with_boundaries = saved.has_any({photon, photonlocal, hit, hitlocal, hitmerged, record, prd});
    if (with_boundaries && scene.boundary_names().size() > 0x8000) {
        throw InputError(
            "{}: {} distinct boundaries do not fit a photon, which has room for 32768; save hitlite instead",
            scene.detector().file, scene.boundary_names().size());
    }
}

}  // namespace

LaunchOutput::LaunchOutput(Backend& backend)
    : is_hit(backend), track_ends(backend), totals(backend), keys(backend), sorted_keys(backend), hit_slots(backend) {
    for (Buffer<std::byte>& array : arrays_) array = Buffer<std::byte>(backend);
}

Launcher::Launcher(Backend& backend, const DeviceScene& scene)
    : backend_(backend),
      scene_(scene),
      transport_(backend, scene.host()),
      ancestries_(backend),
      family_keys_(backend),
      order_(backend),
      scratch_(backend),
      algorithms_(backend) {}

void Launcher::configure(const RunSettings& settings, Secondaries secondaries) {
    multiplies_ = secondaries == Secondaries::all && scene_.host().shifter_mean().has_value();
    reserved_ = 0;
    check_fields(scene_.host(), settings.save);
    settings_ = settings;
    made_ = arrays_to_make(settings);
}

std::size_t Launcher::output_bytes_per_slot() const {
    std::size_t bytes = 1 + sizeof(TrackEnd) + sizeof(std::uint32_t) + sizeof(PhotonKey) + sizeof(PhotonTotals);
    for (const Array array : made_.list()) bytes += format_of(array, settings_.max_record).row_bytes;
    return bytes;
}

void Launcher::reserve(std::size_t slots, LaunchOutput& output) {
    transport_.reserve(slots);
    size_rows(slots, output);
    reserved_ = slots;
}

void Launcher::size_rows(std::size_t slots, LaunchOutput& output) const {
    output.is_hit.resize(slots);
    output.track_ends.resize(slots);
    output.hit_slots.resize(slots);
    for (std::size_t i = 0; i < kArrayCount; ++i) {
        const auto array = Array(i);
        output.buffer(array).resize(made_.has(array) ? slots * format_of(array, settings_.max_record).row_bytes : 0);
    }
}

void Launcher::run(const SourceView& source, const Batch& batch, std::uint32_t max_bounce, LaunchOutput& output,
                   Progress& progress) {
    output.transport_seconds = 0;
    if (!multiplies_) return run_once(source, batch, batch.count, max_bounce, output, progress);

    std::size_t capacity = std::max({reserved_, std::size_t(batch.count), kFewestSlotsForFamilies});
    for (Batch part = batch;;) {
        part.count = std::uint32_t(clamp(double(capacity) / slots_per_primary_, 1.0, double(batch.count)));
        run_once(source, part, std::uint32_t(capacity), max_bounce, output, progress);
        const double found = double(output.counters.slots_taken) / part.count;
        if (output.counters.slots_taken <= capacity) {
            slots_per_primary_ = max(1.1 * found, slots_per_primary_ / 2);
            return sort_families(output);
        }
        slots_per_primary_ = min(max(2 * found, 4 * slots_per_primary_), double(kMaxFamily));
        if (part.count > 1) continue;
        if (capacity >= kMaxFamily) {
            slots_per_primary_ = 2;
            throw InputError(
                "{}: one photon has set off a cascade of over {} in a shifter, which absorbs its own light and emits "
                "more "
                "than it absorbs; lower its WLSMEANNUMBERPHOTONS, or raise its WLSABSLENGTH where WLSCOMPONENT emits",
                scene_.host().detector().file, kMaxFamily);
        }
        capacity = min(16 * capacity, kMaxFamily);
    }
}

void Launcher::sort_families(LaunchOutput& output) {
    const std::size_t rows = output.counters.slots_taken;
    family_keys_.resize(ancestries_.size());
    order_.resize(ancestries_.size());
    const Span<std::uint32_t> order = order_.span().slice(0, rows);
    backend_.for_each(rows, MakeFamilyKeys{ancestries_.span(), family_keys_.span()});
    algorithms_.sort(family_keys_.span().slice(0, rows), order);

    const auto reorder = [&](void* data, std::size_t row_bytes) {
        scratch_.resize(ancestries_.size() * row_bytes);
        gather_rows(backend_, data, order, row_bytes, scratch_.data());
        backend_.copy(data, scratch_.data(), rows * row_bytes);
    };
    reorder(output.is_hit.data(), 1);
    reorder(output.track_ends.data(), sizeof(TrackEnd));
    if (output.totals.size() > 0) reorder(output.totals.data(), sizeof(PhotonTotals));
    for (const Array array : {photon, photonlocal, seq, record, prd, tag, flat}) {
        if (made_.has(array)) reorder(output.buffer(array).data(), format_of(array, settings_.max_record).row_bytes);
    }
    output.sorted_keys.resize(ancestries_.size());
    gather_rows(backend_, output.keys.data(), order, sizeof(PhotonKey), output.sorted_keys.data());

    size_rows(rows, output);
    for (const Array array : {inphoton, inphoton_time}) {
        if (made_.has(array)) output.buffer(array).resize(output.primaries.count * format_of(array, 0).row_bytes);
    }
    output.batch.count = std::uint32_t(rows);
    output.batch.keys = output.sorted_keys.span();
}

void Launcher::run_once(const SourceView& source, const Batch& batch, std::uint32_t capacity, std::uint32_t max_bounce,
                        LaunchOutput& output, Progress& progress) {
    size_rows(capacity, output);
    for (const Array array : {seq, record, prd, tag, flat}) output.buffer(array).fill_bytes(0);
    output.totals.resize(source.events.empty() ? 0 : capacity);
    ancestries_.resize(multiplies_ ? capacity : 0);
    output.primaries = batch;
    if (multiplies_ || !source.events.empty()) {
        output.keys.resize(capacity);
        backend_.for_each(batch.count, MakeKeys{source, batch, output.keys.span(), ancestries_.span()});
        output.primaries.keys = output.keys.span();
    }
    output.batch = output.primaries;
    output.params = {
        .scene = scene_.view(),
        .source = source,
        .batch = output.batch,
        .seed = settings_.seed,
        .max_bounce = max_bounce,
        .hit_mask = settings_.hit_mask,
        .capacity = capacity,
        .keys = output.keys.span(),
        .ancestries = ancestries_.span(),
        .totals = output.totals.span(),
        .is_hit = output.is_hit.span(),
        .born = output.rows<Photon>(inphoton),
        .track_ends = output.track_ends.span(),
        .photons = output.rows<Photon>(photon),
        .local_photons = output.rows<Photon>(photonlocal),
        .keep_all = settings_.details || settings_.save.has_any({photon, photonlite, photonlocal, photon_time}),
        .records = {output.rows<Sequence>(seq), output.rows<Photon>(record), output.rows<Intersection>(prd),
                    output.rows<DrawLabels>(tag), output.rows<Draws>(flat), settings_.max_record,
                    made_.has_any({seq, record, prd, tag})},
        .shares_gpu = settings_.shares_gpu};

    backend_.finish();
    const Stopwatch watch;
    output.counters = transport_.run(output.params, progress);
    output.transport_seconds += watch.seconds();
}

}  // namespace lucerna
