// One launch: a batch of photons in, its arrays out, all on the backend.
#pragma once

#include <array>

#include "core/algorithms.hpp"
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
    Buffer<TrackEnd> track_ends;      ///< by slot; for hits only, unless photons or details were asked for
    Buffer<std::uint32_t> hit_slots;  ///< ascending

private:
    std::array<Buffer<std::byte>, kArrayCount> arrays_;
};

/// The scales of rec: the world's box, and the time that light takes to cross it ten times.
Domain domain_of(const Scene& scene);

class Launcher {
public:
    struct Outcome {
        Counters counters;
        double transport_seconds;
    };

    Launcher(Backend& backend, const DeviceScene& scene);

    /// Fixes the settings of the launches that follow. Throws InputError if a value would not fit its field.
    void configure(const RunSettings& settings);

    /// What one slot takes, here and in each set of products.
    std::size_t working_bytes_per_slot() const { return transport_.bytes_per_slot() + 1; }
    std::size_t product_bytes_per_slot() const;
    /// Throws OutOfMemory.
    void reserve(std::size_t slots, LaunchOutput& output);

    /// Some of the work may still be queued when it returns.
    Outcome run(const SourceView& source, std::uint32_t event, const Batch& batch, LaunchOutput& output,
                Progress& progress);

    Algorithms& algorithms() { return algorithms_; }
    std::size_t held_bytes() const { return transport_.held_bytes() + is_hit_.held_bytes() + algorithms_.held_bytes(); }

private:
    void derive(const SourceView& source, LaunchOutput& output);

    Backend& backend_;
    const DeviceScene& scene_;
    RunSettings settings_;
    ArraySet made_;  ///< the saved arrays that are made by launch, and those they are made from
    Transport transport_;
    Algorithms algorithms_;
    Buffer<std::uint8_t> is_hit_;
};

}  // namespace lucerna
