#include "transport/launcher.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/stopwatch.hpp"

namespace lucerna {
namespace {

using enum Array;

ArraySet arrays_to_make(const RunSettings& settings) {
    ArraySet made = settings.save;
    if (settings.details) made.add(seq);
    if (settings.details) made.add(photon);
    // Each array, and the one it is made from or with. Those that others need come later.
    constexpr std::pair<Array, Array> kNeeds[] = {{hitmerged, hit},
                                                  {hitlitemerged, hitlite},
                                                  {hit, photon},
                                                  {hitlite, photonlocal},
                                                  {hitlocal, photonlocal},
                                                  {photonlite, photonlocal},
                                                  {rec, record},
                                                  {seqnib_table, seqnib},
                                                  {seqnib, seq},
                                                  {tag, flat},
                                                  {flat, tag}};
    for (const auto& [array, origin] : kNeeds) {
        if (made.has(array)) made.add(origin);
    }
    for (const Array whole : {genstep, domain, seqnib_table, hitmerged, hitlitemerged, simtrace}) made.remove(whole);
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

LaunchOutput::LaunchOutput(Backend& backend) : is_hit(backend), track_ends(backend), hit_slots(backend) {
    for (Buffer<std::byte>& array : arrays_) array = Buffer<std::byte>(backend);
}

Launcher::Launcher(Backend& backend, const DeviceScene& scene)
    : backend_(backend), scene_(scene), transport_(backend, scene.host()) {}

void Launcher::configure(const RunSettings& settings) {
    check_fields(scene_.host(), settings.save);
    settings_ = settings;
    made_ = arrays_to_make(settings);
}

std::size_t Launcher::output_bytes_per_slot() const {
    std::size_t bytes = 1 + sizeof(TrackEnd) + sizeof(std::uint32_t);
    for (const Array array : made_.list()) bytes += format_of(array, settings_.max_record).row_bytes;
    return bytes;
}

void Launcher::reserve(std::size_t slots, LaunchOutput& output) {
    transport_.reserve(slots);
    output.is_hit.resize(slots);
    output.track_ends.resize(slots);
    output.hit_slots.resize(slots);
    for (std::size_t i = 0; i < kArrayCount; ++i) {
        const auto array = Array(i);
        output.buffer(array).resize(made_.has(array) ? slots * format_of(array, settings_.max_record).row_bytes : 0);
    }
}

void Launcher::run(const SourceView& source, std::uint32_t event, const Batch& batch, LaunchOutput& output,
                   Progress& progress) {
    reserve(batch.count, output);
    output.batch = batch;
    for (const Array array : {seq, record, prd, tag, flat}) output.buffer(array).fill_bytes(0);
    const LaunchParams launch{
        .scene = scene_.view(),
        .source = source,
        .batch = batch,
        .seed = settings_.seed,
        .event = event,
        .max_bounce = settings_.max_bounce,
        .hit_mask = settings_.hit_mask,
        .is_hit = output.is_hit.span(),
        .born = output.rows<Photon>(inphoton),
        .track_ends = output.track_ends.span(),
        .photons = output.rows<Photon>(photon),
        .local_photons = output.rows<Photon>(photonlocal),
        .keep_all = settings_.details || settings_.save.has_any({photon, photonlite, photonlocal}),
        .records = {output.rows<Sequence>(seq), output.rows<Photon>(record), output.rows<Intersection>(prd),
                    output.rows<DrawLabels>(tag), output.rows<Draws>(flat), settings_.max_record,
                    made_.has_any({seq, record, prd, tag})},
        .shares_gpu = settings_.shares_gpu};

    backend_.finish();
    const Stopwatch watch;
    output.counters = transport_.run(launch, progress);
    output.transport_seconds = watch.seconds();
}

}  // namespace lucerna
