#include "ui/panels/optics_editor.hpp"

#include <fmt/format.h>
#include <implot.h>

#include <algorithm>

#include "core/text.hpp"
#include "gdml/surface_words.hpp"
#include "setup/optical_presets.hpp"
#include "setup/value.hpp"
#include "ui/plots.hpp"
#include "ui/quantities.hpp"
#include "ui/widgets.hpp"

namespace lucerna::ui {
namespace {

using Target = Override::Target;
constexpr const char* kEditorOrigin = "the window";

bool is_plain_factor(const Override& change) {
    return change.action == Override::Action::scale && change.energies.empty() && change.wavelengths.empty();
}

/// It takes the place of the earlier overrides that it would undo.
void put_override(Workbench& workbench, Override change) {
    change.origin = kEditorOrigin;
    std::vector<Override>& overrides = workbench.document.draft().scene.overrides;
    std::erase_if(overrides, [&](const Override& old) {
        return old.target == change.target && old.name == change.name && old.property == change.property &&
               (change.action == Override::Action::set || is_plain_factor(old));
    });
    overrides.push_back(std::move(change));
    workbench.run_again();
}

void apply_preset(Workbench& workbench, const OpticalPreset& preset, const std::string& owner) {
    for (Override change : preset.overrides) {
        change.name = owner;
        put_override(workbench, change);
    }
}

/// Returns the one that was chosen, or null.
const OpticalPreset* preset_button(const char* label, Target target, std::string_view help) {
    if (toggle_button(label, false, help)) ImGui::OpenPopup(label);
    if (!ImGui::BeginPopup(label)) return nullptr;
    const OpticalPreset* chosen = nullptr;
    for (const OpticalPreset& preset : optical_presets()) {
        if (preset.target != target) continue;
        if (menu_item(preset.name.c_str())) chosen = &preset;
        tip(preset.note);
    }
    ImGui::EndPopup();
    return chosen;
}

std::string property_unit(std::string_view property) {
    if (property.find("LENGTH") != std::string_view::npos || property == "RAYLEIGH" || property == "MIEHG")
        return " (mm)";
    return property == "GROUPVEL" ? " (mm/ns)" : "";
}

void draw_scale(Workbench& workbench, const OpticalOwner& owner, const std::string& property) {
    Override scale{owner.target, Override::Action::scale, owner.name, property, {}, {1}};
    for (const Override& old : workbench.setup().scene.overrides) {
        if (old.target != owner.target || old.name != owner.name || old.property != property) continue;
        if (old.action == Override::Action::set) scale.values = {1};
        if (is_plain_factor(old)) scale.values[0] *= old.values.at(0);
    }
    if (number_field("Scale", scale.values[0], "×", "Multiplies the whole curve", {0, 1e9, 0.005}))
        put_override(workbench, scale);
}

void load_table(Workbench& workbench, const OpticalOwner& owner, const std::string& property) {
    workbench.choose_file(
        {FileRequest::Kind::open,
         fmt::format("A table of {} against wavelength or energy", property),
         {".csv", ".txt", ".tsv", ".dat"},
         "",
         [&workbench, target = owner.target, name = owner.name, property](const std::filesystem::path& file) {
             // It is read as a setup would have it read.
             Value table{Value::Type::table};
             table.add("file", text_value(file));
             Settings scratch;
             set_key(scratch, fmt::format("{}.any.{}={{{}}}", target == Target::material ? "material" : "surface",
                                          property, trim(format_toml(table))));
             Override change = scratch.scene.overrides.at(0);
             change.name = name;
             put_override(workbench, change);
         }});
}

void draw_word(Workbench& workbench, const OpticalSurface& surface, const char* label, const std::string& now,
               const std::vector<std::string>& words) {
    form_label(label);
    std::string word = now;
    if (name_combo(fmt::format("##{}", label).c_str(), word, [&] { return words; }))
        put_override(workbench, {.target = Target::surface,
                                 .name = std::string(display_name(surface.name)),
                                 .property = lower_case(label),
                                 .word = word});
    landmark(label);
}

void add_surface(Workbench& workbench, const OpticalPreset& preset, const std::string& stem, const char* kind,
                 const std::string& where) {
    const std::vector<OpticalSurface>& surfaces = workbench.scene()->detector().surfaces;
    std::string name = stem;
    for (int i = 2;
         std::ranges::any_of(surfaces, [&](const OpticalSurface& other) { return display_name(other.name) == name; });
         ++i)
        name = fmt::format("{}{}", stem, i);
    put_override(workbench, {.target = Target::surface, .name = name, .property = kind, .word = where});
    apply_preset(workbench, preset, name);
}

}  // namespace

OpticalOwner::OpticalOwner(const Material& material)
    : target(Target::material), name(display_name(material.name)), properties(material.properties) {}

/// A filter also has its transmittance at each angle of its table.
OpticalOwner::OpticalOwner(const OpticalSurface& surface)
    : target(Target::surface), name(display_name(surface.name)), properties(surface.properties) {
    const FilterTable& filter = surface.filter;
    for (std::size_t row = 0; surface.type == OpticalSurface::Type::dichroic && row < filter.angles.size(); ++row) {
        Property curve{fmt::format("Transmittance at {:g}°", filter.angles[row])};
        for (std::size_t i = filter.wavelengths.size(); i-- > 0;) {
            curve.energies.push_back(kHc / filter.wavelengths[i]);
            curve.values.push_back(filter.transmittances[row * filter.wavelengths.size() + i]);
        }
        properties.push_back(std::move(curve));
    }
}

std::string describe_surface(const OpticalSurface& surface) {
    return fmt::format("{} ({}, {})", display_name(surface.name), finish_word(surface),
                       surface_type_words()[std::size_t(surface.type)]);
}

void PropertyEditor::draw_curve(Workbench& workbench, const OpticalOwner& owner, const Property& property) {
    constexpr std::size_t kMaxDraggable = 120;
    const bool is_editable = property.name.find(' ') == std::string::npos;
    if (dragged_ && (dragged_->name != property.name || dragged_of_ != owner.name ||
                     (dragged_in_ != workbench.scene().get() && !ImGui::IsMouseDown(ImGuiMouseButton_Left))))
        dragged_.reset();
    Property drawn = dragged_.value_or(property);
    std::vector<double> wavelengths;
    for (const double energy : drawn.energies) wavelengths.push_back(kHc / max(energy, 1e-9));
    const std::string axis = property.name + property_unit(property.name);

    const SmallType small;
    if (!ImPlot::BeginPlot(
            "##property", {-1, em(11)},
            ImPlotFlags_NoMenus | ImPlotFlags_NoBoxSelect | ImPlotFlags_NoLegend | ImPlotFlags_NoMouseText))
        return;
    ImPlot::SetupAxes("Wavelength (nm)", plot_label(axis).c_str());
    const auto [least, most] = std::ranges::minmax(property.values);
    const auto [shortest, longest] = std::ranges::minmax(wavelengths);
    const double margin = most > least ? 0.15 * (most - least) : max(0.05 * std::fabs(most), 1e-3),
                 side = 0.04 * (longest - shortest) + 1;
    ImPlot::SetupAxesLimits(shortest - side, longest + side, least - margin, most + margin, ImPlotCond_Always);
    ImPlot::PlotLine("curve", wavelengths.data(), drawn.values.data(), int(wavelengths.size()));
    bool moved = false;
    for (std::size_t i = 0; is_editable && wavelengths.size() <= kMaxDraggable && i < wavelengths.size(); ++i) {
        double x = wavelengths[i], y = drawn.values[i];
        const ImVec2 at = ImPlot::PlotToPixels(x, y);
        landmark(fmt::format("point {}", i + 1), at, at);
        if (!ImPlot::DragPoint(int(i), &x, &y, as_vector(kAccent), em(0.22f))) continue;
        drawn.values[i] = y > 0 ? to_digits(y, 5) : 0;
        moved = true;
    }
    ImPlot::EndPlot();
    if (moved) {
        dragged_ = drawn;
        dragged_of_ = owner.name;
        is_dragging_ = true;
        dragged_in_ = workbench.scene().get();
    }
    if (ImGui::IsMouseReleased(ImGuiMouseButton_Left) && std::exchange(is_dragging_, false) && dragged_)
        put_override(workbench,
                     {owner.target, Override::Action::set, owner.name, property.name, drawn.energies, drawn.values});
    plot_export(
        workbench, "property",
        [&] {
            std::string csv = "energy_ev,wavelength,value\n";
            for (std::size_t i = 0; i < wavelengths.size(); ++i)
                csv += fmt::format("{},{},{}\n", drawn.energies[i], wavelengths[i], drawn.values[i]);
            return csv;
        },
        [&] {
            return Figure{chosen_,
                          fmt::format("{} points", wavelengths.size()),
                          {"Wavelength (nm)"},
                          {axis},
                          {{"", Figure::Series::Style::line, wavelengths, drawn.values}}};
        });
}

void PropertyEditor::draw(Workbench& workbench, const std::vector<OpticalOwner>& owners) {
    std::vector<std::string> names;
    std::vector<std::pair<const OpticalOwner*, const Property*>> curves;
    for (const OpticalOwner& owner : owners) {
        for (const Property& property : owner.properties) {
            std::string name = fmt::format("{} of {}", property.name, owner.name);
            if (find_property(owner.properties, property.name) != &property || property.values.empty() ||
                std::ranges::count(names, name) > 0)
                continue;
            names.push_back(std::move(name));
            curves.emplace_back(&owner, &property);
        }
    }
    heading("Properties");
    if (curves.empty()) return wrapped("There are no optical properties here.", kMuted);
    if (std::exchange(first_, names[0]) != names[0]) chosen_.clear();
    int index = int(std::size_t(std::ranges::find(names, chosen_) - names.begin()) % names.size());
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (combo("##curve", index, names)) dragged_.reset();
    landmark("property");
    chosen_ = names[index];

    const auto [owner, property] = curves[index];
    if (property->is_constant()) {
        Override change{owner->target, Override::Action::set, owner->name, property->name, {}, property->values};
        if (number_field("Constant", change.values[0], "", "In mm, ns and MeV", {0, 1e30}))
            put_override(workbench, change);
    } else {
        draw_curve(workbench, *owner, *property);
        if (property->name.find(' ') != std::string::npos) return;
        draw_scale(workbench, *owner, property->name);
    }
    if (toggle_button("Load a table…", false, "Replace the curve with two columns from a file"))
        load_table(workbench, *owner, property->name);
}

void draw_surface_editor(Workbench& workbench, const OpticalSurface& surface) {
    const std::string name(display_name(surface.name));
    heading("Surface " + name);
    draw_word(workbench, surface, "Type", surface_type_words()[std::size_t(surface.type)], surface_type_words());
    draw_word(workbench, surface, "Model", surface_model_words()[std::size_t(surface.model)], surface_model_words());
    draw_word(workbench, surface, "Finish", finish_word(surface), surface_finish_words());
    Override value{Target::surface, Override::Action::set, name, "value", {}, {surface.value}};
    for (const Override& old : workbench.setup().scene.overrides) {
        if (old.name == name && old.property == "value" && old.action == Override::Action::set)
            value.values = old.values;
    }
    if (number_field("Value", value.values.at(0), "",
                     "The polish in the glisur model, and otherwise sigma alpha in radians", {0, 10, 0.002}))
        put_override(workbench, value);
    if (const OpticalPreset* const preset =
            preset_button("Reflectors…", Target::surface, "Make it one of the library's"))
        apply_preset(workbench, *preset, name);
}

void draw_material_library(Workbench& workbench, const Material& material) {
    const std::string name(display_name(material.name));
    if (const OpticalPreset* const preset = preset_button(
            "Materials…", Target::material, fmt::format("Give {} the optics of one of the library's", name)))
        apply_preset(workbench, *preset, name);
}

void draw_add_surface(Workbench& workbench, const view::Face& face, bool backward) {
    const Detector& detector = workbench.scene()->detector();
    const std::vector<std::uint32_t>&from = backward ? face.far_path : face.near_path,
          &to = backward ? face.near_path : face.far_path;
    // A skin goes on the inner of the two.
    const std::string volume(
        display_name(detector.volumes[view::volume_of(detector, from.size() > to.size() ? from : to)].name));
    heading("No surface");
    if (const OpticalPreset* const preset =
            preset_button("Add a skin…", Target::surface, fmt::format("On all faces of every {}", volume)))
        add_surface(workbench, *preset, volume + "Skin", "skin", volume);
    if (from.empty() || to.empty()) return;
    same_line_if_room(em(7));
    if (const OpticalPreset* const preset = preset_button(
            "Add a border…", Target::surface, "Only for light that goes this way between these two placements"))
        add_surface(workbench, *preset, volume + "Border", "border",
                    detector.placements[from.back()].name + ", " + detector.placements[to.back()].name);
}

}  // namespace lucerna::ui
