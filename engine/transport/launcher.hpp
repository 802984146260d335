// One launch: a batch of photons in, its arrays out, all on the backend.
#pragma once

#include <array>

#include "transport/settings.hpp"
#include "transport/transport.hpp"

namespace lucerna {

/// The arrays of one launch, in memory that is kept for the next.
class LaunchOutput {
public:
    explicit LaunchOutput(Backend& backend);

    /// Empty if the launch did not make that array.
    template <class Element>
    Span<Element> rows(Array array) const {
        const Buffer<std::byte>& buffer = arrays_[std::size_t(array)];
        return {reinterpret_cast<Element*>(buffer.data()), buffer.size() / sizeof(Element)};
    }
    Buffer<std::byte>& buffer(Array array) { return arrays_[std::size_t(array)]; }
    const Buffer<std::byte>& buffer(Array array) const { return arrays_[std::size_t(array)]; }

    Batch batch;
    Counters counters{};
    double transport_seconds = 0;
    Buffer<std::uint8_t> is_hit;      ///< by slot
    Buffer<TrackEnd> track_ends;      ///< by slot; for hits only, unless photons or details were asked for
    Buffer<std::uint32_t> hit_slots;  ///< ascending; readout fills it

private:
    std::array<Buffer<std::byte>, kArrayCount> arrays_;
};

class Launcher {
public:
    Launcher(Backend& backend, const DeviceScene& scene);

    /// Fixes the settings of the launches that follow. Throws InputError if a value would not fit its field.
    void configure(const RunSettings& settings);

    /// What one slot takes, here and in each LaunchOutput.
    std::size_t working_bytes_per_slot() const { return transport_.bytes_per_slot(); }
    std::size_t output_bytes_per_slot() const;
    /// Throws OutOfMemory.
    void reserve(std::size_t slots, LaunchOutput& output);

    /// Makes and transports the photons. The arrays that follow from others are left to readout.
    void run(const SourceView& source, std::uint32_t event, const Batch& batch, LaunchOutput& output,
             Progress& progress);

    std::size_t held_bytes() const { return transport_.held_bytes(); }

private:
    Backend& backend_;
    const DeviceScene& scene_;
    RunSettings settings_;
    ArraySet made_;  ///< the saved arrays that are made by launch, and those they are made from
    Transport transport_;
};

}  // namespace lucerna
