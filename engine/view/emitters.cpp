#include "view/emitters.hpp"

#include <cstring>

#include "transport/simtrace_kernel.hpp"

namespace lucerna::view {

void add_intersections(std::span<const std::byte> rows, std::vector<Vec3>& points) {
    for (; !rows.empty(); rows = rows.subspan(sizeof(RayHit))) {
        RayHit row{};
        std::memcpy(static_cast<void*>(&row), rows.data(), sizeof row);
        if (is_finite(row.point) && max_abs(row.normal) > 0) points.push_back(row.point);
    }
}

std::optional<Emitter> emitter_of(const Genstep& genstep) {
    // Opticks' gensteps of these kinds all begin with a position and a time, and a step goes on with its length.
    struct Head {
        Vec3 position;
        float time;
        Vec3 delta;
        float rest[13];
    };
    const auto head = genstep.as<Head>();
    switch (genstep.code) {
        case Gencode::cerenkov:
        case Gencode::cerenkov_modified:
        case Gencode::scintillation:
        case Gencode::scintillation_r4695: return Emitter{head.position, head.position + head.delta};
        case Gencode::torch: return Emitter{head.position, head.position};
        default: return std::nullopt;
    }
}

}  // namespace lucerna::view
