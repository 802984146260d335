// What the inspector tells of one photon.
#include <fmt/format.h>

#include "ui/panels/inspector.hpp"
#include "ui/render/painter.hpp"

namespace lucerna::ui {
namespace {

const char* flag_text(Flag flag) {
    constexpr std::array kTexts{"Cerenkov light", "scintillation", "made",          "absorbed",
                                "re-emitted",     "scattered",     "detected",      "absorbed at a surface",
                                "diffused",       "mirrored",      "reflected",     "transmitted",
                                "lost",           "collected",     "not collected", "left the world"};
    return kTexts[std::countr_zero(bit(flag)) % kTexts.size()];
}

std::string steps_csv(const PickedPhoton& photon) {
    std::string csv = "flag,time,x,y,z,dx,dy,dz,px,py,pz,wavelength\n";
    for (const Photon& point : photon.points) {
        csv += fmt::format("{},{}", flag_names(bit(point.flag())), point.time);
        for (const Vec3 v : {point.position, point.direction, point.polarisation})
            csv += fmt::format(",{},{},{}", v.x, v.y, v.z);
        csv += fmt::format(",{}\n", point.wavelength);
    }
    return csv;
}

void draw_step(Workbench& workbench, const PickedPhoton& photon, int index) {
    const Photon& point = photon.points[index];
    ImGui::PushID(index);
    if (choosable(fmt::format("{}  {}", flag_names(bit(point.flag())), flag_text(point.flag())),
                  workbench.clock.time == point.time)) {
        workbench.clock.time = point.time;
        workbench.clock.playing = false;
    }
    const auto triple = [](Vec3 v) { return fmt::format("{:.4f}, {:.4f}, {:.4f}", v.x, v.y, v.z); };
    if (ImGui::IsItemHovered()) {
        tip(fmt::format("At {}\nDirection {}\nPolarisation {}\n{:.1f} nm", point_text(to_double(point.position)),
                        triple(point.direction), triple(point.polarisation), point.wavelength));
    }
    ImGui::SameLine();
    right_aligned(time_text(point.time));
    ImGui::PopID();
    std::string flight;
    if (std::size_t(index) < photon.volumes.size() && photon.volumes[index] != kNone) {
        flight = fmt::format("      {} in {}", length_text(length(photon.points[index + 1].position - point.position)),
                             display_name(workbench.scene()->detector().volumes[photon.volumes[index]].name));
    }
    text(flight, kMuted);
}

}  // namespace

void draw_photon(Workbench& workbench, const PickedPhoton& photon) {
    heading(fmt::format("Photon {}", photon.number));
    if (photon.points.empty()) return wrapped("It has no recorded steps.", kMuted);
    const Photon &first = photon.points.front(), &last = photon.points.back();
    fact("Fate", fate_text(fate_of(last.flag())));
    if (last.identity() != kNoIdentity) fact("Sensor", std::to_string(id_of(last.identity())));
    fact("Wavelength", first.wavelength == last.wavelength
                           ? fmt::format("{:.1f} nm", first.wavelength)
                           : fmt::format("{:.1f}, then {:.1f} nm", first.wavelength, last.wavelength));
    if (toggle_button("Fly there##photon", false, "Frame its whole path")) {
        Bounds box;
        for (const Photon& point : photon.points) box.add(to_double(point.position));
        focus_on(workbench, box.padded(0.01));
    }
    ImGui::SameLine();
    if (ImGui::Button("Save…")) save_csv(workbench, fmt::format("photon_{}", photon.number), steps_csv(photon));
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, em(0.12f));
    ImGuiListClipper clipper;
    clipper.Begin(int(photon.points.size()));
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) draw_step(workbench, photon, i);
    }
    ImGui::PopStyleVar();
}

}  // namespace lucerna::ui
