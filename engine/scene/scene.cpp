#include "scene/scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "core/error.hpp"
#include "scene/sensor_rules.hpp"

namespace lucerna {
namespace {

/// A black surface, which detects what it absorbs with the group's efficiency.
OpticalSurface entry_surface(const SensorGroup& group) {
    OpticalSurface surface{.name = fmt::format("sensors {}", group.volumes),
                           .type = OpticalSurface::Type::metal,
                           .value = 1,
                           .origin = "the setup"};
    surface.properties = {{"REFLECTIVITY", {1}, {0}, surface.origin},
                          {"EFFICIENCY", group.energies.empty() ? std::vector<double>{1} : group.energies,
                           group.efficiencies, surface.origin}};
    return surface;
}

Detector adjusted(Detector detector, const SceneSettings& settings) {
    apply_overrides(detector, settings.overrides);
    give_default_filter(detector);
    detector.surfaces.push_back(entry_surface({"on entry", {}, {1}}));
    for (const SensorGroup& group : with_whole_tubes(settings.sensors, settings.pmt).groups)
        detector.surfaces.push_back(entry_surface(group));
    return detector;
}

/// Where light in a material with a complex index meets a surface with one, Geant4 reflects by both. Lucerna cannot.
void refuse_complex_media(const Detector& detector, const OpticsView& optics, const std::vector<bool>& materials,
                          const std::vector<bool>& surfaces) {
    for (std::size_t i = 0; i < materials.size(); ++i) {
        const Material& material = detector.materials[i];
        const auto has = [&](const char* name) { return find_property(material.properties, name) != nullptr; };
        if (!materials[i] || !has("RINDEX") || !has("REALRINDEX") || !has("IMAGINARYRINDEX")) continue;
        for (std::size_t k = 0; k < surfaces.size(); ++k) {
            if (!surfaces[k] || !optics.surfaces[k].complex_index) continue;
            throw InputError(
                "{0}: both material '{1}' and surface '{2}' have a complex index, and reflection between two is not "
                "modelled; substitute surface.{2}.REFLECTIVITY",
                material.origin, display_name(material.name), display_name(detector.surfaces[k].name));
        }
    }
}

/// Numbers boundaries as Opticks does: each distinct set of materials and surfaces, in the order of a walk of the tree.
class BoundaryNumbering {
public:
    BoundaryNumbering(const Detector& detector, const SceneView& tables, std::vector<PlacementOptics>& placements)
        : detector_(detector), tables_(tables), placements_(placements), visited_(detector.volumes.size()) {
        visit(kNone, detector.world, kNone, detector.world);
    }

    std::vector<std::string> names;

private:
    void visit(std::uint32_t outer, std::uint32_t mother, std::uint32_t inner, std::uint32_t volume) {
        const auto surface = [&](std::uint32_t from, std::uint32_t to) {
            const std::uint32_t border = tables_.border(from, to), skin = tables_.volumes[volume].skin;
            return border != kNone ? border : skin != kNone ? skin : tables_.volumes[mother].skin;
        };
        const std::array key{tables_.volumes[mother].material, surface(outer, inner), surface(inner, outer),
                             tables_.volumes[volume].material};
        const auto [known, fresh] = indices_.try_emplace(key, std::uint32_t(names.size()));
        if (fresh) {
            const auto name = [&](std::uint32_t i) {
                return i == kNone ? "" : display_name(detector_.surfaces[i].name);
            };
            names.push_back(fmt::format("{}/{}/{}/{}", display_name(detector_.materials[key[0]].name), name(key[1]),
                                        name(key[2]), display_name(detector_.materials[key[3]].name)));
        }
        placements_[std::uint32_t(inner + 1)].boundary = known->second;

        if (visited_[volume]) return;
        visited_[volume] = true;
        const Volume& holder = detector_.volumes[volume];
        for (std::uint32_t i = holder.first_placement; i < holder.first_placement + holder.placement_count; ++i) {
            visit(inner, volume, i, detector_.placements[i].volume);
        }
    }

