// Rays leave a sample of the sensors and go on until something opaque stops them. The material in which they spend
// the most length is the medium. Of the points that they pass in it, the source takes the one with the most room
// round it and the best view of the sensors.
#include "source/automatic.hpp"

#include <algorithm>
#include <optional>

#include "core/random.hpp"
#include "optics/scintillation.hpp"

namespace lucerna {
namespace {

constexpr std::size_t kSensorsSampled = 64, kRays = 4096, kCandidates = 48, kDirections = 64;
constexpr int kMaxSegments = 200, kMaxTries = 2000;
/// A ray segment counts up to this many times its sensor's size, so that a few long ones do not decide.
constexpr double kReach = 20;
/// Light is made in a scintillator, even a small one behind a buffer; the air round a detector is seldom its medium.
constexpr double kScintillatorWeight = 20, kOpenAirWeight = 0.1;
/// The centre of a volume or of the sensors is preferred to a point that is only a little better.
constexpr double kCentreBonus = 1.25;

struct Glimpse {
    DVec3 middle;
    double length, weight;
    std::uint32_t volume, material;
};

struct Candidate {
    DVec3 position;
    double bonus;
};

/// To the digits that matter at this scale, so that it prints well.
DVec3 rounded(DVec3 point, double scale) {
    const double unit = std::pow(10, std::floor(std::log10(max(scale, 1e-3) / 20)));
    return unit * DVec3{std::round(point.x / unit), std::round(point.y / unit), std::round(point.z / unit)};
}

class Chooser {
public:
    explicit Chooser(const Survey& survey) : survey_(survey), scene_(survey.scene()) {
        // The file's own values are used, so that the source stays where it is when an override changes them.
        for (const Material& material : scene_.model()->detector.materials) {
            const Material& as_run = scene_.detector().materials[scintillates_.size()];
            scintillates_.push_back(scintillation_of(material).emits() || scintillation_of(as_run).emits());
            const Property* absorption = find_property(material.properties, "ABSLENGTH");
            clearest_.push_back(absorption != nullptr ? max(std::ranges::max(absorption->values), 1e-9) : HUGE_VAL);
        }
        for (const Sensor& sensor : scene_.sensors().list()) sensors_.add(sensor.position);
        const std::size_t count = scene_.sensors().list().size();
        for (std::size_t i = 0; i < min(count, kSensorsSampled); ++i) {
            // At random, since a stride could fall in step with a module's sensors.
            sampled_.push_back(
                std::uint32_t(count <= kSensorsSampled ? i : std::size_t(double(count) * random_.uniform())));
        }
    }

    std::optional<DVec3> facing_sensors() {
        std::vector<Glimpse> glimpses;
        for (std::size_t ray = 0; ray < kRays && !sampled_.empty(); ++ray)
            look_from(sampled_[ray % sampled_.size()], glimpses);
        std::vector<double> votes(scintillates_.size());
        for (const Glimpse& glimpse : glimpses) votes[glimpse.material] += glimpse.weight;
        const auto winner = std::ranges::max_element(votes);
        if (glimpses.empty() || !(*winner > 0)) return std::nullopt;
        const auto material = std::uint32_t(winner - votes.begin());
        std::erase_if(glimpses, [&](const Glimpse& glimpse) { return glimpse.material != material; });
        const std::optional<DVec3> best = best_of(candidates_among(glimpses, *winner), material);
        return best ? among_sensors(*best, material).value_or(*best) : best;
    }

    /// The largest volume of scintillator; else of a liquid or a solid that light crosses; else of a gas.
    std::optional<DVec3> in_largest_medium() {
        std::vector<std::pair<std::pair<int, double>, std::uint32_t>> ranked;
        for (std::uint32_t volume = 0; volume < scene_.detector().volumes.size(); ++volume) {
            const std::uint32_t material = survey_.material_of(volume);
            if (scene_.geometry().copies(volume) == 0 || !survey_.is_optical(material)) continue;
            const bool dense = find_property(scene_.detector().materials[material].properties, "RINDEX")->at(3) > 1.01;
            const DVec3 size = scene_.geometry().bounds(volume).size();
            ranked.push_back({{scintillates_[material] ? 2 : dense ? 1 : 0, size.x * size.y * size.z}, volume});
        }
        std::ranges::sort(ranked, std::greater{});
        for (const auto& entry : ranked) {
            if (const std::optional<DVec3> point = within(entry.second)) return point;
        }
        return std::nullopt;
    }

