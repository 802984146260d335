// The distributions of an event folder that can be held against another's, from whatever it has.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "lucerna/progress.hpp"
#include "study/statistics.hpp"

namespace lucerna {

/// Of some photons. Either may be empty.
struct Spectra {
    std::vector<std::uint64_t> times;        ///< in the bins of FineTimes, or of an event's tallies
    std::vector<std::uint64_t> wavelengths;  ///< in bins of 1 nm
};

/// A run of several events gives their sums. What a folder cannot tell is absent or empty.
struct EventDistributions {
    std::filesystem::path folder;
    std::optional<std::uint64_t> photons, hits;
    std::optional<FateCounts> fates;
    bool marks_escapes = true;                       ///< Opticks does not, so its escaped photons look truncated
    std::map<std::string, std::uint64_t> histories;  ///< by History::label()
    Spectra of_hits;
    Spectra of_ends;                                     ///< of every photon that did not escape
    std::map<std::uint32_t, std::uint64_t> sensor_hits;  ///< by id
    struct Digits {
        std::vector<std::uint64_t> times, charges;  ///< both in the bins of FineTimes
        std::map<std::uint32_t, std::uint64_t> by_sensor;
    } digits;
    std::uint32_t hit_mask = 0;  ///< as in HitMask
    std::optional<std::uint64_t> max_bounce;
    std::vector<std::string> warnings;
};

/// Of the tallies of a run, with details. `ids` are those of its sensors, by row.
EventDistributions distributions_of(const Tallies& tallies, std::span<const std::uint32_t> ids,
                                    const std::string& name);

/// Reads Lucerna's folders, Opticks', and any that hold arrays in that layout. Throws InputError or Interrupted.
EventDistributions distributions_of(const std::filesystem::path& folder, const Progress& progress);

}  // namespace lucerna
