#include "reference.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lucerna::test {
namespace {

/// Takes a point off any seam that it lies exactly on, where it would belong to neither side.
constexpr DVec3 kNudge{3.1e-10, 4.3e-10, 5.9e-10};

/// The function of a cone goes as the square of the distance from its apex, so the navigator's tolerance of 1e-9 mm
/// rounds off an apex by about sqrt(1e-9 mm * size).
constexpr double kApexBlur = 1e-3;  // mm

double uniform(std::mt19937& random, double low = 0, double high = 1) {
    return low + (high - low) * double(random()) * 0x1p-32;
}

DVec3 any_direction(std::mt19937& random) {
    const double z = uniform(random, -1, 1), phi = uniform(random, 0, kTwoPi), r = std::sqrt(1 - z * z);
    return {r * std::cos(phi), r * std::sin(phi), z};
}

bool same_place(const Crossing& a, const Crossing& b) { return a.volume == b.volume && a.placement == b.placement; }

DVec3 gradient(const Implicit& surface, DVec3 p) {
    constexpr double kStep = 0x1p-7;
    DVec3 slopes{};
    for (int axis = 0; axis < 3; ++axis) {
        const DVec3 step = kStep * Affine{}.rows[axis];
        slopes[axis] = (surface.value(p + step) - surface.value(p - step)) / (2 * kStep);
    }
    return slopes;
}

template <class F>
void add_quadratic_roots(const F& f, double middle, double reach, std::vector<double>& roots) {
    const double before = f(middle - reach), c = f(middle), after = f(middle + reach);
    const double a = (before + after) / 2 - c, b = (after - before) / 4, discriminant = b * b - a * c;
    if (discriminant < 0) return;
    const double q = -(b + std::copysign(std::sqrt(discriminant), b));
    if (a != 0) roots.push_back(middle + reach * q / a);
    if (q != 0) roots.push_back(middle + reach * c / q);
}

/// Samples finely, adds the turning points among the samples, and bisects each change of sign.
template <class F>
void add_sampled_roots(const F& f, double low, double high, std::vector<double>& roots) {
    constexpr int kSteps = 200;
    std::vector<DVec2> samples;
    for (int i = 0; i <= kSteps; ++i) {
        const double t = std::lerp(low, high, double(i) / kSteps);
        samples.push_back({t, f(t)});
    }
    for (int i = 1; i < kSteps; ++i) {
        const double rise = samples[i].y - samples[i - 1].y;
        if (rise * (samples[i + 1].y - samples[i].y) > 0 || rise * samples[i].y > 0) continue;
        double a = samples[i - 1].x, b = samples[i + 1].x;
        for (int round = 0; round < 30; ++round) {
            const double left = std::lerp(a, b, 0.45), right = std::lerp(a, b, 0.55);
            ((f(left) < f(right)) == (rise > 0) ? a = left : b = right);
        }
        samples.push_back({a, f(a)});
    }
    std::ranges::sort(samples, {}, &DVec2::x);
    for (std::size_t i = 1; i < samples.size(); ++i) {
        const bool negative = samples[i - 1].y < 0;
        if (negative == (samples[i].y < 0)) continue;
        double a = samples[i - 1].x, b = samples[i].x;
        for (int round = 0; round < 36; ++round) ((f((a + b) / 2) < 0) == negative ? a : b) = (a + b) / 2;
        roots.push_back(a);
    }
}

/// Moves a point onto all of the surfaces by Newton's method, each along what the earlier ones leave free.
DVec3 settle(DVec3 p, const std::vector<const Implicit*>& surfaces) {
    for (int round = 0; round < 6; ++round) {
        std::vector<DVec3> fixed;
        for (const Implicit* surface : surfaces) {
            const DVec3 slope = gradient(*surface, p);
            DVec3 free = slope;
            for (const DVec3 axis : fixed) free = free - dot(free, axis) * axis;
            if (!(length(free) > 1e-3 * length(slope))) continue;
            p = p - surface->value(p) / dot(free, slope) * free;
            fixed.push_back(normalize(free));
        }
    }
    return p;
}

std::string listed(const std::vector<Crossing>& crossings) {
    std::string text;
    for (const Crossing& c : std::span(crossings).first(min<std::size_t>(crossings.size(), 12)))
        text += fmt::format(" {:.7f}:{}", c.distance, std::int32_t(c.volume));
    return text;
}

}  // namespace

