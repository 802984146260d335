#include "setup/sections/sections.hpp"

namespace lucerna {
namespace {

void describe_normal(Keys& keys, DVec3& normal) {
    keys.vector("normal", normal);
    if (max_abs(normal) < 1e-30) keys.fail("normal", "has no direction; give one such as [1, 0, 0]");
}

void describe_camera(Keys& keys, Camera& camera) {
    keys.vector("target", camera.target, "mm");
    keys.number("distance", camera.distance, {0, 1e13}, "mm; 0 fits the detector, and chooses target and up");
    keys.number("azimuth_deg", camera.azimuth_deg, {-720, 720});
    keys.number("elevation_deg", camera.elevation_deg, {-90, 90});
    keys.number("field_deg", camera.field_deg, {1, 150});
    keys.flag("orthographic", camera.orthographic);
    keys.choice("up", camera.up, {"x", "y", "z"});
}

void describe_named_view(Keys& keys, NamedView& view) {
    keys.text("name", view.name);
    keys.number("time", view.time, {}, "ns");
    describe_camera(keys, view.camera);
}

void describe_section(Keys& keys, SectionPlane& section) {
    keys.vector("centre", section.centre, "mm");
    describe_normal(keys, section.normal);
    keys.number("height", section.height, {0, 1e13}, "mm; 0 fits the detector, and chooses the centre");
}

void describe_style(Keys& keys, LightStyle& light) {
    keys.flag("photons", light.photons);
    keys.flag("trails", light.trails);
    keys.flag("tracks", light.tracks);
    keys.flag("polarisation", light.polarisation);
    keys.flag("gensteps", light.gensteps);
    keys.flag("ends", light.ends);
    keys.flag("hits", light.hits);
    keys.choice("colour", light.colour, {"wavelength", "time", "history", "fate", "source"});
    keys.number("brightness", light.brightness, {0.01, 100});
    keys.number("lines", light.lines, {1, 1e6});
}

/// Leaves out of a file the parts that are as they would be without it.
template <class Part, class Describe>
void table_if_changed(Keys& keys, Keys::Name name, Part& part, const Describe& describe) {
    if (keys.reading() || part != Part{}) keys.table(name, [&](Keys& inner) { describe(inner, part); });
}

}  // namespace

void describe_view(Keys& keys, ViewSettings& view) {
    if (!keys.reading() && view == ViewSettings{}) return;
    keys.choice("cutaway", view.cutaway, {"auto", "off", "on"});
    keys.flag("crop", view.crop);
    keys.choice("volume_colour", view.volume_colour, {"material", "volume"});
    keys.flag("outlines", view.outlines);
    if (keys.reading() || !view.material_legend) keys.flag("material_legend", view.material_legend);
    keys.flag("white", view.white);
    keys.choice("sensor_colour", view.sensor_colour, {"count", "first_time", "none", "charge", "digit_time", "change"});
    keys.flag("sensors_follow_time", view.sensors_follow_time);
    keys.number("time", view.time, {}, "ns");
    keys.number("sample", view.sample, {0, 1e8}, "photons whose steps are drawn; 0 suits the backend");
    if (keys.reading() || !view.hidden.empty()) keys.texts("hide", view.hidden);
    if (keys.reading() || !view.isolated.empty()) keys.texts("isolate", view.isolated);
    table_if_changed(keys, "camera", view.camera, describe_camera);
    table_if_changed(keys, "section", view.section, describe_section);
    table_if_changed(keys, "light", view.light, describe_style);
    if (keys.reading() || !view.named.empty())
        keys.tables("named", view.named, describe_named_view, {}, &NamedView::name);
    keys.tables("cut", view.cuts, [](Keys& inner, CutPlane& cut) {
        describe_normal(inner, cut.normal);
        inner.number("offset", cut.offset, {}, "mm");
    });
    if (view.cuts.size() > kMaxCutPlanes) keys.fail("cut", "has too many planes; the most is 3");
    keys.tables("volume", view.volumes, [](Keys& inner, VolumeOpacity& volume) {
        inner.text("name", volume.name);
        inner.number("opacity", volume.opacity, {0, 1});
    });
    if (keys.reading() || !view.rulers.empty()) {
        keys.tables("ruler", view.rulers, [](Keys& inner, Ruler& ruler) {
            inner.vector("from", ruler.from, "mm");
            inner.vector("to", ruler.to, "mm");
        });
    }
    if (keys.reading() || !view.labels.empty()) {
        keys.tables("label", view.labels, [](Keys& inner, Label& label) {
            inner.text("text", label.text);
            inner.vector("position", label.position, "mm");
        });
    }
}

}  // namespace lucerna
