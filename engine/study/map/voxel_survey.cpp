#include "study/map/voxel_survey.hpp"

#include <algorithm>

#include "geometry/ball.hpp"

namespace lucerna {
namespace {

/// A voxel's boxes are split until most of so many points fall in the material.
constexpr int kProbes = 16, kProbesWanted = 13, kLastProbes = 1024, kMaxSplits = 12;
constexpr std::size_t kBoxesInAll = 1 << 21, kMaxBoxesPerVoxel = 2048, kMinBoxesPerVoxel = 8;

double volume_of(const Bounds& box) { return box.empty() ? 0 : box.size().x * box.size().y * box.size().z; }

struct Part {
    Bounds box;
    const MapVolume::Copy* copy;
};

std::vector<BirthBox> boxes_of(const std::vector<Part>& parts) {
    double total = 0, through = 0;
    for (const Part& part : parts) total += volume_of(part.box);
    std::vector<BirthBox> boxes;
    boxes.reserve(parts.size());
    for (const auto& [box, copy] : parts) {
        through += volume_of(box);
        boxes.push_back({to_float(box.low), float(through / total), to_float(box.size()), copy->tag});
    }
    return boxes;
}

class Surveyor {
public:
    Surveyor(const Scene& scene, const MapVolume& volume, std::size_t voxels)
        : view_(scene.host_view()),
          filling_{{volume.chosen.data(), volume.chosen.size()}, volume.material},
          max_boxes_(clamp(kBoxesInAll / voxels, kMinBoxesPerVoxel, kMaxBoxesPerVoxel)) {
        const Detector& detector = scene.detector();
        for (const Volume& each : detector.volumes) {
            bool has = each.material == volume.material;
            for (std::uint32_t k = 0; k < each.placement_count && !has; ++k)
                has = has_material_[detector.placements[each.first_placement + k].volume];
            has_material_.push_back(has);
        }
    }

    /// Empty if the voxel has none of the material.
    std::vector<BirthBox> fit(std::vector<Part> parts, std::size_t voxel) const {
        Random random(0, 0, voxel);
        std::vector<BirthBox> best = boxes_of(parts);
        bool seen = false;
        for (int splits = 0; !best.empty(); ++splits) {
            const int found = probe(best, random, kProbes, kProbesWanted);
            seen = seen || found > 0;
            if (found == kProbesWanted || splits == kMaxSplits || parts.size() > max_boxes_) break;
            const std::size_t dropped = split(parts);
            if (dropped > 0) best = boxes_of(parts);
        }
        if (!best.empty() && !seen && probe(best, random, kLastProbes, 1) == 0) best.clear();
        return best;
    }

private:
    /// How many of `tries` points fall in the material, up to `enough`.
    int probe(const std::vector<BirthBox>& boxes, Random& random, int tries, int enough) const {
        int found = 0;
        for (Vec3 point{}; tries > 0 && found < enough; --tries)
            found += filling_.try_point<true>(view_, {boxes.data(), boxes.size()}, random, point) ? 1 : 0;
        return found;
    }

    /// Halves the long sides of each part. Returns how many of the halves it dropped, as certain to be empty.
    std::size_t split(std::vector<Part>& parts) const {
        std::vector<Part> halves;
        for (const Part& part : parts) {
            const std::size_t first = halves.size();
            halves.push_back(part);
            for (int axis = 0; axis < 3; ++axis) {
                if (2 * part.box.size()[axis] < max_abs(part.box.size())) continue;
                for (std::size_t i = first, end = halves.size(); i < end; ++i) {
                    halves.push_back(halves[i]);
                    halves[i].box.high[axis] = halves.back().box.low[axis] = part.box.centre()[axis];
                }
            }
        }
        parts = std::move(halves);
        return std::erase_if(parts, [this](const Part& part) { return is_empty(part); });
    }

