// Overlaps, gaps and contacts, from points on the surface of each placement within its logical mother.
#include <algorithm>

#include <fmt/format.h>

#include "study/audit/prober.hpp"
#include "study/audit/search.hpp"

namespace lucerna::auditing {
namespace {

constexpr double kPointBudget = 400'000;  // in all
constexpr double kMaxPoints = 4000, kMinPoints = 4;
constexpr std::size_t kEnoughForContacts = 100;

/// In mm. A thinner overlap is a contact, which a ray passes straight through; a thinner gap is taken for rounding.
constexpr double kHairline = 1e-4;
constexpr double kGraveOverlap = 0.1;  // mm
/// The faces of a gap are parallel to within this, in radians. It keeps out the cusp where a wire lies on a plane.
constexpr double kParallel = 2e-5;
constexpr int kMaxMeasurements = 24;  // of one overlap's depth

/// A part is thin if it is this many times longer than it is thick.
constexpr double kSlender = 20;
constexpr std::size_t kMaxSweeps = 48;
constexpr int kMaxFacesSwept = 64;

/// An overlap or a gap between two logical volumes in one mother, where it is greatest.
struct Flaw {
    std::uint32_t mother, placement;
    std::uint32_t other;  ///< a placement, or kNone for the mother's own surface
    double size = 0;
    DVec3 point{};  ///< in the mother's coordinates
    int measurements = 0;
    std::size_t first_sample = 0;
    bool confirmed = false;  ///< a gap was seen at two points of the solid
};

class GeometrySearch {
public:
    GeometrySearch(Survey& survey, Contacts& contacts)
        : survey_(survey), detector_(survey.detector), contacts_(contacts), prober_(survey) {}

    std::string run(Progress& progress, double effort) {
        plan(effort);
        progress.start(std::uint64_t(planned_points_));
        contacts_.fine.assign(detector_.placements.size(), false);
        std::size_t placements = 0, visited = 0, total = 0, fewest = SIZE_MAX, most = 0;
        double owed = 0;
        for (const auto& [mother, fraction] : fractions_) {
            const Volume& volume = detector_.volumes[mother];
            for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
                progress.check();
                ++placements;
                owed += fraction;
                if (owed < kMinPoints) continue;
                const auto count = std::size_t(owed);
                owed -= double(count);
                search(mother, i, count, visited++);
                progress.add(count);
                total += count;
                fewest = min(fewest, count);
                most = max(most, count);
            }
        }
        report(overlaps_, &GeometrySearch::report_overlap);
        report(gaps_, &GeometrySearch::report_gap);
        if (visited == 0) return "The world has no daughters, so nothing can overlap.";
        return fmt::format(
            "Overlaps and gaps were sampled at {} points on {} placements ({} each); a small one can be missed.", total,
            visited == placements ? fmt::format("all {}", visited) : fmt::format("{} of the {}", visited, placements),
            most <= fewest + 1 ? fmt::to_string(fewest) : fmt::format("{} to {}", fewest, most));
    }

private:
    /// By the mother's name, since the cells of a replica share one; then the two volumes' names, likewise.
    using Flaws = std::map<std::array<std::string_view, 3>, Flaw>;

    /// Relative to the usual. It rises where the daughters' boxes pile up, as those of slanting wires do.
    double cost_of_point(std::uint32_t mother) const {
        constexpr double kBoxesPerUnit = 16;
        const auto capacity = [](const Bounds& box) {
            return box.empty() ? 0 : box.size().x * box.size().y * box.size().z;
        };
        const Volume& volume = detector_.volumes[mother];
        Bounds all;
        double sum = 0;
        for (const Placement& placed :
             std::span(detector_.placements).subspan(volume.first_placement, volume.placement_count)) {
            const Bounds box = survey_.geometry.bounds(placed.volume).transformed(placed.pose);
            all.add(box);
            sum += capacity(box);
        }
        return sum > 0 ? max(1.0, sum / capacity(all) / kBoxesPerUnit) : 1;
    }

