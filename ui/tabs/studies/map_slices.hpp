// Three slices of a light map through one voxel, and the profile along a line through it.
#pragma once

#include "ui/tabs/studies/map_job.hpp"
#include "ui/tabs/tab.hpp"

namespace lucerna::ui {

struct MapStyle {
    enum class Quantity { probability, time, relative_error, emitted };
    enum class Scale { automatic, linear, logarithmic };

    Quantity quantity = Quantity::probability;
    LightKind kind = LightKind::all;
    Scale scale = Scale::automatic;

    bool operator==(const MapStyle&) const = default;
};

class MapSlices {
public:
    /// Fills what is left of the window. Returns the row of a sensor that was clicked, or kNone.
    std::uint32_t draw(Host& host, const std::shared_ptr<const MapSnapshot>& snapshot, const MapStyle& style);

    /// For a form: where the slices lie, and what is there.
    void draw_controls();

private:
    void adopt(const std::shared_ptr<const MapSnapshot>& snapshot, const MapStyle& style);
    void fit_colours();
    const MapGrid& grid() const { return snapshot_->header->grid; }
    double centre(int axis, std::uint32_t layer) const { return grid().edge(axis, layer + 0.5); }
    std::string title() const;
    std::string slice_place(int axis) const;
    std::string reading(std::array<std::uint32_t, 3> at) const;
    /// The voxels that differ from the chosen one only along these axes.
    std::string csv(int first_axis, int second_axis) const;

    std::string photons_text() const;
    Figure::Axis figure_axis(int axis) const;
    Figure slice_figure(int normal, int across, int up) const;

    std::uint32_t draw_slice(Host& host, int normal, float width, float height);
    void draw_cells(int across, int up) const;
    /// Returns the row of the one under the pointer, or kNone.
    std::uint32_t draw_sensors(int normal, int across, int up) const;
    void draw_profile(Host& host, float width, float height) const;
    void draw_colour_bar(float width, float height) const;

    std::shared_ptr<const MapSnapshot> snapshot_;
    MapStyle style_;
    std::vector<Vec2> cells_;  ///< by voxel: the value and its error
    double least_ = 0, most_ = 1;
    std::size_t off_scale_ = 0;  ///< voxels beyond those
    bool logarithmic_ = false;
    std::array<std::uint32_t, 3> at_{};
    int profile_axis_ = 0;
    bool show_sensors_ = true;
    Bounds extent_;
    int frames_to_fit_ = 0;
};

}  // namespace lucerna::ui
