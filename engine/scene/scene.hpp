// A detector made ready for photons.
#pragma once

#include <memory>
#include <optional>

#include "core/buffer.hpp"
#include "optics/optics.hpp"
#include "optics/overrides.hpp"
#include "scene/cathodes.hpp"
#include "scene/scene_view.hpp"
#include "scene/sensors.hpp"

namespace lucerna {

/// What a setup changes about a detector. None of it touches the compiled geometry.
struct SceneSettings {
    SensorSettings sensors;
    OpticsOptions optics;
    std::vector<Override> overrides;
    PmtSettings pmt;

    bool operator==(const SceneSettings&) const = default;
    /// Whether the two give the same sensors, tubes and boundaries for certain, whatever else they change.
    bool keeps_sensors_of(const SceneSettings& other) const;
};

/// A file's detector with its compiled geometry, which any number of scenes may share.
struct Model {
    explicit Model(Detector read) : detector(std::move(read)), geometry(detector) {}

    Detector detector;
    Geometry geometry;
};

/// Whether each surface is attached to something in the world.
std::vector<bool> surfaces_in_world(const Detector& detector, const Geometry& geometry);

class Scene {
public:
    /// Throws InputError.
    Scene(std::shared_ptr<const Model> model, const SceneSettings& settings);
    /// The same, but sooner, for settings that keep the sensors of `earlier`.
    Scene(const Scene& earlier, const SceneSettings& settings);

    const std::shared_ptr<const Model>& model() const { return model_; }
    /// With the overrides applied, and a surface added for each kind of sensor that detects on entry.
    const Detector& detector() const { return detector_; }
    /// The surfaces from here on are those of such sensors.
    std::uint32_t first_entry_surface() const { return first_entry_surface_; }
    const Geometry& geometry() const { return model_->geometry; }
    const Sensors& sensors() const { return *sensors_; }
    const Optics& optics() const { return optics_; }
    const Cathodes& cathodes() const { return *cathodes_; }

    Physics physics() const { return physics_; }
    /// The largest mean of a shifter in the world that emits a Poisson number of photons; absent if there is none.
    std::optional<float> shifter_mean() const { return shifter_mean_; }
    /// What is odd in the properties of the materials and surfaces in the world, and how it is taken.
    const std::vector<std::string>& notes() const { return notes_; }
    /// "outer material/outer surface/inner surface/inner material", by the boundary index of the arrays.
    const std::vector<std::string>& boundary_names() const { return boundary_names_; }

    /// The tables that join the geometry to the optics.
    const Arena& arena() const { return arena_; }
    /// Over copies of the three arenas.
    SceneView view(const std::byte* geometry, const std::byte* optics, const std::byte* tables) const;
    SceneView host_view() const;

private:
    void build_tables();
    void review_physics();

    std::shared_ptr<const Model> model_;
    Detector detector_;
    std::uint32_t first_entry_surface_;
    std::shared_ptr<Cathodes> cathodes_;  ///< not changed once the first scene is made
    std::shared_ptr<const Sensors> sensors_;
    Optics optics_;

    Arena arena_;
    Table<VolumeOptics> volumes_;
    Table<PlacementOptics> placements_;
    Table<Border> borders_;
    Table<SensorId> sensor_ids_;
    std::vector<std::string> boundary_names_, notes_;
    Physics physics_ = Physics::basic;
    std::optional<float> shifter_mean_;
};

/// A scene's copy on a backend.
class DeviceScene {
public:
    DeviceScene(Backend& backend, std::shared_ptr<const Scene> scene);

    /// To one of the same geometry.
    void change(std::shared_ptr<const Scene> scene);

    const Scene& host() const { return *scene_; }
    const SceneView& view() const { return view_; }
    std::size_t held_bytes() const { return geometry_.held_bytes() + optics_.held_bytes() + tables_.held_bytes(); }

private:
    std::shared_ptr<const Scene> scene_;
    Buffer<std::byte> geometry_, optics_, tables_;
    SceneView view_;
};

}  // namespace lucerna