    std::optional<DVec3> within(std::uint32_t volume) {
        const Affine pose = first_pose(volume);
        const Bounds& box = scene_.geometry().bounds(volume);
        std::vector<Candidate> candidates{{pose.point(box.centre()), kCentreBonus}};
        while (candidates.size() < kCandidates) {
            const std::optional<DVec3> local = point_in(volume);
            if (!local) break;
            const double thickness = min(box.size().x, min(box.size().y, box.size().z));
            candidates.push_back({rounded(pose.point(*local), thickness / 10), 1});
        }
        return best_of(candidates, survey_.material_of(volume));
    }

private:
    /// A detector that stands in a bath has the most room outside it. If the sensors enclose a spot in the same
    /// medium, from which some of them are seen, that is the better one.
    std::optional<DVec3> among_sensors(DVec3 outer, std::uint32_t material) {
        Bounds box;
        for (const Sensor& sensor : scene_.sensors().list())
            box.add(scene_.geometry().bounds(sensor.volume).transformed(sensor.pose));
        const DVec3 size = box.size();
        const bool flat = min(size.x, min(size.y, size.z)) < 0.2 * max_abs(size);
        if (flat || box.contains(outer) || survey_.volume_at(outer) != scene_.detector().world) return std::nullopt;
        std::vector<Candidate> candidates{{rounded(box.centre(), max_abs(size)), kCentreBonus}};
        while (candidates.size() < 4 * kCandidates) {
            const DVec3 way = (0.3 * std::cbrt(random_.uniform())) * to_double(random_.isotropic());
            const DVec3 point = box.centre() + DVec3{way.x * size.x, way.y * size.y, way.z * size.z};
            candidates.push_back({rounded(point, max_abs(size) / 10), 1});
        }
        const std::optional<DVec3> inner = best_of(candidates, material);
        return inner && sensors_seen(*inner) >= min(sensors_seen(outer), 1) ? inner : std::nullopt;
    }

    Affine first_pose(std::uint32_t volume) const {
        std::vector<bool> flags;
        for (const Placement& placement : scene_.detector().placements) flags.push_back(placement.volume == volume);
        const std::vector<Copy> copies = survey_.copies_of(flags, 1);
        return copies.empty() ? Affine{} : copies[0].pose;
    }

    std::optional<DVec3> point_in(std::uint32_t volume, int max_tries = kMaxTries) {
        const Bounds& box = scene_.geometry().bounds(volume);
        for (int tries = 0; tries < max_tries && !box.empty(); ++tries) {
            DVec3 point = box.low;
            for (int axis = 0; axis < 3; ++axis) point[axis] += box.size()[axis] * random_.uniform();
            if (survey_.in_own_material(volume, to_float(point))) return point;
        }
        return std::nullopt;
    }

    /// A border surface detects light from one side only.
    bool detects_from(const Sensor& sensor, std::uint32_t outside) const {
        if (scene_.sensors().role(sensor.path.back()) != Sensors::by_surface) return true;
        const SceneView view = scene_.host_view();
        const std::uint32_t border = view.border(outside, sensor.path.back());
        const std::uint32_t surface = border != kNone ? border : view.volumes[sensor.volume].skin;
        return surface != kNone && has_efficiency(scene_.detector().surfaces[surface]);
    }

    void look_from(std::uint32_t row, std::vector<Glimpse>& glimpses) {
        constexpr int kFewTries = 8;  // a thin photocathode is as well met from its centre
        const Sensor& sensor = scene_.sensors().list()[row];
        const std::optional<DVec3> inside = point_in(sensor.volume, kFewTries);
        const Ray ray{inside ? sensor.pose.point(*inside) : sensor.position, to_double(random_.isotropic())};
        const double size = length(scene_.geometry().bounds(sensor.volume).size());
        const std::size_t first = glimpses.size();
        double survival = 1;
        bool met_sensor = false;
        int segments = 0;
        survey_.walk(ray, [&](const RaySegment& segment) {
            if (segment.sensor == row && glimpses.size() == first) return met_sensor = true;
            if (!met_sensor) return segment.start + segment.length < size;
            if (segment.sensor != kNoSensor || !survey_.is_optical(segment.material)) return false;
            if (glimpses.size() == first && !detects_from(sensor, segment.placement)) return false;
            const double reach = min(min(segment.length, kReach * size), clearest_[segment.material]);
            const double weight = (scintillates_[segment.material] ? kScintillatorWeight : 1) *
                                  (segment.leaves_world ? kOpenAirWeight : 1);
            // In the open, keep about as far from the sensors as they are wide.
            const double span =
                segment.leaves_world ? min(segment.length, max(size, length(sensors_.size()))) : segment.length;
            glimpses.push_back({ray.origin + (segment.start + span / 2) * ray.direction, span,
                                survival * reach * weight, segment.volume, segment.material});
            survival *= std::exp(-segment.length / clearest_[segment.material]);
            return !segment.ends_on_mirror && ++segments < kMaxSegments;
        });
    }

