#include "readout/hit_selection.hpp"

#include "readout/derive_kernels.hpp"

namespace lucerna {

Domain domain_of(const Scene& scene) {
    const Bounds& world = scene.geometry().bounds(scene.detector().world);
    const Vec3 centre = to_float(world.centre());
    const auto extent = float(max_abs(world.size()) / 2);
    return {{centre.x, centre.y, centre.z, 0},
            {extent, extent, extent, float(20 * extent / kLightSpeed)},
            {0, 0, 0, 440},
            {1, 1, 1, 380}};
}

void select_and_derive(Backend& backend, Algorithms& algorithms, const Scene& scene, const SourceView& source,
                       LaunchOutput& output) {
    output.hit_slots.resize(algorithms.select(output.is_hit.span(), output.hit_slots.span()));
    using enum Array;
    const Span<const std::uint32_t> hits = output.hit_slots.span();
    const Span<const Photon> locals = output.rows<Photon>(photonlocal);
    for (const Array array : {hit, hitlocal, hitlite}) {
        if (output.buffer(array).size() > 0) output.buffer(array).resize(hits.size * format_of(array, 0).row_bytes);
    }
    // An array that is not made has no rows, and its kernel is not launched.
    const auto gather = [&](Span<const Photon> from, Array to) {
        const Span<Photon> out = output.rows<Photon>(to);
        backend.for_each(out.size * GatherPhotons::kParts, GatherPhotons{from, hits, out});
    };
    gather(output.rows<Photon>(photon), hit);
    gather(locals, hitlocal);

    const auto lite_hits = output.rows<LitePhoton>(hitlite), lite_photons = output.rows<LitePhoton>(photonlite);
    backend.for_each(lite_hits.size, MakeLite{locals, hits, lite_hits});
    backend.for_each(lite_photons.size, MakeLite{locals, {}, lite_photons});

    const auto packed = output.rows<PackedPoint>(rec);
    backend.for_each(packed.size, PackRecord{output.rows<Photon>(record), domain_of(scene), packed});
    const auto seeds = output.rows<std::uint32_t>(seed), lengths = output.rows<std::uint32_t>(seqnib);
    backend.for_each(seeds.size, FindGensteps{source, output.batch, seeds});
    backend.for_each(lengths.size, CountNibbles{output.rows<Sequence>(seq), lengths});
}

}  // namespace lucerna
