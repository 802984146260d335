// Where an event's photons come from.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "source/genstep.hpp"
#include "source/photon.hpp"
#include "source/precise_start.hpp"
#include "source/source_genstep.hpp"

namespace lucerna {

/// A photon's index has 40 bits.
inline constexpr std::uint64_t kMaxPhotons = std::uint64_t{1} << 40;

/// Input photons, read a launch at a time so that a file may be larger than memory.
class PhotonReader {
public:
    PhotonReader() = default;
    PhotonReader(const PhotonReader&) = delete;
    PhotonReader& operator=(const PhotonReader&) = delete;
    virtual ~PhotonReader() = default;

    virtual std::uint64_t size() const = 0;
    /// Throws InputError, naming the row, for one that is not a photon.
    virtual void read(std::uint64_t first, std::span<InputPhoton> photons) const = 0;
    /// For messages, such as "beam.csv:12".
    virtual std::string place_of(std::uint64_t row) const = 0;
};

/// What the gensteps of a setup's own sources refer to.
struct SourceTables {
    std::vector<SpectrumPoint> spectra;
    std::vector<Fill> fills;
    std::vector<FilledCopy> copies;
};

/// Where an event's first source or step was, and its energy. What does not apply is NaN.
struct EventVertex {
    DVec3 position{NAN, NAN, NAN}, direction{NAN, NAN, NAN};
    double time = NAN;
    double energy_mev = NAN;  ///< of a deposit; a track's kinetic energy; or all that the steps deposit
};

struct SharedStepLimit;

/// The light of one event. Photons are numbered through the gensteps in order.
struct EventInput {
    std::uint32_t number = 0;  ///< with the seed, it fixes the random numbers
    std::vector<Genstep> gensteps;
    std::shared_ptr<const PhotonReader> photons;  ///< the rows of the input-photon gensteps
    /// For each genstep. Where it ends, the gensteps' own values serve.
    std::vector<GenstepSite> sites;
    std::shared_ptr<const SourceTables> source_tables;
    /// Shared by the events of one source, so that all have the same limit on steps. May be null.
    std::shared_ptr<SharedStepLimit> step_limit;
    EventVertex vertex;

    std::uint64_t count() const;
    /// Adds as many copies of `genstep` as it takes to hold `photon_count`, which may pass a genstep's 32 bits.
    void add(Genstep genstep, std::uint64_t photon_count, const std::optional<GenstepSite>& site = std::nullopt);
    GenstepSite site(std::size_t genstep) const {
        return genstep < sites.size() ? sites[genstep] : site_of(gensteps[genstep]);
    }

    /// Whether any of its light may start too late for a float to hold its time.
    bool may_be_late() const;
    /// When its first light starts, if that is late; else 0.
    double time_origin() const;
    /// That of its vertex, if it has one; else its time_origin().
    double start_time() const { return std::isnan(vertex.time) ? time_origin() : vertex.time; }
};

EventInput input_from(std::shared_ptr<const PhotonReader> photons);
/// `name` is for messages.
EventInput input_from(std::vector<InputPhoton> photons, std::string name);

}  // namespace lucerna
