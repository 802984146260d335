#include "run/event_shards.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "readout/merge.hpp"
#include "run/fingerprint.hpp"
#include "run/shard_reader.hpp"

namespace lucerna {
namespace {

using enum Array;
using Readers = std::vector<std::unique_ptr<ShardReader>>;

template <class Element>
std::vector<Element> read_all(ShardReader& shard, Array array) {
    std::vector<Element> all;
    shard.read(array, [&](std::span<const std::byte> rows) {
        const std::span elements(reinterpret_cast<const Element*>(rows.data()), rows.size() / sizeof(Element));
        all.insert(all.end(), elements.begin(), elements.end());
    });
    return all;
}

/// Sums the words that count photons or hits; the others are the same in every shard.
void add_counts(const Readers& shards, Array array, ArraySink& sink) {
    // Of the domain that io/opticks/event_arrays.cpp lays out.
    constexpr std::array<std::size_t, 7> kDomainCounts{17, 25, 26, 27, 28, 29, 30};
    auto sums = read_all<std::uint32_t>(*shards[0], array);
    for (const auto& shard : std::span(shards).subspan(1)) {
        const auto words = read_all<std::uint32_t>(*shard, array);
        for (std::size_t i = 0; i < min(sums.size(), words.size()); ++i) {
            if (array == domain && std::ranges::count(kDomainCounts, i) == 0) continue;
            sums[i] += words[i];
            if (array != domain && sums[i] > INT32_MAX)
                throw InputError("{} cannot count to {}; leave it out of run.save", name_of(array), sums[i]);
        }
    }
    sink.write(array, std::as_bytes(std::span(sums)));
}

}  // namespace

EventShards::EventShards(const std::vector<std::string>& paths, bool together) : together_(together) {
    for (const std::string& path : paths) {
        const PartLabel label = ShardReader(path).label();
        shards_.push_back({path, label.shard, stored_fingerprint(label.job)});
    }
    order_shards(shards_);
    for (const ShardLabel& shard : shards_) readers_.push_back(std::make_unique<ShardReader>(shard.file));
}

EventShards::EventShards(const std::string& result) : shards_{{result, {}, ""}}, together_(false) {
    readers_.push_back(std::make_unique<ShardReader>(result, ShardReader::Extent::whole));
}

EventShards::~EventShards() = default;

Provenance EventShards::provenance() const {
    std::set<std::string> backends;
    std::map<std::string, int> devices;
    double load_seconds = 0;
    for (const auto& shard : readers_) {
        backends.insert(shard->summary().backend);
        ++devices[shard->summary().device];
        load_seconds = max(load_seconds, shard->summary().load_seconds);
    }
    std::vector<std::string> counted;
    counted.reserve(devices.size());
    for (const auto& [device, count] : devices) counted.push_back(fmt::format("{} x {}", count, device));
    return {fmt::to_string(fmt::join(backends, "+")), fmt::to_string(fmt::join(counted, ", ")), 0, load_seconds};
}

EventResult EventShards::join(const RunPlan& plan, std::span<const EventInput> inputs, ArraySink& sink) {
    ArraySet saved = arrays_saved(inputs, plan.setup.run);
    if (saved.has(rec)) saved.add(domain);
    if (plan.setup.run.responds()) prepare_response(plan);
    const ArraySet apart = responder_ ? ArraySet{hit, hit_time, pulse, digit, waveform} : ArraySet{};
    EventResult batch;
    for (const EventInput& input : inputs) {
        plan.progress.check();
        EventResult event;
        EventTotals totals{.number = input.number};
        for (const auto& shard : readers_) {
            const EventResult part = shard->begin_event(input.number);
            const auto longest = std::pair(max(event.transport_seconds, part.transport_seconds),
                                           max(event.event_seconds, part.event_seconds));
            event.add(part);
            if (together_) std::tie(event.transport_seconds, event.event_seconds) = longest;
            totals.add(shard->totals());
        }
        totals.merged_hits = plan.setup.run.merge_window > 0 ? 0 : totals.hits;
        totals.gensteps = input.gensteps.size();
        for (const Array array : saved.list()) {
            if (!apart.has(array)) join_array(array, saved, plan, input, sink, totals);
        }
        if (responder_) join_hits(saved, std::uint32_t(batch.events.size()), sink);
        batch.add(event);
        batch.events.push_back(totals);
        plan.progress.add(totals.photons);
    }
    if (responder_) responder_->finish(inputs, plan.setup.run, sink, batch.events, plan.progress);
    return batch;
}

/// On the kind of backend that made the hits, if there is one, since the two round differently.
void EventShards::prepare_response(const RunPlan& plan) {
    if (!responder_) {
        std::string unused;
        response_backend_ =
            make_backend(plan.provenance.backend == "cpu" ? BackendChoice::cpu : BackendChoice::automatic,
                         plan.setup.threads, 0, unused);
        responder_.emplace(*response_backend_, plan.scene, plan.setup.run);
    }
    responder_->begin_batch();
}

void EventShards::join_hits(const ArraySet& saved, std::uint32_t event, ArraySink& sink) {
    for (const auto& shard : readers_) {
        const std::vector<Photon> hits = read_all<Photon>(*shard, hit);
        const std::vector<double> times = read_all<double>(*shard, hit_time);
        if (hits.empty()) continue;
        if (saved.has(hit)) sink.write(hit, std::as_bytes(std::span(hits)));
        if (saved.has(hit_time)) sink.write(hit_time, std::as_bytes(std::span(times)));
        responder_->add(hits, times, event);
    }
}

void EventShards::join_array(Array array, const ArraySet& saved, const RunPlan& plan, const EventInput& input,
                             ArraySink& sink, EventTotals& totals) {
    if (array == domain || array == seqnib_table) return add_counts(readers_, array, sink);
    if (plan.setup.run.merge_window > 0 && times_of(array).value_or(array) == hitmerged_time) {
        // One merging serves them all, since their rows go together.
        if (!saved.has_any({hitmerged, hitlitemerged}))
            throw InputError("{}: merged times cannot be joined without their hits; also save hitmerged", first_path());
        const Array leading = saved.has(hitmerged) ? hitmerged : hitlitemerged;
        if (array == leading && saved.has(hitmerged)) merge_again<Photon>(hitmerged, saved, plan, input, sink, totals);
        if (array == leading && !saved.has(hitmerged))
            merge_again<LitePhoton>(hitlitemerged, saved, plan, input, sink, totals);
        return;
    }
    if (array == genstep) totals.gensteps = 0;
    for (const auto& shard : std::span(readers_).first(array == genstep ? 1 : readers_.size())) {
        shard->read(array, [&](std::span<const std::byte> rows) {
            plan.progress.check();
            sink.write(array, rows);
            if (array == genstep) totals.gensteps += rows.size() / sizeof(Genstep);
        });
    }
}

template <class Hit>
void EventShards::merge_again(Array array, const ArraySet& saved, const RunPlan& plan, const EventInput& input,
                              ArraySink& sink, EventTotals& totals) {
    Algorithms algorithms(*cpu_);
    Grouping grouping(*cpu_, algorithms);
    Merger<Hit> merger(*cpu_, grouping);
    Merger<LitePhoton> lite_merger(*cpu_, grouping);
    const bool both = array == hitmerged && saved.has(hitlitemerged);
    merger.reset(plan.setup.run.merge_window, input.time_origin());
    lite_merger.reset(plan.setup.run.merge_window, input.time_origin());
    for (const auto& shard : readers_) {
        plan.progress.check();
        std::vector<HitStamp> stamps;
        for (const double time : read_all<double>(*shard, hitmerged_time)) stamps.push_back({time, 0});
        const auto add = [&]<class Row>(Merger<Row>& to, Array from) {
            const std::vector<Row> hits = read_all<Row>(*shard, from);
            if (hits.size() != stamps.size())
                throw InputError("{} and its times differ in length; run that shard again", name_of(from));
            to.add({{hits.data(), hits.size()}, {stamps.data(), stamps.size()}});
        };
        add(merger, array);
        if (both) add(lite_merger, hitlitemerged);
    }
    const auto write = [&](Array to, const auto& rows) {
        sink.write(to, std::as_bytes(std::span(rows.data, rows.size)));
    };
    const StampedHits<Hit> merged = merger.finish();
    write(array, merged.hits);
    if (both) write(hitlitemerged, lite_merger.finish().hits);
    std::vector<double> times(merged.stamps.size);
    std::ranges::transform(std::span(merged.stamps.data, merged.stamps.size), times.begin(), &HitStamp::time);
    if (saved.has(hitmerged_time)) sink.write(hitmerged_time, std::as_bytes(std::span(times)));
    totals.merged_hits = times.size();
}

}  // namespace lucerna
