#include "ui/render/painter.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace lucerna::ui {
namespace {

using namespace view;

/// The cutaway lies this fraction of the camera's distance in front of the target, which so stays whole.
constexpr double kCutLead = 0.07;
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

/// Leaves out the few most extreme values, which would take most of the colours.
Range robust_range(std::vector<float> values) {
    if (values.empty()) return {0, 1};
    std::ranges::sort(values);
    const std::size_t skipped = values.size() / 100;
    return {values[skipped], values[values.size() - 1 - skipped]};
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

void settle_camera(Workbench& workbench, double aspect) {
    Camera& camera = workbench.view.camera;
    if (camera.distance > 0) return;
    camera.up = workbench.loaded().default_view.up;
    // A tank is seen from the side away from the source: a cutaway then keeps the sensors that see most light.
    if (camera.azimuth_deg == Camera{}.azimuth_deg && camera.up == Axis::z && is_cut_away(workbench) &&
        !workbench.spots().empty()) {
        const DVec3 away = workbench.loaded().default_view.focus.centre() - workbench.spots().front().position;
        const double wanted = facing(camera, away).azimuth_deg - camera.azimuth_deg;
        if (length(away) > 0.03 * length(workbench.loaded().default_view.focus.size()))
            camera.azimuth_deg += 90 * std::round(wanted / 90);
    }
    camera = framing(camera, workbench.loaded().default_view.focus, aspect);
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
    Clip clip = clip_to(settings.crop ? intersection(workbench.loaded().default_view.region, world) : world);
    const auto cut = [&](DVec3 normal, double offset) {
        clip.normals[clip.planes] = to_float(normal);
        clip.offsets[clip.planes++] = float(offset);
    };
    for (const CutPlane& plane : settings.cuts) cut(normalize(plane.normal), plane.offset);
    if (is_cut_away(workbench)) {
        const DVec3 back = basis_of(settings.camera).back;
        cut(back, dot(back, settings.camera.target) + kCutLead * settings.camera.distance);
    }
    return {Shot::Kind::solid, projection_of(settings.camera, width, height), clip, solid_looks_, settings.outlines,
            settings.white};
}

Shot Painter::slice_shot(const Workbench& workbench, int width, int height) {
    update_looks(workbench);
    const SectionPlane& plane = workbench.view.section;
    return {Shot::Kind::slice,
            flat_projection(plane.centre, basis_of(plane, workbench.view.camera.up), plane.height, width, height),
            clip_to(world_box(*workbench.scene())),
            slice_looks_,
            true,
            workbench.view.white};
}

const std::shared_ptr<const std::vector<SensorPaint>>& Painter::sensor_paints(const Workbench& workbench) {
    using enum ViewSettings::SensorColour;
    const auto by = workbench.view.sensor_colour;
    if (std::exchange(sensor_key_, {workbench.revision, by}) == std::pair(workbench.revision, by)) return sensors_;

    const Shown& shown = workbench.shown();
    std::vector<SensorPaint> paints(workbench.scene()->sensors().list().size(),
                                    {pack_colour(rgb(kDarkSensor)), kInfinity});
    if (shown.sample() && by != none) {
        const auto value = [&](std::size_t row) {
            return by == count ? float(shown.sensor_hits()[row]) : shown.first_times()[row];
        };
        std::vector<float> values;
        for (std::size_t row = 0; row < paints.size(); ++row) {
            if (shown.sensor_hits()[row] > 0) values.push_back(value(row));
        }
        sensor_range_ = robust_range(std::move(values));
        if (sensor_range_.low == sensor_range_.high)
            sensor_range_ =
                by == count ? Range{0, sensor_range_.high} : Range{sensor_range_.low, sensor_range_.low + 1};
        for (std::size_t row = 0; row < paints.size(); ++row) {
            if (shown.sensor_hits()[row] == 0) continue;
            const float fraction = sensor_range_.fraction(value(row));
            paints[row] = {pack_colour(by == count ? heat_colour(fraction) : time_colour(fraction)),
                           shown.first_times()[row]};
        }
    }
    if (workbench.picked_sensor() < paints.size())
        paints[workbench.picked_sensor()] = {pack_colour(rgb(0x7ff0ff)), -kInfinity};
    keep_if_equal(sensors_, std::move(paints));
    return sensors_;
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
            .passing_hits = double(shown.chosen().tallies.hits),
            .passing_photons = double(shown.chosen().tallies.photons),
            .style = {.brightness = workbench.view.light.brightness},
            .colouring = shown.colouring(colour)};
}

Overlay Painter::overlay(const Workbench& workbench, float scale, std::vector<Mark> marks) {
    const Shown& shown = workbench.shown();
    Overlay overlay = overlay_of_hits(workbench, workbench.view.light.colour);
    overlay.sensors = sensor_paints(workbench);
    overlay.style = workbench.view.light;
    overlay.scale = scale;
    if (shown.sample()) {
        overlay.tracks = shown.tracks();
        overlay.style.photons = overlay.style.photons && overlay.tracks->outcomes.size() > 0;
        if (overlay.style.photons) overlay.time = workbench.clock.time;
        if (overlay.style.photons && workbench.view.sensors_follow_time) overlay.ends_until = workbench.clock.time;
        overlay.trail = 0.03f * (workbench.clock.span.high - workbench.clock.span.low);
        for (const Emitter& emitter : shown.sample()->emitters) {
            if (workbench.view.light.gensteps)
                marks.push_back({emitter.start, emitter.end, pack_colour(rgb(0xffd866)), 2});
        }
    }
    if (const auto* const photon = std::get_if<PickedPhoton>(&workbench.selection.picked)) {
        const std::uint32_t colour = pack_colour(workbench.view.white ? rgb(0x101010) : rgb(0xffffff));
        for (std::size_t k = 0; k < photon->points.size(); ++k) {
            const Vec3 point = photon->points[k].position;
            marks.push_back({point, point, colour, 3});
            if (k > 0) marks.push_back({photon->points[k - 1].position, point, colour, 2});
        }
    }
    overlay.marks = kept(std::move(marks));
    return overlay;
}

}  // namespace lucerna::ui
