#include <algorithm>

#include "ui/tabs/views.hpp"

namespace lucerna::ui {
namespace {

using namespace view;

constexpr double kFlightSeconds = 0.45, kDegreesPerHeight = 220, kWithinField = 80;
constexpr std::size_t kMostFaces = 256;

std::optional<PickedFace> face_at(const Workbench& bench, const Shot& shot, Vec2 pixel) {
    const Sightline ray = shot.lens.ray(pixel.x, pixel.y);
    PickedFace picked{faces_along(*bench.scene(), ray, shot.clip.shorten(ray, whole_ray(shot.lens)), kMostFaces)};
    const auto opacity = [&](std::uint32_t volume) { return (*shot.looks)[volume].opacity; };
    auto face = std::ranges::find_if(picked.along, [&](const Face& each) { return opacity(each.forward.to) >= 1; });
    if (face == picked.along.end()) {
        face = std::ranges::find_if(
            picked.along, [&](const Face& each) { return opacity(each.forward.to) + opacity(each.forward.from) > 0; });
    }
    if (face == picked.along.end()) return std::nullopt;
    picked.index = face - picked.along.begin();
    return picked;
}

void pick_in_scene(Workbench& bench, const Shot& shot, Vec2 pixel) {
    const std::optional<PickedFace> picked = face_at(bench, shot, pixel);
    if (!picked) return bench.pick_sensor(kNone);
    const Face& face = picked->along[picked->index];
    const Staging& staging = bench.stand().staging;
    const bool on_sensor = staging.looks[face.forward.to].is_sensor;
    bench.pick_sensor(
        on_sensor ? sensor_by({staging.ties.data(), staging.ties.size()}, face.far_path.data(), face.far_path.size())
                  : kNone);
    bench.picked = *picked;
}

}  // namespace

void SceneTab::fit(Workbench& bench) const {
    Camera camera = bench.view.camera;
    if (camera.field_deg == kWithinField) camera.field_deg = Camera{}.field_deg;
    bench.flight = framing(camera, bench.stand().staging.focus, aspect_);
}

void SceneTab::look_along(Workbench& bench, Axis axis) {
    const Camera& camera = bench.view.camera;
    bench.flight = facing(camera, basis_of(camera).back[int(axis)] > 0.9999 ? -unit(axis) : unit(axis));
}

void SceneTab::look_from_within(Workbench& bench) {
    const Bounds& focus = bench.stand().staging.focus;
    Camera camera = bench.view.camera;
    camera.target = focus.centre();
    camera.distance = 0.25 * min(focus.size().x, min(focus.size().y, focus.size().z)) + 1e-3;
    camera.field_deg = kWithinField;
    camera.orthographic = false;
    bench.flight = camera;
}

void SceneTab::draw_tools(Workbench& bench) const {
    ViewSettings& settings = bench.view;
    if (toggle_button("Fit", false, "Show the whole detector (F)")) fit(bench);
    for (const Axis axis : {Axis::x, Axis::y, Axis::z}) {
        ImGui::SameLine(0, em(0.2f));
        const std::string name(1, "XYZ"[int(axis)]);
        if (toggle_button(name.c_str(), false,
                          fmt::format("Look along this axis; again, from the other side ({})", name)))
            look_along(bench, axis);
    }
    same_line_if_room(em(4));
    const bool within = settings.camera.field_deg == kWithinField;
    if (toggle_button("Within", within, "Stand inside the detector, and look around (I)"))
        within ? fit(bench) : look_from_within(bench);
    same_line_if_room(em(3.6f));
    if (toggle_button("Ortho", settings.camera.orthographic,
                      "Orthographic: no perspective, and one scale at every depth (O)")) {
        settings.camera.orthographic = !settings.camera.orthographic;
    }
    same_line_if_room(em(4.8f));
    if (toggle_button("Cutaway", is_cut_away(bench), "Take away the side that is nearer to the camera (C)")) {
        set_cut_away(bench, !is_cut_away(bench));
    }
    same_line_if_room(em(4));
    if (toggle_button("Tracks", settings.light.tracks, "Draw whole tracks (T)"))
        settings.light.tracks = !settings.light.tracks;
    same_line_if_room(em(8.5f));
    draw_light_colour(settings.light.colour);
}

void SceneTab::move_camera(Workbench& bench, const Area& area) {
    Camera& camera = bench.view.camera;
    if (area.moves()) bench.flight.reset();
    if (bench.flight) {
        if (!departure_) departure_ = camera;
        flown_ = min(1.0, flown_ + ImGui::GetIO().DeltaTime / kFlightSeconds);
        camera = between(*departure_, *bench.flight, flown_ * flown_ * (3 - 2 * flown_));
        if (flown_ < 1) return;
        bench.flight.reset();
    }
    departure_.reset();
    flown_ = 0;
    if (!area.moves()) return;

    const bool orbits = area.dragged == ImGuiMouseButton_Left && !ImGui::GetIO().KeyShift;
    const double zoom = clamp(camera.distance * area.zoom, 1e-4, 1e12) / camera.distance;
    camera.target = moved_centre(camera.target, basis_of(camera), height_of(camera), orbits ? DVec2{} : area.drag,
                                 area.cursor, zoom);
    camera.distance *= zoom;
    if (!orbits) return;
    camera.azimuth_deg = std::remainder(camera.azimuth_deg - kDegreesPerHeight * area.drag.x, 360);
    camera.elevation_deg = clamp(camera.elevation_deg - kDegreesPerHeight * area.drag.y, -90.0, 90.0);
}

void SceneTab::draw(Workbench& bench, Viewport& viewport) {
    if (!viewport.bare) draw_tools(bench);
    const Area area = viewport.begin("scene", viewport.bare ? 0 : timeline_height());
    aspect_ = area.aspect();
    settle_camera(bench, aspect_);
    move_camera(bench, area);

    const Shot shot = viewport.painter.scene_shot(bench, area.width, area.height);
    viewport.paint(bench, area, shot, viewport.painter.overlay(bench, Viewport::scale()));
    if (area.clicked && !viewport.follow_photon(bench, area)) pick_in_scene(bench, shot, area.mouse_pixel());
    if (const auto picked = area.double_clicked ? face_at(bench, shot, area.mouse_pixel()) : std::nullopt) {
        bench.flight = bench.view.camera;
        bench.flight->target = picked->along[picked->index].position;
        bench.flight->distance /= 2;
    }

    const ImVec2 below = ImGui::GetCursorScreenPos();
    draw_picked_point(bench, area, shot.lens);
    draw_source_handles(bench, viewport, area, shot.lens);
    draw_axes(area, basis_of(bench.view.camera), bench.view.white);
    draw_scale_bar(area, height_of(bench.view.camera), bench.view.white);
    draw_legends(bench, viewport, area, bench.view.light.colour, true);
    ImGui::SetCursorScreenPos(below);
    draw_captions(bench, viewport, area, sample_caption(bench, viewport));
    if (!viewport.bare) draw_timeline(bench);
}

}  // namespace lucerna::ui
