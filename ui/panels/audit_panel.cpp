#include "ui/panels/panels.hpp"
#include "ui/views/painter.hpp"

namespace lucerna::ui {
namespace {

void fly_to(Workbench& bench, const Finding& finding) {
    const auto path =
        finding.volume != kNone ? view::find_copy(bench.scene()->detector(), finding.volume) : std::nullopt;
    if (finding.volume != kNone) bench.picked = PickedVolume{finding.volume, path};
    if (finding.place) {
        focus_on(bench, Bounds{finding.place->position, finding.place->position}.padded(finding.place->size / 2));
    } else if (path) {
        focus_on(bench, view::bounds_of(*bench.scene(), *path));
    }
    // What lies within solids shows only in a slice.
    const bool inside = finding.kind == Finding::Kind::overlap || finding.kind == Finding::Kind::gap;
    bench.show_tab(inside ? TabId::section : TabId::scene);
}

void draw_finding(Workbench& bench, const Finding& finding) {
    constexpr ImU32 kColours[] = {kFailure, kWarning, kMuted};
    const bool placed = finding.place || finding.volume != kNone;
    ImGui::BeginGroup();
    text(name_of(finding.severity), kColours[int(finding.severity)]);
    if (placed) {
        ImGui::SameLine();
        right_aligned("Show", kAccent);
    }
    wrapped(finding.message);
    if (!finding.remedy.empty()) wrapped(finding.remedy, kMuted);
    ImGui::EndGroup();
    if (placed && ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    if (placed && ImGui::IsItemClicked()) fly_to(bench, finding);
    if (placed) landmark("finding");
    tip(finding.origin);
    if (!finding.similar.empty() && ImGui::TreeNode("similar", "%zu more like it", finding.similar.size())) {
        constexpr std::size_t kMostShown = 100;
        for (std::size_t i = 0; i < min(finding.similar.size(), kMostShown); ++i) wrapped(finding.similar[i], kMuted);
        if (finding.similar.size() > kMostShown) wrapped("'lucerna check --json' lists the rest.", kMuted);
        ImGui::TreePop();
    }
    ImGui::Separator();
}

}  // namespace

void draw_audit(Workbench& bench) {
    if (bench.setup().geometry.empty()) return placeholder("This event has no detector to audit.");
    const Audit* const audit = bench.audit();
    if (audit == nullptr) {
        if (bench.running(kAuditJob)) return placeholder("Auditing…");
        if (ImGui::Button("Audit the detector")) bench.audit(true);
        return;
    }
    for (const Finding& finding : audit->findings) {
        ImGui::PushID(&finding);
        draw_finding(bench, finding);
        ImGui::PopID();
    }
    wrapped(audit->coverage, kMuted);
}

}  // namespace lucerna::ui
