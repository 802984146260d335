#include "view/first_sight.hpp"

#include <algorithm>
#include <map>

#include "core/random.hpp"

namespace lucerna::view {
namespace {

/// Of a wall that is seen through because it would hide the light.
constexpr float kGhostOpacity = 0.06f;
/// The first camera stands about this many diagonals of the focus away.
constexpr double kEyeDistance = 1.8;
/// How many points of the light, and how many hits, a view is judged by.
constexpr std::size_t kProbes = 120;

/// Calls `visit(volume, distance)` for each volume that a ray enters, while that returns true.
template <class Visit>
void for_each_entered(const Scene& scene, const Sightline& ray, Stretch stretch, const Visit& visit,
                      Visibility visibility = {}) {
    constexpr int kMaxCrossings = 200;
    const GeometryView geometry = scene.geometry().host_view();
    Path path{};
    SightWalk<true> walk(geometry, path);
    const auto goes_on = [&](std::uint32_t volume, std::uint32_t depth) {
        return !visibility.draws({path.placements, depth}) || visit(volume, walk.distance);
    };
    if (!walk.start(ray, stretch) || !goes_on(walk.navigator.volume, walk.navigator.depth)) return;
    for (int i = 0; i < kMaxCrossings && walk.fly() && walk.cross(); ++i) {
        // A ray may enter an envelope and its daughter at one boundary.
        for (std::uint32_t level = walk.step.beyond.kept; level + 1 < walk.navigator.depth; ++level) {
            if (!goes_on(geometry.placements[path.placements[level]].volume, level + 1)) return;
        }
        if (!goes_on(walk.navigator.volume, walk.navigator.depth)) return;
    }
}

template <class Item>
std::vector<Item> some_of(const std::vector<Item>& all, std::size_t most) {
    std::vector<Item> some;
    for (std::size_t i = 0; i < min(most, all.size()); ++i) some.push_back(all[i * all.size() / min(most, all.size())]);
    return some;
}

double quantile_of(std::vector<double> values, double fraction) {
    const auto at = values.begin() + std::ptrdiff_t(fraction * double(values.size() - 1));
    std::ranges::nth_element(values, at);
    return *at;
}

/// All but the outermost few.
Bounds box_of_most(const std::vector<DVec3>& points) {
    Bounds box;
    for (int axis = 0; axis < 3 && !points.empty(); ++axis) {
        std::vector<double> values(points.size());
        std::ranges::transform(points, values.begin(), [axis](DVec3 point) { return point[axis]; });
        box.low[axis] = quantile_of(values, 0.01);
        box.high[axis] = quantile_of(values, 0.99);
    }
    return box;
}

/// The roundest shape in the focus that holds nearly all the points.
void choose_shape(DefaultView& view, const std::vector<DVec3>& points) {
    const DVec3 half = 0.5 * view.focus.size();
    const auto holds = [&](int left_out) {
        double least = HUGE_VAL, most = 0;
        std::vector<double> radii(points.size());
        for (int axis = 0; axis < 3; ++axis) {
            if (axis == left_out) continue;
            least = min(least, half[axis]);
            most = max(most, half[axis]);
            for (std::size_t i = 0; i < points.size(); ++i)
                radii[i] += square((points[i] - view.focus.centre())[axis] / max(half[axis], 1e-9));
        }
        return most < 1.15 * least && quantile_of(radii, 0.99) < square(1.05);
    };
    for (const Axis axis : {Axis::x, Axis::y, Axis::z}) {
        if (!holds(int(axis))) continue;
        view.shape = DefaultView::Shape::cylinder;
        view.axis = axis;
    }
    if (holds(-1)) view.shape = DefaultView::Shape::sphere;
}

/// Sets the room from rays along each axis: a wall is where the nearer of them stop. It stays near the edge of the
/// focus, so that a cut takes away walls and not the detector. Returns the share of the rays that met something.
double find_walls(DefaultView& view, const Scene& scene, std::vector<DVec3> starts) {
    // Some rays start away from the light, to find the walls that a cathode or the like shades.
    const std::size_t lit = starts.size();
    Random random(0, 0, 0);
    while (starts.size() < 2 * lit) {
        DVec3& start = starts.emplace_back(view.focus.centre());
        for (int axis = 0; axis < 3; ++axis) start[axis] += 0.55 * view.focus.size()[axis] * (random.uniform() - 0.5);
    }
    const Clip clip{to_float(view.region.low), to_float(view.region.high)};
    double stopped = 0;
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        const double sign = side % 2 == 0 ? 1 : -1, size = view.focus.size()[axis];
        const double edge = sign * (sign > 0 ? view.focus.high : view.focus.low)[axis];
        std::vector<double> stops{edge};
        for (const DVec3 start : starts) {
            Sightline ray{to_wide(start), {}};
            ray.direction[axis] = float(sign);
            for_each_entered(scene, ray, clip.shorten(ray, {0, kInfinity}), [&](std::uint32_t volume, float distance) {
                if (view.looks[volume].opacity < 1) return true;
                ++stopped;
                if (const double at = sign * start[axis] + distance; at > edge - 0.2 * size) stops.push_back(at);
                return false;
            });
        }
        (sign > 0 ? view.room.high : view.room.low)[axis] = sign * (min(quantile_of(stops, 0.1), edge) - 0.015 * size);
    }
    return stopped / (6 * double(starts.size()));
}

/// The detector as it would be seen from one direction.
class Sight {
public:
    Sight(const DefaultView& view, const Scene& scene, DVec3 back)
        : view_(view),
          scene_(scene),
          back_(back),
          distance_(kEyeDistance * length(view.focus.size())),
          eye_(view.focus.centre() + distance_ * back),
          clip_{to_float(view.region.low), to_float(view.region.high)} {
        if (view.enclosed) view.cut_away(clip_, view.focus.centre(), back, distance_);
    }

