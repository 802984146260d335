// What the keys do, and the dialog that lists them.
#include "ui/layout/main_layout.hpp"

namespace lucerna::ui {
namespace {

bool pressed(ImGuiKeyChord chord) { return ImGui::IsKeyChordPressed(chord); }

}  // namespace

bool draw_keys_dialog() {
    constexpr std::pair<const char*, const char*> kLines[] = {
        {"Drag", "Orbit; in a flat view, pan"},
        {"Right or Shift drag", "Pan"},
        {"Wheel", "Zoom to the cursor"},
        {"Click", "Inspect a face or a sensor"},
        {"Right click", "Hide, isolate, measure or label a volume"},
        {"Ctrl click", "Follow a photon"},
        {"Double click", "Fly there, and orbit round it"},
        {"F, I, O, C, T", "Fit, within, orthographic, cutaway, tracks"},
        {"X, Y, Z", "Look along an axis"},
        {"Space, Home, arrows", "Play or pause, rewind, step"},
        {"R, P", "Ruler, pin the result"},
        {"Page Up, Page Down", "The events of a run"},
        {"1 to 8", "The tabs"},
        {"F5, Shift+F5", "Run, stop"},
        {"Esc", "Take off all filters"},
        {"Numbers", "Drag them, or click and type"}};
    if (!begin_dialog("keys")) return true;
    heading("Mouse and keys");
    for (const auto& [keys, meaning] : kLines) {
        text(keys, kMuted);
        ImGui::SameLine(em(11));
        text(meaning);
    }
    ImGui::Spacing();
    const bool done = primary_button("Close", em(6)) || ImGui::IsKeyPressed(ImGuiKey_Escape, false);
    end_dialog(done);
    return !done;
}

void MainLayout::obey_view_keys(Workbench& workbench) {
    ViewSettings& settings = workbench.view;
    Clock& clock = workbench.clock;
    if (pressed(ImGuiKey_Space)) clock.playing = !clock.playing;
    if (pressed(ImGuiKey_Home)) clock.time = clock.span.low;
    if (const int step = int(ImGui::IsKeyPressed(ImGuiKey_RightArrow)) - int(ImGui::IsKeyPressed(ImGuiKey_LeftArrow))) {
        clock.playing = false;
        clock.time =
            clamp(clock.time + float(step) * (clock.span.high - clock.span.low) / 200, clock.span.low, clock.span.high);
    }
    if (pressed(ImGuiKey_P)) workbench.pin();
    if (pressed(ImGuiKey_PageUp)) RunPanel::step(workbench, -1);
    if (pressed(ImGuiKey_PageDown)) RunPanel::step(workbench, 1);
    if (pressed(ImGuiKey_T)) settings.light.tracks = !settings.light.tracks;
    if (pressed(ImGuiKey_Escape)) {
        workbench.set_filter({});
        workbench.selection.picked = {};
        workbench.message.reset();
        workbench.show_pulls({});
        if (scene_.ruler.is_on()) scene_.ruler.toggle();
    }
    if (tab_ == TabId::section && pressed(ImGuiKey_F)) settings.section.height = 0;
    if (tab_ != TabId::scene) return;
    if (pressed(ImGuiKey_F)) scene_.fit(workbench);
    if (pressed(ImGuiKey_R)) scene_.ruler.toggle();
    if (pressed(ImGuiKey_I)) SceneTab::look_from_within(workbench);
    if (pressed(ImGuiKey_O)) settings.camera.orthographic = !settings.camera.orthographic;
    if (pressed(ImGuiKey_C)) set_cut_away(workbench, !is_cut_away(workbench));
    for (const Axis axis : {Axis::x, Axis::y, Axis::z}) {
        if (pressed(ImGuiKey_X + int(axis))) SceneTab::look_along(workbench, axis);
    }
}

void MainLayout::obey_keys(Workbench& workbench) {
    if (ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) return;
    if (pressed(ImGuiKey_F5)) workbench.runs.request();
    if (pressed(ImGuiMod_Shift | ImGuiKey_F5)) workbench.stop_work();
    if (ImGui::GetIO().WantTextInput) return;
    if (pressed(ImGuiKey_F1)) shows_keys_ = true;
    if (pressed(ImGuiMod_Ctrl | ImGuiKey_O)) ask_to_open(workbench);
    if (pressed(ImGuiMod_Ctrl | ImGuiKey_R)) workbench.reload();
    if (pressed(ImGuiMod_Ctrl | ImGuiKey_S)) save_setup(workbench, false);
    if (pressed(ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_S)) save_setup(workbench, true);
    if (pressed(ImGuiMod_Ctrl | ImGuiKey_P)) picture_.emplace();
    if (pressed(ImGuiMod_Ctrl | ImGuiKey_Q)) ask_to_quit(workbench);
    if (pressed(ImGuiMod_Ctrl | ImGuiKey_Z)) workbench.undo();
    if (pressed(ImGuiMod_Ctrl | ImGuiKey_Y) || pressed(ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_Z)) workbench.redo();
    if (pressed(ImGuiMod_Ctrl | ImGuiKey_Equal) || pressed(ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_Equal)) magnify(1);
    if (pressed(ImGuiMod_Ctrl | ImGuiKey_Minus)) magnify(-1);
    for (int i = 0; i < int(kTabs.size()); ++i) {
        if (pressed(ImGuiKey_1 + i)) workbench.show_tab(TabId(i));
    }
    if (is_view(tab_)) obey_view_keys(workbench);
}

}  // namespace lucerna::ui
