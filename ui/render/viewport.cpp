#include "ui/render/viewport.hpp"

#include "ui/theme.hpp"

namespace lucerna::ui {

Vec2 Area::mouse_pixel() const { return {float(0.5 * width + cursor.x * height), float((0.5 - cursor.y) * height)}; }

std::optional<ImVec2> Area::place_of(const view::Projection& projection, DVec3 point) const {
    const Vec3 offset = difference(to_wide(point), projection.eye);
    const Vec3 seen{dot(offset, projection.right), dot(offset, projection.up), dot(offset, projection.forward)};
    if (!projection.sees(seen)) return std::nullopt;
    const Vec2 pixel = projection.to_pixel(seen);
    return low + (size.y / float(height)) * ImVec2(pixel.x, pixel.y);
}

float Viewport::scale() { return em() / kFontSize * ImGui::GetIO().DisplayFramebufferScale.y; }

Area Viewport::begin(const char* name, float below, float right) {
    const ImGuiIO& io = ImGui::GetIO();
    const ImVec2 room = ImGui::GetContentRegionAvail();
    Area area{ImGui::GetCursorScreenPos(),
              {std::floor(max(room.x - right, 8.0f)), std::floor(max(room.y - below, 8.0f))}};
    area.width = max(1, int(area.size.x * io.DisplayFramebufferScale.x));
    area.height = max(1, int(area.size.y * io.DisplayFramebufferScale.y));

    ImGui::SetNextItemAllowOverlap();
    const bool released = ImGui::InvisibleButton(
        name, area.size,
        ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
    landmark("picture");
    area.hovered = ImGui::IsItemHovered();
    area.clicked = released && ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
                   io.MouseDragMaxDistanceSqr[0] < square(io.MouseDragThreshold);
    area.right_clicked = released && ImGui::IsMouseReleased(ImGuiMouseButton_Right) &&
                         io.MouseDragMaxDistanceSqr[1] < square(io.MouseDragThreshold);
    area.double_clicked = area.hovered && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
    area.dragged = -1;
    for (ImGuiMouseButton button = 0; button < 3; ++button) {
        if (ImGui::IsItemActive() && ImGui::IsMouseDragging(button)) area.dragged = button;
    }
    if (area.dragged >= 0) area.drag = {io.MouseDelta.x / area.size.y, -io.MouseDelta.y / area.size.y};
    const ImVec2 from_centre = io.MousePos - area.low - 0.5f * area.size;
    if (ImGui::IsMousePosValid()) area.cursor = {from_centre.x / area.size.y, -from_centre.y / area.size.y};
    area.zoom = area.hovered && io.MouseWheel != 0 ? std::pow(0.82, io.MouseWheel) : 1;
    return area;
}

void Viewport::paint(const Workbench& workbench, const Area& area, const view::Shot& shot, Overlay overlay) {
    overlay.scale = scale();
    overlay.white = workbench.view.white;
    if (!canvas_ || scene_ != workbench.scene() || backend_ != workbench.loaded().backend) {
        canvas_.reset();
        scene_ = workbench.scene();
        backend_ = workbench.loaded().backend;
        canvas_ = std::make_unique<Canvas>(*backend_, scene_, shared_, shaders_);
    }
    // On a GPU, a fifth of a frame at 120 a second, and less beside a run. On CPU threads, little enough for the panels
    // to stay lively.
    const bool shares_gpu = !patient && backend_->is_cuda() && workbench.busy();
    const double on_gpu = shares_gpu ? 0.0012 : 0.0018;
    canvas_->paint(shot, overlay, patient ? HUGE_VAL : backend_->is_cuda() ? on_gpu : 0.012, shares_gpu);
    settled_ = canvas_->geometry_pass().is_final();
    ImGui::GetWindowDrawList()->AddImage(ImTextureID(canvas_->texture()), area.low, area.high());
}

bool Viewport::follow_photon(Workbench& workbench, const Area& area) {
    if (!ImGui::GetIO().KeyCtrl) return false;
    if (const auto row = canvas_->photon_at(area.mouse_pixel(), 12 * scale())) {
        workbench.selection.pick_track(*row, workbench.loaded());
    } else {
        workbench.notify("No photon is in flight there at this moment", false);
    }
    return true;
}

}  // namespace lucerna::ui