Reference::Reference(const Detector& detector, DVec3 centre, double radius)
    : detector_(detector), centre_(centre), radius_(radius) {
    add_volume(detector.world, {});
}

void Reference::add_volume(std::uint32_t index, const Affine& pose) {
    const Volume& volume = detector_.volumes[index];
    add_surfaces(detector_, volume.solid, pose, surfaces_);
    for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
        add_volume(detector_.placements[i].volume, pose * detector_.placements[i].pose);
    }
}

Crossing Reference::locate(DVec3 point) const {
    if (!inside(detector_, detector_.volumes[detector_.world].solid, point)) return {0, kNone, kNone};
    Crossing found{0, detector_.world, kNone};
    for (std::uint32_t left = detector_.volumes[found.volume].placement_count; left-- > 0;) {
        const std::uint32_t index = detector_.volumes[found.volume].first_placement + left;
        const Placement& placement = detector_.placements[index];
        const DVec3 local = placement.pose.inverse().point(point);
        if (!inside(detector_, detector_.volumes[placement.volume].solid, local)) continue;
        found = {0, placement.volume, index};
        point = local;
        left = detector_.volumes[found.volume].placement_count;
    }
    return found;
}

std::vector<double> Reference::roots(const Ray& ray) const {
    const double middle = dot(centre_ - ray.origin, ray.direction), end = range(ray);
    std::vector<double> roots{0, end};
    for (const Implicit& surface : surfaces_) {
        const auto along = [&](double t) { return surface.value(ray.origin + t * ray.direction); };
        if (surface.quadratic) {
            add_quadratic_roots(along, middle, radius_, roots);
        } else {
            add_sampled_roots(along, middle - radius_, middle + radius_, roots);
        }
    }
    std::erase_if(roots, [&](double t) { return !(t >= 0 && t <= end); });
    std::ranges::sort(roots);
    return roots;
}

std::vector<Crossing> Reference::trace(const Ray& ray) const {
    const std::vector<double> cuts = roots(ray);
    std::vector<Crossing> crossings;
    for (std::size_t i = 1; i < cuts.size(); ++i) {
        if (cuts[i] - cuts[i - 1] < 1e-8) continue;
        Crossing here = locate(ray.origin + (cuts[i - 1] + cuts[i]) / 2 * ray.direction + kNudge);
        here.distance = crossings.empty() ? 0 : cuts[i - 1];
        if (crossings.empty() || !same_place(here, crossings.back())) crossings.push_back(here);
    }
    return crossings;
}

std::vector<const Implicit*> Reference::nearest_surfaces(DVec3 point, std::size_t count) const {
    std::vector<std::pair<double, const Implicit*>> ranked;
    for (const Implicit& surface : surfaces_) {
        const double distance = std::fabs(surface.value(point)) / length(gradient(surface, point));
        if (std::isfinite(distance)) ranked.emplace_back(distance, &surface);
    }
    std::ranges::sort(ranked);
    std::vector<const Implicit*> nearest;
    for (std::size_t i = 0; i < min(count, ranked.size()); ++i) nearest.push_back(ranked[i].second);
    return nearest;
}

Ray Reference::any_ray(std::mt19937& random) const {
    const DVec3 direction = any_direction(random);
    return {centre_ + uniform(random, 0, 0.3) * radius_ * any_direction(random) - radius_ * direction, direction};
}

