// One launch: a batch of photons in, its arrays out, all on the backend.
#pragma once

#include <array>

#include "core/algorithms.hpp"
#include "transport/settings.hpp"
#include "transport/transport.hpp"

namespace lucerna {

struct HitStamp;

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

    Batch primaries;  ///< the photons that the sources made; inphoton has their rows
    /// The photons that ended, which have the rows of the other arrays. Secondaries follow the one they descend from.
    Batch batch;
    LaunchParams params{};  ///< as transport had them, with which single photons can be run again until the next launch
    Span<const HitStamp> stamps;  ///< of the hits; readout sets it
    Counters counters{};
    double transport_seconds = 0;
    Buffer<std::uint8_t> is_hit;          ///< by slot
    Buffer<TrackEnd> track_ends;          ///< by slot; for hits only, unless photons or details were asked for
    Buffer<PhotonTotals> totals;          ///< by slot, if several events share the launch
    Buffer<PhotonKey> keys, sorted_keys;  ///< those of the two batches, if they have any
    Buffer<std::uint32_t> hit_slots;      ///< ascending; readout fills it

private:
    std::array<Buffer<std::byte>, kArrayCount> arrays_;
};

/// Of the photons that a shifter emits together. With only the first, each photon of the source has one row.
enum class Secondaries { all, first_only };

class Launcher {
public:
    Launcher(Backend& backend, const DeviceScene& scene);

    /// After the scene has changed its optics.
    void follow_scene() { transport_.suit(scene_.host()); }
    /// Fixes the settings of the launches that follow. Throws InputError if a value would not fit its field.
    void configure(const RunSettings& settings, Secondaries secondaries = Secondaries::all);
    bool multiplies() const { return multiplies_; }

    /// What one slot takes, here and in each LaunchOutput.
    std::size_t working_bytes_per_slot() const {
        return transport_.bytes_per_slot() + (multiplies_ ? 2 * output_bytes_per_slot() : 0);
    }
    std::size_t output_bytes_per_slot() const;
    /// Throws OutOfMemory.
    void reserve(std::size_t slots, LaunchOutput& output);

    /// Makes and transports the photons. The arrays that follow from others are left to readout. To leave room for
    /// secondaries it may take only the first part of the batch, as `output.primaries` then says. Throws InputError
    /// for a cascade that does not end.
    void run(const SourceView& source, const Batch& batch, std::uint32_t max_bounce, LaunchOutput& output,
             Progress& progress);

    std::size_t held_bytes() const {
        return transport_.held_bytes() + ancestries_.held_bytes() + scratch_.held_bytes();
    }

private:
    void size_rows(std::size_t slots, LaunchOutput& output) const;
    void run_once(const SourceView& source, const Batch& batch, std::uint32_t capacity, std::uint32_t max_bounce,
                  LaunchOutput& output, Progress& progress);
    void sort_families(LaunchOutput& output);

    Backend& backend_;
    const DeviceScene& scene_;
    RunSettings settings_;
    ArraySet made_;  ///< the saved arrays that are made by launch, and those they are made from
    Transport transport_;

    bool multiplies_ = false;
    std::size_t reserved_ = 0;
    double slots_per_primary_ = 2;  ///< as the last launch found, with a margin
    Buffer<Ancestry> ancestries_;
    Buffer<std::uint64_t> family_keys_;
    Buffer<std::uint32_t> order_;
    Buffer<std::byte> scratch_;
    Algorithms algorithms_;
};

}  // namespace lucerna
