// The window itself, and its loop.
#include <epoxy/gl.h>
// It must come after epoxy.
#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>
#include <imgui_internal.h>

#include "app/window/gl_frontend.hpp"
#include "app/window/wayland_frames.hpp"
#include "core/error.hpp"
#include "io/assets.hpp"
#include "io/output_file.hpp"
#include "ui/model/recent.hpp"

namespace lucerna {
namespace {

/// ImGui needs a few frames to show all that follows from an input, and a tooltip comes after a pause.
constexpr int kFramesAfterInput = 3;
constexpr double kTooltipSeconds = 0.7;
/// Between frames that only show progress, and between looks at the GDML file.
constexpr double kBusySeconds = 0.1, kIdleSeconds = 0.5;
/// Between frames while a run is on the same GPU.
constexpr double kBesideRunSeconds = 1.0 / 34;

std::string glfw_failure() {
    const char* description = nullptr;
    glfwGetError(&description);
    return description != nullptr ? description : "no reason is given";
}

using Handle = std::unique_ptr<GLFWwindow, decltype(&glfwDestroyWindow)>;

Handle make_window(int width, int height) {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    for (const int hint : {GLFW_X11_CLASS_NAME, GLFW_X11_INSTANCE_NAME, GLFW_WAYLAND_APP_ID})
        glfwWindowHintString(hint, "lucerna");
    return {glfwCreateWindow(width, height, "Lucerna", nullptr, nullptr), glfwDestroyWindow};
}

/// Most of the screen, unless a size is asked for.
Handle open_window(const ViewRequest& request) {
    int width = 1600, height = 900;
    if (GLFWmonitor* const monitor = glfwGetPrimaryMonitor()) {
        glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
        float scale = 1;
        glfwGetMonitorContentScale(monitor, &scale, nullptr);
        if (glfwGetPlatform() == GLFW_PLATFORM_WAYLAND) {
            // Wayland gives the screen in pixels, but takes a window's size in points.
            width = int(float(width) / scale);
            height = int(float(height) / scale);
            scale = 1;
        }
        const float most = 1920 * scale;
        const double fraction = width <= 1400 ? 1 : min(0.88, double(most) / width);
        width = int(fraction * width);
        height = int(fraction * height);
    }
    Handle window =
        make_window(request.width > 0 ? request.width : width, request.height > 0 ? request.height : height);
    if (!window) throw Error("the window could not be opened: {}", glfw_failure());
    glfwMakeContextCurrent(window.get());
    glfwSwapInterval(1);
    return window;
}

/// When frames are slow, ImGui would take the Z of Ctrl+Z and the release of Ctrl in one frame, and see a plain Z. It
/// ends a frame's input where a key changes twice, so an unused key is tapped before each release of a modifier.
void part_modifiers(GLFWwindow* /*window*/, int key, int /*code*/, int action, int /*modifiers*/) {
    if (action != GLFW_RELEASE || key < GLFW_KEY_LEFT_SHIFT || key > GLFW_KEY_RIGHT_SUPER) return;
    for (const bool down : {true, false}) ImGui::GetIO().AddKeyEvent(ImGuiKey_F24, down);
}

class Window {
public:
    Window(ui::Opened opened, const ViewRequest& request)
        : request_(request),
          window_(open_window(request)),
          wayland_frames_(window_.get()),
          frontend_(std::move(opened), request, {glfwPostEmptyEvent, ui::remember_file}) {
        GLFWwindow* const window = window_.get();
        glfwSetWindowUserPointer(window, this);
        glfwSetDropCallback(window,
                            [](GLFWwindow* on, int count, const char** paths) { of(on).dropped(count, paths); });
        glfwSetWindowRefreshCallback(window, [](GLFWwindow* on) { of(on).frames_owed_ = kFramesAfterInput; });
        glfwSetFramebufferSizeCallback(window,
                                       [](GLFWwindow* on, int, int) { of(on).frames_owed_ = kFramesAfterInput; });
        glfwSetKeyCallback(window, part_modifiers);
        ImGui_ImplGlfw_InitForOpenGL(window, true);
        if (!request.state_file.empty()) ImGui::GetIO().UserData = &landmarks_;
        frontend_.layout().recall_layout();
        glfwShowWindow(window);
    }
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window() {
        glfwHideWindow(window_.get());
        ImGui_ImplGlfw_Shutdown();
    }

