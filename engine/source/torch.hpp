// Opticks' test sources, with its distributions and polarisation. Unlike there, a sphere honours its centre and
// photons are counted within their genstep.
#pragma once

#include "core/random.hpp"
#include "source/genstep.hpp"
#include "source/photon.hpp"
#include "source/primary.hpp"

namespace lucerna {

/// Leaves a vector that is already of unit length as it is, bit for bit.
LUCERNA_HD Vec3 unit_vector(Vec3 v) { return std::fabs(dot(v, v) - 1) < 0x1p-21f ? v : normalize(v); }

/// The body of a genstep that repeats one photon, each time 10 mm further in y.
struct Carrier {
    float unused[4];
    Photon photon;
};

LUCERNA_HD float between(Vec2 range, float fraction) { return range.x + fraction * (range.y - range.x); }

/// Marsaglia's method, on the part of the unit square that the ranges select.
LUCERNA_HD Vec3 marsaglia_direction(const Torch& torch, Random& random) {
    Vec2 p{};
    float b = 2;
    for (int attempt = 0; b > 1 && attempt < 1000; ++attempt) {
        p.x = 2 * between(torch.zenith, random.uniform()) - 1;
        p.y = 2 * between(torch.azimuth, random.uniform()) - 1;
        b = p.x * p.x + p.y * p.y;
    }
    const float across = 2 * std::sqrt(max(0.0f, 1 - b));
    return normalize(Vec3{across * p.x, across * p.y, 2 * b - 1});
}

/// Photon `i` of `count`.
LUCERNA_HD Primary generate_torch(const Torch& torch, std::uint32_t i, std::uint32_t count, Random& random) {
    Vec3 offset{}, direction = torch.direction, polarisation{0, -1, 0};
    const float place = float(i) / float(count), outward = torch.radius < 0 ? -1.0f : 1.0f;
    switch (torch.shape) {
        case TorchShape::disc: {
            const float radius = torch.radius * between(torch.zenith, random.uniform());
            const Vec2 angle = unit_circle(between(torch.azimuth, random.uniform()));
            offset = rotate_z_to(Vec3{radius * angle.x, radius * angle.y, 0}, direction);
            polarisation = {angle.y, -angle.x, 0};
            break;
        }
        case TorchShape::line: offset = rotate_z_to(Vec3{torch.radius * (2 * place - 1), 0, 0}, direction); break;
        case TorchShape::point: break;
        case TorchShape::circle: {
            const Vec2 angle = unit_circle(between(torch.azimuth, place));
            direction = outward * Vec3{angle.x, 0, angle.y};
            offset = torch.radius * direction;
            break;
        }
        case TorchShape::rectangle: {
            const std::uint32_t per_side = (count + 3) / 4, side = i / per_side;
            const float along = float(i % per_side) / float(per_side), inward = side % 2 == 0 ? 1.0f : -1.0f;
            const auto end = float(side % 2);
            offset = {between(torch.azimuth, side < 2 ? end : along), 0, between(torch.zenith, side < 2 ? along : end)};
            direction = side < 2 ? Vec3{inward, 0, 0} : Vec3{0, 0, inward};
            break;
        }
        case TorchShape::sphere_marsaglia:
        case TorchShape::sphere: {
            if (torch.shape == TorchShape::sphere) {
                const float cos_theta = 1 - 2 * between(torch.zenith, random.uniform());
                direction = outward * polar_direction(cos_theta, between(torch.azimuth, random.uniform()));
            } else {
                direction = outward * marsaglia_direction(torch, random);
            }
            offset = torch.radius * direction;
            const Vec2 angle = unit_circle(torch.distance);
            polarisation = {angle.x, angle.y, 0};
        }
    }
    return {{torch.centre + offset, {}},
            0,
            {direction, rotate_z_to(polarisation, direction), torch.wavelength},
            Flag::torch};
}

}  // namespace lucerna
