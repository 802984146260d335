#pragma once

#include "core/buffer.hpp"
#include "source/event_input.hpp"
#include "source/generate.hpp"

namespace lucerna {

/// The photons `first`, `first + stride`, ... of an event, which fill a launch's slots.
struct Batch {
    std::uint64_t first = 0;
    std::uint64_t stride = 1;
    std::uint32_t count = 0;

    LUCERNA_HD std::uint64_t index(std::size_t slot) const { return first + stride * slot; }
};

/// An event's sources on a backend. Its memory serves one event after another.
class DeviceSource {
public:
    explicit DeviceSource(Backend& backend);

    /// `input` must outlive the calls that follow. Throws InputError.
    void load(const EventInput& input);
    /// Queues the upload of the batch's input photons, if the event has any.
    SourceView view_for(const Batch& batch);

    std::size_t held_bytes() const;

private:
    Backend& backend_;
    const EventInput* input_ = nullptr;
    Buffer<Genstep> gensteps_;
    std::vector<std::uint64_t> host_firsts_;  ///< kept while they are on their way
    Buffer<std::uint64_t> firsts_;
    Buffer<Photon> photons_, staging_;
    Buffer<std::uint32_t> materials_;
    std::shared_ptr<const SourceTables> source_tables_;  ///< those that the next three hold
    Buffer<SpectrumPoint> spectra_;
    Buffer<Fill> fills_;
    Buffer<FilledCopy> copies_;
};

}  // namespace lucerna
