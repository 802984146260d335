#include "study/pmt_test_stand.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "gdml/read.hpp"
#include "lucerna/simulation.hpp"
#include "pmt/scan.hpp"
#include "run/event_loop.hpp"
#include "run/load.hpp"

namespace lucerna {
namespace {

constexpr std::size_t kPositions = 41, kTilts = 19;

bool is_modelled(const Scene& scene, SensorRow row) {
    const SurfaceUse use = scene.cathodes().use_on(scene.sensors(), row);
    return use == SurfaceUse::films || use == SurfaceUse::whole_tube;
}

/// How many placements lead to a sensor's whole tube. A vacuum's tube is its mother.
std::size_t tube_depth(const Scene& scene, SensorRow row) {
    const std::size_t depth = scene.sensors()[row].path.size();
    return scene.cathodes().use_on(scene.sensors(), row) == SurfaceUse::whole_tube ? depth : depth - 1;
}

/// Whether the volume taken for a sensor's tube is placed, and holds no other sensor.
bool stands_alone(const Scene& scene, SensorRow row) {
    const std::vector<Sensor>& sensors = scene.sensors().list();
    const std::span<const std::uint32_t> tube(sensors[row].path.data(), tube_depth(scene, row));
    const auto fractions = [&](std::size_t other) {
        return other < sensors.size() && sensors[other].path.size() >= tube.size() &&
               std::equal(tube.begin(), tube.end(), sensors[other].path.begin());
    };
    return !tube.empty() && !fractions(std::size_t(row) - 1) && !fractions(row + 1);
}

Property flat_index(double index) { return {"RINDEX", {1, 100}, {index, index}, "the test stand"}; }

/// Makes a placement the only one in a new world of the medium.
Detector alone_in_medium(Detector detector, std::uint32_t placement, double half_size, double medium) {
    const Detector empty = parse_gdml(fmt::format(R"(<gdml><solids><box name="b" x="{0}" y="{0}" z="{0}"/></solids>
        <structure><volume name="Bench"><materialref ref="G4_AIR"/><solidref ref="b"/></volume></structure>
        <setup name="Default" version="1"><world ref="Bench"/></setup></gdml>)",
                                                  2 * half_size),
                                      "the test stand");
    detector.solids.push_back(empty.solids[empty.volumes[empty.world].solid]);
    detector.materials.push_back({.name = "Medium", .density_g_cm3 = 1, .properties = {flat_index(medium)}});
    detector.world = std::uint32_t(detector.volumes.size());
    detector.volumes.push_back({"Bench", std::uint32_t(detector.solids.size() - 1),
                                std::uint32_t(detector.materials.size() - 1), placement, 1});
    detector.placements[placement].pose = {};
    return detector;
}

/// A sphere of glass with a vacuum in it, 20 or 3 inches across.
Detector plain_bulb(const PmtCategory& tube, double wavelength) {
    const double radius = tube.is_small() ? 40 : 254;
    Detector detector = parse_gdml(fmt::format(R"(<gdml><materials>
        <material name="Glass" Z="14"><D value="2.2"/><atom value="28"/></material>
        <material name="Vacuum" Z="1"><D value="1e-20"/><atom value="1"/></material></materials>
        <solids><orb name="outer" r="{}"/><orb name="inner" r="{}"/><box name="b" x="1000" y="1000" z="1000"/>
        <opticalsurface name="@Cathode" model="unified" finish="polished" type="dielectric_metal"/></solids><structure>
        <volume name="Vacuum"><materialref ref="Vacuum"/><solidref ref="inner"/></volume>
        <volume name="Bulb"><materialref ref="Glass"/><solidref ref="outer"/><physvol><volumeref ref="Vacuum"/></physvol></volume>
        <volume name="World"><materialref ref="Vacuum"/><solidref ref="b"/><physvol><volumeref ref="Bulb"/></physvol></volume>
        <skinsurface name="skin" surfaceproperty="@Cathode"><volumeref ref="Vacuum"/></skinsurface></structure>
        <setup name="Default" version="1"><world ref="World"/></setup></gdml>)",
                                               radius, 0.985 * radius),
                                   "the test stand");
    const double glass = tube.is_small() ? 1.48 : tube.layers.front().n.at(kHc / wavelength);
    for (Material& material : detector.materials)
        material.properties = {flat_index(material.name == "Glass" ? glass : 1)};
    return alone_in_medium(detector, detector.volumes[detector.world].first_placement, 8 * radius, 1);
}

struct TestStand {
    Settings setup;
    std::shared_ptr<const Scene> scene;
    std::string shape;
};

