#include "ui/tabs/views.hpp"

namespace lucerna::ui {
namespace {

using namespace view;

/// Light is drawn within this share of the picture's height from the plane.
constexpr double kSlab = 0.05;
constexpr double kLeastHeight = 1e-5, kMostHeight = 1e12;  // mm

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
void fit_section(Workbench& bench, double aspect) {
    SectionPlane& plane = bench.view.section;
    const Staging& staging = bench.stand().staging;
    const Bounds& box = bench.setup().geometry.empty() ? staging.focus : staging.region;
    const auto& sample = bench.shown().sample();
    const bool traced = sample && !sample->simtrace.empty();
    DVec3 through = box.centre();
    if (!bench.spots().empty() && box.contains(bench.spots().front().position))
        through = bench.spots().front().position;
    if (traced) through = to_double(sample->simtrace.front());
    if (plane == SectionPlane{}) {
        const std::vector<Sensor>& sensors = bench.scene()->sensors().list();
        DVec3 middle = sensors.empty() ? through : DVec3{};
        for (const Sensor& sensor : sensors) middle = middle + sensor.position / double(sensors.size());
        plane.normal =
            flattest_axis(traced ? sample->simtrace : std::vector{to_float(through), to_float(middle)}, traced);
    }
    const Basis basis = basis_of(plane, bench.view.camera.up);
    plane.centre = box.centre() + dot(through - box.centre(), basis.back) * basis.back;
    plane.height = height_to_fit(box, basis, aspect);
}

std::string describe_point(const Workbench& bench, DVec3 point) {
    const auto path = path_at(*bench.scene(), point);
    if (!path) return "Outside the world";
    const Detector& detector = bench.scene()->detector();
    const Volume& volume = detector.volumes[volume_of(detector, *path)];
    return fmt::format("{}, of {}\n{}", display_name(volume.name),
                       display_name(detector.materials[volume.material].name), point_text(point));
}

/// A boundary, if one passes close by; else the volume.
void pick_in_slice(Workbench& bench, const Lens& lens, Vec2 pixel) {
    const float reach = 4 * Viewport::scale();
    bench.pick_sensor(kNone);
    for (const bool across : {true, false}) {
        const Sightline ray{lens.ray(pixel.x - (across ? reach : 0), pixel.y + (across ? 0 : reach)).origin,
                            across ? lens.right : lens.up};
        std::vector<Face> faces = faces_along(*bench.scene(), ray, {0, 2 * reach * lens.pitch}, 32);
        if (faces.empty()) continue;
        bench.picked = PickedFace{std::move(faces)};
        return;
    }
    if (auto path = path_at(*bench.scene(), to_double(lens.ray(pixel.x, pixel.y).origin))) {
        bench.picked = PickedVolume{volume_of(bench.scene()->detector(), *path), std::move(path)};
    }
}

}  // namespace

void SectionTab::draw_tools(Workbench& bench) {
    SectionPlane& plane = bench.view.section;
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
        number_field("Height", plane.height, "mm", "How much the picture takes in", {kLeastHeight, kMostHeight});
        if (ImGui::Button("Face the scene's camera")) plane.normal = basis_of(bench.view.camera).back;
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
    if (offset != before && std::fabs(offset) < kMostHeight) plane.centre = plane.centre + (offset - before) * way;
    same_line_if_room(em(4));
    if (toggle_button("Tracks", bench.view.light.tracks, "Draw whole tracks (T)"))
        bench.view.light.tracks = !bench.view.light.tracks;
    same_line_if_room(em(5.5f));
    if (toggle_button("All depths", all_depths_,
                      "Project all the light onto the plane, rather than only what is near it"))
        all_depths_ = !all_depths_;
}

void SectionTab::draw(Workbench& bench, Viewport& viewport) {
    SectionPlane& plane = bench.view.section;
    if (!viewport.bare) draw_tools(bench);
    const Area area = viewport.begin("section", viewport.bare ? 0 : timeline_height());
    settle_camera(bench, area.aspect());
    if (plane.height == 0) fit_section(bench, area.aspect());
    const Basis basis = basis_of(plane, bench.view.camera.up);
    if (area.moves()) {
        const double zoom = clamp(plane.height * area.zoom, kLeastHeight, kMostHeight) / plane.height;
        plane.centre = moved_centre(plane.centre, basis, plane.height, area.drag, area.cursor, zoom);
        plane.height *= zoom;
    }

    std::vector<Mark> marks;
    if (const auto& sample = bench.shown().sample()) {
        for (const Vec3 point : sample->simtrace)
            marks.push_back({point, point, pack_colour(rgb(0xff6f91), 0.7f), 1.2f});
    }
    const Shot shot = viewport.painter.slice_shot(bench, area.width, area.height);
    Overlay overlay = viewport.painter.overlay(bench, Viewport::scale(), std::move(marks));
    if (!all_depths_) overlay.slab = float(kSlab * plane.height);
    viewport.paint(bench, area, shot, overlay);

    const Vec2 pixel = area.mouse_pixel();
    if (area.clicked && !viewport.follow_photon(bench, area)) pick_in_slice(bench, shot.lens, pixel);
    if (area.hovered && area.dragged < 0) tip(describe_point(bench, to_double(shot.lens.ray(pixel.x, pixel.y).origin)));

    const ImVec2 below = ImGui::GetCursorScreenPos();
    draw_picked_point(bench, area, shot.lens);
    draw_source_handles(bench, viewport, area, shot.lens);
    draw_axes(area, basis, bench.view.white);
    draw_scale_bar(area, plane.height, bench.view.white);
    draw_legends(bench, viewport, area, bench.view.light.colour, false);
    ImGui::SetCursorScreenPos(below);
    std::string caption = sample_caption(bench, viewport);
    if (!caption.empty() && !all_depths_)
        caption += fmt::format(", within {} of the plane", length_text(to_digits(overlay.slab, 2)));
    draw_captions(bench, viewport, area, caption);
    if (!viewport.bare) draw_timeline(bench);
}

}  // namespace lucerna::ui
