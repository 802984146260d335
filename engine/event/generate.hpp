// From a photon's index to the photon, on the device.
#pragma once

#include "event/photon.hpp"
#include "event/scene_view.hpp"
#include "event/torch.hpp"

namespace lucerna {

/// Borrows an event's sources.
struct SourceView {
    Span<const Genstep> gensteps;
    Span<const std::uint64_t> firsts;  ///< the index of each genstep's first photon
    Span<const Photon> photons;        ///< the input photons of the launch in hand, by slot

    LUCERNA_HD std::uint32_t genstep_of(std::uint64_t index) const {
        std::uint32_t low = 0, high = std::uint32_t(firsts.size);
        while (high - low > 1) {
            const std::uint32_t middle = (low + high) / 2;
            (firsts[middle] <= index ? low : high) = middle;
        }
        return low;
    }
};

LUCERNA_HD Newborn newborn_from(const Photon& photon) {
    return {{photon.position, {}},
            photon.time,
            {normalize(photon.direction), normalize(photon.polarisation), photon.wavelength},
            Flag::torch};
}

template <bool RareSolids>
LUCERNA_HD Newborn generate(const SceneView& /*scene*/, const SourceView& source, std::uint64_t index, std::size_t slot,
                            Random& random) {
    const std::uint32_t row = source.genstep_of(index);
    const Genstep& genstep = source.gensteps[row];
    if (genstep.code == Gencode::input_photon) return newborn_from(source.photons[slot]);
    return generate_torch(genstep.as<Torch>(), std::uint32_t(index - source.firsts[row]), genstep.count, random);
}

}  // namespace lucerna
