#include "app/window/gl_frontend.hpp"

#include <epoxy/gl.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include "core/error.hpp"
#include "io/output_file.hpp"
#include "ui/png.hpp"

namespace lucerna {
namespace {

constexpr std::chrono::milliseconds kNap{5};
/// ImGui takes a few frames to lay out what it has not seen, and a tab may start work when it is first drawn.
constexpr int kCalmFrames = 4;
/// A saved plot has about so many pixels to a point of the screen, which is enough to fill a slide.
constexpr float kPlotDensity = 3;

/// After ImGui::NewFrame(). Otherwise the soft edge of a line is as wide as a unit, however many pixels that has.
void sharpen_lines() {
    ImDrawListSharedData& lists = *ImGui::GetDrawListSharedData();
    lists.InitialFringeScale = 1 / ImGui::GetIO().DisplayFramebufferScale.x;
    if (lists.InitialFringeScale < 1) lists.InitialFlags &= ~ImDrawListFlags_AntiAliasedLinesUseTex;
}

/// Calls a function when it goes out of scope.
class Finally {
public:
    explicit Finally(std::function<void()> action) : action_(std::move(action)) {}
    Finally(const Finally&) = delete;
    Finally& operator=(const Finally&) = delete;
    ~Finally() { action_(); }

private:
    std::function<void()> action_;
};

}  // namespace

void finish_work(ui::Workbench& workbench) {
    for (workbench.update(0, false); workbench.busy(); workbench.update(0, false)) std::this_thread::sleep_for(kNap);
    if (workbench.last_failure) std::rethrow_exception(workbench.last_failure);
}

GlFrontend::Renderer::Renderer() {
    if (!ImGui_ImplOpenGL3_Init("#version 330 core")) throw Error("OpenGL could not be loaded");
}

GlFrontend::Renderer::~Renderer() { ImGui_ImplOpenGL3_Shutdown(); }

GlFrontend::GlFrontend(ui::Opened opened, const ViewRequest& request, ui::Services services)
    : screen_(request.interop), layout_(screen_), workbench_(std::move(opened), std::move(services)) {
    if (request.tab) workbench_.show_tab(*request.tab);
    // One pixel finds the route, which is reported even from a tab that has no picture.
    Backend& backend = *workbench_.loaded().backend;
    Buffer<std::uint32_t> pixel(backend, 1);
    pixel.fill_bytes(0);
    screen_.show(backend, pixel, 1, 1);
    backend.finish();
}

void GlFrontend::compose(ui::MainLayout::Frame frame, double seconds) {
    ImGui::GetIO().DeltaTime = max(float(seconds), 1e-5f);
    ImGui_ImplOpenGL3_NewFrame();
    ImGui::NewFrame();
    if (layout_.viewport().resting) sharpen_lines();
    layout_.draw(workbench_, frame);
    const bool editing = ImGui::IsAnyItemActive();
    ImGui::Render();
    try {
        workbench_.update(seconds, editing);
    } catch (const std::exception&) {
        workbench_.fail(std::current_exception());
    }
}

void GlFrontend::compose_for(const Framebuffer& target, ui::MainLayout::Frame frame, double seconds) {
    compose_unseen({float(target.width()), float(target.height())}, 1, frame, seconds);
}

void GlFrontend::compose_unseen(ImVec2 size, float density, ui::MainLayout::Frame frame, double seconds) {
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = size;
    io.DisplayFramebufferScale = {density, density};
    io.ClearEventsQueue();
    io.ClearInputKeys();
    io.ClearInputMouse();
    compose(frame, seconds);
}

void GlFrontend::render(unsigned framebuffer) {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void GlFrontend::draw_settled(const Framebuffer& target, ui::MainLayout::Frame frame,
                              const std::function<bool(const Framebuffer&)>& meanwhile) {
    for (int calm = 0; calm < kCalmFrames || layout_.is_moving(workbench_);) {
        layout_.viewport().patient = !meanwhile && calm >= kCalmFrames - 1;
        compose_for(target, frame, 1.0 / 60);
        if (workbench_.last_failure) std::rethrow_exception(workbench_.last_failure);
        calm = !meanwhile && workbench_.busy() ? 0 : calm + 1;
        if (calm == 0) finish_work(workbench_);
        if (meanwhile && !meanwhile(target)) throw Interrupted();
    }
    render(target.name());
}

void GlFrontend::write_frames(const ui::PictureRequest& request,
                              const std::function<bool(const Framebuffer&)>& meanwhile) {
    const Framebuffer target(request.width, request.height);
    const ui::MainLayout::Frame frame = request.panels ? ui::MainLayout::Frame::picture : ui::MainLayout::Frame::bare;
    const auto write = [&](const std::filesystem::path& file) {
        draw_settled(target, frame, meanwhile);
        ui::write_png(file, target.width(), target.height(), target.read());
    };
    if (request.frames == 1) return write(request.file);

    std::error_code ignored;
    if (std::filesystem::exists(request.file, ignored))
        throw InputError("{} is already there; frames need a new folder", request.file.native());
    Draft folder(request.file);
    std::filesystem::create_directories(folder.path());
    const view::Range span = workbench_.clock.span;
    for (int i = 0; i < request.frames; ++i) {
        workbench_.clock.time = std::lerp(span.low, span.high, float(i) / float(request.frames - 1));
        write(folder.path() / fmt::format("frame_{:04}.png", i));
    }
    folder.commit();
}

void GlFrontend::write_plot(const ui::PictureRequest& request) {
    // The window is laid out as it is on the screen, and only the plot's part of it is drawn.
    const float density = max(1.0f, std::round(kPlotDensity / theme_.scale()));
    const ui::Crop crop = *request.crop;
    const ImVec2 size{std::floor(crop.right - crop.left), std::floor(crop.bottom - crop.top)};
    layout_.viewport().resting = true;
    for (int i = 0; i < kCalmFrames; ++i)
        compose_unseen({float(request.width), float(request.height)}, density, ui::MainLayout::Frame::picture,
                       1.0 / 60);
    if (workbench_.last_failure) std::rethrow_exception(workbench_.last_failure);

    const Framebuffer target(int(density * size.x), int(density * size.y));
    ImGui::GetDrawData()->DisplayPos = {crop.left, crop.top};
    ImGui::GetDrawData()->DisplaySize = size;
    render(target.name());
    ui::write_png(request.file, target.width(), target.height(), target.read());
}

void GlFrontend::capture(const ui::PictureRequest& request, float scale,
                         const std::function<bool(const Framebuffer&)>& meanwhile) {
    const Finally restore([this, clock = workbench_.clock, white = workbench_.view.white, before = theme_.scale()] {
        workbench_.clock = clock;
        workbench_.view.white = white;
        theme_.set_scale(before);
        theme_.set_paper(false);
        ImGui::GetDrawListSharedData()->InitialFringeScale = 1;
        layout_.viewport().patient = layout_.viewport().resting = false;
    });
    workbench_.clock.playing = false;
    workbench_.view.white = request.white;
    workbench_.last_failure = nullptr;
    theme_.set_scale(scale);
    theme_.set_paper(request.white && (request.crop || !request.panels));
    if (request.crop) return write_plot(request);
    write_frames(request, meanwhile);
}

}  // namespace lucerna
