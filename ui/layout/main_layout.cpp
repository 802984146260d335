#include "ui/layout/main_layout.hpp"

#include <fmt/format.h>
#include <imgui_internal.h>
#include <implot.h>

#include <algorithm>

namespace lucerna::ui {
namespace {

constexpr ImGuiWindowFlags kNoScrolling = ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

void tile(Workbench& workbench, const char* name, ImVec2 low, ImVec2 high, const std::function<void()>& contents) {
    ImGui::SetCursorScreenPos(low);
    ImGui::PushStyleColor(ImGuiCol_ChildBg, ImPlot::GetStyle().Colors[ImPlotCol_FrameBg]);  // so plots have no frame
    const bool seen = ImGui::BeginChild(name, {max(high.x - low.x, 1.0f), max(high.y - low.y, 1.0f)},
                                        ImGuiChildFlags_AlwaysUseWindowPadding, kNoScrolling);
    ImGui::PopStyleColor();
    if (seen) guarded(workbench, contents);
    ImGui::EndChild();
}

/// The gap between two tiles. Returns how far the mouse has dragged it. A double click clears `shown`.
float splitter(const char* name, ImVec2 low, ImVec2 high, bool upright, bool* shown = nullptr) {
    ImGui::SetCursorScreenPos(low);
    ImGui::InvisibleButton(name, {max(high.x - low.x, 1.0f), max(high.y - low.y, 1.0f)});
    landmark(fmt::format("edge {}", name));
    if (!ImGui::IsItemHovered() && !ImGui::IsItemActive()) return 0;
    if (shown != nullptr && !ImGui::IsItemActive()) tip("Drag to resize, or double-click to fold");
    if (shown != nullptr && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) *shown = false;
    ImGui::SetMouseCursor(upright ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
    ImGui::GetWindowDrawList()->AddRectFilled(low, high, ImGui::GetColorU32(kAccent, 0.5f));
    const ImVec2 shift = ImGui::GetMousePos() - 0.5f * (low + high);
    return !ImGui::IsItemActive() || !ImGui::IsMouseDragging(ImGuiMouseButton_Left) ? 0 : upright ? shift.x : shift.y;
}

/// What is left of a tile that is folded. A click opens it.
void folded_strip(const char* name, ImVec2 low, ImVec2 high, bool& shown) {
    ImGui::SetCursorScreenPos(low);
    if (ImGui::Button(fmt::format("##{}", name).c_str(), {max(high.x - low.x, 1.0f), max(high.y - low.y, 1.0f)}))
        shown = true;
    tip("Unfold the panel");
    landmark(fmt::format("unfold {}", name));
    const ImVec2 along = high.y - low.y > high.x - low.x ? ImVec2(0, em(0.5f)) : ImVec2(em(0.5f), 0);
    for (const float place : {-1.0f, 0.0f, 1.0f})
        ImGui::GetWindowDrawList()->AddCircleFilled(0.5f * (low + high) + place * along, em(0.11f), kMuted);
}

/// Tabs that do not fit get a list and scroll, rather than lose their names.
bool begin_tabs(const char* name, const std::vector<const char*>& titles) {
    const ImGuiStyle& style = ImGui::GetStyle();
    float width = 0;
    for (const char* title : titles)
        width += ImGui::CalcTextSize(title).x + 2 * style.FramePadding.x + style.ItemInnerSpacing.x;
    const bool fits = width <= ImGui::GetContentRegionAvail().x + style.ItemInnerSpacing.x;
    return ImGui::BeginTabBar(name,
                              ImGuiTabBarFlags_DrawSelectedOverline |
                                  (fits ? ImGuiTabBarFlags_FittingPolicyShrink
                                        : ImGuiTabBarFlags_FittingPolicyScroll | ImGuiTabBarFlags_TabListPopupButton |
                                              ImGuiTabBarFlags_NoTabListScrollingButtons));
}

void pages(const char* name, const std::vector<Page>& all) {
    std::vector<const char*> titles(all.size());
    std::ranges::transform(all, titles.begin(), &Page::title);
    if (!begin_tabs(name, titles)) return;
    for (const Page& page : all) {
        const bool open = ImGui::BeginTabItem(page.title);
        tip(page.help);
        landmark(fmt::format("tab {}", page.title));
        if (!open) continue;
        if (ImGui::BeginChild(page.title)) page.contents();
        ImGui::EndChild();
        ImGui::EndTabItem();
    }
    ImGui::EndTabBar();
}

}  // namespace

void guarded(Workbench& workbench, const std::function<void()>& work) {
    ImGuiErrorRecoveryState state;
    ImGui::ErrorRecoveryStoreState(&state);
    try {
        work();
    } catch (const std::exception&) {
        ImGuiIO& io = ImGui::GetIO();
        io.ConfigErrorRecoveryEnableAssert = io.ConfigErrorRecoveryEnableTooltip = false;
        ImGui::ErrorRecoveryTryToRecoverState(&state);
        workbench.fail(std::current_exception());
    }
}

MainLayout::MainLayout(SharedBuffers& shared) : viewport_(shared) {
    for (std::size_t i = 0; i < kTabs.size(); ++i) {
        if (!is_view(TabId(i))) tabs_[i] = kTabs[i].make();
    }
}

bool MainLayout::is_moving(const Workbench& workbench) const {
    const bool timed = tab_ == TabId::scene || tab_ == TabId::section;
    const bool playing = timed && workbench.clock.playing && workbench.shown().sample() &&
                         workbench.shown().tracks()->outcomes.size() > 0;
    return playing || !viewport_.is_settled() || (workbench.flight && tab_ == TabId::scene) || workbench.wanted_tab ||
           workbench.file_request || workbench.map_file;
}

Tab* MainLayout::unsaved_tab() const {
    const auto* const found =
        std::ranges::find_if(tabs_, [](const auto& tab) { return tab && !tab->unsaved().empty(); });
    return found != tabs_.end() ? found->get() : nullptr;
}

void MainLayout::ask_to_quit(Workbench& workbench) {
    workbench.guard_edits([this] { quits_ = true; });
}

void MainLayout::draw_tab(Workbench& workbench) {
    if (tab_ == TabId::scene) return scene_.draw(workbench, viewport_);
    if (tab_ == TabId::section) return section_.draw(workbench, viewport_);
    if (tab_ == TabId::sensors) return sensors_.draw(workbench, viewport_);
    Tab& tab = *tabs_[std::size_t(tab_)];
    tab.prepare(workbench);
    if (!viewport_.bare) {
        if (ImGui::BeginChild("controls", {em(16), 0})) tab.draw_controls(workbench);
        ImGui::EndChild();
        ImGui::SameLine(0, em(0.8f));
    }
    if (ImGui::BeginChild("results", {}, 0, kNoScrolling)) tab.draw_results(workbench);
    ImGui::EndChild();
}

void MainLayout::draw_centre(Workbench& workbench) {
    std::vector<const char*> titles(kTabs.size());
    std::ranges::transform(kTabs, titles.begin(), &TabKind::title);
    if (!begin_tabs("views", titles)) return;
    // A tab that is chosen comes to the front in the next frame, when the tiles have made room for it.
    const TabId front = tab_;
    const bool bar_lags = selected_ != front;
    for (std::size_t i = 0; i < titles.size(); ++i) {
        const bool pushed = TabId(i) == front && bar_lags;
        const bool selected = ImGui::BeginTabItem(
            titles[i], nullptr, ImGuiTabItemFlags_NoPushId | (pushed ? ImGuiTabItemFlags_SetSelected : 0));
        landmark(fmt::format("tab {}", titles[i]));
        if (!selected) continue;
        ImGui::EndTabItem();
        if (std::exchange(selected_, TabId(i)) == front && TabId(i) != front) workbench.show_tab(TabId(i));
    }
    ImGui::EndTabBar();
    if (ImGui::BeginChild(titles[std::size_t(front)], {}, 0, kNoScrolling)) draw_tab(workbench);
    ImGui::EndChild();
}

std::vector<Page> MainLayout::plot_pages(Workbench& workbench) {
    constexpr const char* kHelp =
        "Drag across the plot to see only those hits. The wheel zooms, the right button pans, and a double click fits.";
    std::vector<Page> all{{"Hit times", [&] { plots_.draw_times(workbench); }, kHelp},
                          {"Wavelengths", [&] { plots_.draw_wavelengths(workbench); }, kHelp},
                          {"Hits per sensor", [&] { plots_.draw_occupancy(workbench); }}};
    if (workbench.stored().has_several())
        all.insert(all.begin(),
                   {"Events", [&] { run_.draw(workbench); }, "Click in the plot to open an event with so many hits"});
    return all;
}

std::vector<Page> MainLayout::table_pages(Workbench& workbench) {
    return {{"Loss budget", [&] { draw_loss_budget(workbench); },
             "Where every photon ended. Click a row to see only those."},
            {"Histories", [&] { draw_histories(workbench); },
             "What happened to the photons, step by step. Click a row to see only those."},
            {"Memory, timing",
             [&] { draw_costs(workbench, viewport_.canvas() != nullptr ? viewport_.canvas()->held_bytes() : 0); }}};
}

void MainLayout::draw_left(Workbench& workbench, bool with_inspector, bool with_statistics) {
    std::vector<Page> all{
        {"Setup", [&] { draw_setup(workbench, define_search_); }},
        {"Display", [&] { draw_display(workbench); }},
        {"Volumes", [&] { volumes_.draw(workbench); }},
        {"Audit", [&] { draw_audit(workbench); }, "What in the file will make light behave otherwise than was meant"}};
    if (with_inspector) all.push_back({"Inspector", [&] { inspector_.draw(workbench); }});
    if (with_statistics) {
        std::ranges::copy(plot_pages(workbench), std::back_inserter(all));
        std::ranges::copy(table_pages(workbench), std::back_inserter(all));
    }
    pages("left", all);
}

void MainLayout::draw_bottom(Workbench& workbench, ImVec2 low, ImVec2 high) {
    const float gap = std::round(em(0.33f)), middle = std::round(std::lerp(low.x, high.x, tiles_.split));
    tile(workbench, "plots", low, {middle, high.y}, [&] { pages("plots", plot_pages(workbench)); });
    tile(workbench, "tables", {middle + gap, low.y}, high, [&] { pages("tables", table_pages(workbench)); });
    const float shift = splitter("plots|tables", {middle, low.y}, {middle + gap, high.y}, true);
    tiles_.split = clamp(tiles_.split + shift / (high.x - low.x), 0.15f, 0.85f);
}

void MainLayout::draw_tiles(Workbench& workbench) {
    const float gap = std::round(em(0.33f));
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    const ImVec2 low{gap, ImGui::GetCursorScreenPos().y}, high = display - ImVec2(gap, gap);
    // A tab that is no view has controls of its own. In a small window, the other tiles become pages of the left one.
    const bool narrow = display.x < em(56), squat = display.y < em(30);
    const bool views = is_view(tab_);
    const auto size = [&](bool has_room, bool shown, float ems, float most) {
        return has_room ? std::round(shown ? min(em(ems), most) : em(0.6f)) + gap : 0;
    };
    const float left = low.x + size(views || display.x > em(70), tiles_.show_left, tiles_.left, 0.4f * display.x);
    const float right = high.x - size(views && !narrow, tiles_.show_right, tiles_.right, 0.3f * display.x);
    const float bottom = high.y - size(views && !squat, tiles_.show_bottom, tiles_.bottom, 0.6f * display.y);
    // A small window limits what is shown of a size, and only a drag changes it.
    const auto resize = [](float& ems, float shown, float shift, float least, float most) {
        if (shift != 0) ems = clamp((shown + shift) / em(), least, max(least, most / em()));
    };

    if (left > low.x && !tiles_.show_left) {
        folded_strip("left", low, {left - gap, bottom}, tiles_.show_left);
    } else if (left > low.x) {
        tile(workbench, "left", low, {left - gap, bottom}, [&] { draw_left(workbench, narrow, squat); });
        resize(tiles_.left, left - gap - low.x,
               splitter("left|", {left - gap, low.y}, {left, bottom}, true, &tiles_.show_left), 12, 0.4f * display.x);
    }
    tile(workbench, "centre", {left, low.y}, {right, bottom}, [&] { draw_centre(workbench); });
    if (right < high.x && !tiles_.show_right) {
        folded_strip("right", {right + gap, low.y}, {high.x, bottom}, tiles_.show_right);
    } else if (right < high.x) {
        tile(workbench, "right", {right + gap, low.y}, {high.x, bottom},
             [&] { pages("right", {{"Inspector", [&] { inspector_.draw(workbench); }}}); });
        resize(tiles_.right, high.x - right - gap,
               -splitter("|right", {right, low.y}, {right + gap, bottom}, true, &tiles_.show_right), 12,
               0.3f * display.x);
    }
    if (bottom < high.y && !tiles_.show_bottom) {
        folded_strip("bottom", {low.x, bottom + gap}, high, tiles_.show_bottom);
    } else if (bottom < high.y) {
        draw_bottom(workbench, {low.x, bottom + gap}, high);
        resize(tiles_.bottom, high.y - bottom - gap,
               -splitter("bottom", {low.x, bottom}, {high.x, bottom + gap}, false, &tiles_.show_bottom), 8,
               0.6f * display.y);
    }
    if (remembered_ && remembered_ != tiles_ && !ImGui::IsAnyItemActive()) remember_tiles(*(remembered_ = tiles_));
}

void MainLayout::draw(Workbench& workbench, Frame frame) {
    workbench.unsaved_result = [this] { return unsaved_tab() != nullptr ? unsaved_tab()->unsaved() : ""; };
    if (std::exchange(opening_, workbench.openings()) != workbench.openings()) {
        for (const std::unique_ptr<Tab>& tab : tabs_) {
            if (tab) tab->forget_results();
        }
    }
    if (const auto file = std::exchange(workbench.map_file, std::nullopt); file) {
        workbench.show_tab(TabId::map);
        guarded(workbench, [&] { tabs_[std::size_t(TabId::map)]->open(workbench, *file); });
    }
    tab_ = std::exchange(workbench.wanted_tab, std::nullopt).value_or(tab_);
    viewport_.new_frame();
    viewport_.bare = frame == Frame::bare;

    const ImVec2 padding = ImGui::GetStyle().FramePadding;
    ImGui::SetNextWindowPos({});
    ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2());
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    ImGui::PushStyleVarY(ImGuiStyleVar_FramePadding, padding.y + std::round(em(0.33f)));
    ImGui::Begin("desk", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollWithMouse |
                     ImGuiWindowFlags_NoBringToFrontOnFocus | (viewport_.bare ? 0 : ImGuiWindowFlags_MenuBar));
    ImGui::PopStyleVar(4);
    if (viewport_.bare && is_view(tab_)) {
        guarded(workbench, [&] { draw_tab(workbench); });
    } else if (viewport_.bare) {
        tile(workbench, "figure", {}, ImGui::GetIO().DisplaySize, [&] { draw_tab(workbench); });
    } else {
        guarded(workbench, [&] { draw_menu_bar(workbench); });
        draw_tiles(workbench);
    }
    if (frame == Frame::live) {
        guarded(workbench, [&] { obey_keys(workbench); });
        guarded(workbench, [&] { draw_dialogs(workbench); });
    }
    ImGui::End();
    if (frame == Frame::live) draw_message(workbench);
}

}  // namespace lucerna::ui
