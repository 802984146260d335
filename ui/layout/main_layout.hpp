// The whole window: menus, tiles and dialogs. A tile holds pages, each of which is a panel; the centre one holds tabs.
#pragma once

#include "ui/layout/file_dialog.hpp"
#include "ui/model/preferences.hpp"
#include "ui/panels/inspector.hpp"
#include "ui/panels/run_panel.hpp"
#include "ui/panels/volume_panel.hpp"
#include "ui/tabs/views.hpp"

namespace lucerna::ui {

/// One of the tabs of a tile.
struct Page {
    const char* title;
    std::function<void()> contents;
    const char* help = "";
};

class MainLayout {
public:
    /// What a frame holds.
    enum class Frame {
        live,
        picture,  ///< no messages, which are for the user of the moment
        bare,     ///< nor any panels
    };

    explicit MainLayout(SharedBuffers& shared);

    /// Between ImGui::NewFrame() and ImGui::Render().
    void draw(Workbench& workbench, Frame frame);

    /// Asks first, if edits would be lost.
    void ask_to_quit(Workbench& workbench);
    bool quits() const { return quits_; }
    TabId tab() const { return tab_; }
    /// Whether the next frame would differ, even if nothing is touched.
    bool is_moving(const Workbench& workbench) const;
    /// The factor by which the user has made everything larger.
    float magnification() const { return std::pow(1.125f, float(tiles_.size_steps)); }
    Viewport& viewport() { return viewport_; }
    /// Lays the tiles out as the user left them, and keeps their changes from now on.
    void recall_layout() { remembered_ = tiles_ = recall_tiles(); }

private:
    // main_layout.cpp
    /// The first that holds a result which has not been saved, or null.
    Tab* unsaved_tab() const;
    void draw_tiles(Workbench& workbench);
    void draw_left(Workbench& workbench, bool with_inspector, bool with_statistics);
    std::vector<Page> plot_pages(Workbench& workbench);
    std::vector<Page> table_pages(Workbench& workbench);
    void draw_centre(Workbench& workbench);
    void draw_tab(Workbench& workbench);
    void draw_bottom(Workbench& workbench, ImVec2 low, ImVec2 high);

    // menus.cpp
    void draw_menu_bar(Workbench& workbench);
    void draw_file_menu(Workbench& workbench);
    void draw_view_menu(Workbench& workbench);
    void magnify(int steps) { tiles_.size_steps = clamp(tiles_.size_steps + steps, -4, 10); }

    // keys.cpp
    void obey_keys(Workbench& workbench);
    void obey_view_keys(Workbench& workbench);

    // dialogs.cpp
    void draw_dialogs(Workbench& workbench);
    void draw_picture_dialog(Workbench& workbench);
    void draw_figure_dialog(Workbench& workbench);

    Viewport viewport_;
    SceneTab scene_;
    SectionTab section_;
    SensorsTab sensors_;
    std::array<std::unique_ptr<Tab>, kTabs.size()> tabs_;  ///< by TabId; null for the views
    VolumePanel volumes_;
    Inspector inspector_;
    HitPlots plots_;
    FileDialog file_dialog_;

    RunPanel run_;
    std::string define_search_;

    Tiles tiles_;
    std::optional<Tiles> remembered_;
    TabId tab_ = TabId::scene;
    TabId selected_ = TabId::scene;          ///< in the bar, which may be a frame ahead or behind
    std::optional<PictureRequest> picture_;  ///< while its dialog is open
    /// How the last figure was saved.
    struct Paper {
        int width = 1200, height = 800;
        bool white = true;
    } paper_;
    std::uint64_t opening_ = 0;

    bool as_folder_ = false;  ///< the frames of a movie
    bool shows_keys_ = false, quits_ = false;
};

/// Runs `work`, and turns what it throws into a message, with ImGui's stacks put back as they were.
void guarded(Workbench& workbench, const std::function<void()>& work);
/// To its own file; it asks for one if it has none, or if `elsewhere`. `then` follows if it was saved.
void save_setup(Workbench& workbench, bool elsewhere, const std::function<void()>& then = {});
void ask_to_open(Workbench& workbench);
/// Returns whether it stays open.
bool draw_keys_dialog();
void draw_message(Workbench& workbench);

}  // namespace lucerna::ui