    /// The opaque volumes that hide a point; nothing if it is cut away.
    std::optional<std::vector<std::uint32_t>> blockers(DVec3 point) const {
        if (clip_.cuts(to_float(point))) return std::nullopt;
        const Sightline ray{to_wide(point), to_float(normalize(eye_ - point))};
        std::vector<std::uint32_t> found;
        for_each_entered(scene_, ray, clip_.shorten(ray, {0, kInfinity}), [&](std::uint32_t volume, float) {
            const Look& look = view_.looks[volume];
            const std::uint32_t kind = view_.namesakes[volume];
            if (look.opacity >= 1 && std::ranges::count(found, kind) == 0) found.push_back(kind);
            return true;
        });
        return found;
    }

    /// What is hidden counts for something, since its walls can be seen through.
    double clarity(DVec3 point) const {
        const auto found = blockers(point);
        return !found ? 0 : 1 / (1 + 0.6 * double(found->size()));
    }

    /// The share of a wide picture that the focus would cover.
    double fill() const {
        constexpr double kAspect = 1.6;
        const DVec3 size = view_.focus.size();
        const Projection lens = projection();
        double area = 0, width = 0, height = 0;
        for (int axis = 0; axis < 3; ++axis) {
            area += std::fabs(back_[axis]) * size[(axis + 1) % 3] * size[(axis + 2) % 3];
            width += std::fabs(lens.right[axis]) * size[axis];
            height += std::fabs(lens.up[axis]) * size[axis];
        }
        return area / (kAspect * square(max(height, width / kAspect)) + 1e-30);
    }

