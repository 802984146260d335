#include "event_light.hpp"

#include <G4Cerenkov.hh>
#include <G4EventManager.hh>
#include <G4OpProcessSubType.hh>
#include <G4OpticalPhoton.hh>
#include <G4PhysicalConstants.hh>
#include <G4ProcessManager.hh>
#include <G4QuasiOpticalPhoton.hh>
#include <G4Scintillation.hh>
#include <G4StateManager.hh>
#include <G4SystemOfUnits.hh>
#include <G4TrackingManager.hh>

#include <utility>

namespace lucerna::geant4 {
namespace {

/// Far above the numbers that Geant4 gives its own tracks.
constexpr int kFirstTrack = 1 << 30;
/// A track starts before its arrival by a micrometre, or by this fraction of the size at which its place was rounded.
constexpr double kLeastLead = 1 * um, kLeadFraction = 1e-4;
constexpr double kEnergyTimesWavelength = h_Planck * c_light;
constexpr std::uint32_t kReemitted = 1U << 4;

template <class Number>
G4ThreeVector vector_of(const std::array<Number, 3>& parts) {
    return {parts[0], parts[1], parts[2]};
}

/// While it lives, a photon is neither absorbed nor scattered: Lucerna has drawn that for its last step too.
class ClearMedia {
public:
    ClearMedia() {
        const G4ProcessVector& all = *manager_.GetProcessList();
        for (int i = 0; i < int(all.size()); ++i) {
            if (all[i]->GetProcessType() == fOptical && all[i]->GetProcessSubType() != fOpBoundary &&
                manager_.GetProcessActivation(all[i]))
                stopped_.push_back(all[i]);
        }
        for (G4VProcess* process : stopped_) manager_.SetProcessActivation(process, false);
    }
    ClearMedia(const ClearMedia&) = delete;
    ClearMedia& operator=(const ClearMedia&) = delete;
    ~ClearMedia() {
        for (G4VProcess* process : stopped_) manager_.SetProcessActivation(process, true);
    }

private:
    G4ProcessManager& manager_ = *G4OpticalPhoton::Definition()->GetProcessManager();
    std::vector<G4VProcess*> stopped_;
};

}  // namespace

EventLight::EventLight(std::shared_ptr<Offload> offload, LastStep& last_step)
    : offload_(std::move(offload)), last_step_(last_step) {}

void EventLight::adopt(G4Cerenkov* cerenkov, G4Scintillation* scintillation) {
    if (cerenkov != nullptr) cerenkovs_.insert(cerenkov);
    if (scintillation != nullptr) scintillations_.insert(scintillation);
}

G4bool EventLight::Notify(G4ApplicationState next) {
    const G4ApplicationState now = G4StateManager::GetStateManager()->GetCurrentState();
    if (now == G4State_Idle && next == G4State_GeomClosed && G4Threading::IsMasterThread()) offload_->begin_run();
    // Not sooner: until then, a change to a process would also change Geant4's shared parameters.
    if (next == G4State_EventProc && !has_taken_over_ && offload_->mode() != Mode::off) take_over();
    if (now == G4State_EventProc && has_taken_over_) end_event();
    if (now == G4State_GeomClosed && next == G4State_Idle) {
        if (has_taken_over_) give_back();
        if (G4Threading::IsMasterThread()) offload_->end_run();
    }
    return true;
}

void EventLight::take_over() {
    has_taken_over_ = true;
    const bool compares = offload_->mode() == Mode::compare;
    // A process that stacks no photons makes no light in Geant4 alone either.
    const auto take = [&](auto* process) {
        if (process->GetStackPhotons()) gathered_.insert(process);
        if (!compares) process->SetStackPhotons(false);
    };
    std::ranges::for_each(cerenkovs_, take);
    std::ranges::for_each(scintillations_, take);
    if (!compares) {
        G4OpticalPhoton::Definition()->SetTrackingManager(this);
        return G4QuasiOpticalPhoton::Definition()->SetTrackingManager(this);
    }
    last_step_.on_arrival = [this](double time) { geant4_hits_.add(time); };
    last_step_.on_start = [this](G4Track& track) {
        const G4VProcess* creator = track.GetCreatorProcess();
        // Geant4 lets the few eV of an absorbed photon scintillate, which would spoil the comparison.
        if (gathers(creator) && photons_.contains(track.GetParentID())) return track.SetTrackStatus(fStopAndKill);
        photons_.insert(track.GetTrackID());
        if (!gathers(creator) && (creator == nullptr || creator->GetProcessType() != fOptical)) add_photon(track);
    };
}

void EventLight::give_back() {
    has_taken_over_ = false;
    const auto restore = [&](auto* process) { process->SetStackPhotons(gathers(process)); };
    std::ranges::for_each(cerenkovs_, restore);
    std::ranges::for_each(scintillations_, restore);
    gathered_.clear();
    G4OpticalPhoton::Definition()->SetTrackingManager(nullptr);
    G4QuasiOpticalPhoton::Definition()->SetTrackingManager(nullptr);
    last_step_.on_arrival = nullptr;
    last_step_.on_start = nullptr;
}

void EventLight::end_event() {
    if (offload_->mode() == Mode::compare && !emissions_.empty()) {
        Tally ours;
        for (const Arrival& arrival : offload_->run(std::move(emissions_))) ours.add(arrival.hit.time);
        offload_->add_comparison(ours, geant4_hits_);
    } else if (!emissions_.empty() && !G4EventManager::GetEventManager()->GetConstCurrentEvent()->IsAborted()) {
        fail(
            "the event's light was lost, since each G4QuasiOpticalPhoton that stands for it was killed or postponed; "
            "let that particle pass the stacking action, use fStopAndKill in place of fKillTrackAndSecondaries, and "
            "abort events through the run manager");
    }
    emissions_.clear();
    origins_.clear();
    geant4_hits_ = {};
    photons_.clear();
    tracks_made_ = 0;
    marked_track_ = 0;
}

bool EventLight::add(Emission emission, const G4Track& parent, const G4VProcess* process) {
    emission.track = std::uint32_t(origins_.size());
    emissions_.push_back(emission);
    origins_.push_back({0, parent.GetTrackID(), process, parent.GetWeight()});
    return offload_->mode() == Mode::on && std::exchange(marked_track_, parent.GetTrackID()) != parent.GetTrackID();
}

void EventLight::add_photon(const G4Track& track) {
    const auto parts = [](const G4ThreeVector& vector) { return std::array{vector.x(), vector.y(), vector.z()}; };
    emissions_.push_back({.kind = Emission::Kind::photon,
                          .count = 1,
                          .track = std::uint32_t(origins_.size()),
                          .position = parts(track.GetPosition()),
                          .displacement = parts(track.GetMomentumDirection()),
                          .time = track.GetGlobalTime(),
                          .polarisation = parts(track.GetPolarization()),
                          .wavelength = kEnergyTimesWavelength / track.GetTotalEnergy() / nm});
    origins_.push_back({track.GetTrackID(), track.GetParentID(), track.GetCreatorProcess(), track.GetWeight()});
}

void EventLight::HandOverOneTrack(G4Track* track) {
    if (track->GetDefinition() == G4OpticalPhoton::Definition()) add_photon(*track);
    delete track;
}

void EventLight::FlushEvent() {
    marked_track_ = 0;
    const std::vector<Origin> origins = std::exchange(origins_, {});
    std::vector<Emission> emissions = std::exchange(emissions_, {});
    if (emissions.empty() || G4EventManager::GetEventManager()->GetConstCurrentEvent()->IsAborted()) return;
    const std::vector<Arrival> arrivals = offload_->run(std::move(emissions));
    for (const bool on_entry : {false, true}) {
        std::optional<ClearMedia> clear;
        if (!on_entry) clear.emplace();
        for (const Arrival& arrival : arrivals) {
            if (arrival.on_entry == on_entry) deliver(arrival, origins[arrival.hit.track]);
        }
    }
}

void EventLight::deliver(const Arrival& arrival, const Origin& origin) {
    const Hit& hit = arrival.hit;
    const G4ThreeVector direction = vector_of(hit.direction).unit();
    auto* const photon =
        new G4DynamicParticle(G4OpticalPhoton::Definition(), direction, kEnergyTimesWavelength / (hit.wavelength * nm));
    photon->SetPolarization(vector_of(hit.polarisation).perpPart(direction).unit());
    const double lead = std::max(kLeastLead, kLeadFraction * arrival.reach);
    const auto track =
        std::make_unique<G4Track>(photon, hit.time - lead / c_light, arrival.position - lead * direction);
    const bool is_shifted = (hit.flags & kReemitted) != 0, is_same = origin.track != 0 && !is_shifted;
    track->SetTrackID(is_same ? origin.track : kFirstTrack + tracks_made_++);
    track->SetParentID(origin.track != 0 && is_shifted ? origin.track : origin.parent);
    track->SetCreatorProcess(is_shifted ? G4OpticalPhoton::Definition()->GetProcessManager()->GetProcess("OpWLS")
                                        : origin.process);
    track->SetWeight(origin.weight);

    G4EventManager& events = *G4EventManager::GetEventManager();
    G4TrackingManager& tracking = *events.GetTrackingManager();
    last_step_.expect(arrival, lead);
    do {
        tracking.ProcessOneTrack(track.get());
        delete tracking.GimmeTrajectory();
        events.StackTracks(tracking.GimmeSecondaries());
    } while (track->GetTrackStatus() == fSuspend);
    if (!last_step_.finish_track()) offload_->add_missed(1);
}

}  // namespace lucerna::geant4
