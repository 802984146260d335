// The light of a setup's own sources. Their gensteps have a code that Opticks lacks.
#pragma once

#include "scene/scene_view.hpp"
#include "source/genstep.hpp"
#include "source/primary.hpp"

namespace lucerna {

/// The body of a genstep.
struct SourceGenstep {
    enum class Shape : std::uint8_t { point, beam, cone, disc, ball, volume };
    enum class Pulse : std::uint8_t { instant, gaussian, exponential, flat };

    WideVec centre;
    Vec3 axis;
    Vec3 polarisation;  ///< zero if there is none
    float size;         ///< a radius; for a cone, 1 - cos(half angle)
    float wavelength;   ///< 0 to draw from the spectrum
    float time, pulse_width;
    SpectrumRange spectrum;  ///< in the event's own table
    std::uint32_t fill;      ///< of a volume: its run of the event's copies
    Shape shape;
    Pulse pulse;
    std::uint16_t unused;
};

/// One physical copy of a volume that is filled with light.
struct FilledCopy {
    Vec3 rows[3];  ///< with `origin`, from the volume's coordinates to the world's
    WideVec origin;
    Vec3 low, size;  ///< its box
    std::uint32_t volume;
    std::uint32_t fraction_below;  ///< of the boxes' total volume, in units of 2^-32, that the copies before it have
};

struct Fill {
    std::uint32_t first, count;
};

/// The host refuses a volume that fills so little of its box that this many tries could all miss.
inline constexpr std::uint32_t kMaxFillTries = 1U << 20;

/// Whether a point, in a volume's own coordinates, lies in its material: in the volume itself or in a daughter of the
/// same material, but not in a sensor among the daughters.
template <bool ComplexSolids>
LUCERNA_HD bool is_in_own_material(const SceneView& scene, std::uint32_t volume, Vec3 point) {
    GeometryView alone = scene.geometry;
    alone.world = volume;
    Path path;
    Navigator<ComplexSolids> navigator(alone, path);
    Vec3 unused{};
    navigator.locate({point, {}}, {0, 0, 1}, unused);
    return navigator.volume != kNone && scene.volumes[navigator.volume].material == scene.volumes[volume].material &&
           scene.sensor_at(path, navigator.depth).row == kNoSensor;
}

LUCERNA_HD const FilledCopy& choose_copy(Span<const FilledCopy> copies, Random& random) {
    const auto upper = std::uint32_t(65536 * random.uniform());  // one float is too coarse for a million copies
    const std::uint32_t fraction = upper << 16 | std::uint32_t(65536 * random.uniform());
    std::size_t low = 0, high = copies.size;
    while (high - low > 1) {
        const std::size_t middle = (low + high) / 2;
        (copies[middle].fraction_below <= fraction ? low : high) = middle;
    }
    return copies[low];
}

LUCERNA_HD Vec3 point_in_box(const FilledCopy& copy, Random& random) {
    return copy.low +
           Vec3{copy.size.x * random.uniform(), copy.size.y * random.uniform(), copy.size.z * random.uniform()};
}

/// `random` is a copy, so that the caller's can stay in registers; the caller must draw no more.
template <bool ComplexSolids>
LUCERNA_HD_COLD WideVec point_in_copies(const SceneView& scene, Span<const FilledCopy> copies, Random random) {
    for (std::uint32_t tries = 1;; ++tries) {
        const FilledCopy& copy = choose_copy(copies, random);
        const Vec3 p = point_in_box(copy, random);
        if (tries == kMaxFillTries || is_in_own_material<ComplexSolids>(scene, copy.volume, p)) {
            return copy.origin + WideVec{{dot(copy.rows[0], p), dot(copy.rows[1], p), dot(copy.rows[2], p)}, {}};
        }
    }
}

LUCERNA_HD Vec3 source_direction(const SourceGenstep& params, Random& random) {
    if (params.shape == SourceGenstep::Shape::beam) return params.axis;
    if (params.shape != SourceGenstep::Shape::cone && params.shape != SourceGenstep::Shape::disc)
        return random.isotropic();
    // The sine comes first, since a narrow cone's cosine rounds to 1.
    const float u = random.uniform(), drop = u * params.size;
    const bool cone = params.shape == SourceGenstep::Shape::cone;
    const float sin_theta = std::sqrt(cone ? max(0.0f, drop * (2 - drop)) : u);
    const Vec2 azimuth = unit_circle(random.uniform());
    return rotate_z_to(Vec3{sin_theta * azimuth.x, sin_theta * azimuth.y, cone ? 1 - drop : std::sqrt(1 - u)},
                       params.axis);
}

/// The part of `wanted` that lies across the direction; if there is none, any polarisation.
LUCERNA_HD Vec3 polarisation_near(Vec3 wanted, Vec3 direction, Random& random) {
    const Vec3 normal = cross(direction, wanted);
    return dot(normal, normal) > 1e-12f ? normalize(cross(normal, direction)) : random.transverse(direction);
}

LUCERNA_HD float pulse_delay(SourceGenstep::Pulse pulse, Random& random) {
    return pulse == SourceGenstep::Pulse::gaussian      ? random.gaussian()
           : pulse == SourceGenstep::Pulse::exponential ? random.exponential()
                                                        : random.uniform();
}

/// A filled volume's photon is left at the centre, to be moved by point_in_copies().
LUCERNA_HD Primary generate_from_source(const SourceGenstep& params, Span<const SpectrumPoint> spectra,
                                        Random& random) {
    Primary photon{params.centre, 0, {source_direction(params, random), {}, params.wavelength}, Flag::torch};
    photon.light.polarisation = polarisation_near(params.polarisation, photon.light.direction, random);
    if (params.wavelength == 0) {
        photon.light.wavelength =
            float(kHc) / sample_energy(spectra.slice(params.spectrum.first, params.spectrum.count), random);
    }
    if (params.pulse != SourceGenstep::Pulse::instant)
        photon.time += params.pulse_width * pulse_delay(params.pulse, random);
    if (params.size > 0 && params.shape != SourceGenstep::Shape::cone) {
        const bool ball = params.shape == SourceGenstep::Shape::ball;
        const float u = random.uniform(), radius = params.size * (ball ? std::cbrt(u) : std::sqrt(u));
        photon.position = advance(params.centre, radius, ball ? random.isotropic() : random.transverse(params.axis));
    }
    return photon;
}

}  // namespace lucerna
