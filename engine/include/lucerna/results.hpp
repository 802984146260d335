// What a run gives, in memory. Units are mm, ns and nm, in world coordinates.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lucerna/column.hpp"

namespace lucerna {

struct Hit {
    std::int32_t sensor_id;  ///< -1 outside every sensor, which only run.hit_mask can select
    std::uint32_t track;     ///< of the step or genstep that made the light; for a setup's own sources, their index
    std::uint64_t photon;    ///< its number within the event
    double time;
    float wavelength;
    std::uint32_t flags;  ///< Opticks' mask of all that happened to the photon
    std::array<float, 3> position, direction, polarisation;
};

/// How photons ended. These add up to the photons and the secondaries.
struct Fates {
    std::uint64_t detected = 0, surface_absorbed = 0, bulk_absorbed = 0, escaped = 0, truncated = 0, lost = 0;
};

/// What the sensors and their electronics recorded, if the setup gives them a response. Charges are in photoelectrons.
struct ResponseSummary {
    std::uint64_t pulses = 0, digits = 0;
    std::uint64_t recorded_events = 0;                    ///< those that passed the trigger, or all if there is none
    double mean_charge = 0, charge_spread = 0;            ///< of all the digits of a recorded event
    double mean_first_delay = 0, first_delay_spread = 0;  ///< from the start of an event to its first digit
    double pedestal = 0;  ///< the part of the mean charge that dark counts and noise give an event with no light

    /// The spread over the mean charge of the light itself.
    double resolution() const { return charge_spread / (mean_charge - pedestal); }
};

/// The totals of an event or of a run.
struct Summary {
    std::uint64_t events = 0, photons = 0, steps = 0, hits = 0;
    Fates fates;
    std::uint64_t rays = 0, rays_missed = 0;  ///< of simtrace, which has no photons
    double transport_seconds = 0;             ///< in the kernels that make and move photons
    double seconds = 0;                       ///< from the sources to the results, less any wait for a writer
    std::vector<std::string> warnings;        ///< about these results; Simulation::warnings() are about the setup
    std::uint64_t secondaries = 0;  ///< the further photons that shifters emitted, where they emit more than one
    double mean_hits = 0, hits_spread = 0;  ///< over the events; the spread is the standard deviation
    /// From the start of an event's source to its first hit, over the events that have one.
    double mean_first_delay = 0, first_delay_spread = 0;
    std::uint64_t resumed_events = 0;  ///< those that the writer had from an earlier, unfinished run
    std::optional<ResponseSummary> response;
};

/// One sensor, with what it saw in a run.
struct SensorTotal {
    std::uint32_t id;
    std::array<double, 3> position;
    std::uint64_t hits;
    double first_time;  ///< infinite with no hits
};

class EventResults {
public:
    std::uint32_t number() const { return number_; }
    const Summary& summary() const { return summary_; }
    /// In the order of their photons.
    std::span<const Hit> hits() const;
    /// The rows of an array of run.save, in Opticks' layout. Throws InputError if it was not saved.
    std::span<const std::byte> array(std::string_view name) const;

private:
    friend class MemoryWriter;
    friend class Results;
    std::uint32_t number_ = 0;
    Summary summary_;
    std::vector<std::uint32_t> tracks_;  ///< of the hits
    /// Made from the arrays when first asked for.
    struct Hits;
    std::shared_ptr<Hits> hits_;
    std::map<std::string, std::vector<std::byte>, std::less<>> arrays_;
};

class Results {
public:
    const Summary& summary() const { return summary_; }
    std::span<const SensorTotal> sensors() const { return sensors_; }
    std::span<const EventResults> events() const { return events_; }
    /// By its number. Throws InputError if the run has no such event.
    const EventResults& event(std::uint32_t number) const;
    /// A saved array of every event, in the columns that `lucerna export` gives a run. The columns of text are left out
    /// unless they are asked for, since they are slow to make. Throws InputError if it was not saved.
    std::vector<Column> columns(std::string_view array, bool with_texts = false) const;
    /// The type of a saved array's numbers, as NumPy writes it, and the shape of a row.
    std::pair<std::string, std::vector<std::size_t>> layout(std::string_view array) const;
    /// With "tallies" in run.save: losses.csv and the other tables of an event folder, by name.
    const std::map<std::string, std::string>& tallies() const { return tallies_; }

private:
    friend class MemoryWriter;

    Summary summary_;
    std::vector<SensorTotal> sensors_;
    std::vector<EventResults> events_;
    std::size_t record_points_ = 0, waveform_points_ = 0;
    std::map<std::string, std::string> tallies_;
};

}  // namespace lucerna
