#include <algorithm>

#include <fmt/format.h>

#include "ui/panels/panels.hpp"
#include "ui/render/painter.hpp"

namespace lucerna::ui {
namespace {

/// The axis that runs farthest from a place without meeting a boundary. A slice across it cuts the faces that lie
/// there, where another might lie within one of them.
DVec3 clearest_axis(const Scene& scene, const Finding::Place& place) {
    constexpr std::size_t kMaxFaces = 64;
    const DVec3 beside = place.position + place.size * DVec3{0.010, 0.013, 0.017};  // so that no ray runs in a face
    const auto clearance = [&](DVec3 axis) {
        const view::Sightline ray{to_wide(beside - place.size / 2 * axis), to_float(axis)};
        double nearest = place.size;
        for (const view::Face& face : view::faces_along(scene, ray, {0, float(place.size)}, kMaxFaces))
            nearest = min(nearest, length(face.position - beside));
        return nearest;
    };
    return std::ranges::max({-unit(Axis::y), unit(Axis::x), unit(Axis::z)}, {}, clearance);
}

void fly_to(Workbench& workbench, const Finding& finding) {
    const auto path =
        finding.volume != kNone ? view::find_copy(workbench.scene()->detector(), finding.volume) : std::nullopt;
    // What lies within solids shows only in a slice.
    const bool inside = finding.place && (finding.kind == Finding::Kind::overlap || finding.kind == Finding::Kind::gap);
    if (inside) workbench.view.section.normal = clearest_axis(*workbench.scene(), *finding.place);
    if (finding.volume != kNone)
        workbench.selection.picked =
            PickedVolume{finding.volume, path, inside ? std::optional(finding.place->position) : std::nullopt};
    if (finding.place) {
        focus_on(workbench, Bounds{finding.place->position, finding.place->position}.padded(finding.place->size / 2));
    } else if (path) {
        focus_on(workbench, view::bounds_of(*workbench.scene(), *path));
    }
    workbench.show_tab(inside ? TabId::section : TabId::scene);
}

}  // namespace

void draw_finding(Workbench& workbench, const Finding& finding) {
    ImGui::PushID(&finding);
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
    if (placed && ImGui::IsItemClicked()) fly_to(workbench, finding);
    if (placed) landmark(fmt::format("finding {}", name_of(finding.kind)));
    tip(finding.origin);
    if (!finding.similar.empty() && ImGui::TreeNode("similar", "%zu more like it", finding.similar.size())) {
        constexpr std::size_t kMaxShown = 100;
        for (std::size_t i = 0; i < min(finding.similar.size(), kMaxShown); ++i) wrapped(finding.similar[i], kMuted);
        if (finding.similar.size() > kMaxShown) wrapped("'lucerna check --json' lists the rest.", kMuted);
        ImGui::TreePop();
    }
    ImGui::Separator();
    ImGui::PopID();
}

void draw_audit(Workbench& workbench) {
    if (workbench.setup().geometry.empty()) return placeholder("This event has no detector to audit.");
    const Audit* const audit = workbench.audit();
    if (audit == nullptr) {
        if (workbench.running(kAuditJob)) return placeholder("Auditing…");
        if (ImGui::Button("Audit the detector")) workbench.audit(true);
        return;
    }
    for (const Finding& finding : audit->findings) draw_finding(workbench, finding);
    wrapped(audit->coverage, kMuted);
}

}  // namespace lucerna::ui
