// The three pictures of a detector: in depth, in section, and with its sensors laid flat.
#pragma once

#include "ui/render/markup.hpp"
#include "ui/render/viewport.hpp"

namespace lucerna::ui {

class SceneTab {
public:
    void draw(Workbench& workbench, Viewport& viewport);

    /// Flies back to the first view of the detector.
    void fit(Workbench& workbench) const;
    /// From the positive side; or from the other, if it is seen from there already.
    static void look_along(Workbench& workbench, Axis axis);
    static void look_from_within(Workbench& workbench);

    RulerTool ruler;

private:
    void draw_tools(Workbench& workbench);
    void draw_menu(Workbench& workbench);
    void move_camera(Workbench& workbench, const Area& area);

    double aspect_ = 1.5;
    std::vector<std::uint32_t> menu_path_;  ///< to the volume that the menu is for
    std::weak_ptr<const Model> menu_model_;
    // Of the flight in progress.
    std::optional<Camera> departure_;
    double flown_ = 0;
};

class SectionTab {
public:
    void draw(Workbench& workbench, Viewport& viewport);

private:
    void draw_tools(Workbench& workbench);

    bool all_depths_ = false;
};

class SensorsTab {
public:
    void draw(Workbench& workbench, Viewport& viewport);

private:
    void survey(const Workbench& workbench);
    void lay_out();
    void draw_tools(Workbench& workbench);
    void draw_map(Workbench& workbench, Viewport& viewport, const Area& area);
    void draw_table(Workbench& workbench);
    std::uint32_t sensor_under(const Area& area) const;

    std::uint64_t revision_ = 0;
    std::weak_ptr<const Scene> scene_;
    std::vector<Vec3> points_;  ///< the sensors; or, where they are too few to give a shape, their corners too
    std::vector<float> radii_;  ///< by sensor
    std::vector<Vec3> flat_;    ///< by sensor
    view::Unroll unroll_;
    bool show_hits_ = false;
    LightColour hit_colour_ = LightColour::source;
    bool fitted_ = true;  ///< it follows the size of the picture until it is moved
    Bounds extent_;
    DVec3 centre_{};
    double height_ = 0;  ///< mm; 0 fits the map
    view::Projection projection_{};

    std::vector<std::uint32_t> order_;
    std::uint64_t sorted_revision_ = 0;
    SensorRow scrolled_to_ = kNoSensor;
};

}  // namespace lucerna::ui
