// A whole picture, made on the backend: the geometry, and the light drawn over it with depth.
#pragma once

#include "view/paint_kernels.hpp"
#include "view/sample.hpp"

namespace lucerna::view {

/// What is drawn over the geometry pass. The pointers may be null, and stand for their contents in a comparison.
struct Overlay {
    std::shared_ptr<const EventSample> sample;
    std::shared_ptr<const Tracks> tracks;
    std::shared_ptr<const std::vector<SensorPaint>> sensors;
    std::shared_ptr<const std::vector<Mark>> marks;
    Filter filter;
    double passing_hits = 0, passing_photons = 0;  ///< among the sample's outcomes; they set the size of the dots
    LightStyle style;
    Colouring colouring;
    Unroll unroll;
    float time = 0, trail = 0;     ///< ns
    float ends_until = kInfinity;  ///< ns; likewise for sensors
    float slab = kInfinity;        ///< mm either side of an orthographic projection's plane
    float scale = 1;               ///< pixels to a point of the screen

    bool operator==(const Overlay&) const = default;
};

class Canvas {
public:
    Canvas(Backend& backend, const std::shared_ptr<const Scene>& scene);

    /// Spends about `seconds` on the geometry. Returns whether the picture changed; its kernels may still be queued.
    bool paint(const Shot& shot, const Overlay& overlay, double seconds);

    /// R, G, B, A from the top left, on the backend.
    const Buffer<std::uint32_t>& picture() const { return picture_; }
    const GeometryPass& geometry_pass() const { return geometry_pass_; }
    /// How many of the overlay's tracks pass its filter.
    std::size_t chosen_tracks() const { return chosen_.size(); }
    /// The row, in the overlay's tracks, of the photon in flight that is drawn nearest to a pixel.
    std::optional<std::uint32_t> photon_at(Vec2 pixel, float reach);
    std::size_t held_bytes() const;

private:
    Brush brush();
    ChosenTracks chosen(std::size_t most) const;
    void choose_tracks();
    void paint_tracks();
    void paint_ends();

    Backend& backend_;
    GeometryPass geometry_pass_;
    Algorithms algorithms_;
    Shot shot_;
    Overlay overlay_;
    Buffer<Ink> ink_;
    Buffer<std::uint32_t> picture_, chosen_, nearest_;
    Buffer<std::uint8_t> flags_;
    Buffer<SensorPaint> sensors_;
    Buffer<Mark> marks_;
};

}  // namespace lucerna::view
