#include <fmt/format.h>

#include "ui/tabs/views.hpp"

namespace lucerna::ui {
namespace {

using namespace view;

/// Light is drawn within this fraction of the picture's height from the plane.
constexpr double kSlab = 0.05;
constexpr double kMinHeight = 1e-5, kMaxHeight = 1e12;  // mm

/// The axis along which the points spread least.
DVec3 flattest_axis(const std::vector<Vec3>& points, bool may_be_z) {
    Bounds box;
    for (const Vec3 point : points) box.add(to_double(point));
    DVec3 size = box.size();
    if (!may_be_z) size.z = HUGE_VAL;
    return size.y <= min(size.x, size.z) ? -unit(Axis::y) : size.x < size.z ? unit(Axis::x) : unit(Axis::z);
}

/// Frames the detector, in a plane through the source. Its first plane also holds z, which is the beam or
/// a tank's axis, and passes near the middle of the sensors.
void fit_section(Workbench& workbench, double aspect) {
    SectionPlane& plane = workbench.view.section;
    const DefaultView& default_view = workbench.loaded().default_view;
    const Bounds& box = workbench.setup().geometry.empty() ? default_view.focus : default_view.region;
    const auto& sample = workbench.shown().sample();
    const bool traced = sample && !sample->simtrace.empty();
    DVec3 through = box.centre();
    if (!workbench.spots().empty() && box.contains(workbench.spots().front().position))
        through = workbench.spots().front().position;
    if (traced) through = to_double(sample->simtrace.front());
    if (plane == SectionPlane{}) {
        const std::vector<Sensor>& sensors = workbench.scene()->sensors().list();
        DVec3 middle = sensors.empty() ? through : DVec3{};
        for (const Sensor& sensor : sensors) middle = middle + sensor.position / double(sensors.size());
        plane.normal =
            flattest_axis(traced ? sample->simtrace : std::vector{to_float(through), to_float(middle)}, traced);
    }
    const Basis basis = basis_of(plane, workbench.view.camera.up);
    plane.centre = box.centre() + dot(through - box.centre(), basis.back) * basis.back;
    plane.height = height_to_fit(box, basis, aspect);
}

std::string describe_point(const Workbench& workbench, DVec3 point) {
    const auto path = path_at(*workbench.scene(), point);
    if (!path) return "Outside the world";
    const Detector& detector = workbench.scene()->detector();
    const Volume& volume = detector.volumes[volume_of(detector, *path)];
    return fmt::format("{}, of {}\n{}", display_name(volume.name),
                       display_name(detector.materials[volume.material].name), point_text(point));
}

/// A boundary, if one passes close by; else the volume.
void pick_in_slice(Workbench& workbench, const Projection& projection, Vec2 pixel) {
    const float reach = 4 * Viewport::scale();
    workbench.pick_sensor(kNoSensor);
    for (const bool across : {true, false}) {
        const Sightline ray{projection.ray(pixel.x - (across ? reach : 0), pixel.y + (across ? 0 : reach)).origin,
                            across ? projection.right : projection.up};
        const Stretch stretch{0, 2 * reach * projection.pitch};
        std::vector<Face> faces = faces_along(*workbench.scene(), ray, stretch, 32);
        if (faces.empty()) continue;
        workbench.selection.picked = PickedFace{std::move(faces), 0, ray, stretch};
        return;
    }
    if (auto path = path_at(*workbench.scene(), to_double(projection.ray(pixel.x, pixel.y).origin))) {
        workbench.selection.picked = PickedVolume{volume_of(workbench.scene()->detector(), *path), std::move(path)};
    }
}

}  // namespace

void SectionTab::draw_tools(Workbench& workbench) {
    SectionPlane& plane = workbench.view.section;
    if (toggle_button("Fit", false, "Show the whole detector, in a plane through the source")) plane.height = 0;
    for (const Axis axis : {Axis::x, Axis::y, Axis::z}) {
        ImGui::SameLine(0, em(0.2f));
        const bool along = std::fabs(normalize(plane.normal)[int(axis)]) == 1;
        if (toggle_button(std::string(1, "XYZ"[int(axis)]).c_str(), along,
                          "Cut across this axis, through the middle of the picture")) {
            plane.normal = axis == Axis::y ? -unit(axis) : unit(axis);
        }
    }
    ImGui::SameLine(0, em(0.2f));
    if (toggle_button("Plane…", false, "Any plane, by its normal and a point")) ImGui::OpenPopup("plane");
    if (ImGui::BeginPopup("plane")) {
        ImGui::Dummy({em(18), 0});
        DVec3 normal = plane.normal;
        if (vector_field("Normal", normal, "It points at you", 0.01) && max_abs(normal) > 1e-9) plane.normal = normal;
        vector_field("Centre (mm)", plane.centre, "The middle of the picture", plane.height / 500);
        number_field("Height", plane.height, "mm", "How much the picture takes in", {kMinHeight, kMaxHeight});
        if (ImGui::Button("Face the scene's camera")) plane.normal = basis_of(workbench.view.camera).back;
        ImGui::EndPopup();
    }

    // Along an axis, the offset is that coordinate whichever way the normal points.
    DVec3 way = normalize(plane.normal);
    if (way.x + way.y + way.z == -1) way = -way;
    double offset = std::round(dot(plane.centre, way) * 1e9) / 1e9 + 0.0;
    const double before = offset;
    same_line_if_room(em(8));
    ImGui::SetNextItemWidth(em(8));
    ImGui::DragScalar("##offset", ImGuiDataType_Double, &offset, float(plane.height / 1000), nullptr, nullptr,
                      "at %.6g mm", ImGuiSliderFlags_NoRoundToFormat);
    tip("Where the plane lies along its normal. Drag, or click and type.");
    if (offset != before && std::fabs(offset) < kMaxHeight) plane.centre = plane.centre + (offset - before) * way;
    same_line_if_room(em(4));
    if (toggle_button("Tracks", workbench.view.light.tracks, "Draw whole tracks (T)"))
        workbench.view.light.tracks = !workbench.view.light.tracks;
    same_line_if_room(em(5.5f));
    if (toggle_button("All depths", all_depths_,
                      "Project all the light onto the plane, rather than only what is near it"))
        all_depths_ = !all_depths_;
}

void SectionTab::draw(Workbench& workbench, Viewport& viewport) {
    SectionPlane& plane = workbench.view.section;
    if (!viewport.bare) draw_tools(workbench);
    const Area area = viewport.begin("section", viewport.bare ? 0 : timeline_height());
    settle_camera(workbench, area.aspect());
    if (plane.height == 0) fit_section(workbench, area.aspect());
    const Basis basis = basis_of(plane, workbench.view.camera.up);
    if (area.moves()) {
        const double zoom = clamp(plane.height * area.zoom, kMinHeight, kMaxHeight) / plane.height;
        plane.centre = moved_centre(plane.centre, basis, plane.height, area.drag, area.cursor, zoom);
        plane.height *= zoom;
    }

    std::vector<Mark> marks;
    if (const auto& sample = workbench.shown().sample()) {
        for (const Vec3 point : sample->simtrace)
            marks.push_back({point, pack_colour(rgb(0xff6f91), 0.8f), point, 1.2f});
    }
    const Shot shot = viewport.painter.slice_shot(workbench, area.width, area.height);
    Overlay overlay = viewport.painter.overlay(workbench, std::move(marks));
    if (!all_depths_) overlay.slab = float(kSlab * plane.height);
    viewport.paint(workbench, area, shot, overlay);

    const Vec2 pixel = area.mouse_pixel();
    if (area.clicked && !viewport.follow_photon(workbench, area)) pick_in_slice(workbench, shot.projection, pixel);
    if (area.hovered && area.dragged < 0)
        tip(describe_point(workbench, to_double(shot.projection.ray(pixel.x, pixel.y).origin)));

    const ImVec2 below = ImGui::GetCursorScreenPos();
    draw_picked_point(workbench, area, shot.projection);
    draw_rulers_and_labels(workbench, area, shot.projection);
    draw_source_handles(workbench, viewport, area, shot.projection);
    draw_axes(area, basis, workbench.view.white);
    draw_scale_bar(area, plane.height, workbench.view.white);
    draw_legends(workbench, viewport, area, workbench.view.light.colour, false);
    ImGui::SetCursorScreenPos(below);
    std::string caption = sample_caption(workbench, viewport);
    if (!caption.empty() && !all_depths_)
        caption += fmt::format(", within {} of the plane", length_text(to_digits(overlay.slab, 2)));
    draw_captions(workbench, viewport, area, caption);
    if (!viewport.bare) draw_timeline(workbench);
}

}  // namespace lucerna::ui
