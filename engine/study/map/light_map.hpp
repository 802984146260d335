// A light map: what becomes of photons born in each voxel of a grid. Its sums are integers, so they do not depend on
// how the work was split.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/affine.hpp"
#include "lucerna/shard.hpp"
#include "readout/tallies.hpp"
#include "study/statistics.hpp"

namespace lucerna {

/// What the sums of a voxel have room for.
inline constexpr std::uint64_t kMaxPhotonsPerVoxel = std::uint64_t{1} << 36;

struct MapSettings {
    std::string volume;  ///< a name, or a glob on names
    std::array<std::uint32_t, 3> shape{20, 20, 20};
    std::optional<Bounds> region;  ///< by default, the box round every placement of the volume
    std::uint64_t count = 10'000;  ///< photons a voxel; with a target error, the most
    double target_error = 0;       ///< relative, of a voxel's probability of detection; 0 runs to the count
    double wavelength = 0;         ///< nm; 0 for the medium's scintillation spectrum, or else 420 nm
    bool per_sensor = true;
    Shard shard;
};

/// Voxels are numbered in C order of (x, y, z), in world coordinates.
struct MapGrid {
    std::array<std::uint32_t, 3> shape{};
    Bounds box;

    std::size_t size() const { return std::size_t(shape[0]) * shape[1] * shape[2]; }
    std::size_t voxel(std::array<std::uint32_t, 3> at) const {
        return (std::size_t(at[0]) * shape[1] + at[1]) * shape[2] + at[2];
    }
    /// `steps` voxels from the low side.
    double edge(int axis, double steps) const { return box.low[axis] + box.size()[axis] * steps / shape[axis]; }
    /// The layer that holds a coordinate, or the nearest.
    std::uint32_t layer_at(int axis, double coordinate) const;
    Bounds bounds_of(std::size_t voxel) const;
};

/// Sums over the photons that were detected. Times are counted in ticks.
struct alignas(32) Arrivals {
    static constexpr float kTicksPerNs = 1024;
    /// Squares are summed in two parts, below and from this bit, so that no carry is needed.
    static constexpr int kSquareSplit = 28;

    std::uint64_t count, ticks, squares_low, squares_high;
};

/// In ns.
Estimate mean_time_of(const Arrivals& arrivals);

enum class LightKind { all, direct, shifted };

/// How far an unfinished map has come. Photons go out in rounds, each to the voxels that still need some.
struct MapCursor {
    std::uint64_t round_first = 0;      ///< the number of this round's first photon
    std::uint64_t given = 0;            ///< photons that each active voxel had in earlier rounds
    std::uint64_t next = 0;             ///< within the round
    std::vector<std::uint32_t> active;  ///< rows; empty once the map is finished
};

struct MapSensor {
    SensorId id;
    DVec3 position;
};

/// All of a map but its sums.
struct MapHeader {
    std::string version = LUCERNA_VERSION;
    std::string fingerprint;  ///< equal for maps that may be added
    std::string setup;        ///< as TOML
    std::string volume, material;
    std::string light;  ///< in words, such as "420 nm"
    MapGrid grid;
    std::uint64_t count = 0;
    double target_error = 0;
    std::vector<std::uint64_t> seeds;  ///< ascending; one for each map that was added in
    Shard shard;
    bool per_sensor = true;
    bool shifts = false;  ///< whether anything in the detector can shift a wavelength
    std::vector<MapSensor> sensors;
    std::vector<std::uint32_t> voxels;  ///< those that hold the material, ascending; a place here is a "row"

    /// Channel 0 is all sensors together, and 1 + i is sensor i.
    std::size_t channels() const { return per_sensor ? 1 + sensors.size() : 1; }
    /// Direct light, and shifted light if there can be any.
    std::size_t kinds() const { return shifts ? 2 : 1; }
    std::size_t channel_size() const { return kinds() * voxels.size(); }
    /// One row's sums, out of those of a channel.
    Arrivals pick(std::span<const Arrivals> channel, LightKind kind, std::size_t row) const;
};

struct LightMap : MapHeader {
    MapCursor cursor;
    FateCounts fates{};
    std::uint64_t late = 0;              ///< hits too late for a tick count, which were given the latest time
    std::vector<std::uint64_t> emitted;  ///< by row
    std::vector<Arrivals> arrivals;      ///< by channel, kind and row

    bool finished() const { return cursor.active.empty(); }
    std::span<const Arrivals> channel(std::size_t index) const {
        return std::span(arrivals).subspan(index * channel_size(), channel_size());
    }
    /// Every sum, as runs of integers. Two parts of a map are added by adding these.
    std::array<std::span<std::uint64_t>, 4> sums();
};

/// Adds finished maps of one setup: whole ones of different seeds, or every shard of one. Throws InputError for a
/// map that is foreign or repeated, or a shard that is missing, before it reads any sums.
LightMap add_maps(const std::vector<std::string>& files);

}  // namespace lucerna