    void run() {
        while (!frontend_.layout().quits()) {
            leave_gpu_to_run();
            wait_for_cause();
            if (glfwWindowShouldClose(window_.get()) != 0) {
                glfwSetWindowShouldClose(window_.get(), GLFW_FALSE);
                frontend_.layout().ask_to_quit(frontend_.workbench());
                frames_owed_ = kFramesAfterInput;
            }
            draw_frame();
            if (auto picture = std::exchange(frontend_.workbench().picture_request, std::nullopt)) capture(*picture);
        }
    }

private:
    static Window& of(GLFWwindow* window) { return *static_cast<Window*>(glfwGetWindowUserPointer(window)); }

    void dropped(int count, const char** paths) {
        if (count == 1) frontend_.workbench().open(paths[0], "");
        if (count > 1) frontend_.workbench().notify("Drop one file at a time", true);
        frames_owed_ = kFramesAfterInput;
    }

    bool is_hidden() const {
        return glfwGetWindowAttrib(window_.get(), GLFW_ICONIFIED) != 0 || wayland_frames_.is_unseen();
    }

    bool has_input() {
        if (ImGui::GetCurrentContext()->InputEventsQueue.empty()) return false;
        ++pulse_.inputs;
        frames_owed_ = kFramesAfterInput;
        since_input_ = {};
        return true;
    }

    /// While a run shares the card, even frames that answer the mouse come no oftener than is needed.
    void leave_gpu_to_run() {
        const ui::Workbench& workbench = frontend_.workbench();
        if (workbench.loaded().backend->is_cuda() && workbench.running(ui::kRunJob))
            std::this_thread::sleep_for(std::chrono::duration<double>(kBesideRunSeconds - since_frame_.seconds()));
    }

    /// Returns when there is something new to draw.
    void wait_for_cause() {
        ui::Workbench& workbench = frontend_.workbench();
        glfwPollEvents();
        while (!has_input() && frames_owed_ == 0 && glfwWindowShouldClose(window_.get()) == 0) {
            const bool moving = frontend_.layout().is_moving(workbench) && !is_hidden();
            const bool fading = workbench.message && !workbench.message->failure;
            if (moving || workbench.busy() || fading || since_input_.seconds() < kTooltipSeconds) {
                // An animation leaves most of the machine to a run, and is held to a sane rate where there is no
                // vertical sync.
                const double beside_run = workbench.loaded().backend->is_cuda() ? kBesideRunSeconds : kBusySeconds / 2;
                const double period = !moving            ? (workbench.busy() || !fading ? kBusySeconds : kIdleSeconds)
                                      : workbench.busy() ? beside_run
                                                         : 1.0 / 250;
                if (period > since_frame_.seconds()) glfwWaitEventsTimeout(max(period - since_frame_.seconds(), 1e-4));
                has_input();
                return;
            }
            publish(true);
            glfwWaitEventsTimeout(kIdleSeconds);
            const auto said = [&] { return workbench.message ? workbench.message->text : ""; };
            const std::string said_before = said();
            workbench.update(0, ImGui::IsAnyItemActive());
            if (said() != said_before) frames_owed_ = kFramesAfterInput;
            since_frame_ = {};
        }
    }

    void draw_frame() {
        ui::Workbench& workbench = frontend_.workbench();
        // On Wayland the screen's scale is already in the size of the framebuffer.
        const float screen_scale =
            glfwGetPlatform() == GLFW_PLATFORM_WAYLAND ? 1 : ImGui_ImplGlfw_GetContentScaleForWindow(window_.get());
        const float scale = request_.scale > 0 ? request_.scale : screen_scale;
        frontend_.theme().set_scale(max(scale, 0.5f) * frontend_.layout().magnification());
        landmarks_.clear();
        ImGui_ImplGlfw_NewFrame();
        int pixels = 0;
        glfwGetFramebufferSize(window_.get(), &pixels, nullptr);
        if (ImGuiIO& io = ImGui::GetIO(); pixels > 0 && io.DisplaySize.x > 0)
            io.DisplayFramebufferScale = {float(pixels) / io.DisplaySize.x, float(pixels) / io.DisplaySize.x};
        const double seconds = min(since_frame_.seconds(), 0.25);
        since_frame_ = {};
        const auto before = std::pair(workbench.revision, workbench.work().size());
        frontend_.compose(ui::MainLayout::Frame::live, seconds);
        GlFrontend::render(0);
        glfwSwapBuffers(window_.get());
        wayland_frames_.request();
        frames_owed_ = before != std::pair(workbench.revision, workbench.work().size()) ? kFramesAfterInput
                                                                                        : max(frames_owed_ - 1, 0);
        ++pulse_.frames;

        const std::string name =
            is_example(workbench.document.file()) ? workbench.document.file() : workbench.document.file().filename();
        const std::string title = fmt::format("{}{} - Lucerna", workbench.is_modified() ? "*" : "", name);
        if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_.get(), title.c_str());
        publish(false);
    }

