#include <fmt/format.h>

#include "ui/panels/panels.hpp"
#include "ui/render/painter.hpp"

namespace lucerna::ui {
namespace {

void draw_light_style(Workbench& workbench) {
    LightStyle& light = workbench.view.light;
    const float second_column = ImGui::GetCursorPosX() + max(em(6.5f), ImGui::GetContentRegionAvail().x / 2);
    flag_field("Photons", light.photons, "Where they are at the moment shown");
    ImGui::SameLine(second_column);
    flag_field("Trails", light.trails, "Behind some of the photons");
    flag_field("Tracks", light.tracks, "The whole paths of some of the photons (T)");
    ImGui::SameLine(second_column);
    flag_field("Polarisation", light.polarisation, "The electric field of some of the photons, in orange");
    flag_field("Hits", light.hits, "Where photons were detected");
    ImGui::SameLine(second_column);
    flag_field("End points", light.ends, "Where the other photons ended");
    flag_field("Sources and gensteps", light.gensteps, "Where the light was made");
    choice_field("Colour by", light.colour, {"Wavelength", "Time", "History", "Fate", "Source"},
                 "What the colour of photons, tracks and hits tells");
    number_field("Brightness", light.brightness, "×", "Of the light", {0.01, 100});
    count_field("Lines", light.lines, "", "The most photons that get a trail, a track or a polarisation vector",
                {1, 1e6});
    count_field(
        "Sample", workbench.view.sample, "",
        "Photons whose steps are kept, from the next run on. 0 keeps a million on a GPU, and 20 000 on the CPU.",
        {0, 1e8, 0, "automatic"});
}

void draw_cuts(Workbench& workbench) {
    ViewSettings& settings = workbench.view;
    const Bounds& focus = workbench.loaded().default_view.focus;
    bool cutaway = is_cut_away(workbench);
    if (flag_field("Cut away the near side", cutaway, "Takes away the walls that face the camera (C)")) {
        set_cut_away(workbench, cutaway);
    }
    flag_field("Crop to the optical part", settings.crop,
               "Leave out what lies beyond the volume that holds the sensors and the light");
    for (int i = 0; i < int(settings.cuts.size()); ++i) {
        CutPlane& cut = settings.cuts[i];
        ImGui::PushID(i);
        ImGui::Separator();
        DVec3 normal = cut.normal;
        if (vector_field("Normal", normal, "It points at the side that is hidden", 0.01) && max_abs(normal) > 1e-9)
            cut.normal = normal;
        number_field("Offset", cut.offset, "mm", "From the origin, along the normal",
                     {-1e12, 1e12, length(focus.size()) / 800});
        if (ImGui::Button("Flip")) cut = {-cut.normal, -cut.offset};
        ImGui::SameLine();
        if (ImGui::Button("Remove")) settings.cuts.erase(settings.cuts.begin() + i);
        ImGui::PopID();
    }
    if (settings.cuts.size() < kMaxCutPlanes &&
        toggle_button("Add a cut plane", false, "Then drag its handle in the picture")) {
        const DVec3 axis = unit(Axis(settings.cuts.size()));
        const DVec3 normal = dot(axis, basis_of(settings.camera).back) < 0 ? -axis : axis;
        settings.cuts.push_back({normal, dot(normal, focus.centre())});
        set_cut_away(workbench, false);
    }
}

/// A line for each item, after a button that removes it.
template <class Item, class Draw>
void draw_removable(const char* name, std::vector<Item>& items, const Draw& draw) {
    for (int i = 0; i < int(items.size()); ++i) {
        ImGui::PushID(name);
        ImGui::PushID(i);
        const bool removed = icon_button(name, Icon::close, "Remove it");
        ImGui::SameLine();
        draw(items[i]);
        ImGui::PopID();
        ImGui::PopID();
        if (removed) items.erase(items.begin() + i);
    }
}

void draw_markup(ViewSettings& settings) {
    if (settings.rulers.empty() && settings.labels.empty())
        wrapped("Press Ruler over the picture, or right-click a volume.", kMuted);
    draw_removable("remove ruler", settings.rulers, [](const Ruler& ruler) {
        const DVec3 span = ruler.to - ruler.from;
        wrapped(fmt::format("{:.3f} mm: {:.3f} in x, {:.3f} in y, {:.3f} in z", length(span), span.x, span.y, span.z));
    });
    draw_removable("remove label", settings.labels, [](Label& label) {
        ImGui::SetNextItemWidth(-FLT_MIN);
        text_box("##text", label.text, "Its text");
        landmark("label text");
    });
}

}  // namespace

void draw_display(Workbench& workbench) {
    ViewSettings& settings = workbench.view;
    if (section("Light", true)) draw_light_style(workbench);
    ImGui::PushID("sensors");
    if (section("Sensors", true)) {
        choice_field("Colour by", settings.sensor_colour,
                     {"Hits", "First hit time", "Nothing", "Charge", "First digit time", "Change from the pin"},
                     "What the colour of a sensor tells");
        landmark("sensor colour");
        flag_field("Light up in time", settings.sensors_follow_time,
                   "Sensors stay dark, and hits unseen, until the light arrives");
    }
    ImGui::PopID();
    ImGui::PushID("geometry");
    if (section("Geometry", true)) {
        choice_field("Colour by", settings.volume_colour, {"Material", "Volume"}, "What the colour of a solid tells");
        flag_field("Outlines", settings.outlines, "Lines along edges and silhouettes");
        same_line_if_room(em(5));
        flag_field("White", settings.white, "A white background, for print");
        flag_field("Legend of materials", settings.material_legend, "Names what the picture shows most of");
        draw_cuts(workbench);
    }
    ImGui::PopID();
    if (section("Rulers and labels", false)) draw_markup(settings);
    if (section("Camera", false)) {
        Camera& camera = settings.camera;
        choice_field("Up", camera.up, {"x", "y", "z"}, "The axis that the camera orbits round");
        number_field("Field", camera.field_deg, "°", "From the top of the picture to its bottom", {1, 150, 0.2});
        number_field("Distance", camera.distance, "mm", "From the target", {1e-4, 1e12});
        vector_field("Target (mm)", camera.target,
                     "What the camera orbits round. Double-click in the picture to move it there.",
                     camera.distance / 1000);
    }
}

}  // namespace lucerna::ui
