#include "source/event_variation.hpp"

#include <algorithm>

namespace lucerna {
namespace {

DVec3 draw_direction(const EventVariation& variation, DVec3 axis, Random& random) {
    using enum EventVariation::Direction;
    const double u = random.uniform();
    const double widest = variation.direction == cone ? 2 * square(std::sin(variation.half_angle_deg * kPi / 360)) : 2;
    const double drop = variation.direction == cosmic ? 1 - std::cbrt(u) : u * widest;  // 1 - cos(theta)
    return normalize((1 - drop) * axis + std::sqrt(drop * (2 - drop)) * to_double(random.transverse(to_float(axis))));
}

double draw_energy(const EventVariation& variation, Random& random) {
    const std::vector<double>& energies = variation.energies_mev;
    const auto weight = [&](std::size_t i) { return variation.weights.empty() ? 1 : variation.weights[i]; };
    std::vector<double> integral;
    double total = 0;
    for (std::size_t i = 1; i < energies.size(); ++i)
        integral.push_back(total += (weight(i - 1) + weight(i)) * (energies[i] - energies[i - 1]));
    const auto at = std::size_t(std::ranges::lower_bound(integral, total * random.uniform()) - integral.begin());
    const double u = random.uniform(), a = weight(at), b = weight(at + 1);
    return std::lerp(energies[at], energies[at + 1], u * (a + b) / (a + std::sqrt(a * a + u * (b * b - a * a))));
}

}  // namespace

EventRow draw_event(const EventVariation& variation, DVec3 position, DVec3 direction, Random& random) {
    EventRow row;
    if (const std::optional<DVec3>& box = variation.box) {
        row.position = position + DVec3{box->x * (random.uniform() - 0.5), box->y * (random.uniform() - 0.5),
                                        box->z * (random.uniform() - 0.5)};
    } else if (variation.radius > 0) {
        const double distance = variation.radius * std::cbrt(random.uniform());
        row.position = position + distance * to_double(random.isotropic());
    }
    if (variation.direction != EventVariation::Direction::fixed)
        row.direction = draw_direction(variation, direction, random);
    if (variation.energies_mev.size() > 1) row.energy_mev = draw_energy(variation, random);
    return row;
}

}  // namespace lucerna
