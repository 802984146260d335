// Questions to a detector besides a run. Each throws InputError, Error or Interrupted.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "lucerna/simulation.hpp"

namespace lucerna {

/// Each ray is x, y, z, dx, dy and dz. The columns are those of `lucerna trace`.
std::vector<Column> trace(const Simulation& simulation, std::span<const std::array<double, 6>> rays,
                          std::uint32_t max_crossings, Progress& progress);

/// What `lucerna check --json` prints.
std::string check(const Simulation& simulation, double effort, Progress& progress);

/// Writes the detector with the setup's changes, and returns warnings of what GDML cannot hold.
std::vector<std::string> write_gdml(const Simulation& simulation, const std::filesystem::path& out, bool overwrite);

/// The members are as the options of `lucerna map`.
struct MapRequest {
    std::string volume;
    std::array<std::uint32_t, 3> grid{20, 20, 20};
    std::optional<std::array<double, 6>> region;
    std::uint64_t count = 10'000;
    double wavelength = 0;
    double slab_bytes = 256e6;  ///< a slab's sums take about so much, but it has at least one layer
};

/// Some layers of a map along x. Voxels are in C order of x, y and z.
struct MapSlab {
    std::uint32_t first_layer, layers;
    std::vector<std::uint64_t> emitted;
    /// By channel and voxel, where channel 0 is all the sensors, and 1 + i is sensor i. There is no shifted light if
    /// nothing in the detector can shift it.
    std::vector<std::uint64_t> direct, shifted;
    std::vector<std::string> warnings;
};

/// Makes a light map of any size a slab at a time, on a fork of the simulation.
class SlabMapper {
public:
    SlabMapper(const Simulation& simulation, MapRequest request);

    /// x0, x1, y0, y1, z0 and z1.
    const std::array<double, 6>& region() const { return *request_.region; }
    bool shifts() const { return shifts_; }
    std::uint32_t slabs() const { return (request_.grid[0] + layers_ - 1) / layers_; }
    MapSlab run(std::uint32_t slab, Progress& progress);

private:
    Simulation simulation_;
    MapRequest request_;
    std::uint64_t seed_;
    bool shifts_;
    std::uint32_t layers_;
};

}  // namespace lucerna
