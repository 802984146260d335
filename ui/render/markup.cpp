#include "ui/render/markup.hpp"

#include <fmt/format.h>

#include "ui/panels/volume_menu.hpp"
#include "ui/quantities.hpp"
#include "ui/render/annotating.hpp"

namespace lucerna::ui {
namespace {

ImU32 ruler_ink(bool white) { return white ? IM_COL32(0, 110, 90, 255) : IM_COL32(110, 240, 200, 255); }

/// On a card, whose middle is at a point.
void write_on_card(ImVec2 middle, const std::string& words, ImU32 colour, bool white) {
    const ImVec2 half{width_of(words) / 2, em(0.5f)}, margin{em(0.4f), em(0.2f)};
    ImGui::GetWindowDrawList()->AddRectFilled(middle - half - margin, middle + half + margin,
                                              card(white) | IM_COL32(0, 0, 0, 224), em(0.3f));
    write(middle - half, colour, words);
}

void draw_end(ImVec2 at, ImU32 colour, bool white) {
    ImGui::GetWindowDrawList()->AddCircleFilled(at, em(0.3f), card(white));
    ImGui::GetWindowDrawList()->AddCircleFilled(at, em(0.2f), colour);
}

}  // namespace

void RulerTool::draw_button() {
    if (toggle_button("Ruler", is_on_,
                      "Click two faces to measure between them; with Shift, from a volume's middle (R)"))
        toggle();
}

void RulerTool::click(Workbench& workbench, const view::Face& face) {
    const DVec3 point = ImGui::GetIO().KeyShift ? centre_of(*workbench.scene(), face.far_path) : face.position;
    if (!start_) {
        start_ = point;
        return;
    }
    workbench.view.rulers.push_back({*start_, point});
    toggle();
}

void RulerTool::draw(const Area& area, const view::Projection& projection, bool white) const {
    if (!is_on_) return;
    const Annotating annotating(area);
    write_on_card({area.low.x + area.size.x / 2, area.low.y + em(1.4f)},
                  start_ ? "Click the second face" : "Click the first face", ruler_ink(white), white);
    const auto at = start_ ? area.place_of(projection, *start_) : std::nullopt;
    if (!at) return;
    if (area.hovered) ImGui::GetWindowDrawList()->AddLine(*at, ImGui::GetMousePos(), ruler_ink(white), em(0.08f));
    draw_end(*at, ruler_ink(white), white);
}

void draw_rulers_and_labels(const Workbench& workbench, const Area& area, const view::Projection& projection) {
    const Annotating annotating(area);
    const bool white = workbench.view.white;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (const Label& label : workbench.view.labels) {
        const auto at = area.place_of(projection, label.position);
        if (!at) continue;
        const ImVec2 corner = *at + ImVec2(em(2), -em(2.2f));
        list.AddLine(*at, corner, ink(white), em(0.09f));
        draw_end(*at, ink(white), white);
        write_on_card(corner + ImVec2(width_of(label.text) / 2, 0), label.text, ink(white), white);
    }
    // They come last, so that no label hides a figure.
    for (const Ruler& ruler : workbench.view.rulers) {
        const auto from = area.place_of(projection, ruler.from), to = area.place_of(projection, ruler.to);
        if (!from || !to) continue;
        list.AddLine(*from, *to, card(white), em(0.3f));
        list.AddLine(*from, *to, ruler_ink(white), em(0.12f));
        for (const ImVec2 end : {*from, *to}) draw_end(end, ruler_ink(white), white);
        write_on_card(0.5f * (*from + *to) + ImVec2(0, em(1.1f)),
                      fmt::format("{:.2f} mm", length(ruler.to - ruler.from)), ruler_ink(white), white);
    }
}

void draw_cut_handles(Workbench& workbench, const Area& area, const view::Projection& projection) {
    const Annotating annotating(area);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const double reach = height_of(workbench.view.camera) / 12;
    for (int index = 0; CutPlane& cut : workbench.view.cuts) {
        ++index;
        const DVec3 normal = normalize(cut.normal), middle = workbench.loaded().default_view.focus.centre();
        const DVec3 foot = middle + (cut.offset - dot(normal, middle)) * normal;
        const auto at = area.place_of(projection, foot), tip_at = area.place_of(projection, foot + reach * normal);
        if (!at || !tip_at) continue;
        // The handle is the arrow's head, since a source may stand at its foot.
        ImGui::SetCursorScreenPos(*tip_at - ImVec2(em(0.6f), em(0.6f)));
        const std::string name = fmt::format("cut {}", index);
        ImGui::InvisibleButton(name.c_str(), {em(1.2f), em(1.2f)});
        landmark(name);
        const ImU32 colour = ImGui::IsItemHovered() || ImGui::IsItemActive() ? IM_COL32(190, 225, 255, 255) : kAccent;
        list.AddLine(*at, *tip_at, colour, em(0.12f));
        list.AddNgonFilled(*tip_at, em(0.6f), card(workbench.view.white), 4);
        list.AddNgonFilled(*tip_at, em(0.45f), colour, 4);
        if (!ImGui::IsItemActive()) tip(fmt::format("A cut at {}. Drag to move it.", length_text(cut.offset)));

        const ImVec2 way = *tip_at - *at, shift = ImGui::GetMousePos() - *tip_at;
        const float squared = max(way.x * way.x + way.y * way.y, square(em(0.5f)));
        if (!ImGui::IsItemActive() || !ImGui::IsMouseDragging(ImGuiMouseButton_Left)) continue;
        const double grain = decade_of(reach / 100);
        cut.offset = grain * std::round((cut.offset + reach * (shift.x * way.x + shift.y * way.y) / squared) / grain);
    }
}

}  // namespace lucerna::ui
