// Turns the view's settings and the shown event into what a Canvas takes. It needs no ImGui and no OpenGL.
#pragma once

#include "ui/model/workbench.hpp"
#include "ui/render/camera.hpp"
#include "ui/render/overlay.hpp"
#include "ui/render/sensor_colours.hpp"
#include "view/geometry_pass.hpp"

namespace lucerna::ui {

/// As the view's settings have it, or else the default view.
float opacity_of(const Workbench& workbench, std::uint32_t volume);
void set_opacity(Workbench& workbench, std::uint32_t volume, double opacity);
Vec3 volume_colour(const Workbench& workbench, std::uint32_t volume);

bool is_cut_away(const Workbench& workbench);
void set_cut_away(Workbench& workbench, bool cut);
/// Turned as it is, and far enough away to show what the cutaway leaves of the detector.
Camera framing_detector(const Workbench& workbench, Camera camera, double aspect);
/// Gives a camera that has no distance yet its first view.
void settle_camera(Workbench& workbench, double aspect);
/// Flies the camera to a box, and centres the section on it.
void focus_on(Workbench& workbench, const Bounds& box);
void focus_on_sensor(Workbench& workbench, SensorRow row);

/// Keeps what it derives for as long as that holds, since a Canvas compares by pointer.
class Painter {
public:
    view::Shot scene_shot(const Workbench& workbench, int width, int height);
    view::Shot slice_shot(const Workbench& workbench, int width, int height);
    /// With `marks` and those of the emitters and of the picked photon.
    Overlay overlay(const Workbench& workbench, std::vector<Mark> marks = {});
    /// The hits alone, at all times.
    static Overlay overlay_of_hits(const Workbench& workbench, LightColour colour);
    std::shared_ptr<const std::vector<Mark>> kept(std::vector<Mark> marks);

    const std::shared_ptr<const std::vector<SensorState>>& sensor_states(const Workbench& workbench);
    /// Of the states that were last asked for.
    const SensorScale& sensor_scale() const { return sensor_scale_; }
    /// The names and colours of what a solid shot shows most of. They are sought again only when it is `settled`.
    const std::vector<std::pair<std::string, Vec3>>& materials(const Workbench& workbench, const view::Shot& shot,
                                                               bool settled);

private:
    struct LookKey {
        std::uint64_t revision = 0;
        std::vector<VolumeOpacity> volumes;
        ViewSettings::VolumeColour colour{};
        std::uint32_t picked = kNone;
        std::vector<std::string> hidden, isolated;
        bool operator==(const LookKey&) const = default;
    };

    void update_looks(const Workbench& workbench);

    LookKey look_key_;
    std::shared_ptr<const std::vector<view::Look>> solid_looks_, slice_looks_;
    std::shared_ptr<const std::vector<std::uint32_t>> visibility_words_;
    using SensorKey =
        std::tuple<std::uint64_t, ViewSettings::SensorColour, bool, std::shared_ptr<const std::vector<std::uint32_t>>>;
    SensorKey sensor_key_{};
    std::shared_ptr<const std::vector<SensorState>> sensors_;
    SensorScale sensor_scale_;
    view::Shot surveyed_;
    std::vector<std::pair<std::string, Vec3>> materials_;
    std::shared_ptr<const std::vector<Mark>> marks_;
};

}  // namespace lucerna::ui
