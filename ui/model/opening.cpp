#include "ui/model/opening.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "gdml/read.hpp"
#include "io/assets.hpp"
#include "io/run_file.hpp"
#include "run/load.hpp"
#include "setup/edits.hpp"
#include "source/plan.hpp"
#include "study/map/map_file.hpp"
#include "ui/model/document.hpp"
#include "view/first_sight.hpp"
#include "view/stored_sample.hpp"

namespace lucerna::ui {
namespace {

namespace fs = std::filesystem;

/// What an event stands in when its detector is not at hand.
std::shared_ptr<const Model> empty_world(const Bounds& extent) {
    const double side = max(2.5 * extent.reach(), 1.0);
    const std::string gdml = fmt::format(
        R"(<gdml><solids><box name="box" x="{0}" y="{0}" z="{0}"/></solids><structure><volume name="World">)"
        R"(<materialref ref="G4_Galactic"/><solidref ref="box"/></volume></structure>)"
        R"(<setup name="Default" version="1"><world ref="World"/></setup></gdml>)",
        side);
    return std::make_shared<const Model>(parse_gdml(gdml, "no detector", ""));
}

/// The scene with the likeliest sensors, if it has none of its own; else itself.
std::shared_ptr<const Scene> with_likely_sensors(const std::shared_ptr<const Scene>& scene, SceneSettings settings) {
    if (!scene->sensors().list().empty()) return scene;
    const std::vector<LikelySensors> likely = likely_sensors(scene->detector(), scene->geometry());
    if (likely.empty()) return scene;
    settings.sensors.rule = likely.front().rule;
    try {
        return std::make_shared<const Scene>(scene->model(), settings);
    } catch (const InputError&) {
        return scene;  // it was only a guess
    }
}

bool is_lit_automatically(const Settings& setup) {
    const std::vector<LightSource>& sources = setup.source.sources;
    return !setup.source.file &&
           (sources.empty() || (sources.size() == 1 && sources[0].kind == LightSource::Kind::automatic));
}

/// Gives a bare detector a better first source than the automatic one, if there is one: a track for a Cerenkov
/// detector, a point in a radiator rather than in the open air, or one that suits the sensors which the window will
/// offer.
void choose_first_source(Simulation& simulation) {
    Settings setup = simulation.settings();
    const std::shared_ptr<const Scene> scene = with_likely_sensors(simulation.scene(), setup.scene);
    const LightSource point = place_sources(setup.source, *scene).front();
    if (const auto track = view::cerenkov_track(setup, scene, point.position, point.count)) {
        setup.source.sources = {*track};
        setup.view.light.tracks = true;
    } else if (const auto inner = view::point_in_radiator(setup, scene, point)) {
        setup.source.sources = {*inner};
    } else if (scene != simulation.scene()) {
        setup.source.sources = {point};
    }
    simulation.update(setup);
}

view::DefaultView default_view_for(const LoadedScene& loaded, const std::vector<SourceSpot>& spots) {
    Settings setup = loaded.setup();
    if (setup.source.sources.empty()) setup.source.sources.push_back({.kind = LightSource::Kind::automatic});
    std::vector<DVec3> lights;
    for (const SourceSpot& spot : spots) {
        lights.push_back(spot.position);
        LightSource& source = setup.source.sources[spot.source];
        if (source.kind != LightSource::Kind::automatic) continue;
        source.kind = LightSource::Kind::point;  // so that the pilot need not seek the place again
        source.position = spot.position;
    }
    // The view is that of the detector with the sensors on offer, so that it stays as it is when they are taken.
    const std::shared_ptr<const Scene> scene = with_likely_sensors(loaded.scene(), setup.scene);
    view::DefaultView default_view = view::choose_default_view(*scene, lights);
    view::suit_to_light(default_view, *scene, lights, view::run_pilot(setup, scene));
    default_view.ties = view::sensor_ties(*loaded.scene());
    return default_view;
}

LoadedScene loaded_scene_for(Simulation simulation, const LoadedScene* earlier) {
    LoadedScene loaded{std::make_shared<const Simulation>(std::move(simulation))};
    const Settings& setup = loaded.setup();
    const bool same_backend = earlier != nullptr && !changes_between(earlier->setup(), setup).backend;
    loaded.backend = same_backend ? earlier->backend : loaded.simulation->backend();
    if (!setup.geometry.empty()) loaded.warnings = loaded.simulation->warnings();
    const Scene& scene = *loaded.scene();
    if (scene.sensors().list().empty()) loaded.likely_sensors = likely_sensors(scene.detector(), scene.geometry());
    loaded.default_view = default_view_for(loaded, source_spots(setup, scene, loaded.automatic_spot));
    return loaded;
}

/// Results may have been made elsewhere. Without their detector, they stand in an empty world round them.
Opened open_results(Opened::Kind kind, const fs::path& file, const Settings& setup,
                    const std::function<Bounds()>& find_extent, const LoadedScene* earlier) {
    std::error_code ignored;
    if (is_example(setup.geometry) || fs::exists(setup.geometry, ignored))
        return {kind, file, load_for_window(setup, earlier)};
    const Bounds extent = find_extent();
    const Settings bare{.backend = setup.backend, .threads = setup.threads, .view = setup.view};
    LoadedScene loaded = loaded_scene_for({bare, make_scene(empty_world(extent), {}), nullptr}, earlier);
    if (!extent.empty()) loaded.default_view.focus = extent.padded(0.02 * length(extent.size()) + 0.01);
    return {kind, file, std::make_shared<const LoadedScene>(std::move(loaded)), nullptr,
            setup.geometry.empty() ? "This folder names no detector. "
                                   : fmt::format("Its detector, {}, is missing. ", setup.geometry.native())};
}

Opened open_event(const fs::path& folder, const LoadedScene* earlier, const std::function<void(Settings&)>& change) {
    const StoredChoice stored = StoredChoice::first_of(folder);

    Settings setup = !stored.run->sum().text("setup.toml").empty() ? open_setup(folder) : Settings{};
    if (change) change(setup);
    Opened opened = open_results(
        Opened::Kind::event, folder, setup, [&] { return view::extent_of_event(stored.event()); }, earlier);
    if (!opened.note.empty()) opened.note += "To see both, open the GDML file and use File > Lay event over detector. ";
    Progress progress;
    opened.event = std::make_shared<const view::EventSample>(
        view::read_or_replay(stored.event(), *opened.loaded->simulation, opened.note, progress));
    opened.stored = stored;
    return opened;
}

}  // namespace

StoredChoice StoredChoice::first_of(const fs::path& path) {
    const auto run = std::make_shared<const StoredRun>(path);
    return {run, run->sum().run_file() != nullptr ? std::nullopt : std::optional<std::size_t>(0)};
}

bool LoadedScene::serves(const Settings& other) const {
    const Changes changed = changes_between(setup(), other);
    return !changed.scene && !changed.backend;
}

fs::file_time_type written_at(const fs::path& file) {
    std::error_code ignored;
    return fs::last_write_time(file, ignored);
}

std::shared_ptr<const LoadedScene> load_for_window(const Settings& setup, const LoadedScene* earlier, bool read_again) {
    const bool same = !read_again && earlier != nullptr && !changes_between(earlier->setup(), setup).geometry;
    const fs::file_time_type time = same ? earlier->geometry_time : written_at(setup.geometry);
    Simulation simulation = same ? earlier->simulation->fork() : Simulation(setup);
    simulation.update(setup);
    LoadedScene loaded = loaded_scene_for(std::move(simulation), earlier);
    loaded.geometry_time = time;
    return std::make_shared<const LoadedScene>(std::move(loaded));
}

Opened open_file(const fs::path& file, const LoadedScene* earlier, const std::function<void(Settings&)>& change) {
    const fs::path whole = is_example(file) ? file : fs::absolute(file).lexically_normal();
    std::error_code ignored;
    if (fs::is_directory(whole, ignored) || is_run_file(whole)) return open_event(whole, earlier, change);
    const bool is_map = is_map_file(file);
    const std::string text = is_setup_file(whole) ? text_on_disk(whole) : "";
    Settings setup = is_map ? setup_of_map(file) : open_setup(file);
    if (change) change(setup);
    if (is_map)
        return open_results(Opened::Kind::map, whole, setup, [&] { return MapFile(file).outline().grid.box; }, earlier);
    if (is_lit_automatically(setup) && !lower_case(whole.native()).ends_with(".toml")) {
        const fs::file_time_type time = written_at(setup.geometry);
        Simulation simulation(setup);
        choose_first_source(simulation);
        LoadedScene loaded = loaded_scene_for(std::move(simulation), earlier);
        loaded.geometry_time = time;
        return {Opened::Kind::setup, whole, std::make_shared<const LoadedScene>(std::move(loaded))};
    }
    return {Opened::Kind::setup, whole, load_for_window(setup, earlier, true), nullptr, "", text, change};
}

std::vector<SourceSpot> source_spots(const Settings& setup, const Scene& scene, std::optional<DVec3>& automatic) {
    std::vector<SourceSpot> spots;
    if (setup.source.file || setup.geometry.empty()) return spots;
    std::vector<LightSource> sources = setup.source.sources;
    if (sources.empty()) sources.push_back({.kind = LightSource::Kind::automatic});
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const LightSource& source = sources[i];
        if (source.kind == LightSource::Kind::torch) {
            spots.push_back({i, to_double(source.torch.centre), std::nullopt});
            continue;
        }
        try {
            if (source.kind == LightSource::Kind::automatic) {
                if (!automatic) automatic = place_sources({}, scene).front().position;
                spots.push_back({i, *automatic, std::nullopt});
                continue;
            }
            if (source.kind == LightSource::Kind::volume) continue;
            const LightSource placed = place_sources({{source}, {}}, scene).front();
            const bool points = uses(placed, "direction");
            spots.push_back({i, placed.position, points ? std::optional(placed.direction) : std::nullopt});
        } catch (const InputError&) {
            // A run will say what is wrong. Meanwhile a misplaced source can still be dragged home.
            if (uses(source, "position")) spots.push_back({i, source.position, std::nullopt});
        }
    }
    return spots;
}

}  // namespace lucerna::ui