    Projection projection() const {
        constexpr int kSide = 100;
        DVec3 up{};
        up[int(view_.up)] = 1;
        const DVec3 right = normalize(cross(up, back_));
        return {to_wide(eye_),
                to_float(right),
                to_float(cross(back_, right)),
                to_float(-back_),
                float(1 / kEyeDistance / kSide),
                false,
                kSide,
                kSide};
    }
    const Clip& clip() const { return clip_; }

private:
    const DefaultView& view_;
    const Scene& scene_;
    DVec3 back_;
    double distance_;
    DVec3 eye_;
    Clip clip_;
};

/// What a picture should show. The points of hits lie just in front of their sensors.
struct Probes {
    std::vector<DVec3> sources, light;
    std::vector<PilotLight::Arrival> hits;
};

/// Of some three-quarter views, the one that best shows the sources, the light and the faces of the lit sensors.
DVec3 best_direction(const DefaultView& view, const Scene& scene, const Probes& probes) {
    DVec3 best{};
    double best_score = -HUGE_VAL;
    for (const auto& [elevation, handicap] : {std::pair{22.0, 0.0}, {42.0, 0.1}, {-18.0, 0.25}}) {
        for (const double azimuth : {35, 55, 125, 145, 215, 235, 305, 325}) {
            const double rise = elevation * kPi / 180, turn = azimuth * kPi / 180;
            DVec3 back{};
            back[int(view.up)] = std::sin(rise);
            back[(int(view.up) + 1) % 3] = std::cos(rise) * std::cos(turn);
            back[(int(view.up) + 2) % 3] = std::cos(rise) * std::sin(turn);
            const Sight sight(view, scene, back);
            double score = 0.9 * sight.fill() - handicap;
            for (const DVec3 point : probes.sources)
                score += 0.4 * sight.clarity(point) / double(probes.sources.size());
            for (const DVec3 point : probes.light) score += 0.4 * sight.clarity(point) / double(probes.light.size());
            for (const auto& [point, direction] : probes.hits)
                score += 1.5 * sight.clarity(point) * clamp(0.3 - dot(direction, back), 0.0, 1.0) /
                         double(probes.hits.size());
            if (score <= best_score) continue;
            best = back;
            best_score = score;
        }
    }
    return best;
}

/// Makes see-through each kind of volume that would hide a good share of the light or of the hits.
void see_through_blockers(DefaultView& view, const Sight& sight, const Probes& probes) {
    const double most_hidden = view.enclosed ? 0.22 : 0.08;
    std::vector<DVec3> hits(probes.hits.size());
    std::ranges::transform(probes.hits, hits.begin(), &PilotLight::Arrival::position);
    std::vector<bool> hides(view.looks.size());
    for (const std::vector<DVec3>& points : {probes.light, hits}) {
        std::map<std::uint32_t, double> hidden;
        for (const DVec3 point : points) {
            for (const std::uint32_t kind : sight.blockers(point).value_or(std::vector<std::uint32_t>()))
                ++hidden[kind];
        }
        for (const auto& [kind, count] : hidden)
            hides[kind] = hides[kind] || count > most_hidden * double(points.size());
    }
    for (std::size_t volume = 0; volume < view.looks.size(); ++volume) {
        Look& look = view.looks[volume];
        if (hides[view.namesakes[volume]] && !look.is_sensor) look.opacity = min(look.opacity, kGhostOpacity);
    }
}

}  // namespace

