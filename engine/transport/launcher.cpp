#include "transport/launcher.hpp"

#include <algorithm>

#include "core/stopwatch.hpp"
#include "readout/derive_kernels.hpp"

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

LaunchOutput::LaunchOutput(Backend& backend) : track_ends(backend), hit_slots(backend) {
    for (Buffer<std::byte>& array : arrays_) array = Buffer<std::byte>(backend);
}

Domain domain_of(const Scene& scene) {
    const Bounds& world = scene.geometry().bounds(scene.detector().world);
    const Vec3 centre = to_float(world.centre());
    const auto extent = float(max_abs(world.size()) / 2);
    return {{centre.x, centre.y, centre.z, 0},
            {extent, extent, extent, float(20 * extent / kLightSpeed)},
            {0, 0, 0, 440},
            {1, 1, 1, 380}};
}

Launcher::Launcher(Backend& backend, const DeviceScene& scene)
    : backend_(backend), scene_(scene), transport_(backend, scene.host()), algorithms_(backend), is_hit_(backend) {}

void Launcher::configure(const RunSettings& settings) {
    check_fields(scene_.host(), settings.save);
    settings_ = settings;
    made_ = arrays_to_make(settings);
}

std::size_t Launcher::product_bytes_per_slot() const {
    std::size_t bytes = sizeof(TrackEnd) + sizeof(std::uint32_t);
    for (const Array array : made_.list()) bytes += format_of(array, settings_.max_record).row_bytes;
    return bytes;
}

void Launcher::reserve(std::size_t slots, LaunchOutput& output) {
    transport_.reserve(slots);
    is_hit_.resize(slots);
    output.track_ends.resize(slots);
    output.hit_slots.resize(slots);
    for (std::size_t i = 0; i < kArrayCount; ++i) {
        const auto array = Array(i);
        output.buffer(array).resize(made_.has(array) ? slots * format_of(array, settings_.max_record).row_bytes : 0);
    }
}

Launcher::Outcome Launcher::run(const SourceView& source, std::uint32_t event, const Batch& batch, LaunchOutput& output,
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
        .is_hit = is_hit_.span(),
        .born = output.rows<Photon>(inphoton),
        .track_ends = output.track_ends.span(),
        .photons = output.rows<Photon>(photon),
        .local_photons = output.rows<Photon>(photonlocal),
        .keep_all = settings_.details || settings_.save.has_any({photon, photonlite, photonlocal}),
        .records = {output.rows<Sequence>(seq), output.rows<Photon>(record), output.rows<Intersection>(prd),
                    output.rows<DrawLabels>(tag), output.rows<Draws>(flat), settings_.max_record,
                    made_.has_any({seq, record, prd, tag})}};

    backend_.finish();
    const Stopwatch watch;
    const Counters counters = transport_.run(launch, progress);
    const double seconds = watch.seconds();

    output.hit_slots.resize(algorithms_.select(is_hit_.span(), output.hit_slots.span()));
    derive(source, output);
    return {counters, seconds};
}

void Launcher::derive(const SourceView& source, LaunchOutput& output) {
    const Span<const std::uint32_t> hits = output.hit_slots.span();
    const Span<const Photon> locals = output.rows<Photon>(photonlocal);
    for (const Array array : {hit, hitlocal, hitlite}) {
        if (made_.has(array)) output.buffer(array).resize(hits.size * format_of(array, 0).row_bytes);
    }
    // An array that is not made has no rows, and its kernel is not launched.
    const auto gather = [&](Span<const Photon> from, Array to) {
        const Span<Photon> out = output.rows<Photon>(to);
        backend_.for_each(out.size * GatherPhotons::kParts, GatherPhotons{from, hits, out});
    };
    gather(output.rows<Photon>(photon), hit);
    gather(locals, hitlocal);

    const auto lite_hits = output.rows<LitePhoton>(hitlite), lite_photons = output.rows<LitePhoton>(photonlite);
    backend_.for_each(lite_hits.size, MakeLite{locals, hits, lite_hits});
    backend_.for_each(lite_photons.size, MakeLite{locals, {}, lite_photons});

    const auto packed = output.rows<PackedPoint>(rec);
    backend_.for_each(packed.size, PackRecord{output.rows<Photon>(record), domain_of(scene_.host()), packed});
    const auto seeds = output.rows<std::uint32_t>(seed), lengths = output.rows<std::uint32_t>(seqnib);
    backend_.for_each(seeds.size, FindGensteps{source, output.batch, seeds});
    backend_.for_each(lengths.size, CountNibbles{output.rows<Sequence>(seq), lengths});
}

}  // namespace lucerna