    /// Shares out the points. Those in a crowded mother, which are mostly alike, get fewer each.
    void plan(double effort) {
        double weights = 0;
        for (std::uint32_t index = 0; index < detector_.volumes.size(); ++index) {
            const double count = detector_.volumes[index].placement_count;
            if (survey_.geometry.copies(index) == 0 || count == 0) continue;
            fractions_.emplace_back(index, 1 / std::sqrt(count));
            weights += std::sqrt(count);
        }
        for (auto& [mother, fraction] : fractions_) {
            fraction = effort * min(kMaxPoints, kPointBudget * fraction / (weights * cost_of_point(mother)));
            planned_points_ += fraction * detector_.volumes[mother].placement_count;
        }
    }

    void search(std::uint32_t mother, std::uint32_t placement, std::size_t count, std::size_t turn) {
        const Placement& placed = detector_.placements[placement];
        // A solid that is met again gets a larger stock of points, and each placement takes other ones from it.
        Stock& stock = stocks_[detector_.volumes[placed.volume].solid];
        stock.demand += count;
        const std::size_t wanted = max(count, min<std::size_t>(stock.demand, 512));
        if (wanted > stock.asked) {
            stock.asked = max(wanted, 2 * stock.asked);
            stock.points = prober_.surface_points(placed.volume, stock.asked);
        }
        const Affine to_world = survey_.pose(mother);
        count = min(count, stock.points.size());
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t sample = (turn * count + i) % stock.points.size();
            const SurfacePoint& local = stock.points[sample];
            probe(mother, placement, {placed.pose.point(local.point), placed.pose.vector(local.normal)}, sample,
                  to_world);
            if (i < min(count / 4 + 1, kMaxSweeps)) sweep(mother, placement, local, i);
        }
        if (count >= kEnoughForContacts) contacts_.fine[placement] = true;
    }

    /// Points would seldom fall where two thin parts cross. So a ray runs along the outside of a thin one, and each
    /// daughter that it enters is tried.
    void sweep(std::uint32_t mother, std::uint32_t placement, const SurfacePoint& local, std::size_t turn) {
        const Placement& placed = detector_.placements[placement];
        const Bounds& box = survey_.geometry.bounds(placed.volume);
        const DVec3 size = box.size();
        std::array axes{0, 1, 2};
        std::ranges::sort(axes, std::greater{}, [&](int axis) { return size[axis]; });
        const auto is_long = [&](int axis) { return size[axis] > kSlender * size[axes[2]]; };
        const int axis = turn % 2 == 1 && is_long(axes[1]) ? axes[1] : axes[0];
        if (!is_long(axis) || std::fabs(local.normal[axis]) > 0.5) return;
        DVec3 along{};
        along[axis] = 1;
        along = normalize(along - local.normal[axis] * local.normal);

        const DVec3 normal = placed.pose.vector(local.normal), direction = placed.pose.vector(along);
        DVec3 point = placed.pose.point(local.point + (box.low[axis] - local.point[axis]) / along[axis] * along);
        const double clearance = 8 * touch_tolerance(float(max_abs(point) + box.reach())),
                     onward = 10 * (clearance + kHairline);
        point = point + clearance * normal;
        double left = size[axis] / along[axis];
        for (int faces = 0; faces < kMaxFacesSwept && left > 0; ++faces) {
            const std::optional<Face> face = prober_.next_face(mother, point + onward * direction, direction, left);
            if (!face) return;
            point = face->point;
            left -= face->distance + onward;
            if (face->daughter == kNone || face->daughter == placement) continue;
            try_overlap(mother, placement, face->daughter,
                        {point + onward * direction - (clearance + kHairline) * normal, normal});
        }
    }