void suit_to_light(DefaultView& view, const Scene& scene, std::span<const DVec3> lights, const PilotLight& light) {
    // With fewer sensors, a cut would take too many of them away.
    constexpr std::size_t kManySensors = 24;
    const auto outside = [&](DVec3 point) { return !view.region.contains(point); };
    std::vector<DVec3> points = light.ends, on_the_way = light.on_the_way;
    std::erase_if(on_the_way, outside);
    points.insert(points.end(), on_the_way.begin(), on_the_way.end());
    std::erase_if(points, outside);
    if (on_the_way.empty()) return;

    const std::vector<Sensor>& sensors = scene.sensors().list();
    const Bounds lit = box_of_most(points);
    Bounds focus;
    for (const Sensor& sensor : sensors) focus.add(scene.geometry().bounds(sensor.volume).transformed(sensor.pose));
    // Sensors that surround the light are the detector's outline, and the little that slips past them is not.
    const auto held = std::ranges::count_if(points, [&](DVec3 point) { return focus.contains(point); });
    const bool surrounded = double(held) > 0.8 * double(points.size());
    if (!surrounded) focus.add(lit);
    Probes probes{{lights.begin(), lights.end()}, some_of(on_the_way, kProbes), some_of(light.hits, kProbes)};
    std::erase_if(probes.sources,
                  [&](DVec3 source) { return outside(source) || (surrounded && !focus.contains(source)); });
    for (const DVec3 source : probes.sources) focus.add(source);
    // A few sensors say little of a detector's extent.
    const bool outlined = sensors.size() >= kManySensors || length(focus.size()) > 0.25 * length(view.focus.size());
    if (!outlined) return;
    if (sensors.size() >= kManySensors) view.focus = focus;
    for (auto& [position, direction] : probes.hits) position = position - 2e-4 * length(focus.size()) * direction;

    points = some_of(points, surrounded ? 0 : 2000);
    for (std::size_t row = 0; row < sensors.size(); row += 1 + sensors.size() / 2000)
        points.push_back(sensors[row].position);
    if (sensors.size() >= kManySensors) choose_shape(view, points);
    const double walled = find_walls(view, scene, probes.light);
    const auto volume = [](const Bounds& box) { return box.size().x * box.size().y * box.size().z; };
    const bool many = sensors.size() >= kManySensors || sensors.empty();
    // Sensors all round the light hide it as a wall would, even with gaps between them.
    Bounds seen;
    for (const PilotLight::Arrival& hit : light.hits) seen.add(hit.position);
    const bool shell =
        surrounded && !seen.empty() && volume(seen) > 0.6 * volume(view.focus) && light.hits.size() > kProbes;
    view.enclosed = many && light.escaped < 0.3 && (walled > 0.7 || shell) && volume(lit) > 0.02 * volume(view.focus);
    for (const DVec3 source : probes.sources)
        view.room.add(intersection(Bounds{source, source}.padded(0.01 * length(focus.size())), view.focus));
    if (view.enclosed) view.region = intersection(view.region, view.focus.padded(0.035 * length(view.focus.size())));
    if (!view.enclosed && length(view.region.size()) < 1.4 * length(view.focus.size())) view.focus = view.region;

    view.towards_eye = best_direction(view, scene, probes);
    const Sight sight(view, scene, view.towards_eye);
    see_through_blockers(view, sight, probes);
    colour_materials(scene, volumes_in_sight(scene, sight.projection(), sight.clip(), view.looks), view.looks);
}

std::vector<std::uint32_t> volumes_in_sight(const Scene& scene, const Projection& projection, const Clip& clip,
                                            std::span<const Look> looks, Visibility visibility) {
    constexpr int kRays = 700;
    constexpr double kLeastRays = 1.5;
    std::map<std::uint32_t, double> cover;
    std::vector<double> by_material(scene.detector().materials.size());
    const auto material = [&](std::uint32_t volume) { return scene.detector().volumes[volume].material; };
    for (int i = 0; i < kRays; ++i) {
        const Sightline ray = projection.ray(std::fmod(0.618034f * float(i), 1.0f) * float(projection.width),
                                             (float(i) + 0.5f) / kRays * float(projection.height));
        const Stretch stretch = clip.shorten(ray, whole_ray(projection));
        for_each_entered(
            scene, ray, stretch,
            [&](std::uint32_t volume, float distance) {
                const Look& look = looks[volume];
                if (distance == stretch.begin && (stretch.plane < 0 || look.opacity < 1)) return true;
                if (!look.is_sensor && look.opacity > 0) {
                    cover[volume] += look.opacity;
                    by_material[material(volume)] += min(3 * look.opacity, 1.0f);
                }
                return look.opacity < 1;
            },
            visibility);
    }
    std::vector<std::uint32_t> volumes;
    for (const auto& entry : cover) {
        if (by_material[material(entry.first)] >= kLeastRays) volumes.push_back(entry.first);
    }
    std::ranges::stable_sort(volumes, std::greater{}, [&](std::uint32_t volume) {
        return std::pair(by_material[material(volume)], cover[volume]);
    });
    return volumes;
}

}  // namespace lucerna::view
