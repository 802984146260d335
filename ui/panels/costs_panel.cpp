// What a run took, in time and in memory.
#include <fmt/format.h>

#include "ui/panels/panels.hpp"

namespace lucerna::ui {
namespace {

std::string bytes_text(std::size_t bytes) {
    return bytes < 1000 ? fmt::format("{} B", bytes) : rounded(double(bytes)) + "B";
}

}  // namespace

void draw_costs(const Workbench& workbench, std::size_t picture_bytes) {
    const auto& sample = workbench.shown().sample();
    if (!ImGui::BeginTable("costs", 2, ImGuiTableFlags_SizingStretchSame | ImGuiTableFlags_BordersInnerV)) return;
    const auto line = [](std::string_view name, const std::string& value) {
        text(name, kMuted);
        ImGui::SameLine();
        right_aligned(value);
    };
    ImGui::TableNextColumn();
    line("Loading", fmt::format("{:.3g} s", workbench.loaded().simulation->load_seconds()));
    if (sample && sample->input) {
        const EventResult& result = sample->result;
        const auto photons = double(max<std::uint64_t>(result.tallies.photons, 1));
        line("Transport", fmt::format("{:.3g} s", result.transport_seconds));
        line("Whole event", fmt::format("{:.3g} s", result.event_seconds));
        line("Launches", grouped(result.launches));
        line("Steps a photon", fmt::format("{:.3g}", double(result.tallies.steps) / photons));
        line("Located afresh", grouped(result.tallies.recoveries));
    }
    ImGui::TableNextColumn();
    line("picture", bytes_text(picture_bytes));
    if (sample) {
        line("sample of ends", bytes_text(sample->outcome_count() * sizeof(view::Outcome)));
        line("sample of tracks",
             bytes_text(sample->tracks->record.held_bytes() + sample->tracks->outcomes.held_bytes()));
        for (const BufferUse& use : sample->memory) line(use.name, bytes_text(use.bytes));
    }
    ImGui::EndTable();
}

}  // namespace lucerna::ui
