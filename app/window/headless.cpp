// What is done with no window: screenshots, and the benchmark of frames.
#include <epoxy/gl.h>

#include "app/console.hpp"
#include "app/window/gl_frontend.hpp"
#include "core/error.hpp"
#include "ui/png.hpp"

namespace lucerna {
namespace {

/// Counts every byte that is copied to or from a backend.
class MeteredBackend final : public Backend {
public:
    explicit MeteredBackend(std::shared_ptr<Backend> inner) : inner_(std::move(inner)) {}

    std::size_t take_bytes() { return std::exchange(bytes_, 0); }

    void copy(void* to, const void* from, std::size_t bytes) override {
        bytes_ += bytes;
        inner_->copy(to, from, bytes);
    }
    bool is_cuda() const override { return inner_->is_cuda(); }
    std::string device() const override { return inner_->device(); }
    int workers() const override { return inner_->workers(); }
    std::unique_ptr<Backend> sibling() const override { return inner_->sibling(); }
    void* allocate(std::size_t bytes, Memory memory) override { return inner_->allocate(bytes, memory); }
    void release(void* data, Memory memory) noexcept override { inner_->release(data, memory); }
    std::size_t free_bytes() const override { return inner_->free_bytes(); }
    void fill(void* to, int byte, std::size_t bytes) override { inner_->fill(to, byte, bytes); }
    void finish() override { inner_->finish(); }
    void for_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) override {
        inner_->for_ranges(count, work);
    }
    CUstream_st* stream() const override { return inner_->stream(); }

private:
    std::shared_ptr<Backend> inner_;
    std::size_t bytes_ = 0;
};

/// Runs the event, and stops the clock at the setup's time or else at a telling one.
void pose(ui::Workbench& workbench) {
    finish_work(workbench);
    if (workbench.message && workbench.message->failure)
        throw InputError("{}: {}", workbench.document.file().native(), workbench.message->text);
    if (workbench.message) report(workbench.message->text);
    for (const std::string& warning : workbench.warnings()) report_warning(warning);
    if (workbench.shown().sample())
        workbench.clock.time = float(workbench.view.time.value_or(workbench.shown().telling_moment()));
}

/// A texel as it looks without the shaders: lit from above, and with no outlines.
Vec3 plain_colour(const view::Texel& texel, const std::vector<ui::SensorState>& sensors, const ui::SensorScale& scale) {
    if (texel.kind() == view::Texel::sensor) {
        const ui::SensorState& sensor = sensors[texel.payload()];
        return sensor.hits > 0 ? scale.colour_of(sensor) : view::dark_sensor_colour(false);
    }
    const float light = 0.25f + 0.5f * float(texel.shape >> 10 & 1023) / 1023;
    const Vec3 behind =
        texel.kind() == view::Texel::nothing ? view::rgb(0x10141a) : light * view::colour_of(texel.surface);
    const Vec3 root = view::colour_of(texel.layers);
    return Vec3{square(root.x), square(root.y), square(root.z)} + (1 - square(view::alpha_of(texel.layers))) * behind;
}

float scale_of(const ViewRequest& request) { return request.scale > 0 ? request.scale : 1; }

ui::PictureRequest picture_for(const ViewRequest& request, const std::filesystem::path& file, bool white) {
    const float scale = scale_of(request);
    return {file,
            request.width > 0 ? request.width : int(1600 * scale),
            request.height > 0 ? request.height : int(900 * scale),
            request.panels,
            white,
            request.frames,
            request.motion};
}

}  // namespace

void write_screenshot(ui::Opened opened, const ViewRequest& request, const std::filesystem::path& file) {
    GlFrontend frontend(std::move(opened), request, {});
    pose(frontend.workbench());
    if (request.tab) frontend.workbench().show_tab(*request.tab);
    const ui::PictureRequest picture = picture_for(request, file, frontend.workbench().view.white);
    frontend.capture(picture, scale_of(request));
    report(fmt::format("Drew {}x{} on {}, by {}", picture.width, picture.height,
                       frontend.workbench().loaded().backend->device(), frontend.route()));
}

