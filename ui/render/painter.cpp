#include "ui/render/painter.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "ui/quantities.hpp"
#include "view/first_sight.hpp"
#include "view/light_kernels.hpp"

namespace lucerna::ui {
namespace {

using namespace view;

constexpr Vec3 kHighlight = rgb(0x56a4f0), kSliceSensor = rgb(0xf0a030);

template <class T>
void keep_if_equal(std::shared_ptr<const std::vector<T>>& kept, std::vector<T> fresh) {
    if (!kept || *kept != fresh) kept = std::make_shared<const std::vector<T>>(std::move(fresh));
}

Clip clip_to(const Bounds& box) { return {to_float(box.low), to_float(box.high)}; }

/// Just within the world, where the navigator can begin.
Bounds world_box(const Scene& scene) {
    const Bounds& world = scene.geometry().bounds(scene.detector().world);
    return world.padded(-1e-5 * world.reach());
}

}  // namespace

float opacity_of(const Workbench& workbench, std::uint32_t volume) {
    const std::string_view name = display_name(workbench.scene()->detector().volumes[volume].name);
    float opacity = workbench.loaded().default_view.looks[volume].opacity;
    for (const VolumeOpacity& entry : workbench.view.volumes) {
        if (matches_glob(entry.name, name)) opacity = float(entry.opacity);
    }
    return opacity;
}

void set_opacity(Workbench& workbench, std::uint32_t volume, double opacity) {
    const std::string name(display_name(workbench.scene()->detector().volumes[volume].name));
    std::erase_if(workbench.view.volumes, [&](const VolumeOpacity& entry) { return entry.name == name; });
    workbench.view.volumes.push_back({name, opacity});
}

Vec3 volume_colour(const Workbench& workbench, std::uint32_t volume) {
    if (workbench.view.volume_colour == ViewSettings::VolumeColour::volume)
        return muted_colour(workbench.loaded().default_view.namesakes[volume]);
    return workbench.loaded().default_view.looks[volume].colour;
}

bool is_cut_away(const Workbench& workbench) {
    return workbench.view.cutaway == ViewSettings::Cutaway::automatic
               ? workbench.loaded().default_view.enclosed
               : workbench.view.cutaway == ViewSettings::Cutaway::on;
}

void set_cut_away(Workbench& workbench, bool cut) {
    workbench.view.cutaway = cut ? ViewSettings::Cutaway::on : ViewSettings::Cutaway::off;
}

Camera framing_detector(const Workbench& workbench, Camera camera, double aspect) {
    const DefaultView& default_view = workbench.loaded().default_view;
    std::vector<DVec3> points = default_view.hull();
    camera = framing(camera, points, aspect);
    const DVec3 back = basis_of(camera).back, normal = default_view.turning_normal(back);
    if (!is_cut_away(workbench) || normal == DVec3{}) return camera;

    // What the cut leaves is put in the middle, and shown a little larger. The target then slides along the line of
    // sight, so that the cut stays where it was.
    const double whole = camera.distance;
    const double level = dot(normal, default_view.focus.centre()), cut = level + DefaultView::kLead * whole;
    for (DVec3& point : points) point = point - max(dot(normal, point) - cut, 0.0) * normal;
    camera = framing(camera, points, aspect);
    camera.distance = (camera.distance + whole) / 2;
    const double slide = (level - dot(normal, camera.target)) / dot(normal, back);
    camera.target = camera.target + slide * back;
    if (!camera.orthographic) camera.distance -= slide;
    return camera;
}

void settle_camera(Workbench& workbench, double aspect) {
    Camera& camera = workbench.view.camera;
    if (camera.distance > 0) return;
    const DefaultView& default_view = workbench.loaded().default_view;
    camera.up = default_view.up;
    if (camera.azimuth_deg == Camera{}.azimuth_deg && camera.elevation_deg == Camera{}.elevation_deg)
        camera = facing(camera, default_view.towards_eye);
    camera = framing_detector(workbench, camera, aspect);
}

void focus_on(Workbench& workbench, const Bounds& box) {
    if (box.empty()) return;
    settle_camera(workbench, 1);
    workbench.flight = framing(workbench.view.camera, box.padded(0.15 * length(box.size())), 1);
    workbench.view.section.centre = box.centre();
    workbench.view.section.height =
        1.2 * height_to_fit(box, basis_of(workbench.view.section, workbench.view.camera.up), 1);
}

void focus_on_sensor(Workbench& workbench, SensorRow row) {
    const Bounds box = bounds_of(*workbench.scene(), workbench.scene()->sensors()[row].path);
    focus_on(workbench, box.padded(0.5 * length(box.size())));
    if (workbench.flight)
        workbench.flight = facing(*workbench.flight, workbench.loaded().default_view.focus.centre() - box.centre());
}

void Painter::update_looks(const Workbench& workbench) {
    const auto* const picked = std::get_if<PickedVolume>(&workbench.selection.picked);
    LookKey key{workbench.revision,           workbench.view.volumes,
                workbench.view.volume_colour, picked != nullptr ? picked->volume : kNone,
                workbench.view.hidden,        workbench.view.isolated};
    if (key == look_key_) return;
    look_key_ = std::move(key);

    const Detector& detector = workbench.scene()->detector();
    std::vector<Look> solid = workbench.loaded().default_view.looks, slice = solid;
    for (std::uint32_t i = 0; i < solid.size(); ++i) {
        solid[i].colour = slice[i].colour = volume_colour(workbench, i);
        solid[i].opacity = opacity_of(workbench, i);
        slice[i].opacity = is_gas(detector, i) ? 0.05f : is_clear(detector, i) ? 0.17f : 0.5f;
    }
    for (const Sensor& sensor : workbench.scene()->sensors().list()) slice[sensor.volume] = {kSliceSensor, 0.6f, true};
    const std::vector<std::uint32_t>& namesakes = workbench.loaded().default_view.namesakes;
    for (std::uint32_t i = 0; picked != nullptr && i < solid.size(); ++i) {
        if (namesakes[i] != namesakes[picked->volume]) continue;
        solid[i] = {kHighlight, max(solid[i].opacity, 0.25f), false};
        slice[i] = {kHighlight, 0.6f, false};
    }
    keep_if_equal(visibility_words_, visibility_words(detector, workbench.view));
    keep_if_equal(solid_looks_, std::move(solid));
    keep_if_equal(slice_looks_, std::move(slice));
}

Shot Painter::scene_shot(const Workbench& workbench, int width, int height) {
    update_looks(workbench);
    const ViewSettings& settings = workbench.view;
    const Bounds world = world_box(*workbench.scene());
    const DefaultView& default_view = workbench.loaded().default_view;
    // What is isolated is seen whole.
    const bool whole = !settings.isolated.empty();
    Clip clip = clip_to(settings.crop && !whole ? intersection(default_view.region, world) : world);
    for (const CutPlane& plane : settings.cuts) clip.add_plane(normalize(plane.normal), plane.offset);
    if (is_cut_away(workbench) && !whole) {
        default_view.cut_away(clip, settings.camera.target, basis_of(settings.camera).back, settings.camera.distance);
        clip.crops_light = true;
    }
    // A plane often lies in a face, where rounding would choose the side pixel by pixel.
    const double rounding = 4e-6 * (settings.camera.distance + length(settings.camera.target));
    for (int i = 0; i < clip.planes; ++i) clip.offsets[i] -= float(rounding);
    return {Shot::Kind::solid, projection_of(settings.camera, width, height), clip, solid_looks_, visibility_words_};
}

Shot Painter::slice_shot(const Workbench& workbench, int width, int height) {
    update_looks(workbench);
    const SectionPlane& plane = workbench.view.section;
    return {Shot::Kind::slice,
            flat_projection(plane.centre, basis_of(plane, workbench.view.camera.up), plane.height, width, height),
            clip_to(world_box(*workbench.scene())), slice_looks_};
}

const std::shared_ptr<const std::vector<SensorState>>& Painter::sensor_states(const Workbench& workbench) {
    update_looks(workbench);
    const SensorKey key{workbench.revision, workbench.view.sensor_colour, workbench.signals() != nullptr,
                        visibility_words_};
    if (std::exchange(sensor_key_, key) == key) return sensors_;
    SensorColours colours = sensor_colours(workbench);
    const Visibility visibility{{visibility_words_->data(), visibility_words_->size()}};
    for (std::size_t row = 0; row < colours.states.size(); ++row) {
        if (!visibility.draws(workbench.scene()->sensors().list()[row].path))
            colours.states[row].radius = kNever;  // no dot
    }
    sensor_scale_ = colours.scale;
    keep_if_equal(sensors_, std::move(colours.states));
    return sensors_;
}

const std::vector<std::pair<std::string, Vec3>>& Painter::materials(const Workbench& workbench, const Shot& shot,
                                                                    bool settled) {
    constexpr std::size_t kMaxListed = 7;
    if (!settled || std::exchange(surveyed_, shot) == shot) return materials_;
    const Detector& detector = workbench.scene()->detector();
    const bool by_material = workbench.view.volume_colour == ViewSettings::VolumeColour::material;
    materials_.clear();
    for (const std::uint32_t index :
         volumes_in_sight(*workbench.scene(), shot.projection, shot.clip, *shot.looks, shot.visibility())) {
        const Volume& volume = detector.volumes[index];
        const std::string name(display_name(by_material ? detector.materials[volume.material].name : volume.name));
        const bool listed = std::ranges::count(materials_, name, &std::pair<std::string, Vec3>::first) > 0;
        if (!listed && materials_.size() < kMaxListed) materials_.emplace_back(name, volume_colour(workbench, index));
    }
    return materials_;
}

std::shared_ptr<const std::vector<Mark>> Painter::kept(std::vector<Mark> marks) {
    keep_if_equal(marks_, std::move(marks));
    return marks_;
}

Overlay Painter::overlay_of_hits(const Workbench& workbench, LightColour colour) {
    const Shown& shown = workbench.shown();
    if (!shown.sample()) return {};
    return {.sample = shown.sample(),
            .filter = shown.filter(),
            .style = {.brightness = workbench.view.light.brightness},
            .colouring = shown.colouring(colour)};
}

Overlay Painter::overlay(const Workbench& workbench, std::vector<Mark> marks) {
    const Shown& shown = workbench.shown();
    Overlay overlay = overlay_of_hits(workbench, workbench.view.light.colour);
    overlay.sensors = sensor_states(workbench);
    overlay.sensor_scale = sensor_scale_;
    overlay.style = workbench.view.light;
    overlay.outlines = workbench.view.outlines;
    overlay.filter = shown.filter();
    overlay.span = workbench.clock.span;
    if (shown.sample()) {
        overlay.tracks = shown.tracks();
        // Drawing them all would take a third of a card's time from the run.
        constexpr std::size_t kPhotonsBesideRun = 100'000;
        if (workbench.running(kRunJob)) overlay.most_photons = kPhotonsBesideRun;
        overlay.style.photons = overlay.style.photons && overlay.tracks->outcomes.size() > 0;
        if (overlay.style.photons) overlay.time = workbench.clock.time;
        if (overlay.style.photons && workbench.view.sensors_follow_time) overlay.ends_until = workbench.clock.time;
        overlay.trail = 0.07f * (workbench.clock.span.high - workbench.clock.span.low);
        for (const Emitter& emitter : shown.sample()->emitters) {
            if (workbench.view.light.gensteps)
                marks.push_back(
                    {emitter.start, pack_colour(rgb(workbench.view.white ? 0xd98200 : 0xffd866)), emitter.end, 2});
        }
    }
    if (const auto* const photon = std::get_if<PickedPhoton>(&workbench.selection.picked)) {
        const std::uint32_t colour = pack_colour(workbench.view.white ? rgb(0x101010) : rgb(0xffffff));
        for (std::size_t k = 0; k < photon->points.size(); ++k) {
            const Vec3 point = photon->points[k].position;
            marks.push_back({point, colour, point, 3});
            if (k > 0) marks.push_back({photon->points[k - 1].position, colour, point, 2});
        }
    }
    overlay.marks = kept(std::move(marks));
    return overlay;
}

}  // namespace lucerna::ui
