// What is done with no window: screenshots, and the benchmark of frames.
#include <epoxy/gl.h>

#include "app/console.hpp"
#include "app/window/gl_frontend.hpp"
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
void pose(ui::Workbench& bench) {
    finish_work(bench);
    if (bench.message && bench.message->failure) throw InputError("{}: {}", bench.file().native(), bench.message->text);
    if (bench.message) report(bench.message->text);
    if (bench.shown().sample()) bench.clock.time = float(bench.view.time.value_or(bench.shown().telling_moment()));
}

float scale_of(const ViewRequest& request) { return request.scale > 0 ? request.scale : 1; }

ui::PictureRequest picture_for(const ViewRequest& request, const std::filesystem::path& file, bool white) {
    const float scale = scale_of(request);
    return {file,
            request.width > 0 ? request.width : int(1600 * scale),
            request.height > 0 ? request.height : int(900 * scale),
            request.panels,
            white,
            request.frames};
}

}  // namespace

void write_screenshot(ui::Opened opened, const ViewRequest& request, const std::filesystem::path& file) {
    Studio studio(std::move(opened), request, basic_services());
    pose(studio.bench());
    if (request.tab) studio.bench().show_tab(*request.tab);
    const ui::PictureRequest picture = picture_for(request, file, studio.bench().view.white);
    studio.capture(picture, scale_of(request));
    report(fmt::format("Drew {}x{} on {}, by {}", picture.width, picture.height,
                       studio.bench().stand().backend->device(), studio.route()));
}

void write_plain_picture(ui::Opened opened, const ViewRequest& request, const std::filesystem::path& file) {
    ui::Workbench bench(std::move(opened), basic_services());
    pose(bench);
    const ui::PictureRequest picture = picture_for(request, file, false);
    ui::settle_camera(bench, double(picture.width) / picture.height);
    ui::Painter painter;
    view::Canvas canvas(*bench.stand().backend, bench.scene());
    canvas.paint(painter.scene_shot(bench, picture.width, picture.height), painter.overlay(bench, scale_of(request)),
                 HUGE_VAL);
    const std::vector<std::uint32_t> pixels = canvas.picture().download();
    ui::write_png(file, picture.width, picture.height,
                  {reinterpret_cast<const std::uint8_t*>(pixels.data()), 4 * pixels.size()});
}

void benchmark_frames(ui::Opened opened, const ViewRequest& request, int frames) {
    constexpr int kWarmUpFrames = 10;
    const auto meter = std::make_shared<MeteredBackend>(opened.stand->backend);
    ui::Stand stand = *opened.stand;
    stand.backend = meter;
    opened.stand = std::make_shared<const ui::Stand>(std::move(stand));
    Studio studio(std::move(opened), request, basic_services());
    ui::Workbench& bench = studio.bench();
    pose(bench);
    if (!bench.shown().sample()) throw InputError("{}: there is no event to draw", bench.file().native());
    bench.show_tab(ui::TabId::scene);
    bench.clock.playing = false;
    studio.theme().set_scale(scale_of(request));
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
        bench.view.camera.azimuth_deg += 360.0 / frames;
        bench.clock.time = std::lerp(bench.clock.span.low, bench.clock.span.high, float(std::abs(i)) / float(frames));
        studio.compose_for(target, request.panels ? ui::Desk::Frame::picture : ui::Desk::Frame::bare, 1.0 / 60);
        if (bench.last_failure) std::rethrow_exception(bench.last_failure);
        Studio::render(target.name());
        glFinish();
        slowest = max(slowest, frame.seconds());
        rays += square(studio.desk().viewport().canvas()->backdrop().sharpness());
    }
    const double seconds = watch.seconds();
    report(fmt::format("{} frames of {}x{} on {}, by {}, with {} recorded photons in motion", frames, target.width(),
                       target.height(), meter->device(), studio.route(), bench.shown().tracks()->outcomes.size()));
    report(fmt::format("{:.1f} frames/s; the slowest took {:.1f} ms; {:.2f} rays a pixel", frames / seconds,
                       1e3 * slowest, rays / frames));
    if (meter->is_cuda())
        report(fmt::format("{} bytes of photons, records, hits and pictures crossed the host", meter->take_bytes()));
}

}  // namespace lucerna