TestStand build_test_stand(const Scene& scene, const TestStandSettings& settings) {
    SceneSettings own;
    PmtCategory& tube = own.pmt.categories.emplace_back(settings.tube);
    tube.ids.clear();
    tube.qe_scale = 1;
    tube.qe_spread = 0;

    Detector detector;
    std::string shape = fmt::format("a plain {}-inch sphere", tube.is_small() ? 3 : 20);
    if (settings.sensor == kNoSensor || !stands_alone(scene, settings.sensor)) {
        detector = plain_bulb(tube, settings.wavelength);
        detector.materials.back().properties = {flat_index(settings.medium)};
        own.pmt.back_reflectivity = 0.9;
    } else {
        const std::vector<std::uint32_t>& path = scene.sensors()[settings.sensor].path;
        const std::size_t depth = tube_depth(scene, settings.sensor);
        const std::uint32_t volume = scene.detector().placements[path[depth - 1]].volume;
        detector = alone_in_medium(scene.detector(), path[depth - 1], 8 * scene.geometry().bounds(volume).reach(),
                                   settings.medium);
        // What lay between the tube and its mother now lies between it and the world.
        for (BorderSurface& border : detector.borders) {
            if (depth > 1 && border.from_placement == first_cell_of(detector, path[depth - 2]))
                border.from_placement = kNone;
            if (depth > 1 && border.to_placement == first_cell_of(detector, path[depth - 2]))
                border.to_placement = kNone;
        }
        const PmtSettings& model = scene.cathodes().settings();
        own.pmt.surfaces = model.surfaces;
        own.pmt.front = model.front;
        own.pmt.back_reflectivity = model.back_reflectivity;
        if (depth == path.size()) own.pmt.volumes = detector.volumes[volume].name;
        shape = fmt::format("the detector's {}", display_name(detector.volumes[volume].name));
    }
    return {{.scene = own, .run = {.save = {}}},
            make_scene(std::make_shared<const Model>(std::move(detector)), own),
            shape};
}

}  // namespace

SensorRow find_modelled_sensor(const Scene& scene, std::uint32_t category, bool small) {
    const Cathodes& cathodes = scene.cathodes();
    SensorRow other = kNoSensor;
    for (SensorRow row{}; row < cathodes.tubes().size(); row = SensorRow(row + 1)) {
        if (!is_modelled(scene, row)) continue;
        const std::uint32_t its = cathodes.tubes()[row].category;
        if (its == category) return row;
        if (other == kNoSensor && cathodes.settings().categories[its].is_small() == small) other = row;
    }
    return other;
}

std::uint32_t material_round(const Scene& scene, SensorRow sensor) {
    const Detector& detector = scene.detector();
    const std::size_t depth = tube_depth(scene, sensor) + (stands_alone(scene, sensor) ? 0 : 1);
    const std::vector<std::uint32_t>& path = scene.sensors()[sensor].path;
    const std::uint32_t volume =
        depth > 1 ? detector.placements[path[std::min(depth, path.size()) - 2]].volume : detector.world;
    return detector.volumes[volume].material;
}

TestStandResult run_test_stand(const std::shared_ptr<Backend>& backend, const Scene& scene,
                               const TestStandSettings& settings, Progress& progress) {
    const TestStand test_stand = build_test_stand(scene, settings);
    const Detector& detector = test_stand.scene->detector();
    const Sensor& sensor = test_stand.scene->sensors().list().at(0);
    const Bounds& box = test_stand.scene->geometry().bounds(detector.placements[sensor.path[0]].volume);
    const DVec3 front = normalize(sensor.pose.vector(test_stand.scene->cathodes().settings().front));
    const DVec3 across = perpendicular(front), size = box.size();
    const double radius = 0.5 * dot(size, {std::fabs(across.x), std::fabs(across.y), std::fabs(across.z)});
    const double reach = 0.5 * length(size);

    Settings setup = test_stand.setup;
    Simulation simulation(setup, test_stand.scene, backend);
    std::uint32_t event = 0;

    const auto shine = [&](double at, DVec3 aim, DVec3 from, double width, double weight) {
        const LightSource beam{.kind = LightSource::Kind::beam,
                               .count = settings.photons,
                               .position = aim + 1.5 * reach * from,
                               .direction = -from,
                               .radius = width,
                               .wavelength = settings.wavelength};
        setup.source.sources = {beam};
        simulation.update(setup);
        progress.enter_part(event, kPositions + kTilts);
        NullWriter writer;
        const double fraction =
            double(simulation.run({.first_event = event++}, writer, progress).hits) / double(settings.photons);
        return TestStandPoint{at, weight * fraction,
                              weight * std::sqrt(fraction * (1 - fraction) / double(settings.photons))};
    };

    TestStandResult result{test_stand.shape};
    for (const double offset : evenly_spaced(-0.995 * radius, 0.995 * radius, kPositions))
        result.by_position.push_back(shine(offset, box.centre() + offset * across, front, 0, 1));
    for (const double tilt : evenly_spaced(0, 180, kTilts)) {
        const DVec3 from = std::cos(tilt * kPi / 180) * front + std::sin(tilt * kPi / 180) * across;
        result.by_tilt.push_back(shine(tilt, box.centre(), from, reach, square(reach / radius)));
    }
    return result;
}

}  // namespace lucerna
