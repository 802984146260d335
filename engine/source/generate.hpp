// From a photon's index to the photon, on the device.
#pragma once

#include "source/source_genstep.hpp"
#include "source/step_light.hpp"
#include "source/torch.hpp"

namespace lucerna {

/// Borrows an event's sources.
struct SourceView {
    Span<const Genstep> gensteps;
    Span<const std::uint64_t> firsts;     ///< the index of each genstep's first photon
    Span<const Photon> photons;           ///< the input photons of the launch in hand, by slot
    Span<const std::uint32_t> materials;  ///< of each genstep, if any is a particle's step
    // The SourceTables.
    Span<const SpectrumPoint> spectra;
    Span<const Fill> fills;
    Span<const FilledCopy> copies;

    LUCERNA_HD std::uint32_t genstep_of(std::uint64_t index) const {
        std::uint32_t low = 0, high = std::uint32_t(firsts.size);
        while (high - low > 1) {
            const std::uint32_t middle = (low + high) / 2;
            (firsts[middle] <= index ? low : high) = middle;
        }
        return low;
    }
};

/// The photon as it is, once its vectors are of unit length and at right angles. Without a polarisation it draws one.
LUCERNA_HD Primary primary_from(const Photon& photon, Random& random) {
    const Vec3 direction = unit_vector(photon.direction);
    Vec3 polarisation = photon.polarisation;
    if (std::fabs(dot(polarisation, polarisation) - 1) > 0x1p-21f ||
        std::fabs(dot(polarisation, direction)) > 0x1p-20f) {
        polarisation = polarisation_near(polarisation, direction, random);
    }
    return {{photon.position, {}}, photon.time, {direction, polarisation, photon.wavelength}, Flag::torch};
}

/// It uses up `random`. The host has checked every genstep. Only the ComplexSolids form fills volumes, which takes 30
/// more registers on a GPU.
template <bool ComplexSolids>
LUCERNA_HD Primary generate(const SceneView& scene, const SourceView& source, std::uint64_t index, std::size_t slot,
                            Random& random) {
    const std::uint32_t row = source.genstep_of(index);
    const Genstep& genstep = source.gensteps[row];
    switch (genstep.code) {
        case Gencode::input_photon: return primary_from(source.photons[slot], random);
        case Gencode::torch:
            return generate_torch(genstep.as<Torch>(), std::uint32_t(index - source.firsts[row]), genstep.count,
                                  random);
        case Gencode::light_source: {
            const auto params = genstep.as<SourceGenstep>();
            Primary photon = generate_from_source(params, source.spectra, random);
            if (ComplexSolids && params.shape == SourceGenstep::Shape::volume) {
                const Fill fill = source.fills[params.fill];
                photon.position =
                    point_in_copies<ComplexSolids>(scene, source.copies.slice(fill.first, fill.count), random);
            }
            return photon;
        }
        case Gencode::carrier: {
            Photon photon = genstep.as<Carrier>().photon;
            photon.position.y += 10 * float(index - source.firsts[row]);
            return primary_from(photon, random);
        }
        case Gencode::cerenkov:
        case Gencode::cerenkov_modified: return generate_cerenkov(scene.optics, source.materials[row], genstep, random);
        default: return generate_scintillation(scene.optics, source.materials[row], genstep, random);
    }
}

}  // namespace lucerna
