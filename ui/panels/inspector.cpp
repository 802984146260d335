#include "ui/panels/inspector.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_stdlib.h>
#include <implot.h>

#include <algorithm>
#include <charconv>

#include "ui/panels/volume_panel.hpp"
#include "ui/render/painter.hpp"

namespace lucerna::ui {
namespace {

using view::Crossing;
using view::Face;

constexpr ImPlotFlags kSmallPlot = ImPlotFlags_NoMenus | ImPlotFlags_NoBoxSelect | ImPlotFlags_NoInputs;

std::string name_of_volume(const Detector& detector, std::uint32_t volume) {
    return std::string(display_name(detector.volumes[volume].name));
}
const Material& material_of(const Detector& detector, std::uint32_t volume) {
    return detector.materials[detector.volumes[volume].material];
}

/// Which surface acts, and why.
std::string explain(const Scene& scene, const Crossing& crossing) {
    using enum Crossing::Reason;
    const Detector& detector = scene.detector();
    const auto lacks_index = [&](std::uint32_t volume) {
        return find_property(material_of(detector, volume).properties, "RINDEX") == nullptr;
    };
    if (lacks_index(crossing.from)) return "No light comes this way: the material it would leave has no RINDEX.";
    if (crossing.reason == sensor) return "A sensor: it detects photons as they enter.";
    if (crossing.reason == bare) {
        if (lacks_index(crossing.to)) return "No surface, and no RINDEX beyond: every photon is absorbed.";
        const bool same = detector.volumes[crossing.from].material == detector.volumes[crossing.to].material;
        return same ? "No surface, and the same material: light passes." : "No surface: Fresnel's equations apply.";
    }
    const std::string why =
        crossing.reason == border
            ? "the border surface from the one placement to the other"
            : fmt::format("the skin of {}, as no border surface leads this way",
                          name_of_volume(detector, crossing.reason == skin_of_entered ? crossing.to : crossing.from));
    const bool modelled = scene.host_view().cathodes.models(crossing.surface);
    return fmt::format("{}: {}.{}", describe_surface(detector.surfaces[crossing.surface]), why,
                       modelled ? " The PMT model acts on it." : "");
}

}  // namespace

void Inspector::draw_outcomes(Workbench& workbench, const Face& face) {
    heading("Outcomes against angle");
    choice_field("Light going", backward_, {"from A to B", "from B to A"}, "Unpolarised");
    number_field("Wavelength", wavelength_, "nm", "Of the light in this plot", {1, 1e6, 1});
    const Crossing& crossing = backward_ ? face.backward : face.forward;
    if (workbench.scene()->host_view().cathodes.models(crossing.surface))
        return wrapped("The PMT lab shows what the model does here.", kMuted);
    const auto key = std::tuple(workbench.revision, crossing.from, crossing.to, crossing.surface, wavelength_);
    if (std::exchange(scanned_, key) != key)
        scan_ = view::scan_angles(*workbench.scene(), crossing, float(wavelength_));

    const SmallType small;
    if (!ImPlot::BeginPlot("##outcomes", {-1, em(13)}, kSmallPlot)) return;
    ImPlot::SetupAxes("Angle of incidence (°)", "Chance");
    ImPlot::SetupAxesLimits(0, 90, -0.03, 1.03, ImPlotCond_Always);
    ImPlot::SetupLegend(ImPlotLocation_West);
    const std::pair<const char*, const std::vector<double>*> columns[] = {{"transmitted", &scan_.transmitted},
                                                                          {"absorbed", &scan_.absorbed},
                                                                          {"detected", &scan_.detected},
                                                                          {"reflected", &scan_.reflected}};
    for (int index = 0; const auto& [name, values] : columns) {
        const ImVec4 colour = ImPlot::GetColormapColor(index++);
        if (std::ranges::max(*values) == 0) continue;
        ImPlot::SetNextLineStyle(colour);
        ImPlot::PlotLine(name, scan_.degrees.data(), values->data(), int(values->size()));
    }
    ImPlot::EndPlot();
    plot_export(
        workbench, "outcomes",
        [&] {
            std::string csv = "angle_deg,transmitted,absorbed,detected,reflected\n";
            for (std::size_t i = 0; i < scan_.degrees.size(); ++i) {
                csv += fmt::format("{},{:.4f},{:.4f},{:.4f},{:.4f}\n", scan_.degrees[i], scan_.transmitted[i],
                                   scan_.absorbed[i], scan_.detected[i], scan_.reflected[i]);
            }
            return csv;
        },
        [&] {
            const Detector& detector = workbench.scene()->detector();
            Figure figure{fmt::format("From {} to {}", name_of_volume(detector, crossing.from),
                                      name_of_volume(detector, crossing.to)),
                          fmt::format("Unpolarised light of {:g} nm", wavelength_),
                          {"Angle of incidence (°)", 0, 90},
                          {"Chance", 0, 1}};
            for (const auto& [name, values] : columns)
                figure.series.push_back({name, Figure::Series::Style::line, scan_.degrees, *values});
            return figure;
        });
}

void Inspector::draw_face(Workbench& workbench, PickedFace& picked) {
    const Detector& detector = workbench.scene()->detector();
    heading("Face");
    std::vector<std::string> names;
    for (const Face& face : picked.along) {
        names.push_back(fmt::format("{}. {} | {}", names.size() + 1, name_of_volume(detector, face.forward.from),
                                    name_of_volume(detector, face.forward.to)));
    }
    int index = int(picked.index);
    ImGui::SetNextItemWidth(-FLT_MIN);
    combo("##faces", index, names);
    tip("Every face on the line of sight, the hidden ones too");
    picked.index = index;
    const Face face = picked.along[index];

    std::vector<OpticalOwner> owners;
    std::optional<PickedVolume> chosen;
    for (const bool near : {true, false}) {
        const Crossing& crossing = near ? face.forward : face.backward;
        const Material& material = material_of(detector, crossing.from);
        ImGui::PushID(int(near));
        if (choosable(fmt::format("{}   {}, of {}", near ? "A" : "B", name_of_volume(detector, crossing.from),
                                  display_name(material.name)),
                      false)) {
            chosen = {crossing.from, near ? face.near_path : face.far_path};
        }
        tip(path_name(detector, near ? face.near_path : face.far_path) + "\nClick for the volume.");
        ImGui::PopID();
        if (crossing.surface < workbench.scene()->first_entry_surface())
            owners.emplace_back(detector.surfaces[crossing.surface]);
        owners.emplace_back(material);
    }
    wrapped(point_text(face.position), kMuted);
    for (const bool forward : {true, false}) {
        text(forward ? "From A to B" : "From B to A", kMuted);
        wrapped(explain(*workbench.scene(), forward ? face.forward : face.backward));
    }
    // The surface of the way that the plot shows, or else of the other.
    const std::uint32_t surface = (backward_ ? face.backward : face.forward).surface,
                        other = (backward_ ? face.forward : face.backward).surface;
    if (const std::uint32_t edited = surface != kNone ? surface : other;
        edited < workbench.scene()->first_entry_surface())
        draw_surface_editor(workbench, detector.surfaces[edited]);
    if (surface == kNone) draw_add_surface(workbench, face, backward_);
    properties_.draw(workbench, owners);
    draw_outcomes(workbench, face);
    if (chosen) workbench.selection.picked = *chosen;
}

void Inspector::draw_volume(Workbench& workbench, const PickedVolume& picked) {
    const Scene& scene = *workbench.scene();
    const Detector& detector = scene.detector();
    const Volume& volume = detector.volumes[picked.volume];
    const Material& material = material_of(detector, picked.volume);
    heading(display_name(volume.name));
    fact("Material", fmt::format("{}, {:.4g} g/cm³", display_name(material.name), material.density_g_cm3));
    fact("Solid", display_name(detector.solids[volume.solid].name));
    if (const Bounds& box = scene.geometry().bounds(picked.volume); !box.empty()) {
        fact("Size", fmt::format("{:.5g} × {:.5g} × {:.5g} mm", box.size().x, box.size().y, box.size().z),
             "Of its bounding box");
    }
    fact("Copies", grouped(std::uint64_t(min(scene.geometry().copies(picked.volume), 1e18))));
    fact("Defined at", std::filesystem::path(volume.origin).filename().native());

    draw_opacity(workbench, picked.volume);
    if (picked.path && toggle_button("Fly there##volume", false, "Frame one copy, in the scene and in the section"))
        focus_on(workbench, view::bounds_of(scene, *picked.path));
    if (picked.path) same_line_if_room(em(6));
    draw_material_library(workbench, material);
    std::vector<OpticalOwner> owners{OpticalOwner(material)};
    if (const std::uint32_t skin = scene.host_view().volumes[picked.volume].skin; skin != kNone) {
        draw_surface_editor(workbench, detector.surfaces[skin]);
        owners.emplace_back(detector.surfaces[skin]);
    }
    properties_.draw(workbench, owners);
}

void Inspector::draw(Workbench& workbench) {
    if (workbench.tallies() != nullptr && std::exchange(suited_, workbench.openings()) != workbench.openings())
        wavelength_ = typical_wavelength(workbench);
    if (const auto* const photon = std::get_if<PickedPhoton>(&workbench.selection.picked))
        draw_photon(workbench, *photon);
    if (const auto* const volume = std::get_if<PickedVolume>(&workbench.selection.picked))
        draw_volume(workbench, *volume);
    if (workbench.picked_sensor() != kNoSensor) sensor_.draw(workbench, workbench.picked_sensor());
    if (auto* const face = std::get_if<PickedFace>(&workbench.selection.picked)) draw_face(workbench, *face);
    const bool nothing_picked =
        workbench.picked_sensor() == kNoSensor && std::holds_alternative<std::monostate>(workbench.selection.picked);
    if (nothing_picked) draw_overview(workbench);

    ImGui::Spacing();
    sensor_.draw_search(workbench);
    ImGui::SetNextItemWidth(-FLT_MIN);
    const bool entered =
        ImGui::InputTextWithHint("##photon", "Replay photon number…", &photon_number_,
                                 ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_CharsDecimal);
    tip("Any photon of the event, counted from 0. Or Ctrl-click one in the picture.");
    landmark("photon number");
    if (nothing_picked) draw_warning_list(workbench);
    if (!entered) return;
    std::uint64_t number = 0;
    const auto [end, failure] =
        std::from_chars(photon_number_.data(), photon_number_.data() + photon_number_.size(), number);
    if (failure != std::errc{} || end != photon_number_.data() + photon_number_.size())
        return workbench.notify("A photon's number is a whole number, from 0", true);
    photon_number_.clear();
    workbench.selection.pick_photon(number, workbench.loaded());
}

}  // namespace lucerna::ui