    /// True if it lies wholly outside its placement, or wholly within a daughter that has none of the material.
    bool is_empty(const Part& part) const {
        const GeometryView& geometry = view_.geometry;
        const DVec3 centre = part.box.centre(), local = part.copy->from_world.point(centre);
        const auto radius = float(0.51 * length(part.box.size()) + kFloatError * max(max_abs(centre), max_abs(local)));
        if (!may_reach(geometry, geometry.volumes[part.copy->volume].shell, to_float(local), radius, true)) return true;

        Path path;
        Navigator<true> navigator(geometry, path);
        Vec3 unused{};
        navigator.locate(to_wide(centre), {0, 0, 1}, unused);
        if (navigator.volume == kNone) return false;
        bool within = filling_.chosen[geometry.world] != 0;
        for (std::uint32_t level = 0; level < navigator.depth; ++level) {
            const std::uint32_t volume = geometry.placements[path.placements[level]].volume;
            if (within && !has_material_[volume]) {
                return !may_reach(geometry, geometry.volumes[volume].shell, navigator.outer_position(level + 1).hi,
                                  radius, false);
            }
            within = within || filling_.chosen[volume] != 0;
        }
        return false;
    }

    SceneView view_;
    Filling filling_;
    std::size_t max_boxes_;
    std::vector<bool> has_material_;  ///< by volume, in itself or below
};

/// Pairs of a voxel and a copy whose box reaches it, sorted.
std::vector<std::pair<std::uint32_t, std::uint32_t>> overlaps(const MapVolume& volume, const MapGrid& grid) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
    for (std::uint32_t copy = 0; copy < volume.copies.size(); ++copy) {
        const Bounds box = intersection(volume.copies[copy].box, grid.box);
        if (volume_of(box) == 0) continue;
        for (std::uint32_t x = grid.layer_at(0, box.low.x); x <= grid.layer_at(0, box.high.x); ++x) {
            for (std::uint32_t y = grid.layer_at(1, box.low.y); y <= grid.layer_at(1, box.high.y); ++y) {
                for (std::uint32_t z = grid.layer_at(2, box.low.z); z <= grid.layer_at(2, box.high.z); ++z)
                    pairs.emplace_back(grid.voxel({x, y, z}), copy);
            }
        }
    }
    std::ranges::sort(pairs);
    return pairs;
}

}  // namespace

VoxelSurvey survey_voxels(const Scene& scene, const MapVolume& volume, const MapGrid& grid, int threads,
                          const Progress& progress) {
    const Surveyor surveyor(scene, volume, grid.size());
    const auto pairs = overlaps(volume, grid);
    std::vector<std::vector<BirthBox>> found(grid.size());
    make_cpu_backend(threads)->for_ranges(grid.size(), [&](std::size_t begin, std::size_t end) {
        auto pair = std::ranges::lower_bound(pairs, begin, {}, [](const auto& each) { return each.first; });
        for (std::size_t voxel = begin; voxel < end; ++voxel) {
            progress.check();
            const Bounds whole = grid.bounds_of(voxel);
            std::vector<Part> parts;
            for (; pair != pairs.end() && pair->first == voxel; ++pair) {
                const MapVolume::Copy& copy = volume.copies[pair->second];
                const Bounds box = intersection(whole, copy.box);
                // A face that lies on the voxel's own may poke through it by a rounding error.
                const auto is_thick = [&](int axis) {
                    return box.size()[axis] > 1e-4 * min(whole.size()[axis], copy.box.size()[axis]);
                };
                if (is_thick(0) && is_thick(1) && is_thick(2)) parts.push_back({box, &copy});
            }
            found[voxel] = surveyor.fit(std::move(parts), voxel);
        }
    });

    VoxelSurvey survey{.first_boxes = {0}};
    for (std::uint32_t voxel = 0; voxel < found.size(); ++voxel) {
        if (found[voxel].empty()) continue;
        survey.voxels.push_back(voxel);
        survey.boxes.insert(survey.boxes.end(), found[voxel].begin(), found[voxel].end());
        survey.first_boxes.push_back(std::uint32_t(survey.boxes.size()));
    }
    return survey;
}

}  // namespace lucerna
