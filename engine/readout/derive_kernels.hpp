// Kernels that make one array from another.
#pragma once

#include "transport/launch_params.hpp"

namespace lucerna {

/// Selects hits among photons that were not made here; transport marks its own as it ends them.
struct MarkHits {
    Span<const Photon> photons;
    HitMask mask;
    Span<std::uint8_t> is_hit;
    LUCERNA_HD void operator()(std::size_t i) const { is_hit[i] = mask.selects(photons[i].flag_mask) ? 1 : 0; }
};

/// Copies the chosen rows. Launched for each quarter of a photon, so that a warp's reads and writes are contiguous.
struct GatherPhotons {
    struct alignas(16) Part {
        std::uint32_t words[4];
    };
    static constexpr std::size_t kParts = sizeof(Photon) / sizeof(Part);

    Span<const Photon> photons;
    Span<const std::uint32_t> chosen;
    Span<Photon> out;

    LUCERNA_HD void operator()(std::size_t i) const {
        const auto* from = reinterpret_cast<const Part*>(&photons[chosen[i / kParts]]) + i % kParts;
        auto* to = reinterpret_cast<Part*>(out.data) + i;
#ifdef __CUDA_ARCH__
        *to = *from;
#else
        std::memcpy(to, from, sizeof *to);
#endif
    }
};

/// From photons in their sensors' coordinates: the chosen ones, or all if `chosen` is empty.
struct MakeLite {
    Span<const Photon> local_photons;
    Span<const std::uint32_t> chosen;
    Span<LitePhoton> out;

    LUCERNA_HD void operator()(std::size_t i) const {
        const Photon& photon = local_photons[chosen.empty() ? i : chosen[i]];
        const Vec2 angles = local_angles(photon.position);
        const auto quantise = [](float x) { return std::uint32_t(65535 * clamp(x, 0.0f, 1.0f) + 0.5f); };
        out[i] = {1U << 16 | photon.identity(), photon.time, quantise(angles.x) << 16 | quantise(angles.y),
                  photon.flag_mask};
    }
};

struct PackRecord {
    Span<const Photon> record;
    Span<const double> times;
    Domain domain;
    Span<PackedPoint> out;

    LUCERNA_HD void operator()(std::size_t i) const {
        const Photon& point = record[i];
        const auto pack = [](float value, float centre, float extent, float scale) {
            return std::rint(scale * clamp((value - centre) / extent, -1.0f, 1.0f));
        };
        PackedPoint packed{};
        for (int k = 0; k < 4 && point.flag_mask != 0; ++k) {
            packed.position_time[k] = std::int16_t(pack(k < 3 ? point.position[k] : float(times[i] - domain.centre[k]),
                                                        k < 3 ? domain.centre[k] : 0, domain.extent[k], 32767));
            packed.polarisation_wavelength[k] = std::int8_t(pack(k < 3 ? point.polarisation[k] : point.wavelength,
                                                                 domain.light_centre[k], domain.light_extent[k], 127));
        }
        out[i] = packed;
    }
};

struct FindGensteps {
    SourceView source;
    Batch batch;
    Span<std::uint32_t> rows;
    LUCERNA_HD void operator()(std::size_t slot) const {
        const PhotonKey key = batch.key(slot);
        rows[slot] =
            source.genstep_of(key) - (source.events.empty() ? 0 : source.events[source.event_of(key)].first_genstep);
    }
};

struct CountNibbles {
    Span<const Sequence> seq;
    Span<std::uint32_t> counts;
    LUCERNA_HD void operator()(std::size_t i) const { counts[i] = seq[i].history.size(); }
};

}  // namespace lucerna
