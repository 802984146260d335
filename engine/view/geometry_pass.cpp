#include "view/geometry_pass.hpp"

#include "core/stopwatch.hpp"
#include "view/default_view.hpp"

namespace lucerna::view {
namespace {

/// Beyond this many pixels, four rays to each would take more memory than smooth edges are worth.
constexpr std::size_t kMaxSupersampled = 5'000'000;
constexpr float kCoarsest = 1.0f / 24;

}  // namespace

GeometryPass::GeometryPass(Backend& backend, const std::shared_ptr<const Scene>& scene)
    : backend_(backend),
      scene_(backend, scene),
      ties_(backend, sensor_ties(*scene)),
      looks_(backend),
      visibility_words_(backend),
      texels_(backend) {
    for (double& rate : texels_per_second_) rate = backend.is_cuda() ? 1e8 : 2e5;
}

float GeometryPass::finest() const {
    return shot_.kind == Shot::Kind::solid && shot_.projection.pixels() <= kMaxSupersampled ? 2 : 1;
}

bool GeometryPass::advance(const Shot& shot, double seconds, bool is_shared) {
    const bool fresh = shot != shot_;
    if (!fresh && is_final()) return false;
    if (fresh) {
        if (shot.looks && shot.looks != shot_.looks) looks_.upload(*shot.looks);
        if (shot.visibility_words != shot_.visibility_words)
            visibility_words_.upload(shot.visibility_words ? *shot.visibility_words : std::vector<std::uint32_t>());
        shot_ = shot;
    }
    if (shot.kind == Shot::Kind::blank) {
        begin_pass(1 / float(max(shot.projection.width, shot.projection.height)));
        texels_.upload(std::vector<Texel>(texels_.size()));
        factor_ = finest();
        return true;
    }

    double& rate = texels_per_second_[int(shot.kind)];
    if (fresh || (std::isinf(seconds) && pass_factor_ < finest())) {
        const auto affordable = float(std::sqrt(rate * seconds / double(shot.projection.pixels())));
        begin_pass(std::isinf(seconds) ? finest() : clamp(affordable, kCoarsest, 1.0f));
    } else if (pass_factor_ == factor_) {
        begin_pass(factor_ >= 1 ? 2 : factor_ > 0.22f ? 1 : 3 * factor_);
    }
    // A whole number of slice runs, and of tiles.
    const int band = shot.kind == Shot::Kind::slice ? CutSlice::kRun : CastRays<false>::kTileRows;
    const Stopwatch watch;
    const int turns = is_shared ? 1 : 3;
    do {
        const double left = pass_projection_.height - rows_done_;
        const double fraction = fresh ? left : min(left, rate * seconds / turns / pass_projection_.width);
        cast_rows(max(1, int(std::ceil(fraction / band))) * band);
    } while (rows_done_ < pass_projection_.height && !is_shared && watch.seconds() < seconds);
    pass_seconds_ += watch.seconds();
    if (rows_done_ < pass_projection_.height) return false;

    const double measured = double(pass_projection_.pixels()) / max(pass_seconds_, 1e-6);
    rate = is_shared ? max(rate, measured) : measured;
    factor_ = pass_factor_;
    return true;
}

void GeometryPass::begin_pass(float factor) {
    pass_factor_ = factor;
    pass_projection_ = shot_.projection.resampled(factor);
    texels_.resize(pass_projection_.pixels());
    rows_done_ = 0;
    pass_seconds_ = 0;
}

void GeometryPass::cast_rows(int rows) {
    const Stage stage{scene_.view().geometry, looks_.span(), ties_.span(), shot_.clip, {visibility_words_.span()}};
    const std::size_t width = pass_projection_.width;
    if (shot_.kind == Shot::Kind::slice) {
        rows = min(rows, pass_projection_.height - rows_done_);
        backend_.for_each(std::size_t(rows) * CutSlice::runs(pass_projection_.width),
                          CutSlice{stage, pass_projection_, texels_.span(), rows_done_, false});
        backend_.for_each(width * CutSlice::runs(rows),
                          CutSlice{stage, pass_projection_, texels_.span(), rows_done_, true});
    } else if (scene_.host().geometry().has_complex_solids()) {
        backend_.for_each(width * rows, CastRays<true>{stage, pass_projection_, texels_.span(), rows_done_});
    } else {
        backend_.for_each(width * rows, CastRays<false>{stage, pass_projection_, texels_.span(), rows_done_});
    }
    backend_.finish();
    rows_done_ += rows;
}

Texel cast_on_host(const Scene& scene, std::span<const SensorTie> ties, const Shot& shot, Vec2 pixel) {
    const Stage stage{scene.geometry().host_view(),
                      {shot.looks->data(), shot.looks->size()},
                      {ties.data(), ties.size()},
                      shot.clip,
                      shot.visibility()};
    return CastRays<true>{stage, shot.projection, {}, 0}.cast(shot.projection.ray(pixel.x, pixel.y));
}

}  // namespace lucerna::view
