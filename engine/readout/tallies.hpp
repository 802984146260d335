// Sums over an event that need no stored photons. They are integers, so they do not depend on how it was split.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "source/photon.hpp"
#include "transport/arrays.hpp"

namespace lucerna {

using FateCounts = std::array<std::uint64_t, kFateCount>;

/// Hit times have 64 bins in each factor of two from 2^-10 ns to 2^22 ns. The first and last also take what is beyond.
inline constexpr std::uint32_t kTimeBins = 32 * 64;
/// Hit wavelengths have bins of 1 nm from 0. The last also takes what is beyond.
inline constexpr std::uint32_t kWavelengthBins = 2000;

LUCERNA_HD std::uint32_t time_bin(float time) {
    return min((float_bits(max(time, 0x1p-10f)) - float_bits(0x1p-10f)) >> 17, kTimeBins - 1);
}
inline float time_bin_start(std::uint32_t bin) { return std::bit_cast<float>(float_bits(0x1p-10f) + (bin << 17)); }

/// A history as it is tallied: its first 12 flags as in seq, whether more follow, and the fate.
struct History {
    static constexpr std::uint32_t kFlags = 12;
    std::uint64_t key;

    LUCERNA_HD static History of(const Sequence& sequence, Fate fate) {
        const std::uint64_t shown = sequence.history.words[0] & ((std::uint64_t{1} << 4 * kFlags) - 1);
        return {shown | std::uint64_t(sequence.history[kFlags] != 0) << 48 | std::uint64_t(fate) << 52};
    }
    LUCERNA_HD Fate fate() const { return Fate(key >> 52); }
    /// Such as "TO BT SD", "TO BT MI" or "TO SC SC ... (truncated)".
    std::string label() const;

    auto operator<=>(const History&) const = default;
};

struct HistoryCount {
    History history;
    std::uint64_t count;

    std::string label() const { return history.label(); }
    auto operator<=>(const HistoryCount&) const = default;
};

/// Filled only if RunSettings::details is set.
struct Details {
    std::vector<FateCounts> by_volume;   ///< where photons ended; escaped ones count in the world
    std::vector<FateCounts> by_surface;  ///< of the photons that ended on an optical surface
    std::vector<std::uint64_t> hit_times, hit_wavelengths;
    std::vector<HistoryCount> histories;  ///< in the order of their keys; a long run has a million
    /// What the hit times count from: EventInput::time_origin(). Absent for a sum of events that each have their own.
    std::optional<double> time_origin = 0;

    /// `more` must be in the order of their keys too.
    void add_histories(const std::vector<HistoryCount>& more);
    std::uint64_t count_of(History history) const;
    /// The commonest first.
    std::vector<HistoryCount> ranked_histories() const;

    bool operator==(const Details&) const = default;
};

struct Tallies {
    std::uint64_t photons = 0, steps = 0, hits = 0;
    FateCounts fates{};
    std::uint64_t recoveries = 0;             ///< how often the navigator had to locate a photon afresh
    std::uint64_t born_outside = 0;           ///< of the world; they count as escaped
    std::uint64_t rays = 0, rays_missed = 0;  ///< of simtrace, which has no photons
    // By row of Sensors::list(). A sensor with no hits has a first time of infinity.
    std::vector<std::uint64_t> sensor_hits;
    std::vector<double> first_times;
    Details details;
    std::uint64_t secondaries = 0;  ///< the further photons that shifters emitted; the fates count these too

    std::uint64_t fate(Fate which) const { return fates[std::size_t(which)]; }
    /// Adds another part of the same run.
    void add(const Tallies& other);
    bool operator==(const Tallies&) const = default;
};

/// What the sensors' response made of one event.
struct ResponseTotals {
    std::uint64_t pulses = 0, digits = 0, waveforms = 0;
    double charge = 0;  ///< of the digits
    double first_time = HUGE_VAL, trigger_time = HUGE_VAL;
    std::uint64_t hits_outside = 0;  ///< of a window that matters, since it has dark counts or waveforms

    bool operator==(const ResponseTotals&) const = default;
};

/// What is kept of each event of a run.
struct EventTotals {
    std::uint32_t number = 0;
    std::uint64_t gensteps = 0, photons = 0, steps = 0, hits = 0, merged_hits = 0, born_outside = 0;
    FateCounts fates{};
    double first_time = HUGE_VAL;  ///< of a hit on a sensor
    ResponseTotals response;

    /// With the secondaries.
    std::uint64_t ended() const;
    /// Adds another shard of the same event.
    void add(const EventTotals& other);
    bool operator==(const EventTotals&) const = default;
};

/// For tallies of one event. It leaves the number, the gensteps and the merged hits to the caller.
EventTotals totals_of(const Tallies& tallies);

/// How many rows the event has in an array that is made by launch, or of its gensteps or merged hits.
std::uint64_t rows_in(Array array, const EventTotals& event);

}  // namespace lucerna
