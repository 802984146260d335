#include <fmt/format.h>

#include "core/text.hpp"
#include "optics/property_names.hpp"
#include "ui/panels/panels.hpp"

namespace lucerna::ui {
namespace {

/// One that changes nothing yet: the first curve of a material, times 1.
Override harmless_override(const Workbench& workbench) {
    const Detector& detector = workbench.scene()->detector();
    Override change{.action = Override::Action::scale, .property = "ABSLENGTH", .values = {1}, .origin = "override"};
    for (std::uint32_t i = 0; i < detector.volumes.size(); ++i) {
        const Material& material = detector.materials[detector.volumes[i].material];
        if (workbench.scene()->geometry().copies(i) == 0) continue;
        const bool absorbs = find_property(material.properties, "ABSLENGTH") != nullptr;
        if (!absorbs && (!change.name.empty() || find_property(material.properties, "RINDEX") == nullptr)) continue;
        change.name = display_name(material.name);
        change.property = absorbs ? "ABSLENGTH" : "RINDEX";
    }
    return change;
}

bool is_word(const Override& change) {
    return std::ranges::count(std::array{"finish", "model", "type", "skin", "border"}, change.property) > 0;
}

/// What the file gives the property, in blue light; or 1.
double value_in_file(const Scene& scene, const Override& change) {
    constexpr double kBlue = 420;  // nm
    const auto among = [&](const auto& owners) {
        for (const auto& owner : owners) {
            const Property* const property = find_property(owner.properties, change.property);
            if (property != nullptr && !property->values.empty() && matches_glob(change.name, display_name(owner.name)))
                return to_digits(property->at(kHc / kBlue), 4);
        }
        return 1.0;
    };
    const Detector& detector = scene.model()->detector;
    return change.target == Override::Target::material ? among(detector.materials) : among(detector.surfaces);
}

void draw_value(const Scene& scene, Override& change) {
    if (is_word(change)) {
        change = {change.target, Override::Action::set, change.name, change.property, {}, {},
                  change.word,   change.origin};
        text_field("Becomes", change.word, "as GDML spells it",
                   "A word such as groundfrontpainted, a volume for a skin, or two physvols for a border");
        return;
    }
    if (!change.filter.wavelengths.empty()) return fact("Table", fmt::format("{} angles", change.filter.angles.size()));
    change.word.clear();
    if (change.values.empty()) change.values = {1};
    const bool switched = choice_field("Change", change.action, {"Set to", "Scale by"},
                                       "Replace the property with a constant, or multiply the whole curve");
    landmark("override action");
    if (change.energies.empty() && change.wavelengths.empty()) {
        const bool scales = change.action == Override::Action::scale;
        // A factor of 1 is no length, and a length is no factor.
        if (switched) change.values = {scales ? 1 : value_in_file(scene, change)};
        number_field(scales ? "Factor" : "Value", change.values[0], scales ? "×" : "",
                     "Lengths are in mm, and times in ns");
    } else {
        fact("Curve", fmt::format("{} points", change.values.size()));
    }
}

/// Returns false if it is to go.
bool draw_override(const Scene& scene, Override& change) {
    const auto names = [&] {
        return change.target == Override::Target::material ? material_names(scene) : surface_names(scene);
    };
    const auto subject = std::pair(change.target, change.property);
    ImGui::SetNextItemWidth(em(5.8f));
    if (choice_box("##target", change.target, {"Material", "Surface"})) {
        change.name = names().empty() ? "*" : names().front();
        change.property = change.target == Override::Target::material ? "ABSLENGTH" : "REFLECTIVITY";
    }
    landmark("override target");
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-ImGui::GetFrameHeight() - ImGui::GetStyle().ItemSpacing.x);
    name_combo("##name", change.name, names);
    ImGui::SameLine();
    const bool removed = icon_button("remove override", Icon::close, "Remove this override");
    form_label("Property");
    name_combo("##property", change.property, [&] {
        if (change.target == Override::Target::material) return used_property_names(PropertyOwner::material);
        std::vector<std::string> all = used_property_names(PropertyOwner::surface);
        all.insert(all.end(), {"value", "finish", "model", "type", "skin", "border"});
        return all;
    });
    landmark("override property");
    // The numbers that were meant for another property do not carry over.
    if (subject != std::pair(change.target, change.property))
        change = {change.target, Override::Action::scale, change.name, change.property, {}, {1}, {}, change.origin};
    draw_value(scene, change);
    ImGui::Separator();
    return !removed;
}

}  // namespace

void draw_overrides(Workbench& workbench) {
    std::vector<Override>& overrides = workbench.document.draft().scene.overrides;
    for (int i = 0; i < int(overrides.size()); ++i) {
        ImGui::PushID(i);
        if (!draw_override(*workbench.scene(), overrides[i])) overrides.erase(overrides.begin() + i);
        ImGui::PopID();
    }
    if (ImGui::Button("Add an override")) overrides.push_back(harmless_override(workbench));
    landmark("Add an override");
    tip("Change an optical property without touching the GDML file");
}

}  // namespace lucerna::ui
