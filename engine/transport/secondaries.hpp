// The further photons of a shifter that emits several. Each takes a new slot, and flies in a later pass of the launch.
#pragma once

#include "core/atomic.hpp"
#include "optics/bulk.hpp"
#include "transport/recorder.hpp"

namespace lucerna {

/// A secondary's records begin with its parent's.
LUCERNA_HD void copy_records(const StepRecords& records, std::size_t from, std::size_t to) {
    if (!records.seq.empty()) records.seq[to] = records.seq[from];
    if (!records.tag.empty()) {
        records.tag[to] = records.tag[from];
        records.flat[to] = records.flat[from];
    }
    LUCERNA_ROLLED
    for (std::size_t point = 0; point < records.max_record; ++point) {
        if (!records.record.empty())
            records.record[to * records.max_record + point] = records.record[from * records.max_record + point];
        if (!records.prd.empty())
            records.prd[to * records.max_record + point] = records.prd[from * records.max_record + point];
    }
}

/// `parent` is as it was absorbed. If the slots run out, only their count goes on, and the host repeats the launch.
LUCERNA_HD_COLD void emit_secondaries(const LaunchParams& launch, PathRef path, NavigationState where,
                                      PhotonState parent, BulkOutcome outcome, float distance) {
    const std::uint64_t first = atomic_add(launch.counters->slots_taken, outcome.others);
    if (first + outcome.others > launch.capacity) return;
    const PhotonKey parent_key = launch.batch.key(parent.slot);
    const Ancestry line = launch.ancestries[parent.slot];
    LUCERNA_ROLLED
    for (std::uint32_t sibling = 0; sibling < outcome.others; ++sibling) {
        PhotonState photon = parent;
        photon.slot = std::uint32_t(first) + sibling;
        // These depend on its place in the family alone, and so not on which slot it got.
        const RandomBlock hash = philox_shared({line.lineage, parent.steps, sibling, 0}, 0);
        const std::uint64_t stream = parent_key.index() | std::uint64_t(max(hash.a >> 8, 1U)) << PhotonKey::kIndexBits;
        launch.keys[photon.slot] = {stream, parent_key.event, parent_key.genstep};

        Random random(launch.seed, parent_key.event, stream, Random::Stage::birth);
        Light light{};
        photon.wait(emit_shifted(launch.scene.optics, *outcome.shifter, float(kHc) / parent.wavelength, light, random));
        photon.polarisation = light.polarisation;
        photon.wavelength = light.wavelength;
        where.direction = light.direction;
        photon.end_step(Flag::reemit);

        launch.ancestries[photon.slot] = {line.primary, max(hash.b, 1U), photon.boundary() | photon.flag_mask,
                                          photon.steps};
        put_initializer(launch, photon.slot, path, where, photon.time, light, Flag::reemit);
        if (!launch.records.wanted) continue;
        copy_records(launch.records, parent.slot, photon.slot);
        record_point(launch, path, where, photon, photon.steps, {.distance = distance});
    }
}

}  // namespace lucerna
