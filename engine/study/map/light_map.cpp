#include "study/map/light_map.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "run/shard_set.hpp"
#include "study/map/map_file.hpp"

namespace lucerna {
namespace {

void check_alike(const std::string& file, const LightMap& map, const std::string& first_file, const LightMap& first) {
    const char* what = map.grid.shape != first.grid.shape   ? "grid"
                       : map.volume != first.volume         ? "volume"
                       : map.light != first.light           ? "light"
                       : map.per_sensor != first.per_sensor ? "choice of keeping totals only"
                                                            : "detector, sensors, optics or region";
    if (map.fingerprint != first.fingerprint || map.voxels != first.voxels ||
        map.channels() * map.kinds() != first.channels() * first.kinds()) {
        throw InputError("{}: this map is foreign to {}: its {} differs; only maps of one setup can be added", file,
                         first_file, what);
    }
    const auto truncated = std::size_t(Fate::truncated);
    if (max_bounce_of(map) != max_bounce_of(first) && map.fates[truncated] + first.fates[truncated] > 0)
        throw InputError(
            "{}: its limit on steps is not that of {}, and photons reached one; give both the same run.max_bounce",
            file, first_file);
}

/// Returns the seeds and the photons a voxel of the sum.
std::pair<std::vector<std::uint64_t>, std::uint64_t> review(const std::vector<std::string>& files) {
    std::map<std::uint64_t, std::string> seeds;
    std::vector<ShardLabel> shards;
    std::uint64_t count = 0;
    const LightMap first = MapFile(files[0]).outline();
    for (const std::string& file : files) {
        const LightMap map = MapFile(file).outline();
        if (!map.finished())
            throw InputError("{}: this is a checkpoint; run its 'lucerna map' command again to finish it", file);
        check_alike(file, map, files[0], first);
        if (map.shard.count > 1) {
            shards.push_back({file, map.shard, fmt::format("{} {} {}", map.version, map.seeds[0], map.count)});
            if (shards.size() > 1) continue;
        }
        count += map.count;
        for (const std::uint64_t seed : map.seeds) {
            if (const auto [place, fresh] = seeds.emplace(seed, file); !fresh) {
                throw InputError(
                    "{}: it repeats the photons of {}, since both have seed {}; make one with another run.seed", file,
                    place->second, seed);
            }
        }
    }
    if (!shards.empty()) order_shards(shards);
    if (count > kMaxPhotonsPerVoxel)
        throw InputError("these maps have {} photons a voxel, and one can hold {}", count, kMaxPhotonsPerVoxel);
    std::vector<std::uint64_t> ascending;
    ascending.reserve(seeds.size());
    for (const auto& [seed, file] : seeds) ascending.push_back(seed);
    return {ascending, count};
}

}  // namespace

std::uint32_t MapGrid::layer_at(int axis, double coordinate) const {
    const double steps = (coordinate - box.low[axis]) / box.size()[axis] * shape[axis];
    return std::uint32_t(clamp(steps, 0.0, shape[axis] - 1.0));
}

Bounds MapGrid::bounds_of(std::size_t voxel) const {
    Bounds bounds;
    for (int axis = 2; axis >= 0; --axis) {
        const auto steps = double(voxel % shape[axis]);
        bounds.low[axis] = edge(axis, steps);
        bounds.high[axis] = edge(axis, steps + 1);
        voxel /= shape[axis];
    }
    return bounds;
}

Estimate mean_time_of(const Arrivals& arrivals) {
    if (arrivals.count == 0) return {NAN, NAN};
    const auto count = double(arrivals.count);
    const double mean = double(arrivals.ticks) / count;
    const double squares =
        double(arrivals.squares_high) * double(1U << Arrivals::kSquareSplit) + double(arrivals.squares_low);
    const double error = count > 1 ? std::sqrt(max(0.0, squares / count - mean * mean) / (count - 1)) : NAN;
    return {mean / Arrivals::kTicksPerNs, error / Arrivals::kTicksPerNs};
}

Arrivals MapHeader::pick(std::span<const Arrivals> channel, LightKind kind, std::size_t row) const {
    const Arrivals a = kind != LightKind::shifted ? channel[row] : Arrivals{};
    const Arrivals b = kind != LightKind::direct && shifts ? channel[voxels.size() + row] : Arrivals{};
    return {a.count + b.count, a.ticks + b.ticks, a.squares_low + b.squares_low, a.squares_high + b.squares_high};
}

std::array<std::span<std::uint64_t>, 4> LightMap::sums() {
    return {fates, std::span(&late, 1), emitted,
            std::span(reinterpret_cast<std::uint64_t*>(arrivals.data()), 4 * arrivals.size())};
}

LightMap add_maps(const std::vector<std::string>& files) {
    const auto [seeds, count] = review(files);
    LightMap sum = MapFile(files[0]).read_whole();
    for (const std::string& file : std::span(files).subspan(1)) {
        LightMap more = MapFile(file).read_whole();
        const auto from = more.sums(), to = sum.sums();
        for (std::size_t i = 0; i < to.size(); ++i) std::ranges::transform(to[i], from[i], to[i].begin(), std::plus{});
        sum.target_error = 0;
    }
    sum.seeds = seeds;
    sum.count = count;
    sum.shard = {};
    return sum;
}

}  // namespace lucerna