void write_plain_picture(ui::Opened opened, const ViewRequest& request, const std::filesystem::path& file) {
    ui::Workbench workbench(std::move(opened), {});
    pose(workbench);
    const ui::PictureRequest picture = picture_for(request, file, false);
    ui::settle_camera(workbench, double(picture.width) / picture.height);
    ui::Painter painter;
    view::GeometryPass cast(*workbench.loaded().backend, workbench.scene());
    cast.advance(painter.scene_shot(workbench, picture.width, picture.height), HUGE_VAL);
    std::vector<view::Texel> texels(cast.texels().size);
    workbench.loaded().backend->copy(texels.data(), cast.texels().data, texels.size() * sizeof(view::Texel));
    workbench.loaded().backend->finish();

    const std::vector<ui::SensorState>& sensors = *painter.sensor_states(workbench);
    const auto samples = std::size_t(cast.sharpness()), width = std::size_t(picture.width);
    std::vector<std::uint32_t> pixels(width * picture.height);
    for (std::size_t i = 0; i < pixels.size(); ++i) {
        const view::Texel& texel = texels[(i / width * width * samples + i % width) * samples];
        pixels[i] = view::pack_colour(plain_colour(texel, sensors, painter.sensor_scale()));
    }
    ui::write_png(file, picture.width, picture.height,
                  {reinterpret_cast<const std::uint8_t*>(pixels.data()), 4 * pixels.size()});
}

void benchmark_frames(ui::Opened opened, const ViewRequest& request, int frames) {
    constexpr int kWarmUpFrames = 10;
    const auto meter = std::make_shared<MeteredBackend>(opened.loaded->backend);
    ui::LoadedScene loaded = *opened.loaded;
    loaded.backend = meter;
    opened.loaded = std::make_shared<const ui::LoadedScene>(std::move(loaded));
    GlFrontend frontend(std::move(opened), request, {});
    ui::Workbench& workbench = frontend.workbench();
    pose(workbench);
    if (!workbench.shown().sample())
        throw InputError("{}: there is no event to draw", workbench.document.file().native());
    workbench.show_tab(ui::TabId::scene);
    workbench.clock.playing = false;
    frontend.theme().set_scale(scale_of(request));
    const Framebuffer target(request.width > 0 ? request.width : 1920, request.height > 0 ? request.height : 1080);

    // One orbit, during which the animation runs through its span.
    Stopwatch watch;
    double slowest = 0, rays = 0;
    for (int i = -kWarmUpFrames; i < frames; ++i) {
        if (i == 0) {
            meter->take_bytes();
            watch = {};
            slowest = rays = 0;
        }
        const Stopwatch frame;
        workbench.view.camera.azimuth_deg += 360.0 / frames;
        workbench.clock.time =
            std::lerp(workbench.clock.span.low, workbench.clock.span.high, float(std::abs(i)) / float(frames));
        frontend.compose_for(target, request.panels ? ui::MainLayout::Frame::picture : ui::MainLayout::Frame::bare,
                             1.0 / 60);
        if (workbench.last_failure) std::rethrow_exception(workbench.last_failure);
        GlFrontend::render(target.name());
        glFinish();
        slowest = max(slowest, frame.seconds());
        rays += square(frontend.layout().viewport().canvas()->geometry_pass().sharpness());
    }
    const double seconds = watch.seconds();
    report(fmt::format("{} frames of {}x{} on {}, by {}, with {} recorded photons in motion", frames, target.width(),
                       target.height(), meter->device(), frontend.route(),
                       workbench.shown().tracks()->outcomes.size()));
    report(fmt::format("{:.1f} frames/s; the slowest took {:.1f} ms; {:.2f} rays a pixel", frames / seconds,
                       1e3 * slowest, rays / frames));
    if (meter->is_cuda())
        report(fmt::format("{} bytes of photons, records, hits and pictures crossed the host", meter->take_bytes()));
}

}  // namespace lucerna
