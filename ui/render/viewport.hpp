// The place in the window where a Canvas is shown, and what the three views share.
#pragma once

#include "ui/render/canvas.hpp"
#include "ui/render/painter.hpp"
#include "ui/widgets.hpp"

namespace lucerna::ui {

/// A picture's place, and what the mouse does there in this frame.
struct Area {
    ImVec2 low, size;
    int width, height;  ///< in pixels, which need not be ImGui's units
    bool hovered, clicked, double_clicked, right_clicked;
    ImGuiMouseButton dragged;  ///< or -1
    DVec2 drag, cursor;        ///< in picture heights, right and up; the cursor from the centre
    double zoom;               ///< the factor by which the wheel changes what is taken in

    ImVec2 high() const { return low + size; }
    double aspect() const { return double(width) / height; }
    Vec2 mouse_pixel() const;
    /// Absent behind the camera.
    std::optional<ImVec2> place_of(const view::Projection& projection, DVec3 point) const;
    bool moves() const { return dragged >= 0 || zoom != 1; }
};

class Viewport {
public:
    explicit Viewport(SharedBuffers& shared) : shared_(shared) {}

    /// Takes the rest of the window, less this much below and to the right.
    Area begin(const char* name, float below = 0, float right = 0);
    void paint(const Workbench& workbench, const Area& area, const view::Shot& shot, Overlay overlay);
    /// After paint(), for a click. With Ctrl held it picks the photon there, and returns true.
    bool follow_photon(Workbench& workbench, const Area& area);

    /// Before each frame, which may have no picture.
    void new_frame() { settled_ = true; }
    /// False while this frame's picture can get sharper.
    bool is_settled() const { return settled_; }
    /// Null before the first picture.
    Canvas* canvas() const { return canvas_.get(); }
    const SharedBuffers& shared_buffers() const { return shared_; }
    /// Pixels to a point of the screen.
    static float scale();

    Painter painter;
    bool patient = false;  ///< makes the sharpest picture at once, however long it takes
    bool bare = false;     ///< draws no controls, for a picture without panels

private:
    SharedBuffers& shared_;
    Shaders shaders_;
    std::shared_ptr<const Scene> scene_;
    std::shared_ptr<Backend> backend_;
    std::unique_ptr<Canvas> canvas_;
    bool settled_ = true;
};

// What is drawn over a picture.

void draw_axes(const Area& area, const Basis& basis, bool white);
void draw_scale_bar(const Area& area, double height_mm, bool white);
/// Of the light and of the sensors, as asked; and of the materials that `shot` shows, if it is given.
void draw_legends(const Workbench& workbench, Viewport& viewport, const Area& area, std::optional<LightColour> light,
                  bool sensors, const view::Shot* shot = nullptr);
/// Says what is filtered, with buttons to undo it, and how much of the light is drawn.
void draw_captions(Workbench& workbench, const Viewport& viewport, const Area& area, const std::string& caption);
/// What a caption says of the tracks in the last picture.
std::string sample_caption(const Workbench& workbench, const Viewport& viewport);
/// Marks where a face was picked, or where the audit found a flaw.
void draw_picked_point(const Workbench& workbench, const Area& area, const view::Projection& projection);
/// Markers that drag the sources in the picture's plane.
void draw_source_handles(Workbench& workbench, const Viewport& viewport, const Area& area,
                         const view::Projection& projection);

/// A list of the ways to colour light, for a row of tools.
void draw_light_colour(LightColour& colour);
float timeline_height();
void draw_timeline(Workbench& workbench);

}  // namespace lucerna::ui
