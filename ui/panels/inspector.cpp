#include "ui/panels/inspector.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_stdlib.h>
#include <implot.h>

#include <algorithm>
#include <charconv>

#include "gdml/surface_words.hpp"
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

/// In the words of GDML, which are also those of an override.
std::string describe_surface(const OpticalSurface& surface) {
    return fmt::format("{} ({}, {})", display_name(surface.name), finish_word(surface),
                       surface_type_words()[std::size_t(surface.type)]);
}

/// Its properties, and for a filter the transmittance at each angle of its table.
Properties curves_of(const OpticalSurface& surface) {
    Properties curves = surface.properties;
    const FilterTable& filter = surface.filter;
    for (std::size_t row = 0; surface.type == OpticalSurface::Type::dichroic && row < filter.angles.size(); ++row) {
        Property curve{fmt::format("Transmittance at {:g}°", filter.angles[row])};
        for (std::size_t i = filter.wavelengths.size(); i-- > 0;) {
            curve.energies.push_back(kHc / filter.wavelengths[i]);
            curve.values.push_back(filter.transmittances[row * filter.wavelengths.size() + i]);
        }
        curves.push_back(std::move(curve));
    }
    return curves;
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

std::string unit_of(std::string_view property) {
    if (property.find("LENGTH") != std::string_view::npos || property == "RAYLEIGH" || property == "MIEHG")
        return " (mm)";
    return property == "GROUPVEL" ? " (mm/ns)" : "";
}

/// One at which there is light, unlike the mean of direct and shifted light; or blue.
double typical_wavelength(const Workbench& workbench) {
    const double commonest = workbench.shown().sample() ? workbench.shown().commonest_wavelength() : 0;
    return commonest > 0 ? commonest : 420;
}

void draw_efficiency(const Scene& scene, SensorRow row, double wavelength) {
    const std::vector<PmtTube>& tubes = scene.cathodes().tubes();
    const auto show = [&](double efficiency) {
        fact("QE", fmt::format("{:.1f}% at {:.0f} nm", 100 * efficiency, wavelength),
             "At the commonest wavelength of the hits");
    };
    if (row < tubes.size() && tubes[row].category != kNone) {
        const PmtCategory& category = scene.cathodes().settings().categories[tubes[row].category];
        fact("Category", category.name);
        return show(tubes[row].qe_scale * category.qe.at(kHc / wavelength));
    }
    const Sensor& sensor = scene.sensors()[row];
    const SceneView tables = scene.host_view();
    std::uint32_t surface = tables.placement(sensor.path.back()).entry_surface;
    for (const BorderSurface& border : scene.detector().borders) {
        if (surface == kNone && border.to_placement == first_cell_of(scene.detector(), sensor.path.back()))
            surface = border.surface;
    }
    if (surface == kNone) surface = tables.volumes[sensor.volume].skin;
    if (surface == kNone) return;
    if (const Property* const efficiency = find_property(scene.detector().surfaces[surface].properties, "EFFICIENCY")) {
        fact("Efficiency", fmt::format("{:.1f}% at {:.0f} nm", 100 * efficiency->at(kHc / wavelength), wavelength),
             "The chance that a photon absorbed there is detected");
    }
}

}  // namespace

void Inspector::draw_sensor(Workbench& workbench, SensorRow row) {
    const Scene& scene = *workbench.scene();
    const Sensor& sensor = scene.sensors()[row];
    heading(fmt::format("Sensor {}", sensor.id));
    fact("Volume", name_of_volume(scene.detector(), sensor.volume));
    tip(path_name(scene.detector(), sensor.path));
    fact("Position", point_text(sensor.position));
    draw_efficiency(scene, row, typical_wavelength(workbench));
    const Shown& shown = workbench.shown();
    if (shown.sample()) {
        const double hits = shown.sensor_hits()[row];
        fact("Hits", fmt::format("{} ± {:.0f}", grouped(std::llround(hits)), std::sqrt(hits)));
        if (hits > 0) fact("First hit", time_text(shown.first_times()[row]));
    }
    if (toggle_button("Fly there", false, "Look at this sensor from the middle of the detector"))
        focus_on_sensor(workbench, row);
    same_line_if_room(em(5));
    if (toggle_button("PMT lab##jump", false, "Its films, QE and collection efficiency"))
        workbench.show_tab(TabId::pmt);
    if (!shown.sample() || shown.chosen().tallies.hits == 0) return;
    ImGui::BeginChild("times", {0, em(9)});
    sensor_times_.draw(workbench, {hit_times_of(shown.chosen()), std::nullopt, workbench.revision, 0.02}, nullptr);
    ImGui::EndChild();
}

