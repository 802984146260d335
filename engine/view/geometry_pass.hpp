// The ray cast of the geometry, coarse at first and then sharper, made within a time allowance.
#pragma once

#include "scene/scene.hpp"
#include "view/ray_cast.hpp"

namespace lucerna::view {

/// All that the pass depends on.
struct Shot {
    enum class Kind { solid, slice, blank };

    Kind kind = Kind::blank;
    Projection projection{};
    Clip clip{};
    std::shared_ptr<const std::vector<Look>> looks;                      ///< by volume
    std::shared_ptr<const std::vector<std::uint32_t>> visibility_words;  ///< may be null

    Visibility visibility() const {
        return visibility_words ? Visibility{{visibility_words->data(), visibility_words->size()}} : Visibility{};
    }
    bool operator==(const Shot&) const = default;
};

class GeometryPass {
public:
    GeometryPass(Backend& backend, const std::shared_ptr<const Scene>& scene);

    /// Works on `shot` for about `seconds`. A new shot always gets a pass, however coarse, and with infinite time it
    /// goes straight to the sharpest. Returns whether a pass has ended; its texels are there until the next call.
    /// On a card that `is_shared` with a run, the seconds are those of its own work, without the wait for its turn.
    bool advance(const Shot& shot, double seconds, bool is_shared = false);

    bool is_final() const { return factor_ >= finest(); }
    /// Rays to a pixel, each way, in the last pass that ended.
    float sharpness() const { return factor_; }
    const Projection& texel_projection() const { return pass_projection_; }
    Span<const Texel> texels() const { return texels_.span(); }
    std::size_t held_bytes() const { return scene_.held_bytes() + texels_.held_bytes(); }

private:
    float finest() const;
    void begin_pass(float factor);
    void cast_rows(int rows);

    Backend& backend_;
    DeviceScene scene_;
    Buffer<SensorTie> ties_;
    Buffer<Look> looks_;
    Buffer<std::uint32_t> visibility_words_;
    Buffer<Texel> texels_;

    Shot shot_;
    float factor_ = 0;
    // The pass in progress.
    float pass_factor_ = 0;
    Projection pass_projection_{};
    int rows_done_ = 0;
    double pass_seconds_ = 0;
    double texels_per_second_[2];  ///< as last measured, by the kind of shot
};

/// What one pixel of a solid shot shows, cast on the host. `ties` are those of sensor_ties().
Texel cast_on_host(const Scene& scene, std::span<const SensorTie> ties, const Shot& shot, Vec2 pixel);

}  // namespace lucerna::view
