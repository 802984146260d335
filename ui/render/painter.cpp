#include "ui/render/painter.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "ui/quantities.hpp"
#include "view/first_sight.hpp"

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

/// Leaves out the few most extreme values, which would take most of the colours, and counts them.
SensorScale scale_for(std::vector<float> values, bool by_count) {
    SensorScale scale{by_count};
    if (values.empty()) return scale;
    std::ranges::sort(values);
    const std::size_t skipped = values.size() / 100;
    scale.range = {by_count ? 0 : values[skipped], values[values.size() - 1 - skipped]};
    if (by_count) {
        // The middle of the bar is a quarter of its top, and both should be round.
        const double grain = max(1.0, decade_of(scale.range.high / 40));
        scale.range.high = float(4 * grain * std::ceil(scale.range.high / 4 / grain));
    }
    if (scale.range.high == scale.range.low) scale.range.high += 1;
    scale.below = std::ranges::lower_bound(values, scale.range.low) - values.begin();
    scale.above = values.end() - std::ranges::upper_bound(values, scale.range.high);
    return scale;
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

float radius_of(const Scene& scene, const Sensor& sensor) {
    const DVec3 size = scene.geometry().bounds(sensor.volume).size();
    std::array sides{size.x, size.y, size.z};
    std::ranges::sort(sides);
    return float(0.5 * sides[1]);
}

bool is_cut_away(const Workbench& workbench) {
    return workbench.view.cutaway == ViewSettings::Cutaway::automatic
               ? workbench.loaded().default_view.enclosed
               : workbench.view.cutaway == ViewSettings::Cutaway::on;
}

void set_cut_away(Workbench& workbench, bool cut) {
    workbench.view.cutaway = cut ? ViewSettings::Cutaway::on : ViewSettings::Cutaway::off;
}

void settle_camera(Workbench& workbench, double aspect) {
    Camera& camera = workbench.view.camera;
    if (camera.distance > 0) return;
    const DefaultView& default_view = workbench.loaded().default_view;
    camera.up = default_view.up;
    if (camera.azimuth_deg == Camera{}.azimuth_deg && camera.elevation_deg == Camera{}.elevation_deg)
        camera = facing(camera, default_view.towards_eye);
    camera = framing(camera, default_view.hull(), aspect);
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
    LookKey key{workbench.revision, workbench.view.volumes, workbench.view.volume_colour,
                picked != nullptr ? picked->volume : kNone};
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
    keep_if_equal(solid_looks_, std::move(solid));
    keep_if_equal(slice_looks_, std::move(slice));
}

Shot Painter::scene_shot(const Workbench& workbench, int width, int height) {
    update_looks(workbench);
    const ViewSettings& settings = workbench.view;
    const Bounds world = world_box(*workbench.scene());
    const DefaultView& default_view = workbench.loaded().default_view;
    Clip clip = clip_to(settings.crop ? intersection(default_view.region, world) : world);
    for (const CutPlane& plane : settings.cuts) clip.add_plane(normalize(plane.normal), plane.offset);
    if (is_cut_away(workbench)) {
        default_view.cut_away(clip, settings.camera.target, basis_of(settings.camera).back, settings.camera.distance);
        clip.crops_light = true;
    }
    return {Shot::Kind::solid, projection_of(settings.camera, width, height), clip, solid_looks_};
}

Shot Painter::slice_shot(const Workbench& workbench, int width, int height) {
    update_looks(workbench);
    const SectionPlane& plane = workbench.view.section;
    return {Shot::Kind::slice,
            flat_projection(plane.centre, basis_of(plane, workbench.view.camera.up), plane.height, width, height),
            clip_to(world_box(*workbench.scene())), slice_looks_};
}

const std::shared_ptr<const std::vector<SensorState>>& Painter::sensor_states(const Workbench& workbench) {
    using enum ViewSettings::SensorColour;
    const auto by = workbench.view.sensor_colour;
    if (std::exchange(sensor_key_, {workbench.revision, by}) == std::pair(workbench.revision, by)) return sensors_;

    const Shown& shown = workbench.shown();
    std::vector<SensorState> states;
    std::vector<float> values;
    for (const Sensor& sensor : workbench.scene()->sensors().list()) {
        const std::size_t row = states.size();
        SensorState& state = states.emplace_back(to_float(sensor.position), radius_of(*workbench.scene(), sensor));
        if (!shown.sample() || by == none || shown.sensor_hits()[row] == 0) continue;
        state.hits = float(shown.sensor_hits()[row]);
        state.first_time = float(shown.first_times()[row]);
        values.push_back(by == count ? state.hits : state.first_time);
    }
    sensor_scale_ = scale_for(std::move(values), by != first_time);
    keep_if_equal(sensors_, std::move(states));
    return sensors_;
}

const std::vector<std::pair<std::string, Vec3>>& Painter::materials(const Workbench& workbench, const Shot& shot,
                                                                    bool settled) {
    constexpr std::size_t kMaxListed = 7;
    if (!settled || std::exchange(surveyed_, shot) == shot) return materials_;
    const Detector& detector = workbench.scene()->detector();
    const bool by_material = workbench.view.volume_colour == ViewSettings::VolumeColour::material;
    materials_.clear();
    for (const std::uint32_t index : volumes_in_sight(*workbench.scene(), shot.projection, shot.clip, *shot.looks)) {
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
        overlay.style.photons = overlay.style.photons && overlay.tracks->outcomes.size() > 0;
        if (overlay.style.photons) overlay.time = workbench.clock.time;
        if (overlay.style.photons && workbench.view.sensors_follow_time) overlay.ends_until = workbench.clock.time;
        overlay.trail = 0.03f * (workbench.clock.span.high - workbench.clock.span.low);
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
