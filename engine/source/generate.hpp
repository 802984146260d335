// From a photon's index to the photon, on the device.
#pragma once

#include "source/batch.hpp"
#include "source/source_genstep.hpp"
#include "source/step_light.hpp"
#include "source/torch.hpp"

namespace lucerna {

/// One of several events that share launches. Their photons are laid end to end.
struct EventPlace {
    std::uint64_t first_place;  ///< among all the photons that are run
    std::uint64_t first_index;  ///< within the event: that of its shard
    std::uint32_t first_genstep, number;
};

/// Among `count` items from `first` on, the last whose key is at most `value`.
template <class Key, class KeyOf>
LUCERNA_HD std::uint32_t last_up_to(std::uint32_t first, std::size_t count, Key value, const KeyOf& key_of) {
    std::uint32_t low = first, high = first + std::uint32_t(count);
    while (high - low > 1) {
        const std::uint32_t middle = (low + high) / 2;
        (key_of(middle) <= value ? low : high) = middle;
    }
    return low;
}

/// Borrows the sources of one or more events.
struct SourceView {
    Span<const Genstep> gensteps;
    Span<const std::uint64_t> firsts;  ///< the index of each genstep's first photon, within its event
    Span<const GenstepSite> sites;
    Span<const InputPhoton> photons;  ///< those of the launch in hand, by slot
    Span<const EventPlace> events;    ///< if there are several
    // The SourceTables.
    Span<const SpectrumPoint> spectra;
    Span<const Fill> fills;
    Span<const FilledCopy> copies;

    LUCERNA_HD std::uint32_t genstep_of(const PhotonKey& key) const {
        if (key.genstep != kNone) return key.genstep;
        return last_up_to(0, firsts.size, key.index(), [this](std::uint32_t i) { return firsts[i]; });
    }

    /// The row in `events`; 0 if there is only one.
    LUCERNA_HD std::uint32_t event_of(const PhotonKey& key) const {
        return last_up_to(0, events.size, key.event, [this](std::uint32_t i) { return events[i].number; });
    }

    /// Of the photon at this place among several events.
    LUCERNA_HD PhotonKey key_at(std::uint64_t place) const {
        const std::uint32_t row =
            last_up_to(0, events.size, place, [this](std::uint32_t i) { return events[i].first_place; });
        const EventPlace& event = events[row];
        const std::uint64_t index = event.first_index + (place - event.first_place);
        const std::size_t end = row + 1 < events.size ? events[row + 1].first_genstep : gensteps.size;
        return {index, event.number,
                last_up_to(event.first_genstep, end - event.first_genstep, index,
                           [this](std::uint32_t i) { return firsts[i]; })};
    }
};

/// The photon as it is, once its vectors are of unit length and at right angles. Without a polarisation it draws one.
LUCERNA_HD Primary primary_from(const InputPhoton& photon, Random& random) {
    const Vec3 direction = unit_vector(photon.direction);
    Vec3 polarisation = photon.polarisation;
    if (std::fabs(dot(polarisation, polarisation) - 1) > 0x1p-21f ||
        std::fabs(dot(polarisation, direction)) > 0x1p-20f) {
        polarisation = polarisation_near(polarisation, direction, random);
    }
    return {photon.position, photon.early_start, {direction, polarisation, photon.wavelength}, Flag::torch};
}

/// Its time counts from the genstep's start.
template <bool ComplexSolids>
LUCERNA_HD Primary generate_in_genstep(const SceneView& scene, const SourceView& source, std::uint32_t row,
                                       std::uint64_t index, std::size_t slot, Random& random) {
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
            return primary_from({{photon.position, {}}, photon.direction, photon.polarisation, photon.wavelength},
                                random);
        }
        case Gencode::cerenkov:
        case Gencode::cerenkov_modified: return generate_cerenkov(scene.optics, source.sites[row], genstep, random);
        default: return generate_scintillation(scene.optics, source.sites[row], genstep, random);
    }
}

/// It uses up `random`. The host has checked every genstep. Only the ComplexSolids form fills volumes, which takes 30
/// more registers on a GPU.
template <bool ComplexSolids>
LUCERNA_HD Primary generate(const SceneView& scene, const SourceView& source, const PhotonKey& key, std::size_t slot,
                            Random& random) {
    const std::uint32_t row = source.genstep_of(key);
    Primary photon = generate_in_genstep<ComplexSolids>(scene, source, row, key.index(), slot, random);
    photon.time += source.sites[row].start.early;
    return photon;
}

}  // namespace lucerna