void Inspector::draw_curves(Workbench& workbench, const std::vector<std::pair<std::string, Properties>>& owners) {
    std::vector<std::string> names;
    std::vector<const Property*> curves;
    for (const auto& [owner, properties] : owners) {
        for (const Property& property : properties) {
            std::string name = fmt::format("{} of {}", property.name, owner);
            if (find_property(properties, property.name) != &property || std::ranges::count(names, name) > 0) continue;
            names.push_back(std::move(name));
            curves.push_back(&property);
        }
    }
    heading("Properties");
    if (curves.empty()) return wrapped("There are no optical properties here.", kMuted);
    curve_ = min(curve_, int(curves.size()) - 1);
    ImGui::SetNextItemWidth(-FLT_MIN);
    combo("##curve", curve_, names);
    const Property& property = *curves[curve_];
    if (property.is_constant())
        return fact("Constant", property.values.empty() ? "" : fmt::format("{:.6g}", property.values[0]),
                    "In mm, ns and MeV");

    std::vector<double> wavelengths;
    for (const double energy : property.energies) wavelengths.push_back(kHc / max(energy, 1e-9));
    const SmallType small;
    if (!ImPlot::BeginPlot("##property", {-1, em(11)}, kSmallPlot | ImPlotFlags_NoLegend)) return;
    ImPlot::SetupAxes("Wavelength (nm)", plot_label(property.name + unit_of(property.name)).c_str(),
                      ImPlotAxisFlags_AutoFit);
    const auto [least, most] = std::ranges::minmax(property.values);
    const double margin = most > least ? 0.08 * (most - least) : max(0.05 * std::fabs(most), 1e-3);
    ImPlot::SetupAxisLimits(ImAxis_Y1, least - margin, most + margin, ImPlotCond_Always);
    if (wavelengths.size() < 30) ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, em(0.15f));
    ImPlot::PlotLine("curve", wavelengths.data(), property.values.data(), int(wavelengths.size()));
    ImPlot::EndPlot();
    plot_export(
        workbench, "property",
        [&] {
            std::string csv = "energy_ev,wavelength,value\n";
            for (std::size_t i = 0; i < wavelengths.size(); ++i)
                csv += fmt::format("{},{},{}\n", property.energies[i], wavelengths[i], property.values[i]);
            return csv;
        },
        [&] {
            return Figure{names[curve_],
                          fmt::format("{} points", wavelengths.size()),
                          {"Wavelength (nm)"},
                          {property.name + unit_of(property.name)},
                          {{"", Figure::Series::Style::line, wavelengths, property.values}}};
        });
}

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

    std::vector<std::pair<std::string, Properties>> owners;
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
        if (crossing.surface != kNone)
            owners.emplace_back(display_name(detector.surfaces[crossing.surface].name),
                                curves_of(detector.surfaces[crossing.surface]));
        owners.emplace_back(display_name(material.name), material.properties);
    }
    wrapped(point_text(face.position), kMuted);
    for (const bool forward : {true, false}) {
        text(forward ? "From A to B" : "From B to A", kMuted);
        wrapped(explain(*workbench.scene(), forward ? face.forward : face.backward));
    }
    draw_outcomes(workbench, face);
    draw_curves(workbench, owners);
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
    std::vector<std::pair<std::string, Properties>> owners{
        {std::string(display_name(material.name)), material.properties}};
    if (const std::uint32_t skin = scene.host_view().volumes[picked.volume].skin; skin != kNone) {
        fact("Skin", describe_surface(detector.surfaces[skin]));
        owners.emplace_back(display_name(detector.surfaces[skin].name), curves_of(detector.surfaces[skin]));
    }
    draw_opacity(workbench, picked.volume);
    if (picked.path && toggle_button("Fly there##volume", false, "Frame one copy, in the scene and in the section"))
        focus_on(workbench, view::bounds_of(scene, *picked.path));
    draw_curves(workbench, owners);
}

void Inspector::draw(Workbench& workbench) {
    if (workbench.tallies() != nullptr && std::exchange(suited_, workbench.openings()) != workbench.openings())
        wavelength_ = typical_wavelength(workbench);
    if (const auto* const photon = std::get_if<PickedPhoton>(&workbench.selection.picked))
        draw_photon(workbench, *photon);
    if (const auto* const volume = std::get_if<PickedVolume>(&workbench.selection.picked))
        draw_volume(workbench, *volume);
    if (workbench.picked_sensor() != kNoSensor) draw_sensor(workbench, workbench.picked_sensor());
    if (auto* const face = std::get_if<PickedFace>(&workbench.selection.picked)) draw_face(workbench, *face);
    const bool nothing_picked =
        workbench.picked_sensor() == kNoSensor && std::holds_alternative<std::monostate>(workbench.selection.picked);
    if (nothing_picked) draw_overview(workbench);

    ImGui::Spacing();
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
