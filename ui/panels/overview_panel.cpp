// What the inspector tells of the detector and the event, when nothing is picked.
#include <algorithm>

#include <fmt/format.h>

#include "ui/panels/inspector.hpp"
#include "ui/panels/panels.hpp"

namespace lucerna::ui {

void draw_overview(Workbench& workbench) {
    const Scene& scene = *workbench.scene();
    if (!workbench.setup().geometry.empty()) {
        double volumes = 0;
        for (std::uint32_t i = 0; i < scene.detector().volumes.size(); ++i) volumes += scene.geometry().copies(i);
        heading(workbench.setup().geometry.filename().native());
        fact("Volumes", grouped(std::uint64_t(min(volumes, 1e18))), "Once the tree is expanded");
        fact("Sensors", grouped(scene.sensors().list().size()));
    }
    if (const Tallies* const tallies = workbench.tallies()) {
        heading("Event");
        if (const std::filesystem::path& folder = workbench.event_folder(); !folder.empty())
            fact("Read from", folder.filename().native(), folder.native());
        if (workbench.shown().sample()->has_totals) {
            fact("Photons", grouped(tallies->photons));
            fact("Hits", fmt::format("{} ({:.3g}%)", grouped(tallies->hits),
                                     100 * double(tallies->hits) / double(max<std::uint64_t>(tallies->photons, 1))));
        } else {
            fact("Hits", grouped(tallies->hits));
        }
        const auto lit = std::ranges::count_if(tallies->sensor_hits, [](std::uint64_t hits) { return hits > 0; });
        if (!tallies->sensor_hits.empty()) fact("Sensors hit", grouped(lit));
        if (lit > 0) fact("First hit", time_text(std::ranges::min(tallies->first_times)));
    }
    draw_pins(workbench);
    ImGui::Spacing();
    wrapped("Click a face or a sensor to inspect it. Ctrl-click a photon to follow it.", kMuted);
}

void draw_warning_list(const Workbench& workbench) {
    const std::vector<std::string> warnings = workbench.warnings();
    if (!warnings.empty()) heading("Warnings");
    const SmallType small;
    // The detector's folder would take more of the narrow panel than what is said.
    const std::string folder = workbench.setup().geometry.parent_path().native() + '/';
    for (const std::string& warning : warnings)
        wrapped(warning.starts_with(folder) ? warning.substr(folder.size()) : warning, kWarning);
}

}  // namespace lucerna::ui
