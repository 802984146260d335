#include "view/pilot.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/random.hpp"
#include "lucerna/simulation.hpp"
#include "optics/scintillation.hpp"
#include "run/event_runner.hpp"
#include "run/events.hpp"
#include "source/survey.hpp"
#include "view/colour.hpp"
#include "view/default_view.hpp"
#include "view/faces.hpp"

namespace lucerna::view {
namespace {

constexpr std::uint32_t kPilotPoints = 6, kPilotSteps = 500;
/// A source of which less is detected shows nothing of the sensors.
constexpr double kLeastSeen = 0.01;

/// Runs every n-th photon of the first event, `most` in all. `count` becomes the size of the whole event.
PilotLight fly_pilot(Simulation& simulation, std::uint64_t most, std::uint64_t& count) {
    Progress progress;
    const EventSeries series = simulation.events(progress);
    const EventInput input = series.make(series.numbers.front());
    count = input.count();
    const std::uint64_t stride = 1 + count / most;
    RunSettings settings = simulation.settings().run;
    settings.save = {Array::record, Array::photon};
    settings.max_record = kPilotPoints;
    settings.max_bounce = min(settings.max_bounce.value_or(kPilotSteps), kPilotSteps);
    const LaunchOutput output =
        simulation.runner().replay(input, settings, {0, stride, std::uint32_t(count / stride)}, progress);

    PilotLight light;
    Random random(0, 0, 0);
    const Span<const Photon> photons = output.rows<const Photon>(Array::photon),
                             record = output.rows<const Photon>(Array::record);
    for (std::size_t i = 0; i < photons.size; ++i) {
        const Photon& end = photons[i];
        if (end.flag() != Flag::miss) light.ends.push_back(to_double(end.position));
        if (settings.hit_mask.selects(end.flag_mask))
            light.hits.push_back({to_double(end.position), to_double(end.direction)});
        const Photon* const track = &record[i * kPilotPoints];
        std::uint32_t steps = 0;
        while (steps + 1 < kPilotPoints && track[steps + 1].flag() != Flag::none &&
               track[steps + 1].flag() != Flag::miss)
            ++steps;
        if (steps == 0) continue;
        const Photon* const step = track + i % steps;
        light.on_the_way.push_back(to_double(mix(step[0].position, step[1].position, random.uniform())));
    }
    light.escaped = 1 - double(light.ends.size()) / double(max<std::size_t>(photons.size, 1));
    return light;
}

/// The share of a source's photons that are detected, or 0 if it makes none. `count` becomes their number.
double share_seen(Simulation& simulation, const LightSource& source, std::uint64_t most, std::uint64_t& count) {
    Settings trial = simulation.settings();
    trial.source = {{source}, {}};
    try {
        simulation.update(trial);
        const auto hits = double(fly_pilot(simulation, most, count).hits.size());
        return hits / double(clamp<std::uint64_t>(count, 1, most));
    } catch (const InputError&) {
        return 0;
    }
}

double index_of(const Detector& detector, std::uint32_t material) {
    const Property* const index = find_property(detector.materials[material].properties, "RINDEX");
    return index != nullptr ? index->at(3) : 0;
}

/// Whether its index is that of a radiator gas or an aerogel: above air's, and below any liquid's.
bool is_thin_radiator(const Detector& detector, std::uint32_t material) {
    const double index = index_of(detector, material);
    return index > 1.0004 && index < 1.15 && !scintillation_of(detector.materials[material]).emits();
}

/// The track through a point that begins where its radiator does, and ends at a mirror or at anything opaque.
LightSource track_through(const Survey& survey, DVec3 point, DVec3 direction) {
    const Detector& detector = survey.scene().detector();
    double before = 0, after = 0;
    survey.walk({point, -direction}, [&](const RaySegment& segment) {
        before = segment.length;
        return false;
    });
    survey.walk({point, direction}, [&](const RaySegment& segment) {
        if (!survey.is_optical(segment.material) || segment.sensor != kNoSensor) return false;
        if (is_thin_radiator(detector, segment.material)) after = segment.start + segment.length;
        return !segment.ends_on_mirror;
    });
    return {.kind = LightSource::Kind::track,
            .name = "track",
            .position = point - 0.98 * before * direction,
            .direction = direction,
            .momentum_mev = 50'000,
            .length = 0.98 * before + 0.999 * after,
            .scintillation = false};
}

/// Tracks through points of the densest radiator: from the origin, where a collision would be, and across its layer.
std::vector<LightSource> trial_tracks(const Survey& survey) {
    constexpr std::size_t kPoints = 16, kMaxTries = 2000, kMaxCopies = 200;
    const Scene& scene = survey.scene();
    const Detector& detector = scene.detector();
    double densest = 0;
    const auto index = [&](const Placement& placement) {
        const std::uint32_t material = detector.volumes[placement.volume].material;
        return scene.geometry().copies(placement.volume) > 0 && is_thin_radiator(detector, material)
                   ? index_of(detector, material)
                   : -1;
    };
    for (const Placement& placement : detector.placements) densest = max(densest, index(placement));
    std::vector<bool> radiators(detector.placements.size());
    for (std::size_t i = 0; i < radiators.size(); ++i) radiators[i] = index(detector.placements[i]) == densest;
    const std::vector<Copy> copies = survey.copies_of(radiators, kMaxCopies);

    std::vector<LightSource> tracks;
    Random random(0, 0, 0);
    for (std::size_t tries = 0; tries < kMaxTries && tracks.size() < 3 * kPoints && !copies.empty(); ++tries) {
        const Copy& copy = copies[std::size_t(random.uniform() * double(copies.size()))];
        const Bounds& box = scene.geometry().bounds(copy.volume);
        const DVec3 size = box.size();
        DVec3 local = box.centre(), across{};
        for (int axis = 0; axis < 3; ++axis) local[axis] += 0.8 * size[axis] * (random.uniform() - 0.5);
        if (!survey.in_own_material(copy.volume, to_float(local))) continue;
        across[size.z <= min(size.x, size.y) ? 2 : size.y <= size.x ? 1 : 0] = 1;
        const DVec3 point = copy.pose.point(local), normal = normalize(copy.pose.vector(across));
        const bool far_from_origin = length(point) > 0.5 * max_abs(size);
        for (const DVec3 direction : {far_from_origin ? normalize(point) : DVec3{0, 0, 1}, normal, -normal})
            tracks.push_back(track_through(survey, point, direction));
    }
    return tracks;
}

}  // namespace

PilotLight run_pilot(const Settings& setup, const std::shared_ptr<const Scene>& scene) {
    constexpr std::uint64_t kPhotons = 4000;
    if (setup.source.file || setup.geometry.empty()) return {};
    try {
        Simulation simulation(setup, scene, make_cpu_backend(setup.threads));
        std::uint64_t count = 0;
        return fly_pilot(simulation, kPhotons, count);
    } catch (const InputError&) {
        return {};  // the real run will say what is wrong
    }
}

std::optional<LightSource> cerenkov_track(const Settings& setup, const std::shared_ptr<const Scene>& scene,
                                          DVec3 medium, std::uint64_t photons) {
    constexpr std::uint64_t kPhotons = 400;
    constexpr double kTrialYield = 20;
    const Progress progress;
    const Survey survey(*scene, progress);
    const std::uint32_t volume = survey.volume_at(medium);
    if (volume == kNone || scene->sensors().list().empty()) return std::nullopt;
    const std::uint32_t material = survey.material_of(volume);
    if (index_of(scene->detector(), material) > 1.15 || scintillation_of(scene->detector().materials[material]).emits())
        return std::nullopt;

    Simulation simulation(setup, scene, make_cpu_backend(setup.threads));
    std::optional<LightSource> best;
    double most_hits = 0;
    for (LightSource track : trial_tracks(survey)) {
        track.yield_scale = kTrialYield;
        std::uint64_t count = 0;
        const double seen = share_seen(simulation, track, kPhotons, count);
        if (seen < kLeastSeen || seen * double(count) <= most_hits) continue;
        most_hits = seen * double(count);
        best = track;
        best->yield_scale = std::ceil(kTrialYield * double(photons) / double(count));
    }
    return best;
}

std::optional<LightSource> point_in_radiator(const Settings& setup, const std::shared_ptr<const Scene>& scene,
                                             const LightSource& point) {
    constexpr std::size_t kMaxTrials = 16, kPhotons = 10000;
    const Detector& detector = scene->detector();
    const auto home = path_at(*scene, point.position);
    if (!home || !is_gas(detector, volume_of(detector, *home)) || scene->sensors().list().empty()) return std::nullopt;
    Simulation simulation(setup, scene, make_cpu_backend(setup.threads));
    std::uint64_t count = 0;
    const double seen = share_seen(simulation, point, kPhotons, count);
    if (seen >= kLeastSeen) return std::nullopt;

    std::vector<std::pair<double, std::uint32_t>> by_size;
    for (std::uint32_t volume = 0; volume < detector.volumes.size(); ++volume) {
        const DVec3 size = scene->geometry().bounds(volume).size();
        const bool radiates =
            index_of(detector, detector.volumes[volume].material) > 1.15 && scene->geometry().copies(volume) > 0;
        if (radiates && std::ranges::count(scene->sensors().list(), volume, &Sensor::volume) == 0)
            by_size.emplace_back(size.x * size.y * size.z, volume);
    }
    std::ranges::sort(by_size, std::greater{});
    by_size.resize(min(by_size.size(), kMaxTrials));
    for (const auto& entry : by_size) {
        LightSource trial = point;
        trial.position =
            bounds_of(*scene, find_copy(detector, entry.second).value_or(std::vector<std::uint32_t>())).centre();
        if (share_seen(simulation, trial, kPhotons, count) > max(2 * seen, kLeastSeen / 10)) return trial;
    }
    return std::nullopt;
}

}  // namespace lucerna::view
