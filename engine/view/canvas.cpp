#include "view/canvas.hpp"

namespace lucerna::view {
namespace {

/// The most ends that CPU threads draw in a frame.
constexpr double kMaxEndsOnCpu = 60'000;

struct Nib {
    float radius, weight;
};

/// Dots that are bold when few and faint when many, so that about the same share of the picture is covered.
Nib nib_for(double count, const Projection& projection, float scale, double brightness) {
    const double crowding = max(count, 1.0) * scale * scale / double(projection.pixels());
    const auto radius = float(clamp(0.27 / std::pow(crowding, 0.3), 0.6, 2.4));
    const auto weight = float(brightness * clamp(0.04 / std::pow(crowding, 0.85), 0.008, 1.2));
    return {radius * scale, weight};
}

std::size_t every(const ChosenTracks& tracks) { return (tracks.rows.size + tracks.stride - 1) / tracks.stride; }

}  // namespace

Canvas::Canvas(Backend& backend, const std::shared_ptr<const Scene>& scene)
    : backend_(backend),
      geometry_pass_(backend, scene),
      algorithms_(backend),
      ink_(backend),
      picture_(backend),
      chosen_(backend),
      nearest_(backend, 1),
      flags_(backend),
      sensors_(backend),
      marks_(backend) {}

bool Canvas::paint(const Shot& shot, const Overlay& overlay, double seconds) {
    if (!geometry_pass_.advance(shot, seconds) && overlay == overlay_) return false;
    shot_ = shot;
    const Overlay before = std::exchange(overlay_, overlay);
    if (overlay.tracks != before.tracks || overlay.filter != before.filter) choose_tracks();
    if (overlay.sensors != before.sensors)
        sensors_.upload(overlay.sensors ? std::span(*overlay.sensors) : std::span<const SensorPaint>());
    if (overlay.marks != before.marks)
        marks_.upload(overlay.marks ? std::span(*overlay.marks) : std::span<const Mark>());
    if (ink_.size() != shot.projection.pixels()) {
        ink_.resize(shot.projection.pixels());
        ink_.fill_bytes(0);
        picture_.resize(ink_.size());
    }

    if (overlay.tracks) paint_tracks();
    if (overlay.sample) paint_ends();
    backend_.for_each(marks_.size(), PaintMarks{brush(), marks_.span()});
    const Vec3 top = rgb(shot.white ? 0xffffff : 0x151a22), bottom = rgb(shot.white ? 0xffffff : 0x0a0c10);
    backend_.for_each(picture_.size(),
                      ComposePicture{geometry_pass_.pixels(), ink_.span(), sensors_.span(), overlay.ends_until, top,
                                     bottom, !shot.white && shot.kind == Shot::Kind::solid, picture_.span()});
    return true;
}

Brush Canvas::brush() {
    const float near = shot_.projection.orthographic ? -overlay_.slab : 1e-3f;
    return {shot_.projection, geometry_pass_.pixels(), ink_.span(), near, overlay_.slab, overlay_.scale};
}

void Canvas::choose_tracks() {
    const std::size_t count = overlay_.tracks ? overlay_.tracks->outcomes.size() : 0;
    flags_.resize(count);
    chosen_.resize(count);
    if (count == 0) return;
    backend_.for_each(count, FlagPassing{overlay_.tracks->outcomes.span(), overlay_.filter, flags_.span()});
    chosen_.resize(algorithms_.select(flags_.span(), chosen_.span()));
}

ChosenTracks Canvas::chosen(std::size_t most) const {
    const Tracks& tracks = *overlay_.tracks;
    most = max<std::size_t>(most, 1);
    const auto stride = std::uint32_t(max<std::size_t>(1, (chosen_.size() + most - 1) / most));
    return {tracks.points(), tracks.outcomes.span(), tracks.capacity, chosen_.span(), stride};
}

void Canvas::paint_tracks() {
    const LightStyle& style = overlay_.style;
    const ChosenTracks all = chosen(chosen_.size()), some = chosen(style.lines);
    const std::size_t steps = every(some) * some.capacity;
    const auto bright = float(style.brightness);
    const float now = overlay_.time;
    if (style.tracks) {
        const float weight =
            bright * clamp((shot_.white ? 8.0f : 5.0f) / std::sqrt(float(every(some)) + 1), 0.02f, 0.9f);
        backend_.for_each(steps, PaintSteps{brush(), some, overlay_.colouring, {}, weight});
    }
    if (!style.photons) return;
    const Nib nib = nib_for(double(chosen_.size()) * (overlay_.slab < kInfinity ? 0.15 : 1), shot_.projection,
                            overlay_.scale, style.brightness);
    backend_.for_each(every(all), PaintPhotons{brush(), all, overlay_.colouring, now, nib.radius, nib.weight, 0});
    if (style.trails && overlay_.trail > 0) {
        backend_.for_each(steps,
                          PaintSteps{brush(), some, overlay_.colouring, {now - overlay_.trail, now}, 0.8f * bright});
    }
    if (style.polarisation) {
        backend_.for_each(every(some),
                          PaintPhotons{brush(), some, overlay_.colouring, now, 0, bright, 16 * overlay_.scale});
    }
}

void Canvas::paint_ends() {
    const LightStyle& style = overlay_.style;
    if (!style.hits && !style.ends) return;
    const double count = style.ends ? overlay_.passing_photons : overlay_.passing_hits;
    const bool moving = overlay_.tracks && style.photons;
    const double stride = backend_.is_cuda() || !moving ? 1 : max(1.0, std::ceil(count / kMaxEndsOnCpu));
    // Among photons in flight, and on sensors that have a colour of their own, ends are kept faint.
    const Nib nib = nib_for(count / stride, shot_.projection, overlay_.scale, style.brightness * (moving ? 0.3 : 4));
    for (const auto& part : overlay_.sample->outcomes) {
        backend_.for_each(
            std::size_t(std::ceil(double(part->rows.size()) / stride)),
            PaintEnds{brush(), part->rows.span(), std::uint32_t(stride), overlay_.filter, overlay_.colouring,
                      shot_.clip, overlay_.unroll, true, style.ends, overlay_.ends_until, nib.radius, nib.weight});
    }
}

std::optional<std::uint32_t> Canvas::photon_at(Vec2 pixel, float reach) {
    if (!overlay_.tracks || !overlay_.style.photons) return std::nullopt;
    nearest_.fill_bytes(0xff);
    backend_.for_each(chosen_.size(),
                      FindNearestPhoton{brush(), chosen(chosen_.size()), overlay_.time, reach, pixel, nearest_.data()});
    const std::uint32_t found = nearest_.download()[0];
    if (found == kNone) return std::nullopt;
    return found & ((1U << FindNearestPhoton::kRowBits) - 1);
}

std::size_t Canvas::held_bytes() const {
    return geometry_pass_.held_bytes() + ink_.held_bytes() + picture_.held_bytes() + chosen_.held_bytes() +
           flags_.held_bytes() + sensors_.held_bytes() + marks_.held_bytes();
}

}  // namespace lucerna::view