Ray Reference::aim(std::mt19937& random) const {
    Ray ray{};
    std::vector<Crossing> crossings;
    for (int attempt = 0; attempt < 8 && crossings.size() < 2; ++attempt) {
        ray = any_ray(random);
        crossings = trace(ray);
    }
    if (crossings.size() < 2 || random() % 8 == 0) return ray;

    const DVec3 hit = ray.origin + crossings[1 + random() % (crossings.size() - 1)].distance * ray.direction;
    const std::vector<const Implicit*> surfaces = nearest_surfaces(hit, 1 + random() % 4);
    const DVec3 target = settle(hit, surfaces);
    const DVec3 normal = normalize(gradient(*surfaces.front(), target));
    DVec3 direction = any_direction(random);
    const auto way = random() % 6;
    if (way == 0) direction = (random() % 2 == 0 ? 1.0 : -1.0) * Affine{}.rows[random() % 3];
    if (way == 1 || way == 2) direction = normalize(cross(normal, direction));
    if (way == 3) direction = normalize(cross(normal, gradient(*surfaces.back(), target) + 1e-12 * direction));
    if (way <= 3 && random() % 2 == 0) {
        direction = normalize(direction + std::pow(10.0, -uniform(random, 3, 9)) * any_direction(random));
    }
    // The navigator takes a float direction, so this is the very line that it starts on.
    direction = to_double(to_float(direction));
    const double back = random() % 4 == 0 ? std::pow(10.0, -uniform(random, 0, 6)) : uniform(random, 0, radius_);
    const Ray aimed{target - (random() % 16 == 0 ? 0 : back) * direction, direction};
    return length(aimed.origin - centre_) < 2 * radius_ ? aimed : ray;
}

bool Reference::comes_near(const Crossing& place, DVec3 point, double margin) const {
    if (same_place(locate(point + kNudge), place)) return true;
    std::mt19937 random(1);
    const auto holds = [&](DVec3 p) { return same_place(locate(p), place); };
    for (int attempt = 0; attempt < 60; ++attempt) {
        if (holds(point + margin * any_direction(random))) return true;
    }
    // A sharp wedge is missed by points, but not by lines.
    for (int attempt = 0; attempt < 200; ++attempt) {
        const DVec3 direction = any_direction(random);
        const Ray line{point + margin * (any_direction(random) - direction), direction};
        const std::vector<double> cuts = roots(line);
        for (std::size_t i = 1; i < cuts.size() && cuts[i] < 2 * margin; ++i) {
            if (cuts[i] - cuts[i - 1] > 1e-10 && holds(line.origin + (cuts[i - 1] + cuts[i]) / 2 * direction)) {
                return true;
            }
        }
    }
    return false;
}

bool Reference::near_apex(DVec3 point) const {
    return std::ranges::any_of(surfaces_, [&](const Implicit& surface) {
        const DVec3 aside = point + DVec3{1, 1, 1};
        return std::fabs(surface.value(point)) < 1e-4 * std::fabs(surface.value(aside)) &&
               length(gradient(surface, point)) < 1e-2 * length(gradient(surface, aside));
    });
}

std::string Reference::judge(const Ray& ray, const Trace& found) const {
    const std::vector<Crossing> expected = trace(ray);
    const std::vector<Crossing>& crossings = found.crossings;
    const auto fault = [&](const std::string& what) {
        const DVec3 o = ray.origin, d = ray.direction;
        return fmt::format("{}\n  ray {{{{{}, {}, {}}}, {{{}, {}, {}}}}}\n  navigator{}\n  reference{}", what, o.x, o.y,
                           o.z, d.x, d.y, d.z, listed(crossings), listed(expected));
    };
    if (found.lost || found.recoveries > 0) return fault("the navigator went astray");
    if (crossings.back().volume != kNone) return fault("the ray did not leave the world");

    const auto near = [&](const Crossing& place, double t) {
        const DVec3 point = ray.origin + t * ray.direction;
        const double margin = 0x1p-19 * max(t, 10.0);
        return t >= range(ray) || comes_near(place, point, margin) ||
               (near_apex(point) && comes_near(place, point, margin + kApexBlur));
    };
    // Both volumes must be at each crossing, so that no seam passes for a face.
    std::vector<double> cuts{range(ray)};
    for (std::size_t i = 0; i < crossings.size(); ++i) {
        const double t = crossings[i].distance;
        cuts.push_back(t);
        if (!near(crossings[i], t) || (i > 0 && !near(crossings[i - 1], t))) {
            return fault(fmt::format("there is no such boundary at {}", t));
        }
    }
    for (const Crossing& crossing : expected) cuts.push_back(crossing.distance);
    std::ranges::sort(cuts);
    for (std::size_t i = 1, at = 0; i < cuts.size(); ++i) {
        const double t = (cuts[i - 1] + cuts[i]) / 2;
        while (at + 1 < crossings.size() && crossings[at + 1].distance <= t) ++at;
        if (!near(crossings[at], t)) return fault(fmt::format("the volume is wrong at {}", t));
    }
    return {};
}

}  // namespace lucerna::test
