#include "source/event_input.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "source/step_light.hpp"
#include "source/torch.hpp"

namespace lucerna {
namespace {

class PhotonList final : public PhotonReader {
public:
    PhotonList(std::vector<InputPhoton> photons, std::string name)
        : photons_(std::move(photons)), name_(std::move(name)) {}

    std::uint64_t size() const override { return photons_.size(); }
    void read(std::uint64_t first, std::span<InputPhoton> photons) const override {
        std::copy_n(photons_.data() + first, photons.size(), photons.data());
    }
    std::string place_of(std::uint64_t row) const override { return fmt::format("{}: row {}", name_, row); }

private:
    std::vector<InputPhoton> photons_;
    std::string name_;
};

}  // namespace

std::uint64_t EventInput::count() const {
    std::uint64_t total = 0;
    for (const Genstep& genstep : gensteps) total += genstep.count;
    return total;
}

void EventInput::add(Genstep genstep, std::uint64_t photon_count, const std::optional<GenstepSite>& site) {
    if (photon_count > kMaxPhotons) {
        throw InputError("{} photons are more than an event can number ({}); use run.events", photon_count,
                         kMaxPhotons);
    }
    do {
        genstep.count = std::uint32_t(min<std::uint64_t>(photon_count, 1U << 31));
        while (sites.size() < gensteps.size()) sites.push_back(site_of(gensteps[sites.size()]));
        gensteps.push_back(genstep);
        sites.push_back(site ? *site : site_of(genstep));
        photon_count -= genstep.count;
    } while (photon_count > 0);
}

bool EventInput::may_be_late() const {
    for (std::size_t i = 0; i < gensteps.size(); ++i) {
        if (site(i).start.late != 0) return true;
    }
    return photons != nullptr;
}

double EventInput::time_origin() const {
    constexpr std::uint64_t kPhotonsSeen = 4096;
    double earliest = HUGE_VAL;
    if (photons) {
        std::vector<InputPhoton> first(min(photons->size(), kPhotonsSeen));
        photons->read(0, first);
        for (const InputPhoton& photon : first) earliest = min(earliest, photon.late_start);
    }
    for (std::size_t i = 0; i < gensteps.size() && !photons; ++i) earliest = min(earliest, site(i).start.late);
    return std::isfinite(earliest) ? std::floor(earliest) : 0;
}

GenstepSite site_of(const Genstep& genstep) {
    switch (genstep.code) {
        case Gencode::torch: return {StartTime::at(genstep.as<Torch>().time)};
        case Gencode::carrier: return {StartTime::at(genstep.as<Carrier>().photon.time)};
        case Gencode::light_source: return {StartTime::at(genstep.as<SourceGenstep>().time)};
        case Gencode::cerenkov:
        case Gencode::cerenkov_modified:
        case Gencode::scintillation:
        case Gencode::scintillation_r4695: return {StartTime::at(genstep.as<CerenkovStep>().step.time)};
        default: return {};
    }
}

EventInput input_from(std::shared_ptr<const PhotonReader> photons) {
    // The body is the transform already applied to the photons: here the identity.
    constexpr float kBody[20] = {0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    EventInput input;
    input.add(make_genstep(Gencode::input_photon, 0, kBody), photons->size());
    input.photons = std::move(photons);
    return input;
}

EventInput input_from(std::vector<InputPhoton> photons, std::string name) {
    return input_from(std::make_shared<PhotonList>(std::move(photons), std::move(name)));
}

}  // namespace lucerna
