// The light of the event that one thread has in hand: it is gathered, run, and given back to Geant4.
#pragma once

#include <G4VStateDependent.hh>
#include <G4VTrackingManager.hh>

#include <unordered_set>

#include "last_step.hpp"

class G4Cerenkov;
class G4Scintillation;

namespace lucerna::geant4 {

/// One for each thread. Geant4's state manager owns it.
class EventLight final : public G4VStateDependent, G4VTrackingManager {
public:
    EventLight(std::shared_ptr<Offload> offload, LastStep& last_step);

    /// The processes whose photons it takes over during a run.
    void adopt(G4Cerenkov* cerenkov, G4Scintillation* scintillation);
    /// Whether the light of that process is to be gathered now.
    bool gathers(const G4VProcess* process) const { return gathered_.contains(process); }
    const Detector& detector() const { return offload_->detector(); }

    /// `parent` makes it by `process`. Returns whether Geant4 has to be handed a marker, so that it calls FlushEvent().
    bool add(Emission emission, const G4Track& parent, const G4VProcess* process);

    G4bool Notify(G4ApplicationState next) override;

private:
    /// What the track of a hit takes from where its light came from.
    struct Origin {
        int track, parent;  ///< the track is 0 unless the photon was one already
        const G4VProcess* process;
        double weight;
    };

    void HandOverOneTrack(G4Track* track) override;
    void FlushEvent() override;

    void take_over();
    void give_back();
    void end_event();
    void add_photon(const G4Track& track);
    void deliver(const Arrival& arrival, const Origin& origin);

    std::shared_ptr<Offload> offload_;
    LastStep& last_step_;
    std::set<G4Cerenkov*> cerenkovs_;
    std::set<G4Scintillation*> scintillations_;
    bool has_taken_over_ = false;
    int marked_track_ = 0;  ///< each track that shines gets a marker, since one may be killed with its secondaries
    std::set<const G4VProcess*> gathered_;

    std::vector<Emission> emissions_;
    std::vector<Origin> origins_;
    int tracks_made_ = 0;
    Tally geant4_hits_;
    std::unordered_set<int> photons_;  ///< the tracks of Geant4's own, in a comparison
};

}  // namespace lucerna::geant4
