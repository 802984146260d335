#include "readout/hit_selection.hpp"

#include "readout/derive_kernels.hpp"

namespace lucerna {

using enum Array;

void HitSelector::complete_times(const SourceView& source, const Scales& scales, LaunchOutput& output) {
    const LateStarts starts{source, output.batch, scales.is_late};
    const std::size_t hits = output.hit_slots.size();
    // Counts differ a little from launch to launch, and should not each cost an allocation.
    if (hits * sizeof(HitStamp) > stamps_.held_bytes()) stamps_.resize(hits + hits / 4);
    stamps_.resize(hits);
    backend_.for_each(hits, StampHits{starts, output.hit_slots.span(), output.track_ends.span(), stamps_.span(),
                                      output.rows<double>(hit_time)});

    const bool shifts = scales.is_late || scales.time_origin != 0;
    const auto complete = [&](Array array, const Batch& batch, Span<double> times) {
        const Span<Photon> points = output.rows<Photon>(array);
        if (points.empty() || (!shifts && times.empty())) return;
        backend_.for_each(
            points.size,
            CompleteTimes{
                {source, batch, scales.is_late}, points, points.size / batch.count, scales.time_origin, times});
    };
    complete(inphoton, output.primaries, output.rows<double>(inphoton_time));
    complete(photon, output.batch, output.rows<double>(photon_time));
    complete(photonlocal, output.batch, {});
    complete(record, output.batch, output.rows<double>(record_time));
    if (shifts)
        backend_.for_each(output.batch.count, CompleteEndTimes{starts, output.track_ends.span(), scales.time_origin});
}

void HitSelector::run(const SourceView& source, const Scales& scales, LaunchOutput& output) {
    output.hit_slots.resize(algorithms_.select(output.is_hit.span(), output.hit_slots.span()));
    const Span<const std::uint32_t> hits = output.hit_slots.span();
    for (const Array array : {hit, hitlocal, hitlite, hit_time}) {
        if (output.buffer(array).size() > 0) output.buffer(array).resize(hits.size * format_of(array, 0).row_bytes);
    }
    complete_times(source, scales, output);

    // An array that is not made has no rows, and its kernel is not launched.
    const auto gather = [&](Span<const Photon> from, Array to) {
        const Span<Photon> out = output.rows<Photon>(to);
        backend_.for_each(out.size * GatherPhotons::kParts, GatherPhotons{from, hits, out});
    };
    const Span<const Photon> locals = output.rows<Photon>(photonlocal);
    gather(output.rows<Photon>(photon), hit);
    gather(locals, hitlocal);

    const auto lite_hits = output.rows<LitePhoton>(hitlite), lite_photons = output.rows<LitePhoton>(photonlite);
    backend_.for_each(lite_hits.size, MakeLite{locals, hits, lite_hits});
    backend_.for_each(lite_photons.size, MakeLite{locals, {}, lite_photons});

    const auto packed = output.rows<PackedPoint>(rec);
    backend_.for_each(packed.size,
                      PackRecord{output.rows<Photon>(record), output.rows<double>(record_time), scales.domain, packed});
    const auto seeds = output.rows<std::uint32_t>(seed), lengths = output.rows<std::uint32_t>(seqnib);
    backend_.for_each(seeds.size, FindGensteps{source, output.batch, seeds});
    backend_.for_each(lengths.size, CountNibbles{output.rows<Sequence>(seq), lengths});
}

}  // namespace lucerna
