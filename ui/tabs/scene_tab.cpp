#include <algorithm>

#include <fmt/format.h>

#include "ui/panels/volume_menu.hpp"
#include "ui/plots.hpp"
#include "ui/tabs/views.hpp"

namespace lucerna::ui {
namespace {

using namespace view;

constexpr double kFlightSeconds = 0.45, kDegreesPerHeight = 220, kWithinField = 80;
constexpr std::size_t kMaxFaces = 256;

std::optional<PickedFace> face_at(const Workbench& workbench, const Shot& shot, Vec2 pixel) {
    const Sightline ray = shot.projection.ray(pixel.x, pixel.y);
    const Stretch stretch = shot.clip.shorten(ray, whole_ray(shot.projection));
    PickedFace picked{faces_along(*workbench.scene(), ray, stretch, kMaxFaces), 0, ray, stretch};
    const auto opacity = [&](const std::vector<std::uint32_t>& path) {
        return shot.visibility().draws(path) ? (*shot.looks)[volume_of(workbench.scene()->detector(), path)].opacity
                                             : 0;
    };
    auto face = std::ranges::find_if(picked.along, [&](const Face& each) { return opacity(each.far_path) >= 1; });
    if (face == picked.along.end()) {
        face = std::ranges::find_if(
            picked.along, [&](const Face& each) { return opacity(each.far_path) + opacity(each.near_path) > 0; });
    }
    if (face == picked.along.end()) return std::nullopt;
    picked.index = face - picked.along.begin();
    return picked;
}

void pick_in_scene(Workbench& workbench, const Shot& shot, Vec2 pixel) {
    const std::optional<PickedFace> picked = face_at(workbench, shot, pixel);
    if (!picked) return workbench.pick_sensor(kNoSensor);
    const Face& face = picked->along[picked->index];
    const DefaultView& default_view = workbench.loaded().default_view;
    const bool on_sensor = default_view.looks[face.forward.to].is_sensor;
    workbench.pick_sensor(on_sensor ? sensor_by({default_view.ties.data(), default_view.ties.size()},
                                                face.far_path.data(), face.far_path.size())
                                    : kNoSensor);
    workbench.selection.picked = *picked;
}

/// A list of the views that the setup keeps, and a box that adds the present one.
void draw_named_views(Workbench& workbench) {
    if (toggle_button("Views…", false, "Keep this view in the setup under a name, or go back to one"))
        ImGui::OpenPopup("views");
    if (!ImGui::BeginPopup("views")) return;
    std::vector<NamedView>& views = workbench.view.named;
    for (int i = 0; i < int(views.size()); ++i) {
        ImGui::PushID(i);
        const bool removed = icon_button("remove view", Icon::close, "Forget this view");
        ImGui::SameLine();
        if (choosable(views[i].name, false)) {
            workbench.flight = views[i].camera;
            if (views[i].time) workbench.clock.pause_at(float(*views[i].time));
        }
        landmark("view " + views[i].name);
        ImGui::PopID();
        if (removed) views.erase(views.begin() + i);
    }
    ImGui::SetNextItemWidth(em(15));
    NamedView view{"", workbench.view.camera,
                   workbench.clock.playing ? std::nullopt : std::optional<double>(workbench.clock.time)};
    if (text_box("##name", view.name, "A name for this view")) {
        std::erase_if(views, [&](const NamedView& other) { return other.name == view.name; });
        views.push_back(view);
        ImGui::CloseCurrentPopup();
    }
    landmark("view name");
    ImGui::EndPopup();
}

/// For a detector with no sensors: offers the volumes that are likely to be, a button each.
void draw_sensor_offer(Workbench& workbench) {
    const std::vector<LikelySensors>& offers = workbench.loaded().likely_sensors;
    if (offers.empty() || !workbench.event_folder().empty()) return;
    ImGui::AlignTextToFramePadding();
    wrapped("This file marks no sensors. Use these?", kWarning);
    for (std::size_t i = 0; i < offers.size(); ++i) {
        const std::string label = fmt::format("{} ({} volumes)", offers[i].rule, grouped(offers[i].count));
        const float width = ImGui::CalcTextSize(label.c_str()).x + em(1);
        same_line_if_room(width);
        if (i == 0 ? primary_button(label.c_str(), width) : ImGui::Button(label.c_str(), {width, 0}))
            workbench.take_sensors(offers[i].rule);
        landmark(fmt::format("sensors {}", i + 1));
    }
}

}  // namespace

void SceneTab::fit(Workbench& workbench) const {
    Camera camera = workbench.view.camera;
    if (camera.field_deg == kWithinField) camera.field_deg = Camera{}.field_deg;
    workbench.flight = framing_detector(workbench, camera, aspect_);
}

void SceneTab::look_along(Workbench& workbench, Axis axis) {
    const Camera& camera = workbench.view.camera;
    workbench.flight = facing(camera, basis_of(camera).back[int(axis)] > 0.9999 ? -unit(axis) : unit(axis));
}

void SceneTab::look_from_within(Workbench& workbench) {
    const Bounds& focus = workbench.loaded().default_view.focus;
    Camera camera = workbench.view.camera;
    camera.target = focus.centre();
    camera.distance = 0.25 * min(focus.size().x, min(focus.size().y, focus.size().z)) + 1e-3;
    camera.field_deg = kWithinField;
    camera.orthographic = false;
    workbench.flight = camera;
}

void SceneTab::draw_menu(Workbench& workbench) {
    if (!ImGui::BeginPopup("volume menu")) return;
    const Detector& detector = workbench.scene()->detector();
    if (menu_model_.lock() != workbench.scene()->model()) menu_path_.clear();
    if (menu_path_.empty()) text("There is no volume here", kMuted);
    // The volume itself, and then each that holds it.
    for (std::size_t depth = menu_path_.size(); depth > 0; --depth) {
        const auto path = std::span(menu_path_).first(depth);
        const std::string name(display_name(detector.volumes[volume_of(detector, path)].name));
        const bool is_own = depth == menu_path_.size();
        if (is_own) heading(name);
        ImGui::PushID(int(depth));
        if (!is_own)
            landmark("within " + name, ImGui::GetCursorScreenPos(), ImGui::GetCursorScreenPos() + ImVec2(em(3), em()));
        if (is_own || ImGui::BeginMenu(plot_label("In " + name).c_str())) {
            draw_volume_menu(workbench, path);
            is_own ? ImGui::Separator() : ImGui::EndMenu();
        }
        ImGui::PopID();
    }
    end_volume_menu(workbench);
}

void SceneTab::draw_tools(Workbench& workbench) {
    ViewSettings& settings = workbench.view;
    if (toggle_button("Fit", false, "Show the whole detector (F)")) fit(workbench);
    for (const Axis axis : {Axis::x, Axis::y, Axis::z}) {
        ImGui::SameLine(0, em(0.2f));
        const std::string name(1, "XYZ"[int(axis)]);
        if (toggle_button(name.c_str(), false,
                          fmt::format("Look along this axis; again, from the other side ({})", name)))
            look_along(workbench, axis);
    }
    same_line_if_room(em(4));
    const bool within = settings.camera.field_deg == kWithinField;
    if (toggle_button("Within", within, "Stand inside the detector, and look around (I)"))
        within ? fit(workbench) : look_from_within(workbench);
    same_line_if_room(em(3.6f));
    if (toggle_button("Ortho", settings.camera.orthographic,
                      "Orthographic: no perspective, and one scale at every depth (O)")) {
        settings.camera.orthographic = !settings.camera.orthographic;
    }
    same_line_if_room(em(4.8f));
    if (toggle_button("Cutaway", is_cut_away(workbench), "Take away the side that is nearer to the camera (C)")) {
        set_cut_away(workbench, !is_cut_away(workbench));
    }
    same_line_if_room(em(4));
    if (toggle_button("Tracks", settings.light.tracks, "Draw whole tracks (T)"))
        settings.light.tracks = !settings.light.tracks;
    same_line_if_room(em(3.6f));
    ruler.draw_button();
    same_line_if_room(em(8.5f));
    draw_light_colour(settings.light.colour);
    same_line_if_room(em(4.4f));
    draw_named_views(workbench);
}

void SceneTab::move_camera(Workbench& workbench, const Area& area) {
    Camera& camera = workbench.view.camera;
    if (area.moves()) workbench.flight.reset();
    if (workbench.flight) {
        if (workbench.flight->distance == 0)
            workbench.flight = framing_detector(workbench, *workbench.flight, area.aspect());
        if (!departure_) departure_ = camera;
        flown_ = min(1.0, flown_ + ImGui::GetIO().DeltaTime / kFlightSeconds);
        camera = between(*departure_, *workbench.flight, flown_ * flown_ * (3 - 2 * flown_));
        if (flown_ < 1) return;
        workbench.flight.reset();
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

void SceneTab::draw(Workbench& workbench, Viewport& viewport) {
    if (!viewport.bare) {
        draw_tools(workbench);
        draw_sensor_offer(workbench);
    }
    const Area area = viewport.begin("scene", viewport.bare ? 0 : timeline_height());
    aspect_ = area.aspect();
    settle_camera(workbench, aspect_);
    move_camera(workbench, area);

    const Shot shot = viewport.painter.scene_shot(workbench, area.width, area.height);
    viewport.paint(workbench, area, shot, viewport.painter.overlay(workbench));
    if (area.clicked && ruler.is_on()) {
        if (const auto picked = face_at(workbench, shot, area.mouse_pixel()))
            ruler.click(workbench, picked->along[picked->index]);
    } else if (area.clicked && !viewport.follow_photon(workbench, area)) {
        pick_in_scene(workbench, shot, area.mouse_pixel());
    }
    if (area.right_clicked) {
        const auto picked = face_at(workbench, shot, area.mouse_pixel());
        const Face face = picked ? picked->along[picked->index] : Face{};
        menu_path_ = face.near_path.size() > face.far_path.size() && opacity_of(workbench, face.forward.to) < 1
                         ? face.near_path
                         : face.far_path;
        menu_model_ = workbench.scene()->model();
        ImGui::OpenPopup("volume menu");
    }
    draw_menu(workbench);
    if (const auto picked = area.double_clicked ? face_at(workbench, shot, area.mouse_pixel()) : std::nullopt) {
        workbench.flight = workbench.view.camera;
        workbench.flight->target = picked->along[picked->index].position;
        workbench.flight->distance /= 2;
    }

    const ImVec2 below = ImGui::GetCursorScreenPos();
    draw_picked_point(workbench, area, shot.projection);
    draw_rulers_and_labels(workbench, area, shot.projection);
    ruler.draw(area, shot.projection, workbench.view.white);
    if (!viewport.bare) draw_cut_handles(workbench, area, shot.projection);
    draw_source_handles(workbench, viewport, area, shot.projection);
    draw_axes(area, basis_of(workbench.view.camera), workbench.view.white);
    draw_scale_bar(area, height_of(workbench.view.camera), workbench.view.white);
    draw_legends(workbench, viewport, area, workbench.view.light.colour, true, &shot);
    ImGui::SetCursorScreenPos(below);
    draw_captions(workbench, viewport, area, sample_caption(workbench, viewport));
    if (!viewport.bare) draw_timeline(workbench);
}

}  // namespace lucerna::ui