    const Detector& detector_;
    const SceneView& tables_;
    std::vector<PlacementOptics>& placements_;
    std::vector<bool> visited_;
    std::map<std::array<std::uint32_t, 4>, std::uint32_t> indices_;
};

}  // namespace

bool SceneSettings::keeps_sensors_of(const SceneSettings& other) const {
    const auto may_matter = std::views::filter([](const Override& change) {
        constexpr std::string_view kHarmless[] = {"ABSLENGTH", "RAYLEIGH", "MIEHG", "WLSABSLENGTH", "REFLECTIVITY"};
        return std::ranges::count(kHarmless, change.property) == 0;
    });
    return sensors == other.sensors && pmt == other.pmt &&
           std::ranges::equal(overrides | may_matter, other.overrides | may_matter);
}

std::vector<bool> surfaces_in_world(const Detector& detector, const Geometry& geometry) {
    std::vector<bool> surfaces(detector.surfaces.size());
    for (const SkinSurface& skin : detector.skins) {
        if (geometry.copies(skin.volume) > 0) surfaces[skin.surface] = true;
    }
    const std::vector<bool> in_world = placements_in_world(detector, geometry);
    for (const BorderSurface& border : detector.borders) {
        if (border.from_placement == kNone || in_world[border.from_placement]) surfaces[border.surface] = true;
    }
    return surfaces;
}

Scene::Scene(std::shared_ptr<const Model> model, const SceneSettings& settings)
    : model_(std::move(model)),
      detector_(adjusted(model_->detector, settings)),
      first_entry_surface_(std::uint32_t(detector_.surfaces.size() -
                                         with_whole_tubes(settings.sensors, settings.pmt).groups.size() - 1)),
      cathodes_(std::make_shared<Cathodes>(detector_, model_->geometry, settings.pmt)),
      sensors_(std::make_shared<const Sensors>(detector_, model_->geometry,
                                               with_whole_tubes(settings.sensors, settings.pmt), cathodes_->sensors())),
      optics_(detector_, settings.optics, surfaces_in_world(detector_, model_->geometry)) {
    build_tables();
    cathodes_->compile(detector_, geometry(), *sensors_, arena_);
    review_physics();
}

Scene::Scene(const Scene& earlier, const SceneSettings& settings)
    : model_(earlier.model_),
      detector_(adjusted(model_->detector, settings)),
      first_entry_surface_(earlier.first_entry_surface_),
      cathodes_(earlier.cathodes_),
      sensors_(earlier.sensors_),
      optics_(detector_, settings.optics, surfaces_in_world(detector_, model_->geometry)),
      arena_(earlier.arena_),
      volumes_(earlier.volumes_),
      placements_(earlier.placements_),
      borders_(earlier.borders_),
      sensor_ids_(earlier.sensor_ids_),
      boundary_names_(earlier.boundary_names_) {
    review_physics();
}

void Scene::build_tables() {
    std::vector<VolumeOptics> volumes;
    volumes.reserve(detector_.volumes.size());
    for (const Volume& volume : detector_.volumes) volumes.push_back({volume.material, kNone});
    for (const SkinSurface& skin : detector_.skins) volumes[skin.volume].skin = skin.surface;

    std::vector<PlacementOptics> placements(detector_.placements.size() + 1,
                                            {.entry_surface = kNone, .first_cell = kNone});
    for (std::uint32_t i = 0; i < detector_.placements.size(); ++i) {
        const std::uint32_t role = sensors_->role(i);
        placements[i + 1].sensors_before = sensors_->before(i);
        placements[i + 1].first_cell = first_cell_of(detector_, i);
        placements[i + 1].is_sensor = role != Sensors::none;
        if (role >= Sensors::on_entry)
            placements[i + 1].entry_surface = first_entry_surface_ + role - Sensors::on_entry;
    }

    std::vector<BorderSurface> sorted = detector_.borders;
    std::ranges::sort(sorted, {}, [](const BorderSurface& b) { return std::pair(b.from_placement, b.to_placement); });
    std::vector<Border> borders;
    for (const BorderSurface& border : sorted) {
        PlacementOptics& from = placements[std::uint32_t(border.from_placement + 1)];
        if (from.border_count++ == 0) from.first_border = std::uint32_t(borders.size());
        borders.push_back({border.to_placement, border.surface});
    }

    for (PlacementOptics& cell : placements) {
        const PlacementOptics& first = placements[std::uint32_t(cell.first_cell + 1)];
        cell.first_border = first.first_border;
        cell.border_count = first.border_count;
    }

    const SceneView tables{.volumes = {volumes.data(), volumes.size()},
                           .placements = {placements.data(), placements.size()},
                           .borders = {borders.data(), borders.size()}};
    boundary_names_ = BoundaryNumbering(detector_, tables, placements).names;

    std::vector<SensorId> ids;
    ids.reserve(sensors_->list().size());
    for (const Sensor& sensor : sensors_->list()) ids.push_back(sensor.id);

    volumes_ = arena_.add(volumes);
    placements_ = arena_.add(placements);
    borders_ = arena_.add(borders);
    sensor_ids_ = arena_.add(ids);
}

void Scene::review_physics() {
    std::vector<bool> materials(detector_.materials.size());
    for (std::uint32_t i = 0; i < detector_.volumes.size(); ++i) {
        if (geometry().copies(i) > 0) materials[detector_.volumes[i].material] = true;
    }
    const std::vector<bool> surfaces = surfaces_in_world(detector_, geometry());
    physics_ =
        std::max(optics_.physics_needed(materials, surfaces), cathodes_->acts() ? Physics::full : Physics::basic);
    refuse_complex_media(detector_, host_view().optics, materials, surfaces);
    notes_ = cathodes_->notes();
    for (std::size_t i = 0; i < materials.size(); ++i) {
        if (!materials[i]) continue;
        std::ranges::copy(optics_.material_notes(i), std::back_inserter(notes_));
        for (const Shifter& shifter : host_view().optics.materials[i].shifters) {
            if (shifter.is_poisson()) shifter_mean_ = max(shifter_mean_.value_or(0), shifter.mean);
        }
    }
    for (std::size_t i = 0; i < surfaces.size(); ++i) {
        if (surfaces[i]) std::ranges::copy(optics_.surface_notes(i), std::back_inserter(notes_));
    }
}

SceneView Scene::view(const std::byte* geometry, const std::byte* optics, const std::byte* tables) const {
    return {model_->geometry.view(geometry),
            optics_.view(optics),
            volumes_.in(tables),
            placements_.in(tables),
            borders_.in(tables),
            sensor_ids_.in(tables),
            sensors_->rule() != Sensors::Rule::efficiency ? Detecting::nowhere
            : sensors_->only_listed()                     ? Detecting::on_sensors
                                                          : Detecting::everywhere,
            cathodes_->view(tables)};
}

SceneView Scene::host_view() const { return view(geometry().arena().data(), optics_.arena().data(), arena_.data()); }

DeviceScene::DeviceScene(Backend& backend, std::shared_ptr<const Scene> scene) : optics_(backend), tables_(backend) {
    if (backend.is_cuda()) geometry_ = upload(backend, scene->geometry().arena());
    change(std::move(scene));
}

void DeviceScene::change(std::shared_ptr<const Scene> scene) {
    scene_ = std::move(scene);
    view_ = scene_->host_view();
    if (geometry_.size() == 0) return;
    optics_.upload({scene_->optics().arena().data(), scene_->optics().arena().size()});
    tables_.upload({scene_->arena().data(), scene_->arena().size()});
    view_ = scene_->view(geometry_.data(), optics_.data(), tables_.data());
}

}  // namespace lucerna