    std::vector<Candidate> candidates_among(const std::vector<Glimpse>& glimpses, double total_weight) const {
        const Glimpse& longest = *std::ranges::max_element(glimpses, {}, &Glimpse::length);
        const DVec3 centre = first_pose(longest.volume).point(scene_.geometry().bounds(longest.volume).centre());
        std::vector<Candidate> candidates{{centre, kCentreBonus},
                                          {rounded(sensors_.centre(), longest.length), kCentreBonus}};
        double due = total_weight / kCandidates / 2;
        for (const Glimpse& glimpse : glimpses) {
            due -= glimpse.weight;
            if (due > 0) continue;
            candidates.push_back({rounded(glimpse.middle, glimpse.length / 10), 1});
            due += total_weight / kCandidates;
        }
        return candidates;
    }

    /// The harmonic mean of the distances to the edge of the medium, which a near wall pulls down.
    double room_at(DVec3 point, std::uint32_t material) const {
        Random directions(0, 0, 0);
        double sum = 0;
        for (std::size_t i = 0; i < kDirections; ++i) {
            double distance = 0;
            int segments = 0;
            survey_.walk({point, to_double(directions.isotropic())}, [&](const RaySegment& segment) {
                if (segment.material != material || segment.sensor != kNoSensor) return false;
                distance = segment.start + segment.length;
                return !segment.ends_on_mirror && ++segments < kMaxSegments;
            });
            sum += 1 / max(distance, 1e-9);
        }
        return kDirections / sum;
    }

    int sensors_seen(DVec3 point) const {
        int seen = 0;
        for (const std::uint32_t row : sampled_) {
            const DVec3 line = scene_.sensors().list()[row].position - point;
            if (max_abs(line) == 0) continue;
            bool mirrored = false;
            survey_.walk({point, normalize(line)}, [&](const RaySegment& segment) {
                if (segment.sensor != kNoSensor) ++seen;
                if (segment.sensor != kNoSensor || mirrored || !survey_.is_optical(segment.material)) return false;
                mirrored = segment.ends_on_mirror;  // unless that surface is the photocathode
                return segment.start < length(line);
            });
        }
        return seen;
    }

    std::optional<DVec3> best_of(const std::vector<Candidate>& candidates, std::uint32_t material) const {
        std::optional<DVec3> best;
        double best_score = 0;
        for (const Candidate& candidate : candidates) {
            const std::uint32_t volume = survey_.volume_at(candidate.position);
            if (volume == kNone || survey_.material_of(volume) != material) continue;
            const double score = candidate.bonus * room_at(candidate.position, material) *
                                 std::sqrt(0.01 + sensors_seen(candidate.position));
            if (score <= best_score) continue;
            best = candidate.position;
            best_score = score;
        }
        return best;
    }

    const Survey& survey_;
    const Scene& scene_;
    Random random_{0, 0, 1};
    std::vector<bool> scintillates_;
    std::vector<double> clearest_;  ///< each material's longest absorption length
    std::vector<std::uint32_t> sampled_;
    Bounds sensors_;  ///< of their positions
};

}  // namespace

ChosenPoint choose_source_point(const Survey& survey) {
    const Scene& scene = survey.scene();
    Chooser chooser(survey);
    if (const auto point = chooser.facing_sensors()) return {*point, "the medium that the sensors face"};
    if (const auto point = chooser.in_largest_medium()) {
        return {*point, scene.sensors().list().empty() ? "the main optical medium"
                                                       : "the main optical medium, though no sensor sees it"};
    }
    const std::uint32_t world = scene.detector().world;
    return {chooser.within(world).value_or(scene.geometry().bounds(world).centre()),
            "for want of a material with a RINDEX"};
}

}  // namespace lucerna
