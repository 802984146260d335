#include "ui/panels/run_panel.hpp"

#include <fmt/format.h>
#include <imgui_stdlib.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "ui/quantities.hpp"
#include "ui/widgets.hpp"

namespace lucerna::ui {

void RunPanel::step(Workbench& workbench, int by) {
    const StoredChoice& stored = workbench.stored();
    if (!stored.has_several()) return;
    const std::size_t count = stored.run->entries().size();
    workbench.show_stored(stored.index ? (*stored.index + count + by) % count : by > 0 ? 0 : count - 1);
}

void RunPanel::draw_buttons(Workbench& workbench) {
    const StoredChoice stored = workbench.stored();
    const std::vector<StoredRun::Entry>& entries = stored.run->entries();
    if (toggle_button("Previous", false, "Page Up")) step(workbench, -1);
    ImGui::SameLine(0, em(0.2f));
    if (toggle_button("Next", false, "Page Down")) step(workbench, 1);
    ImGui::SameLine(0, em(0.2f));
    ImGui::SetNextItemWidth(em(5.5f));
    const bool entered = ImGui::InputTextWithHint("##event", "Go to…", &typed_, ImGuiInputTextFlags_EnterReturnsTrue);
    landmark("go to event");
    same_line_if_room(em(5));
    if (toggle_button("Brightest", false, "The event with the most hits"))
        workbench.show_stored(std::ranges::max_element(entries, {}, &StoredRun::Entry::hits) - entries.begin());
    same_line_if_room(em(3));
    if (toggle_button("Sum", !stored.index, "All the events together")) workbench.show_stored(std::nullopt);
    if (!entered) return;
    const std::string typed = std::exchange(typed_, "");
    const std::optional<std::uint32_t> number = parse_exactly<std::uint32_t>(trim(typed));
    const auto found =
        std::ranges::find_if(entries, [&](const StoredRun::Entry& entry) { return entry.number == number; });
    if (found == entries.end())
        throw InputError("This run has no event '{}'; its numbers go from {} to {}", typed, entries.front().number,
                         entries.back().number);
    workbench.show_stored(found - entries.begin());
}

void RunPanel::draw(Workbench& workbench) {
    const StoredChoice stored = workbench.stored();
    const std::vector<StoredRun::Entry>& entries = stored.run->entries();
    if (run_.lock() != stored.run) {
        run_ = stored.run;
        const auto most = double(std::ranges::max(entries, {}, &StoredRun::Entry::hits).hits);
        width_ = max(1.0, decade_of(max(most, 1.0) / 400));
        counts_.assign(std::size_t(most / width_) + 1, 0);
        for (const StoredRun::Entry& entry : entries) ++counts_[std::size_t(double(entry.hits) / width_)];
        ++edition_;
    }
    draw_buttons(workbench);
    Histogram::Data data{.all = {0, width_, counts_}, .edition = edition_, .tail = 0};
    if (stored.index) data.mark = double(entries[*stored.index].hits);
    histogram_.draw(workbench, data, nullptr);
    if (const std::optional<double> hits = histogram_.clicked()) {
        const auto distance = [&](const StoredRun::Entry& entry) { return std::fabs(double(entry.hits) - *hits); };
        workbench.show_stored(std::ranges::min_element(entries, {}, distance) - entries.begin());
    }
}

}  // namespace lucerna::ui