    void publish(bool idle) {
        if (request_.state_file.empty()) return;
        pulse_.idle = idle;
        pulse_.answered = frames_owed_ == 0;
        const std::string state = describe_state(frontend_, landmarks_, pulse_);
        if (std::exchange(state_, state) != state) write_text_file(request_.state_file, state);
    }

    /// Shows the picture as it grows. Returns false on Esc.
    bool preview(const Framebuffer& target) {
        glfwPollEvents();
        if (since_frame_.seconds() > 3 * kBusySeconds) {
            since_frame_ = {};
            int width = 0, height = 0;
            glfwGetFramebufferSize(window_.get(), &width, &height);
            const double fit = min(double(width) / target.width(), double(height) / target.height());
            const int left = int(width - fit * target.width()) / 2, bottom = int(height - fit * target.height()) / 2;
            GlFrontend::render(target.name());
            glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
            glClear(GL_COLOR_BUFFER_BIT);
            glBlitFramebuffer(0, 0, target.width(), target.height(), left, bottom, width - left, height - bottom,
                              GL_COLOR_BUFFER_BIT, GL_LINEAR);
            glfwSwapBuffers(window_.get());
        }
        return glfwGetKey(window_.get(), GLFW_KEY_ESCAPE) != GLFW_PRESS && glfwWindowShouldClose(window_.get()) == 0;
    }

    void capture(const ui::PictureRequest& picture) {
        ui::Workbench& workbench = frontend_.workbench();
        const ImVec2 display = ImGui::GetIO().DisplaySize;
        const float growth = min(float(picture.width) / display.x, float(picture.height) / display.y);
        title_ = "Drawing the picture; Esc gives up - Lucerna";
        glfwSetWindowTitle(window_.get(), title_.c_str());
        glfwSetInputMode(window_.get(), GLFW_STICKY_KEYS, GLFW_TRUE);  // or a tap within one frame would be missed
        try {
            frontend_.capture(picture, max(frontend_.theme().scale() * growth, 0.6f),
                              [this](const Framebuffer& target) { return preview(target); });
            workbench.notify("Wrote " + picture.file.native(), false);
        } catch (const Interrupted&) {
            workbench.notify("Nothing was written", false);
        } catch (const std::exception&) {
            workbench.fail(std::current_exception());
        }
        glfwSetInputMode(window_.get(), GLFW_STICKY_KEYS, GLFW_FALSE);
        frames_owed_ = kFramesAfterInput;
    }

    const ViewRequest& request_;
    Handle window_;
    WaylandFrames wayland_frames_;
    GlFrontend frontend_;
    ui::Landmarks landmarks_;
    std::string title_, state_;
    Stopwatch since_frame_, since_input_;
    int frames_owed_ = kFramesAfterInput;
    Pulse pulse_;
};

}  // namespace

std::optional<std::string> why_no_window() {
    const auto is_set = [](const char* name) { return std::getenv(name) != nullptr && *std::getenv(name) != 0; };
    std::string reason = "There is no display";
    // A variable may outlive its session, as it does in tmux, so a Wayland that fails leaves X11 to be tried.
    for (const auto& [variable, platform] :
         {std::pair{"WAYLAND_DISPLAY", GLFW_PLATFORM_WAYLAND}, {"DISPLAY", GLFW_PLATFORM_X11}}) {
        if (!is_set(variable)) continue;
        glfwInitHint(GLFW_PLATFORM, platform);
        if (glfwInit() == 0) {
            reason = fmt::format("There is no display ({})", glfw_failure());
            continue;
        }
        if (make_window(16, 16)) return std::nullopt;
        reason = fmt::format("The display has no OpenGL 3.3 ({})", glfw_failure());
        glfwTerminate();
    }
    return reason;
}

void run_window(ui::Opened opened, const ViewRequest& request) {
    if (!is_example(opened.file)) ui::remember_file(opened.file);
    Window(std::move(opened), request).run();
    glfwTerminate();
}

}  // namespace lucerna
