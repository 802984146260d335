#pragma once

#include "ui/render/gl.hpp"
#include "ui/render/overlay.hpp"
#include "view/light_kernels.hpp"

namespace lucerna::ui {

/// An event's photons, records and hits in OpenGL's buffers. Each array is written when what it shows changes: the
/// records once for an event, and the lists of chosen rows once for a filter. Time and the camera change none.
class LightArrays {
public:
    LightArrays(Backend& backend, SharedBuffers& shared);

    void update(const Overlay& overlay);
    /// The row, in the overlay's tracks, of the photon in flight that is nearest to a pixel and within these depths.
    std::optional<std::uint32_t> nearest_photon(const view::Projection& projection, const view::Clip& clip,
                                                view::Range depths, Vec2 pixel, float reach);
    std::size_t held_bytes() const;

    GlArray places, states, track_ends, chosen;  ///< of the tracks
    GlArray ends;                                ///< the outcomes that are drawn as dots
    GlArray sensors, arrivals, marks;
    std::uint32_t rows = 0, capacity = 0, arrival_bins = 1;
    std::size_t chosen_count = 0, end_count = 0;

private:
    view::RecordRows record() const { return {held_.tracks->points(), capacity, rows}; }
    void write_tracks();
    void choose_tracks();
    void write_ends();
    void write_arrivals();

    Backend& backend_;
    Algorithms algorithms_;
    Overlay held_;
    Buffer<std::uint8_t> flags_;
    Buffer<std::uint32_t> chosen_rows_, chosen_ends_, nearest_;
    Buffer<std::uint64_t> arrival_counts_;
};

}  // namespace lucerna::ui