    void probe(std::uint32_t mother, std::uint32_t placement, const SurfacePoint& at, std::size_t sample,
               const Affine& to_world) {
        const double size = survey_.geometry.bounds(detector_.placements[placement].volume).reach();
        const double clearance = 8 * touch_tolerance(float(max_abs(at.point) + size));
        const DVec3 outside = at.point + clearance * at.normal, deep = at.point - kHairline * at.normal;
        const Location beyond = prober_.locate(mother, outside);
        const Location within = prober_.locate(mother, at.point - clearance * at.normal);

        if (within.daughter != placement) {
            if (within.daughter != kNone || within.deepest.volume == kNone) {
                try_overlap(mother, placement, within.daughter, {deep, at.normal});
            }
        } else if (beyond.daughter != kNone && beyond.daughter != placement) {
            try_overlap(mother, placement, beyond.daughter, {deep, at.normal});
        } else if (beyond.deepest.volume == mother) {
            try_gap(mother, placement, {outside, at.normal}, clearance, sample);
        }

        // A point outside the mother is seen when the mother's own surface is searched.
        if (within.daughter != placement || beyond.daughter == placement || beyond.deepest.volume == kNone) return;
        const Finding::Place place{to_world.point(at.point), 2 * size};
        if (contacts_.pairs.try_emplace({within.deepest, beyond.deepest}, place).second) {
            contacts_.pairs.try_emplace({beyond.deepest, within.deepest}, place);
        }
    }

    Flaw& flaw(Flaws& flaws, std::uint32_t mother, std::uint32_t placement, std::uint32_t other) {
        const std::string_view a = survey_.name(survey_.volume_of(placement));
        const std::string_view b = other == kNone ? "" : survey_.name(survey_.volume_of(other));
        return flaws.try_emplace({survey_.name(mother), std::min(a, b), std::max(a, b)}, Flaw{mother, placement, other})
            .first->second;
    }

    /// `at` is a hairline inside `placement`. It overlaps if it is also inside `other`, or outside the mother.
    void try_overlap(std::uint32_t mother, std::uint32_t placement, std::uint32_t other, const SurfacePoint& at) {
        const Placement& first = detector_.placements[placement];
        const Placement second = other == kNone ? Placement{.volume = mother}
                                                : Placement{.volume = detector_.placements[other].volume,
                                                            .pose = detector_.placements[other].pose};
        const Affine to_first = first.pose.inverse(), to_second = second.pose.inverse();
        if (prober_.contains(second.volume, to_second.point(at.point)) != (other != kNone)) return;
        if (!prober_.contains(first.volume, to_first.point(at.point))) return;
        Flaw& known = flaw(overlaps_, mother, placement, other);
        if (++known.measurements > kMaxMeasurements && known.size > kHairline) return;

        // The depth is the shortest chord of the common part, along the normal or an axis of either solid.
        const auto run = [&](DVec3 direction) {
            return min(prober_.distance(first.volume, to_first.point(at.point), to_first.vector(direction)),
                       prober_.distance(second.volume, to_second.point(at.point), to_second.vector(direction)));
        };
        double depth = HUGE_VAL;
        for (const DVec3 direction : {at.normal, to_first.rows[0], to_first.rows[1], to_first.rows[2],
                                      to_second.rows[0], to_second.rows[1], to_second.rows[2]}) {
            if (depth > max(known.size, kHairline)) depth = min(depth, run(direction) + run(-direction));
        }
        if (depth > max(known.size, kHairline) && std::isfinite(depth)) {
            known = {mother, placement, other, depth, at.point, known.measurements, 0, true};
        }
    }

    void try_gap(std::uint32_t mother, std::uint32_t placement, const SurfacePoint& at, double clearance,
                 std::size_t sample) {
        const std::optional<Face> face = prober_.next_face(mother, at.point, at.normal, 0.99 * kHairline);
        if (!face || face->daughter == placement || length(cross(face->normal, at.normal)) > kParallel) return;
        Flaw& known = flaw(gaps_, mother, placement, face->daughter);
        if (known.measurements++ == 0) known.first_sample = sample;
        known.confirmed = known.confirmed || sample != known.first_sample;
        if (face->distance + clearance > known.size) {
            known = {mother,   placement,          face->daughter,     face->distance + clearance,
                     at.point, known.measurements, known.first_sample, known.confirmed};
        }
    }

