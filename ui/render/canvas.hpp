// A whole picture. The backend ray casts the geometry; shaders shade it, add up the light, and join the two.
#pragma once

#include "ui/render/light_arrays.hpp"
#include "view/geometry_pass.hpp"

namespace lucerna::ui {

/// The programs of shaders/, which outlast a change of detector.
struct Shaders {
    Shaders();

    GlProgram shade, photons, steps, ends, compose, small_sensors, marks;
};

class Canvas {
public:
    Canvas(Backend& backend, const std::shared_ptr<const Scene>& scene, SharedBuffers& shared, Shaders& shaders);
    Canvas(const Canvas&) = delete;
    Canvas& operator=(const Canvas&) = delete;
    ~Canvas();

    /// Spends about `seconds` on the geometry, and draws the picture again if anything in it has changed.
    void paint(const view::Shot& shot, const Overlay& overlay, double seconds, bool shares_gpu = false);

    /// OpenGL's name for the picture, whose first row is the top one.
    unsigned texture() const { return picture_.texture(); }
    const view::GeometryPass& geometry_pass() const { return geometry_pass_; }
    /// How many of the overlay's tracks pass its filter and are drawn.
    std::size_t chosen_tracks() const { return (light_.chosen_count + photon_stride() - 1) / photon_stride(); }
    /// The row, in the overlay's tracks, of the photon in flight that is drawn nearest to a pixel.
    std::optional<std::uint32_t> photon_at(Vec2 pixel, float reach);
    std::size_t held_bytes() const;

private:
    void take_texels();
    void write_palette();
    void shade();
    void add_light();
    void compose();
    void draw_marks();

    void draw_into(std::initializer_list<const GlImage*> images, int width, int height) const;
    void begin(GlProgram& program);
    void begin_strokes(GlProgram& program, float exposure, float depth_margin);
    void begin_light(GlProgram& program, const GlArray& outcomes, float depth_margin);
    void set_sensors(GlProgram& program);
    std::size_t photon_stride() const {
        return 1 + (max<std::size_t>(light_.chosen_count, 1) - 1) / overlay_.most_photons;
    }
    view::Range depth_range() const;
    /// The strength of one dot among so many.
    float strength_among(double dots) const;
    float exposure() const;

    Backend& backend_;
    std::shared_ptr<const Scene> scene_;
    Shaders& shaders_;
    view::GeometryPass geometry_pass_;
    LightArrays light_;
    view::Shot shot_;
    Overlay overlay_;

    GlArray texels_;
    view::Projection texel_projection_{};  ///< of those in `texels_`
    float sharpness_ = 1;                  ///< likewise
    GlImage palette_{GlImage::Format::bytes}, shaded_{GlImage::Format::bytes}, picture_{GlImage::Format::bytes};
    GlImage surfaces_{GlImage::Format::floats}, light_sums_{GlImage::Format::floats};
    unsigned framebuffer_ = 0, vertex_array_ = 0;
};

}  // namespace lucerna::ui
