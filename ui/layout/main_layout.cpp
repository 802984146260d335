#include "ui/layout/main_layout.hpp"

#include <imgui_internal.h>
#include <implot.h>

#include <algorithm>

namespace lucerna::ui {
namespace {

constexpr ImGuiWindowFlags kNoScrolling = ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

void tile(Workbench& bench, const char* name, ImVec2 low, ImVec2 high, const std::function<void()>& contents) {
    ImGui::SetCursorScreenPos(low);
    ImGui::PushStyleColor(ImGuiCol_ChildBg, ImPlot::GetStyle().Colors[ImPlotCol_FrameBg]);  // so plots have no frame
    const bool seen = ImGui::BeginChild(name, {max(high.x - low.x, 1.0f), max(high.y - low.y, 1.0f)},
                                        ImGuiChildFlags_AlwaysUseWindowPadding, kNoScrolling);
    ImGui::PopStyleColor();
    if (seen) guarded(bench, contents);
    ImGui::EndChild();
}

/// The gap between two tiles. Returns how far the mouse has dragged it.
float splitter(const char* name, ImVec2 low, ImVec2 high, bool upright) {
    ImGui::SetCursorScreenPos(low);
    ImGui::InvisibleButton(name, {max(high.x - low.x, 1.0f), max(high.y - low.y, 1.0f)});
    if (!ImGui::IsItemHovered() && !ImGui::IsItemActive()) return 0;
    ImGui::SetMouseCursor(upright ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
    ImGui::GetWindowDrawList()->AddRectFilled(low, high, ImGui::GetColorU32(kAccent, 0.5f));
    const ImVec2 shift = ImGui::GetMousePos() - 0.5f * (low + high);
    return !ImGui::IsItemActive() ? 0 : upright ? shift.x : shift.y;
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

void guarded(Workbench& bench, const std::function<void()>& work) {
    ImGuiErrorRecoveryState state;
    ImGui::ErrorRecoveryStoreState(&state);
    try {
        work();
    } catch (const std::exception&) {
        ImGuiIO& io = ImGui::GetIO();
        io.ConfigErrorRecoveryEnableAssert = io.ConfigErrorRecoveryEnableTooltip = false;
        ImGui::ErrorRecoveryTryToRecoverState(&state);
        bench.fail(std::current_exception());
    }
}

Desk::Desk(Screen& screen) : viewport_(screen) {
    for (std::size_t i = 0; i < kTabs.size(); ++i) {
        if (!is_view(TabId(i))) tabs_[i] = kTabs[i].make();
    }
}

bool Desk::is_moving(const Workbench& bench) const {
    const bool timed = tab_ == TabId::scene || tab_ == TabId::section;
    const bool playing =
        timed && bench.clock.playing && bench.shown().sample() && bench.shown().tracks()->outcomes.size() > 0;
    return playing || !viewport_.is_settled() || (bench.flight && tab_ == TabId::scene) || bench.wanted_tab ||
           bench.file_request || bench.map_file;
}

void Desk::ask_to_quit(Workbench& bench) {
    bench.guard_edits([this] { quits_ = true; });
}

void Desk::draw_tab(Workbench& bench) {
    if (tab_ == TabId::scene) return scene_.draw(bench, viewport_);
    if (tab_ == TabId::section) return section_.draw(bench, viewport_);
    if (tab_ == TabId::sensors) return sensors_.draw(bench, viewport_);
    Tab& tab = *tabs_[std::size_t(tab_)];
    tab.prepare(bench);
    if (!viewport_.bare) {
        if (ImGui::BeginChild("controls", {em(16), 0})) tab.draw_controls(bench);
        ImGui::EndChild();
        ImGui::SameLine(0, em(0.8f));
    }
    if (ImGui::BeginChild("results", {}, 0, kNoScrolling)) tab.draw_results(bench);
    ImGui::EndChild();
}

void Desk::draw_centre(Workbench& bench) {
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
        if (std::exchange(selected_, TabId(i)) == front && TabId(i) != front) bench.show_tab(TabId(i));
    }
    ImGui::EndTabBar();
    if (ImGui::BeginChild(titles[std::size_t(front)], {}, 0, kNoScrolling)) draw_tab(bench);
    ImGui::EndChild();
}

std::vector<Page> Desk::plot_pages(Workbench& bench) {
    constexpr const char* kHelp =
        "Drag across the plot to see only those hits. The wheel zooms, the right button pans, and a double click fits.";
    return {{"Hit times", [&] { plots_.draw_times(bench); }, kHelp},
            {"Wavelengths", [&] { plots_.draw_wavelengths(bench); }, kHelp},
            {"Hits per sensor", [&] { plots_.draw_occupancy(bench); }}};
}

std::vector<Page> Desk::table_pages(Workbench& bench) {
    return {
        {"Loss budget", [&] { draw_loss_budget(bench); }, "Where every photon ended. Click a row to see only those."},
        {"Histories", [&] { draw_histories(bench); },
         "What happened to the photons, step by step. Click a row to see only those."},
        {"Memory, timing",
         [&] { draw_costs(bench, viewport_.canvas() != nullptr ? viewport_.canvas()->held_bytes() : 0); }}};
}

void Desk::draw_left(Workbench& bench, bool with_inspector, bool with_statistics) {
    std::vector<Page> all{
        {"Setup", [&] { draw_setup(bench); }},
        {"Display", [&] { draw_display(bench); }},
        {"Volumes", [&] { volumes_.draw(bench); }},
        {"Audit", [&] { draw_audit(bench); }, "What in the file will make light behave otherwise than was meant"}};
    if (with_inspector) all.push_back({"Inspector", [&] { inspector_.draw(bench); }});
    if (with_statistics) {
        std::ranges::copy(plot_pages(bench), std::back_inserter(all));
        std::ranges::copy(table_pages(bench), std::back_inserter(all));
    }
    pages("left", all);
}

void Desk::draw_bottom(Workbench& bench, ImVec2 low, ImVec2 high) {
    const float gap = std::round(em(0.33f)), middle = std::round(std::lerp(low.x, high.x, tiles_.split));
    tile(bench, "plots", low, {middle, high.y}, [&] { pages("plots", plot_pages(bench)); });
    tile(bench, "tables", {middle + gap, low.y}, high, [&] { pages("tables", table_pages(bench)); });
    const float shift = splitter("plots|tables", {middle, low.y}, {middle + gap, high.y}, true);
    tiles_.split = clamp(tiles_.split + shift / (high.x - low.x), 0.15f, 0.85f);
}

void Desk::draw_tiles(Workbench& bench) {
    const float gap = std::round(em(0.33f));
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    const ImVec2 low{gap, ImGui::GetCursorScreenPos().y}, high = display - ImVec2(gap, gap);
    // A tab that is no view has controls of its own. In a small window, the other tiles become pages of the left one.
    const bool narrow = display.x < em(56), squat = display.y < em(30);
    const bool views = is_view(tab_);
    const auto size = [&](bool shown, float ems, float most) {
        return shown ? std::round(min(em(ems), most)) + gap : 0;
    };
    const float left = low.x + size(tiles_.show_left && (views || display.x > em(70)), tiles_.left, 0.4f * display.x);
    const float right = high.x - size(tiles_.show_right && views && !narrow, tiles_.right, 0.3f * display.x);
    const float bottom = high.y - size(tiles_.show_bottom && views && !squat, tiles_.bottom, 0.6f * display.y);

    if (left > low.x) {
        tile(bench, "left", low, {left - gap, bottom}, [&] { draw_left(bench, narrow, squat); });
        tiles_.left = clamp(tiles_.left + splitter("left|", {left - gap, low.y}, {left, bottom}, true) / em(), 12.0f,
                            max(17.5f, 0.4f * display.x / em()));
    }
    tile(bench, "centre", {left, low.y}, {right, bottom}, [&] { draw_centre(bench); });
    if (right < high.x) {
        tile(bench, "right", {right + gap, low.y}, {high.x, bottom},
             [&] { pages("right", {{"Inspector", [&] { inspector_.draw(bench); }}}); });
        tiles_.right = clamp(tiles_.right - splitter("|right", {right, low.y}, {right + gap, bottom}, true) / em(),
                             12.0f, max(16.5f, 0.3f * display.x / em()));
    }
    if (bottom < high.y) {
        draw_bottom(bench, {low.x, bottom + gap}, high);
        tiles_.bottom = clamp(tiles_.bottom - splitter("bottom", {low.x, bottom}, {high.x, bottom + gap}, false) / em(),
                              8.0f, 0.6f * display.y / em());
    }
}

void Desk::draw(Workbench& bench, Frame frame) {
    if (const auto file = std::exchange(bench.map_file, std::nullopt); file) {
        bench.show_tab(TabId::map);
        guarded(bench, [&] { tabs_[std::size_t(TabId::map)]->open(bench, *file); });
    }
    tab_ = std::exchange(bench.wanted_tab, std::nullopt).value_or(tab_);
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
        guarded(bench, [&] { draw_tab(bench); });
    } else if (viewport_.bare) {
        tile(bench, "figure", {}, ImGui::GetIO().DisplaySize, [&] { draw_tab(bench); });
    } else {
        guarded(bench, [&] { draw_menu_bar(bench); });
        draw_tiles(bench);
    }
    if (frame == Frame::live) {
        guarded(bench, [&] { obey_keys(bench); });
        guarded(bench, [&] { draw_dialogs(bench); });
    }
    ImGui::End();
    if (frame == Frame::live) draw_message(bench);
}

}  // namespace lucerna::ui
