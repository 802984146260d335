#include "ui/panels/volume_panel.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include "core/text.hpp"
#include "ui/panels/volume_menu.hpp"
#include "ui/render/painter.hpp"

namespace lucerna::ui {

void draw_opacity(Workbench& workbench, std::uint32_t volume) {
    float percent = 100 * opacity_of(workbench, volume);
    form_label("Opacity", "Of every copy of this volume");
    if (ImGui::SliderFloat("##opacity", &percent, 0, 100, "%.0f%%", ImGuiSliderFlags_AlwaysClamp))
        set_opacity(workbench, volume, std::round(percent) / 100.0);
}

void VolumePanel::add_rows(const LoadedScene& loaded, Row row) {
    const Detector& detector = loaded.scene()->detector();
    const Placements path = *row.path;
    const Volume& volume = detector.volumes[row.volume];
    rows_.push_back(std::move(row));
    if (!open_.contains(path)) return;
    std::vector<Row> daughters;
    std::map<std::uint32_t, std::size_t> places;
    for (std::uint32_t i = volume.first_placement; i < volume.first_placement + volume.placement_count; ++i) {
        const std::uint32_t daughter = detector.placements[i].volume;
        const auto [place, is_new] = places.emplace(loaded.default_view.namesakes[daughter], daughters.size());
        if (is_new) {
            daughters.push_back({daughter, 0, path});
            daughters.back().path->push_back(i);
        }
        ++daughters[place->second].copies;
    }
    for (Row& daughter : daughters) add_rows(loaded, std::move(daughter));
}

void VolumePanel::list_rows(const LoadedScene& loaded) {
    const Scene& scene = *loaded.scene();
    const Detector& detector = scene.detector();
    rows_.clear();
    stale_ = false;
    if (search_.empty()) return add_rows(loaded, {detector.world, 1, Placements{}});
    std::map<std::uint32_t, std::size_t> places;
    const std::string pattern = "*" + lower_case(search_) + "*";
    for (std::uint32_t i = detector.volumes.size(); i-- > 0;) {
        const auto matches = [&](const std::string& name) {
            return matches_glob(pattern, lower_case(display_name(name)));
        };
        const Volume& volume = detector.volumes[i];
        if (scene.geometry().copies(i) > 0 &&
            (matches(volume.name) || matches(detector.materials[volume.material].name))) {
            const auto [place, is_new] = places.emplace(loaded.default_view.namesakes[i], rows_.size());
            if (is_new) rows_.push_back({i, 0, std::nullopt});
            rows_[place->second].copies += scene.geometry().copies(i);
        }
    }
}

void VolumePanel::draw_row(Workbench& workbench, const Row& row) {
    const Detector& detector = workbench.scene()->detector();
    const Volume& volume = detector.volumes[row.volume];
    const float opacity = opacity_of(workbench, row.volume), side = ImGui::GetFrameHeight();
    if (icon_button("eye", opacity > 0 ? Icon::eye : Icon::eye_shut,
                    "Show or hide the faces of every copy, and leave what it holds")) {
        const float usual = workbench.loaded().default_view.looks[row.volume].opacity;
        set_opacity(workbench, row.volume, opacity > 0 ? 0 : usual > 0 ? usual : 0.2);
    }
    ImGui::SameLine(0, row.path ? em(0.55f) * float(row.path->size()) : 0);
    if (row.path && volume.placement_count > 0) {
        const bool open = open_.contains(*row.path);
        if (icon_button("open", open ? Icon::open : Icon::shut, "")) {
            open ? void(open_.erase(*row.path)) : void(open_.insert(*row.path));
            stale_ = true;
        }
    } else {
        ImGui::Dummy({row.path ? side : em(0.2f), side});
    }
    ImGui::SameLine(0, 0);
    const ImVec2 swatch = ImGui::GetCursorScreenPos() + ImVec2(0, side / 2 - em(0.3f));
    ImGui::GetWindowDrawList()->AddRectFilled(swatch, swatch + ImVec2(em(0.6f), em(0.6f)),
                                              view::pack_colour(volume_colour(workbench, row.volume)), em(0.15f));
    ImGui::Dummy({em(0.9f), side});
    ImGui::SameLine(0, 0);

    std::string label(display_name(volume.name));
    if (row.copies > 1) label += "  ×" + grouped(std::uint64_t(min(row.copies, 1e18)));
    const auto* const picked = std::get_if<PickedVolume>(&workbench.selection.picked);
    const bool chosen = picked != nullptr && picked->volume == row.volume;
    ImGui::AlignTextToFramePadding();
    if (choosable(label, chosen, ImGuiSelectableFlags_AllowDoubleClick)) {
        const auto path = row.path ? row.path : view::find_copy(detector, row.volume);
        const bool twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
        workbench.selection.picked = chosen && !twice ? Picked{} : PickedVolume{row.volume, path};
        if (twice && path) focus_on(workbench, view::bounds_of(*workbench.scene(), *path));
    }
    landmark("volume " + label);
    if (ImGui::BeginPopupContextItem("menu")) {
        draw_volume_menu(workbench,
                         row.path ? *row.path : view::find_copy(detector, row.volume).value_or(Placements{}));
        end_volume_menu(workbench);
    }
    if (ImGui::IsItemHovered())
        tip(fmt::format("{}, of {}\nDouble-click to fly there, and right-click for more.", label,
                        display_name(detector.materials[volume.material].name)));
}

void VolumePanel::draw(Workbench& workbench) {
    const Scene& scene = *workbench.scene();
    if (model_.lock() != scene.model()) {
        model_ = scene.model();
        // Open on the way to a sensor, which is the part that matters.
        open_ = {{}};
        const Placements way = scene.sensors().list().empty() ? Placements{} : scene.sensors().list().front().path;
        for (auto end = way.begin(); end != way.end(); ++end) open_.emplace(way.begin(), end);
        stale_ = true;
    }
    ViewSettings& settings = workbench.view;
    const bool as_at_first = settings.volumes.empty() && settings.hidden.empty() && settings.isolated.empty();
    ImGui::SetNextItemWidth(as_at_first ? -FLT_MIN : -em(3.8f));
    stale_ |= ImGui::InputTextWithHint("##search", "Search volumes and materials", &search_);
    landmark("volume search");
    if (!as_at_first) {
        ImGui::SameLine();
        if (ImGui::Button("Reset", {-FLT_MIN, 0})) {
            settings.volumes.clear();
            settings.hidden = settings.isolated = {};
        }
        tip("Show and hide volumes as at first");
    }
    if (stale_) list_rows(workbench.loaded());
    if (rows_.empty()) return placeholder("No volume matches");

    ImGui::BeginChild("rows");
    ImGui::PushStyleColor(ImGuiCol_Button, 0);
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
    ImGuiListClipper clipper;
    clipper.Begin(int(rows_.size()));
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
            ImGui::PushID(i);
            draw_row(workbench, rows_[i]);
            ImGui::PopID();
        }
    }
    ImGui::PopStyleVar();
    ImGui::PopStyleColor();
    ImGui::EndChild();
}

}  // namespace lucerna::ui
