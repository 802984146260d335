// What the user adds to a picture: rulers, labels, and the planes that cut it.
#pragma once

#include "ui/render/viewport.hpp"

namespace lucerna::ui {

/// Places a ruler's ends with two clicks.
class RulerTool {
public:
    void draw_button();
    bool is_on() const { return is_on_; }
    void toggle() { *this = RulerTool(!is_on_); }
    /// Takes the face that was clicked; with Shift, the middle of the volume behind it.
    void click(Workbench& workbench, const view::Face& face);
    /// The end that is placed so far, and what to do next.
    void draw(const Area& area, const view::Projection& projection, bool white) const;

    explicit RulerTool(bool is_on = false) : is_on_(is_on) {}

private:
    bool is_on_;
    std::optional<DVec3> start_;
};

void draw_rulers_and_labels(const Workbench& workbench, const Area& area, const view::Projection& projection);
/// Markers that drag the cut planes along their normals.
void draw_cut_handles(Workbench& workbench, const Area& area, const view::Projection& projection);

}  // namespace lucerna::ui
