// The text of summary.json, and of the note that goes with a shard or a checkpoint.
#pragma once

#include <map>

#include "run/event_result.hpp"
#include "setup/settings.hpp"

namespace lucerna {

/// The `format` of summary.json: the one written, and the newest that is read.
inline constexpr int kEventFormat = 1;

/// Hashes of what the files of a setup held, by the key that names each.
using InputHashes = std::map<std::string, std::string>;

/// What a summary says besides the result.
struct Provenance {
    std::string backend, device;
    std::uint64_t geometry_hash = 0;
    double load_seconds = 0;
};

struct StoredSummary {
    std::string version, backend, device, geometry_hash;
    std::uint64_t seed = 0, launches = 0;
    std::uint32_t event = 0, events = 1;  ///< the first event's number, and how many there are
    Tallies tallies;                      ///< the totals and the fates; nothing by sensor, and no details
    double load_seconds = 0, transport_seconds = 0, event_seconds = 0;
    StepLimit step_limit;
    InputHashes inputs;  ///< empty in the results of the first release
};

std::string summary_json(const Settings& setup, const Provenance& provenance, const InputHashes& inputs,
                         const EventResult& result);
/// Throws InputError, naming `file`.
StoredSummary parse_summary(const std::string& text, const std::filesystem::path& file);

/// As much of a result as its summary holds.
EventResult result_in(const StoredSummary& summary);

/// Which part of which job some results are.
struct PartLabel {
    Shard shard;
    std::string job;
};

/// With the tallies that a summary lacks.
std::string part_note(const PartLabel& label, const Tallies& tallies);
// These throw InputError, naming `file`.
PartLabel parse_part_label(const std::string& note, const std::filesystem::path& file);
EventResult parse_part_result(const std::string& note, const StoredSummary& summary, const std::filesystem::path& file);

}  // namespace lucerna
