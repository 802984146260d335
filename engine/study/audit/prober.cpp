#include "study/audit/prober.hpp"

#include "core/random.hpp"
#include "geometry/navigator.hpp"

namespace lucerna::auditing {
namespace {

/// Each solid of the world by itself, in a box that is far larger than all of them.
Detector bare_solids(const Survey& survey, std::vector<std::uint32_t>& holders) {
    const Detector& detector = survey.detector;
    Detector bare{.solids = detector.solids};
    const auto room = std::uint32_t(bare.solids.size());
    double reach = 1;
    for (std::uint32_t index = 0; index < detector.volumes.size(); ++index) {
        const std::uint32_t solid = detector.volumes[index].solid;
        if (survey.geometry.copies(index) == 0 || holders[solid] != kNone) continue;
        reach = max(reach, survey.geometry.bounds(index).reach());
        bare.placements.push_back({.volume = std::uint32_t(bare.volumes.size())});
        bare.volumes.push_back({.solid = solid});
        holders[solid] = std::uint32_t(bare.volumes.size());
        bare.volumes.push_back(
            {.solid = room, .first_placement = std::uint32_t(bare.placements.size() - 1), .placement_count = 1});
    }
    const double half = min(64 * reach, 0.999 * kLargestCoordinate);
    bare.solids.push_back({.shape = shapes::Box{{half, half, half}}});

    // No ray is followed in this world; it is there to have the boxes compiled.
    const auto count = std::uint32_t(bare.placements.size());
    for (std::uint32_t i = 0; i < count; ++i) {
        bare.placements.push_back({.volume = 2 * i + 1, .pose = Affine::translation({3 * half * i, 0, 0})});
    }
    bare.world = std::uint32_t(bare.volumes.size());
    bare.volumes.push_back({.solid = room, .first_placement = count, .placement_count = count});
    return bare;
}

/// A navigator that takes one volume for the world.
class Walker {
public:
    Walker(const GeometryView& view, DVec3 point, DVec3 direction = {0, 0, 1}) : view_(view) {
        navigator_.locate(to_wide(point), to_float(direction), unused_);
    }

    Location location() const {
        if (navigator_.volume == kNone) return {{kNone, kNone}, kNone};
        return {{navigator_.volume, navigator_.placement()}, navigator_.depth > 0 ? path_.placements[0] : kNone};
    }

    /// Goes through the next boundary, if there is one within `limit`.
    std::optional<Face> cross(double limit) {
        if (navigator_.volume == kNone) return std::nullopt;
        const Step step = navigator_.fly(float(limit));
        if (step.arrival != Arrival::boundary) return std::nullopt;
        const DVec3 normal = to_double(navigator_.outer_vector(step.normal));
        const DVec3 point = to_double(navigator_.outer_position());
        navigator_.cross(step.beyond, unused_);
        return Face{step.distance, point, normal, location().daughter};
    }

private:
    GeometryView view_;
    Path path_;
    Navigator<true> navigator_{view_, path_};
    Vec3 unused_{};
};

}  // namespace

Prober::Prober(const Survey& survey)
    : survey_(survey), holders_(survey.detector.solids.size(), kNone), bare_(bare_solids(survey, holders_)) {}

GeometryView Prober::within(std::uint32_t mother) const {
    GeometryView view = survey_.geometry.host_view();
    view.world = mother;
    return view;
}

GeometryView Prober::around(std::uint32_t volume) const {
    GeometryView view = bare_.host_view();
    view.world = holders_[survey_.detector.volumes[volume].solid];
    return view;
}

Location Prober::locate(std::uint32_t mother, DVec3 point) const { return Walker(within(mother), point).location(); }

std::optional<Face> Prober::next_face(std::uint32_t mother, DVec3 point, DVec3 direction, double limit) const {
    return Walker(within(mother), point, direction).cross(limit);
}

bool Prober::contains(std::uint32_t volume, DVec3 point) const {
    return Walker(around(volume), point).location().daughter != kNone;
}

double Prober::distance(std::uint32_t volume, DVec3 point, DVec3 direction) const {
    Walker walker(around(volume), point, direction);
    const std::optional<Face> face = walker.cross(kInfinity);
    return face && walker.location().deepest.volume != kNone ? face->distance : HUGE_VAL;
}

std::vector<SurfacePoint> Prober::surface_points(std::uint32_t volume, std::size_t count) const {
    constexpr std::size_t kMaxRaysEach = 8;
    const Bounds& box = survey_.geometry.bounds(volume);
    std::vector<SurfacePoint> points;
    if (!(survey_.thickness(volume) > 0)) return points;

    // The lines are isotropic once the box is made a cube, so the ends of a wire and the rim of a foil get their
    // fraction.
    const auto stretched = [size = box.size()](DVec3 v) { return DVec3{v.x * size.x, v.y * size.y, v.z * size.z}; };
    for (std::size_t ray = 0; ray < 64 + kMaxRaysEach * count && points.size() < count; ++ray) {
        Random random(0, 0, ray);
        random.refill();
        const DVec3 through = stretched({random.uniform() - 0.5, random.uniform() - 0.5, random.uniform() - 0.5});
        const float cos_theta = 2 * random.uniform() - 1;
        const DVec3 back = 2.0 * stretched(to_double(polar_direction(cos_theta, random.uniform())));
        Walker walker(around(volume), box.centre() + through + back, -normalize(back));
        while (const std::optional<Face> face = walker.cross(2 * length(back))) {
            if (walker.location().deepest.volume == kNone || points.size() > count + 16) break;
            points.push_back({face->point, face->daughter != kNone ? face->normal : -face->normal});
        }
    }
    return points;
}

}  // namespace lucerna::auditing
