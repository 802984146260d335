#include "app/window/gl_frontend.hpp"

#include <epoxy/gl.h>
#include <imgui_impl_opengl3.h>

#include "app/console.hpp"
#include "app/window/interop.hpp"
#include "app/window/movie.hpp"
#include "core/error.hpp"
#include "io/output_file.hpp"
#include "ui/png.hpp"

namespace lucerna {
namespace {

constexpr std::chrono::milliseconds kNap{5};
/// ImGui takes a few frames to lay out what it has not seen, and a tab may start work when it is first drawn.
constexpr int kCalmFrames = 4;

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
    : shared_(interop_if(request.interop), ui::current_driver(), report),
      layout_(shared_),
      workbench_(std::move(opened), std::move(services)) {
    if (request.tab) workbench_.show_tab(*request.tab);
    // One small array finds the route, which is reported even from a tab that has no picture.
    Backend& backend = *workbench_.loaded().backend;
    ui::GlArray(shared_, ui::GlArray::Format::uint1).fill(backend, 4, [&](void* memory) {
        backend.fill(memory, 0, 4);
    });
}

void GlFrontend::compose(ui::MainLayout::Frame frame, double seconds) {
    ImGui::GetIO().DeltaTime = max(float(seconds), 1e-5f);
    ImGui_ImplOpenGL3_NewFrame();
    ImGui::NewFrame();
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
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {float(target.width()), float(target.height())};
    io.DisplayFramebufferScale = {1, 1};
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
        workbench_.clock.playing = false;  // a first result starts the clock, and the picture would never settle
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
    const view::Range span = workbench_.clock.span;
    const auto draw = [&](int index) {
        // The frames of an orbit stop one short of a whole turn, so that the movie loops.
        if (request.frames > 1 && request.motion != ui::Motion::orbit)
            workbench_.clock.time = std::lerp(span.low, span.high, float(index) / float(request.frames - 1));
        if (index > 0 && request.motion != ui::Motion::time)
            workbench_.view.camera.azimuth_deg += 360.0 / request.frames;
        draw_settled(target, frame, meanwhile);
        return target.read();
    };
    if (request.frames == 1) return ui::write_png(request.file, target.width(), target.height(), draw(0));
    if (is_movie(request.file)) {
        Movie movie(request.file, target.width(), target.height());
        for (int i = 0; i < request.frames; ++i) movie.add(draw(i));
        return movie.finish();
    }

    std::error_code ignored;
    if (std::filesystem::exists(request.file, ignored))
        throw InputError("{} is already there; frames need a new folder", request.file.native());
    Draft folder(request.file);
    std::filesystem::create_directories(folder.path());
    for (int i = 0; i < request.frames; ++i)
        ui::write_png(folder.path() / fmt::format("frame_{:04}.png", i), target.width(), target.height(), draw(i));
    folder.commit();
}

void GlFrontend::capture(const ui::PictureRequest& request, float scale,
                         const std::function<bool(const Framebuffer&)>& meanwhile) {
    const Finally restore([this, clock = workbench_.clock, view = workbench_.view, before = theme_.scale()] {
        workbench_.clock = clock;
        workbench_.view = view;
        theme_.set_scale(before);
        theme_.set_paper(false);
        layout_.viewport().patient = false;
    });
    workbench_.clock.playing = false;
    workbench_.view.white = request.white;
    workbench_.last_failure = nullptr;
    theme_.set_scale(scale);
    theme_.set_paper(request.white && !request.panels);
    write_frames(request, meanwhile);
}

}  // namespace lucerna
