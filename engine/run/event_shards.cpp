#include "run/event_shards.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "readout/merge.hpp"
#include "run/stored_event.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr const char* kNote = "shard.json";

/// The tallies that summary.json lacks, but for two that JSON cannot hold as they are.
template <class Sums, class Visit>
void for_each_field(Sums& tallies, const Visit& visit) {
    visit("born_outside", tallies.born_outside);
    visit("sensor_hits", tallies.sensor_hits);
    visit("by_volume", tallies.details.by_volume);
    visit("by_surface", tallies.details.by_surface);
    visit("hit_times", tallies.details.hit_times);
    visit("hit_wavelengths", tallies.details.hit_wavelengths);
}

template <class Read>
auto read_note(const fs::path& folder, const Read& read) {
    if (!fs::exists(folder / kNote)) {
        throw InputError("{}: this is not a shard; give the folders that 'lucerna run --shard I/N' wrote",
                         folder.native());
    }
    try {
        return read(Json::parse(read_text_file(folder / kNote)));
    } catch (const Json::exception&) {
        throw InputError("{}: this is not as Lucerna wrote it; run that shard again", (folder / kNote).native());
    }
}

StoredSummary summary_of(const StoredEvent& shard) {
    if (!shard.summary())
        throw InputError("{}: summary.json is missing; run that shard again", shard.folder().native());
    return *shard.summary();
}

Tallies tallies_of(const StoredEvent& shard) {
    return read_note(shard.folder(), [&](const Json& note) {
        Tallies tallies = summary_of(shard).tallies;
        for_each_field(tallies, [&](const char* name, auto& field) { note.at(name).get_to(field); });
        for (const std::uint32_t bits : note.at("first_time_bits"))
            tallies.first_times.push_back(std::bit_cast<float>(bits));
        for (const Json& row : note.at("histories")) tallies.details.histories[{row.at(0)}] = row.at(1);
        return tallies;
    });
}

void concatenate(const std::vector<StoredEvent>& shards, Array array, ArraySink& sink, const Progress& progress) {
    for (const StoredEvent& shard : shards) {
        shard.open(array).for_each_chunk<std::byte>([&](std::uint64_t, std::span<const std::byte> rows) {
            progress.check();
            sink.write(array, rows);
        });
    }
}

template <class Hit>
void merge_again(const std::vector<StoredEvent>& shards, Array array, double window, ArraySink& sink,
                 const Progress& progress) {
    const std::unique_ptr<Backend> cpu = make_cpu_backend();
    Algorithms algorithms(*cpu);
    Grouping grouping(*cpu, algorithms);
    Merger<Hit> merger(*cpu, grouping);
    merger.reset(float(window));
    for (const StoredEvent& shard : shards) {
        shard.open(array).template for_each_chunk<Hit>([&](std::uint64_t, std::span<const Hit> hits) {
            progress.check();
            merger.add({hits.data(), hits.size()});
        });
    }
    const Span<const Hit> merged = merger.finish();
    sink.write(array, std::as_bytes(std::span(merged.data, merged.size)));
}

/// Sums the words that count photons or hits; the others are the same in every shard.
void add_counts(const std::vector<StoredEvent>& shards, Array array, ArraySink& sink) {
    constexpr std::array<std::size_t, 7> kDomainCounts{17, 25, 26, 27, 28, 29, 30};
    auto sums = shards[0].open(array).read<std::uint32_t>();
    for (const StoredEvent& shard : std::span(shards).subspan(1)) {
        const auto words = shard.open(array).read<std::uint32_t>();
        for (std::size_t i = 0; i < min(sums.size(), words.size()); ++i) {
            if (array == Array::domain && std::ranges::count(kDomainCounts, i) == 0) continue;
            sums[i] += words[i];
            if (array != Array::domain && sums[i] > INT32_MAX)
                throw InputError("{} cannot count to {}; leave it out of run.save", name_of(array), sums[i]);
        }
    }
    sink.write(array, std::as_bytes(std::span(sums)));
}

void join_array(const std::vector<StoredEvent>& shards, Array array, double window, ArraySink& sink,
                const Progress& progress) {
    if (array == Array::genstep) return concatenate({shards[0]}, array, sink, progress);
    if (array == Array::domain || array == Array::seqnib_table) return add_counts(shards, array, sink);
    if (window > 0 && array == Array::hitmerged) return merge_again<Photon>(shards, array, window, sink, progress);
    if (window > 0 && array == Array::hitlitemerged)
        return merge_again<LitePhoton>(shards, array, window, sink, progress);
    concatenate(shards, array, sink, progress);
}

}  // namespace

std::string job_of(const Settings& setup, const Scene& scene) { return fingerprint_of(setup, scene, LUCERNA_VERSION); }

void write_shard_note(const fs::path& folder, Shard shard, const std::string& job, const Tallies& tallies) {
    Json note{{"index", shard.index}, {"count", shard.count}, {"job", job}};
    for_each_field(tallies, [&](const char* name, const auto& field) { note[name] = field; });
    note["first_time_bits"] = note["histories"] = Json::array();
    for (const float time : tallies.first_times) note["first_time_bits"].push_back(float_bits(time));
    for (const auto& [history, count] : tallies.details.histories) note["histories"].push_back({history.key, count});
    write_text_file(folder / kNote, note.dump() + '\n');
}

EventShards::EventShards(const std::vector<std::string>& folders) {
    for (const std::string& folder : folders) {
        shards_.push_back(read_note(StoredEvent(folder).folder(), [&](const Json& note) {
            return ShardLabel{folder, {note.at("index"), note.at("count")}, stored_fingerprint(note.at("job"))};
        }));
    }
    order_shards(shards_);
}

Provenance EventShards::provenance() const {
    std::set<std::string> backends;
    std::map<std::string, int> devices;
    double load_seconds = 0;
    for (const ShardLabel& shard : shards_) {
        const StoredSummary summary = summary_of(StoredEvent(shard.file));
        backends.insert(summary.backend);
        ++devices[summary.device];
        load_seconds = max(load_seconds, summary.load_seconds);
    }
    std::vector<std::string> counted;
    counted.reserve(devices.size());
    for (const auto& [device, count] : devices) counted.push_back(fmt::format("{} x {}", count, device));
    return {fmt::to_string(fmt::join(backends, "+")), fmt::to_string(fmt::join(counted, ", ")), 0, load_seconds};
}

EventResult EventShards::join(const std::string& name, const RunSettings& settings, bool together, ArraySink& sink,
                              Progress& progress) const {
    std::vector<StoredEvent> shards;
    EventResult result;
    for (const ShardLabel& label : shards_) {
        const StoredEvent& shard = shards.emplace_back(fs::path(label.file) / name);
        const StoredSummary summary = summary_of(shard);
        const auto combine = [together](double& all, double one) { all = together ? max(all, one) : all + one; };
        combine(result.transport_seconds, summary.transport_seconds);
        combine(result.event_seconds, summary.event_seconds);
        result.launches += summary.launches;
        result.tallies.add(tallies_of(shard));
    }
    ArraySet arrays = settings.save;
    if (arrays.has(Array::rec)) arrays.add(Array::domain);
    for (const Array array : arrays.list()) join_array(shards, array, settings.merge_window, sink, progress);
    progress.add(result.tallies.photons);
    return result;
}

}  // namespace lucerna
