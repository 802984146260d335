// What the kernels of one launch read and write.
#pragma once

#include <cstring>

#include "source/device_source.hpp"

namespace lucerna {

/// What a kernel is compiled to handle. A scene pays only for what it has.
enum class Features {
    basic,           ///< Physics::basic, in solids of planes and quadrics
    full_physics,    ///< also Physics::full
    complex_solids,  ///< also tori, twisted solids, hyperboloids, meshes and walls
    all,             ///< also Physics::extended
};

/// A located photon, in its volume's coordinates.
struct alignas(16) TrackInitializer {
    Vec3 position_hi;
    float time;
    Vec3 position_lo;
    float wavelength;
    Vec3 direction;
    Flag flag;
    Vec3 polarisation;
    std::uint32_t depth;  ///< kNone outside the world
};

/// The TrackInitializers of a launch. Each quarter of one has an array of its own, so that a warp's accesses are
/// contiguous.
struct TrackInitializers {
    static constexpr std::size_t kParts = sizeof(TrackInitializer) / sizeof(Row);
    Span<Row> parts;

    LUCERNA_HD void put(std::size_t slot, const TrackInitializer& start) const {
        Row rows[kParts];
        memcpy(rows, &start, sizeof start);
        for (std::size_t i = 0; i < kParts; ++i) parts[i * (parts.size / kParts) + slot] = rows[i];
    }

    LUCERNA_HD TrackInitializer get(std::size_t slot) const {
        Row rows[kParts];
        for (std::size_t i = 0; i < kParts; ++i) rows[i] = parts[i * (parts.size / kParts) + slot];
        TrackInitializer start;
        memcpy(&start, rows, sizeof start);
        return start;
    }
};

/// Where and how a photon ended.
struct alignas(16) TrackEnd {
    float time;
    SensorRow sensor;
    std::uint32_t volume;  ///< the one it was in; for a detected photon, the sensor's. kNone outside the world
    std::uint32_t surface_fate;

    LUCERNA_HD static std::uint32_t pack(std::uint32_t surface, Fate fate, bool shifted) {
        return (surface + 1) << 4 | (shifted ? 8 : 0) | std::uint32_t(fate);
    }
    LUCERNA_HD Fate fate() const { return Fate(surface_fate & 7); }
    /// The surface that absorbed or detected it, or kNone.
    LUCERNA_HD std::uint32_t surface() const { return (surface_fate >> 4) - 1; }
    /// Whether it was ever absorbed and emitted again.
    LUCERNA_HD bool shifted() const { return (surface_fate & 8) != 0; }
};

/// Sums over a launch, and the state that its kernels share.
struct Counters {
    std::uint64_t fates[kFateCount];
    std::uint64_t steps, recoveries;
    std::uint64_t packet_steps;  ///< those of `steps` that the CPU took, or searched for, in packets
    std::uint64_t born_outside;
    std::uint64_t slots_taken;            ///< or wanted, if that is more than there are
    std::uint32_t first_outside = kNone;  ///< a slot
    std::uint32_t next_slot;
    std::uint32_t unfinished;  ///< set by a kernel that stopped for time
    /// For how long a card had no photon left to start, and so worked at less than its full rate: in the last kernel,
    /// and in those before it.
    std::uint32_t tail_ns;
    float tail_seconds;
};

/// What a photon adds to the sums of its event.
struct alignas(8) PhotonTotals {
    std::uint32_t steps;
    std::uint16_t fate, born_outside;
};

/// Where a photon comes from, in a scene whose shifters may emit several.
struct alignas(16) Ancestry {
    std::uint32_t primary;        ///< the slot of the photon that the source made
    std::uint32_t lineage;        ///< orders that one's descendants; 0 for itself, which goes on as each first child
    std::uint32_t boundary_mask;  ///< its last boundary and its flag mask, when it was emitted
    std::uint32_t steps;          ///< until then
};

/// The labels of tag, and the values of flat.
using DrawLabels = Nibbles<4>;
struct Draws {
    float values[DrawLabels::kCapacity];
};

/// What is kept of each step. Every span is by slot, zeroed beforehand, and empty when it is not wanted.
struct StepRecords {
    Span<Sequence> seq;
    Span<Photon> record;
    Span<Intersection> prd;
    Span<DrawLabels> tag;
    Span<Draws> flat;  ///< wanted together with `tag`
    std::uint32_t max_record;
    bool wanted;  ///< any of them
};

/// Photons in neighbouring slots are mostly born close together.
inline constexpr std::size_t kSlotsOfBirthplace = 2048;

struct LaunchParams {
    SceneView scene;
    SourceView source;
    Batch batch;
    std::uint64_t seed;
    RoundKeys round_keys{seed};
    std::uint32_t max_bounce;
    HitMask hit_mask;

    /// The slots up to this are ready to start: the sources' photons, and then the secondaries of earlier kernels.
    std::uint32_t end_slot;
    std::uint32_t capacity;
    TrackInitializers initializers;
    Span<std::uint32_t> initial_paths;  ///< level after level, each with a placement for every slot
    Span<LocatedBall> birthplaces;      ///< one for every kSlotsOfBirthplace slots, or none
    Counters* counters;

    // By slot, and empty when not wanted. The last three are written for hits only, unless `keep_all` is set.
    Span<PhotonKey> keys;       ///< those of the batch, for secondaries to add theirs
    Span<Ancestry> ancestries;  ///< if empty, a shifter emits only the first of its photons
    Span<PhotonTotals> totals;
    Span<std::uint8_t> is_hit;
    Span<Photon> born;
    Span<TrackEnd> track_ends;
    Span<Photon> photons, local_photons;
    bool keep_all;
    StepRecords records;
    bool shares_gpu = false;  ///< see RunSettings

    LUCERNA_HD Random random_of(std::size_t slot, Random::Stage stage = Random::Stage::flight) const {
        const PhotonKey key = batch.key(slot);
        return {seed, key.event, key.stream, stage};
    }
};

}  // namespace lucerna
