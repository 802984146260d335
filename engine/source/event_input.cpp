#include "source/event_input.hpp"

#include "core/error.hpp"

namespace lucerna {

std::uint64_t EventInput::count() const {
    std::uint64_t total = 0;
    for (const Genstep& genstep : gensteps) total += genstep.count;
    return total;
}

void EventInput::add(Genstep genstep, std::uint64_t photon_count, std::uint32_t material) {
    if (photon_count > kMaxPhotons) {
        throw InputError("{} photons are more than an event can number ({}); use run.events", photon_count,
                         kMaxPhotons);
    }
    do {
        genstep.count = std::uint32_t(min<std::uint64_t>(photon_count, 1U << 31));
        gensteps.push_back(genstep);
        if (material != kNone) {
            materials.resize(gensteps.size(), kNone);
            materials.back() = material;
        }
        photon_count -= genstep.count;
    } while (photon_count > 0);
}

EventInput input_from(std::shared_ptr<const PhotonReader> photons) {
    // The body is the transform already applied to the photons: here the identity.
    constexpr float kBody[20] = {0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    EventInput input;
    input.add(make_genstep(Gencode::input_photon, 0, kBody), photons->size());
    input.photons = std::move(photons);
    return input;
}

}  // namespace lucerna
