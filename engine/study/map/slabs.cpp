#include "core/error.hpp"
#include "lucerna/studies.hpp"
#include "run/summary.hpp"
#include "study/map/map_volume.hpp"
#include "study/map/mapper.hpp"

namespace lucerna {

SlabMapper::SlabMapper(const Simulation& simulation, MapRequest request)
    : simulation_(simulation.fork()),
      request_(std::move(request)),
      seed_(simulation.settings().run.seed),
      shifts_(can_shift(*simulation.scene(), simulation.settings().scene.optics)) {
    const auto [low, high] = MapVolume(*simulation.scene(), request_.volume).box;
    const std::array<double, 6> box = request_.region.value_or(std::array{low.x, high.x, low.y, high.y, low.z, high.z});
    request_.region = box;
    for (int axis = 0; axis < 3; ++axis) {
        if (request_.grid[axis] == 0 || !(box[2 * axis] < box[2 * axis + 1]))
            throw InputError("a map needs a voxel along each axis, and a region whose ends rise");
        if (box[2 * axis] >= high[axis] || box[2 * axis + 1] <= low[axis])
            throw InputError("the region lies beside '{}'; it is in mm", request_.volume);
    }
    if (request_.count == 0 || request_.count > kMaxPhotonsPerVoxel)
        throw InputError("a voxel takes from 1 to {} photons", kMaxPhotonsPerVoxel);
    const double layer_bytes = double(request_.grid[1]) * request_.grid[2] *
                               double(simulation.scene()->sensors().list().size() + 1) * sizeof(Arrivals) *
                               (shifts_ ? 2 : 1);
    layers_ = std::uint32_t(clamp(request_.slab_bytes / layer_bytes, 1.0, double(request_.grid[0])));
}

MapSlab SlabMapper::run(std::uint32_t slab, Progress& progress) {
    const auto [nx, ny, nz] = request_.grid;
    MapSlab out{slab * layers_, min(layers_, nx - slab * layers_)};
    const std::size_t voxels = std::size_t(out.layers) * ny * nz,
                      channels = simulation_.scene()->sensors().list().size() + 1;
    const auto edge = [&, nx = nx](std::uint32_t layer) {
        return std::lerp(region()[0], region()[1], double(layer) / nx);
    };
    // Each slab numbers its photons from 0, so it has a seed of its own.
    Settings setup = simulation_.settings();
    setup.run.seed = seed_ ^ std::uint64_t(slab) << 32;
    simulation_.update(setup);
    std::optional<LightMap> map;
    try {
        Mapper mapper(simulation_,
                      {.volume = request_.volume,
                       .shape = {out.layers, ny, nz},
                       .region = Bounds{{edge(out.first_layer), region()[2], region()[4]},
                                        {edge(out.first_layer + out.layers), region()[3], region()[5]}},
                       .count = request_.count,
                       .wavelength = request_.wavelength},
                      progress);
        while (!mapper.finished()) mapper.advance();
        map = mapper.collect();
        out.warnings = fate_warnings(map->fates, setup.run.max_bounce, mapper.step_limit());
    } catch (const EmptyGrid&) {
        if (slabs() == 1) throw;
    }
    out.emitted.resize(voxels);
    out.direct.resize(channels * voxels);
    out.shifted.resize(shifts_ ? channels * voxels : 0);
    for (std::size_t channel = 0; map && channel < channels; ++channel) {
        for (std::size_t row = 0; const std::uint32_t voxel : map->voxels) {
            out.emitted[voxel] = map->emitted[row];
            out.direct[channel * voxels + voxel] = map->pick(map->channel(channel), LightKind::direct, row).count;
            if (shifts_)
                out.shifted[channel * voxels + voxel] = map->pick(map->channel(channel), LightKind::shifted, row).count;
            ++row;
        }
    }
    return out;
}

}  // namespace lucerna
