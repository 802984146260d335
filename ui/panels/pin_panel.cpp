// The pinned results, and the totals of the event against the chosen one.
#include <fmt/format.h>

#include "ui/panels/panels.hpp"
#include "ui/quantities.hpp"
#include "ui/widgets.hpp"

namespace lucerna::ui {

void draw_pins(Workbench& workbench) {
    if (workbench.pins().empty()) return;
    heading("Pinned");
    for (std::size_t i = 0; i < workbench.pins().size(); ++i) {
        const Pin& pin = workbench.pins()[i];
        ImGui::PushID(int(i));
        const bool removed = icon_button("unpin", Icon::close, "Forget this result");
        ImGui::SameLine();
        const bool chosen = workbench.reference() == &pin;
        ImGui::AlignTextToFramePadding();
        if (choosable(fmt::format("{}: {} hits", pin.name, grouped(pin.tallies.hits)), chosen))
            workbench.set_reference(chosen ? std::nullopt : std::optional(i));
        tip("Click to hold the results against this one, or against none");
        ImGui::PopID();
        if (removed) workbench.unpin(i);
    }
    const Pin* const pin = workbench.reference();
    if (pin == nullptr) return;
    if (const std::optional<Change> change = change_in_hits(workbench.shown(), *pin))
        fact("Hits", change->text(), "The change in an event, with the errors of both runs");
    const Tallies& now = *workbench.tallies();
    fact("Efficiency", change_in_share(now.hits, now.photons, pin->tallies.hits, pin->tallies.photons).text(" points"),
         "The change in the per cent of photons that are hits");
    const bool colours = workbench.view.sensor_colour == ViewSettings::SensorColour::change;
    if (toggle_button("Colour sensors by change", colours, "Red has gained light, and blue has lost it"))
        workbench.view.sensor_colour = colours ? ViewSettings::SensorColour::count : ViewSettings::SensorColour::change;
}

}  // namespace lucerna::ui
