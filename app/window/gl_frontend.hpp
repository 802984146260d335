// Joins the workbench and its layout to OpenGL, for a window and for pictures without one alike.
#pragma once

#include "app/window/offscreen.hpp"
#include "ui/layout/main_layout.hpp"
#include "ui/theme.hpp"

namespace lucerna {

/// What `lucerna` and `lucerna view` are asked to show.
struct ViewRequest {
    std::optional<ui::TabId> tab;
    int width = 0, height = 0;  ///< 0 for the default
    float scale = 0;            ///< 0 for the screen's, or 1
    bool interop = true;
    bool panels = true;
    int frames = 1;
    ui::Motion motion = ui::Motion::time;
    std::filesystem::path state_file;
};

/// Returns when the workbench has nothing left to do. Throws what its work threw.
void finish_work(ui::Workbench& workbench);

/// Needs a current OpenGL context for as long as it lives.
class GlFrontend {
public:
    GlFrontend(ui::Opened opened, const ViewRequest& request, ui::Services services);
    GlFrontend(const GlFrontend&) = delete;
    GlFrontend& operator=(const GlFrontend&) = delete;
    ~GlFrontend() = default;

    /// Lays out a frame, and lets the workbench act on it. ImGui must know the display's size.
    void compose(ui::MainLayout::Frame frame, double seconds);
    /// Lays out a frame for a framebuffer.
    void compose_for(const Framebuffer& target, ui::MainLayout::Frame frame, double seconds);
    /// Draws the frame that was laid out last; 0 is the window.
    static void render(unsigned framebuffer);

    /// Makes the picture or the frames that are asked for, with everything `scale` times its usual size. `meanwhile`
    /// is called after each frame, and returns false to give up, which throws Interrupted.
    void capture(const ui::PictureRequest& request, float scale,
                 const std::function<bool(const Framebuffer&)>& meanwhile = {});

    ui::Theme& theme() { return theme_; }
    ui::Workbench& workbench() { return workbench_; }
    ui::MainLayout& layout() { return layout_; }
    const char* route() const { return shared_.route(); }

private:
    struct Renderer {
        Renderer();
        Renderer(const Renderer&) = delete;
        Renderer& operator=(const Renderer&) = delete;
        ~Renderer();
    };

    void draw_settled(const Framebuffer& target, ui::MainLayout::Frame frame,
                      const std::function<bool(const Framebuffer&)>& meanwhile);
    void write_frames(const ui::PictureRequest& request, const std::function<bool(const Framebuffer&)>& meanwhile);

    ui::Theme theme_;
    Renderer renderer_;
    ui::SharedBuffers shared_;
    ui::MainLayout layout_;
    ui::Workbench workbench_;  ///< last, so that its work ends before the tabs that wait for it
};

/// Opens the window, and returns when it is closed.
void run_window(ui::Opened opened, const ViewRequest& request);
/// Starts the window system. Returns why there is no window to be had, or nothing if there is.
std::optional<std::string> why_no_window();

/// How the window's loop stands.
struct Pulse {
    std::uint64_t frames = 0, inputs = 0;
    bool answered = false;  ///< all input so far has been acted on, and what follows from it is laid out
    bool idle = false;
};
/// What the window shows, and where its controls are, as JSON.
std::string describe_state(GlFrontend& frontend, const ui::Landmarks& landmarks, const Pulse& pulse);

// These need an EglContext, but for the last.

void write_screenshot(ui::Opened opened, const ViewRequest& request, const std::filesystem::path& file);
void benchmark_frames(ui::Opened opened, const ViewRequest& request, int frames);
/// The detector and its lit sensors alone, with no light and no legends.
void write_plain_picture(ui::Opened opened, const ViewRequest& request, const std::filesystem::path& file);

}  // namespace lucerna
