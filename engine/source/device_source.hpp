#pragma once

#include "core/buffer.hpp"
#include "lucerna/shard.hpp"
#include "source/event_input.hpp"
#include "source/generate.hpp"

namespace lucerna {

/// The sources of some events on a backend. Its memory serves one lot after another.
class DeviceSource {
public:
    explicit DeviceSource(Backend& backend);

    /// The inputs must outlive the calls that follow. If there are several, their numbers ascend, they share their
    /// SourceTables, and none has input photons. Throws InputError.
    void load(std::span<const EventInput> inputs, Shard shard = {});
    /// Queues the upload of the batch's input photons, if the event has any.
    SourceView view_for(const Batch& batch);

    /// The places of the photons to run: for one event their indices, and for several as in EventPlace.
    std::uint64_t begin() const { return begin_; }
    std::uint64_t end() const { return end_; }
    /// Whether any light that has been loaded, or uploaded since, starts late.
    bool is_late() const { return is_late_; }

    std::size_t held_bytes() const;

private:
    void gather(const EventInput& input, Shard shard);

    Backend& backend_;
    std::shared_ptr<const PhotonReader> reader_;
    std::uint64_t begin_ = 0, end_ = 0;
    bool is_late_ = false;
    // These are kept while they are on their way.
    std::vector<Genstep> host_gensteps_;
    std::vector<std::uint64_t> host_firsts_;
    std::vector<GenstepSite> host_sites_;
    std::vector<EventPlace> host_events_;

    Buffer<Genstep> gensteps_;
    Buffer<std::uint64_t> firsts_;
    Buffer<GenstepSite> sites_;
    Buffer<EventPlace> events_;
    Buffer<InputPhoton> photons_, staging_;
    std::shared_ptr<const SourceTables> source_tables_;  ///< those that the next three hold
    Buffer<SpectrumPoint> spectra_;
    Buffer<Fill> fills_;
    Buffer<FilledCopy> copies_;
};

}  // namespace lucerna