    void report(const Flaws& flaws, void (GeometrySearch::*describe)(const Flaw&)) {
        std::vector<Flaw> found;
        for (const auto& [names, flaw] : flaws) {
            if (flaw.confirmed) found.push_back(flaw);
        }
        std::ranges::stable_sort(found, std::greater{}, &Flaw::size);
        for (const Flaw& flaw : found) (this->*describe)(flaw);
    }

    void add(const Flaw& flaw, Severity severity, Kind kind, const std::string& message, std::string remedy) {
        const std::uint32_t volume = survey_.volume_of(flaw.placement);
        const DVec3 p = survey_.pose(flaw.mother).point(flaw.point);
        const auto tidy = [](double x) { return std::round(x * 1e3) / 1e3 + 0.0; };
        const double view = max(8 * flaw.size, min(survey_.thickness(volume), 100.0));
        survey_.add(
            {severity, kind, fmt::format("{} at ({:g}, {:g}, {:g}) mm", message, tidy(p.x), tidy(p.y), tidy(p.z)),
             std::move(remedy), detector_.volumes[flaw.mother].origin, volume, Finding::Place{p, view}},
            fmt::format("{} {}", flaw.other == kNone, survey_.name(flaw.mother)));
    }

    std::string label(std::uint32_t placement) const {
        const Placement& placed = detector_.placements[placement];
        return fmt::format("'{}'{}", survey_.name(placed.volume),
                           placed.copy != 0 ? fmt::format(" (copy {})", placed.copy) : "");
    }

    void report_overlap(const Flaw& flaw) {
        const std::uint32_t other = flaw.other == kNone ? flaw.mother : survey_.volume_of(flaw.other);
        const bool lit = survey_.carries_light(survey_.volume_of(flaw.placement)) || survey_.carries_light(other);
        const Severity severity = lit && flaw.size >= kGraveOverlap ? Severity::error : Severity::warning;
        if (flaw.other == kNone) {
            add(flaw, severity, Kind::overlap,
                fmt::format("{} sticks out of its mother '{}' by {}", label(flaw.placement), survey_.name(flaw.mother),
                            length_text(flaw.size)),
                "enlarge the mother or move the daughter; light from outside does not see the part that sticks out");
        } else {
            add(flaw, severity, Kind::overlap,
                fmt::format("{} and {} overlap in '{}' by {}", label(flaw.placement), label(flaw.other),
                            survey_.name(flaw.mother), length_text(flaw.size)),
                "move them apart, subtract one from the other, or make one the other's daughter");
        }
    }

    void report_gap(const Flaw& flaw) {
        // The film is of the mother's material, and changes nothing beside a volume of the same.
        const auto film = detector_.volumes[flaw.mother].material;
        const std::uint32_t first = survey_.volume_of(flaw.placement);
        const std::uint32_t second = flaw.other == kNone ? first : survey_.volume_of(flaw.other);
        const bool matters = detector_.volumes[first].material != film && detector_.volumes[second].material != film &&
                             survey_.carries_light(first) && survey_.carries_light(second);
        add(flaw, matters ? Severity::warning : Severity::note, Kind::gap,
            fmt::format("a film of '{}', {} thin, lies between {} and {}", survey_.name(flaw.mother),
                        length_text(flaw.size), label(flaw.placement),
                        flaw.other == kNone ? "the wall of its mother" : label(flaw.other)),
            "if the faces should touch, give sizes and positions in full; as in Geant4, light reflects at any gap");
    }

    struct Stock {
        std::vector<SurfacePoint> points;
        std::size_t demand = 0, asked = 0;
    };

    Survey& survey_;
    const Detector& detector_;
    Contacts& contacts_;
    Prober prober_;
    std::vector<std::pair<std::uint32_t, double>>
        fractions_;  ///< each mother, and the points for each of its daughters
    double planned_points_ = 0;
    std::map<std::uint32_t, Stock> stocks_;  ///< by solid
    Flaws overlaps_, gaps_;
};

}  // namespace

std::string search_geometry(Survey& survey, Contacts& contacts, Progress& progress, double effort) {
    return GeometrySearch(survey, contacts).run(progress, effort);
}

}  // namespace lucerna::auditing
