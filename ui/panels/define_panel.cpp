// The constants of the GDML file, to drag.
#include <fmt/format.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include "core/text.hpp"
#include "ui/panels/panels.hpp"
#include "ui/widgets.hpp"

namespace lucerna::ui {
namespace {

void draw_define(Workbench& workbench, const Define& define) {
    std::vector<Replacement>& replacements = workbench.document.draft().defines;
    const auto own = std::ranges::find(replacements, define.name, &Replacement::name);
    const bool replaced = own != replacements.end();
    double value = replaced ? own->number.value_or(define.value) : define.value;

    ImGui::AlignTextToFramePadding();
    text(define.name, replaced ? kAccent : kMuted);
    tip(fmt::format("The file has {}. Where it gives no unit, lengths are in mm and angles in radians.",
                    define.written));
    same_line_if_room(em(7));
    ImGui::SetCursorPosX(max(ImGui::GetCursorPosX(), ImGui::GetContentRegionMax().x - em(8.6f)));
    ImGui::SetNextItemWidth(replaced ? -ImGui::GetFrameHeightWithSpacing() : -FLT_MIN);
    const bool changed = number_box("##value", value, define.unit.c_str(), {});
    landmark("define " + define.name);
    bool reverted = false;
    if (replaced) {
        ImGui::SameLine(0, em(0.2f));
        reverted = icon_button("revert", Icon::close, "Back to the file's value");
    }
    if (reverted) replacements.erase(own);
    if (changed) (replaced ? *own : replacements.emplace_back()) = {define.name, value, "", "the window"};
    if (changed || reverted) workbench.run_again();
}

}  // namespace

void draw_defines(Workbench& workbench, std::string& search) {
    constexpr std::size_t kMaxListed = 40;
    std::vector<const Define*> listed;
    for (const Define& define : workbench.scene()->detector().defines) {
        if (define.is_used) listed.push_back(&define);
    }
    if (listed.empty()) return wrapped("This file uses no constant, variable or quantity.", kMuted);
    if (listed.size() > kMaxListed / 4) {
        ImGui::SetNextItemWidth(-FLT_MIN);
        ImGui::InputTextWithHint("##search", "Search the file's constants", &search);
        landmark("define search");
        std::erase_if(listed, [pattern = "*" + lower_case(search) + "*"](const Define* define) {
            return !matches_glob(pattern, lower_case(define->name));
        });
    }
    for (std::size_t i = 0; i < min(listed.size(), kMaxListed); ++i) {
        ImGui::PushID(listed[i]->name.c_str());
        draw_define(workbench, *listed[i]);
        ImGui::PopID();
    }
    if (listed.size() > kMaxListed)
        wrapped(fmt::format("Search to find the other {}.", listed.size() - kMaxListed), kMuted);

    const std::vector<Finding>* const overlaps = workbench.new_overlaps();
    if (overlaps == nullptr || overlaps->empty()) return;
    heading("New overlaps");
    for (const Finding& finding : *overlaps) draw_finding(workbench, finding);
}

}  // namespace lucerna::ui
