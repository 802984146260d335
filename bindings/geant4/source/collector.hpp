#pragma once

#include <G4ParticleChange.hh>
#include <G4VRestDiscreteProcess.hh>

#include "event_light.hpp"

namespace lucerna::geant4 {

/// Comes after a particle's Cerenkov and scintillation processes in each step, and gathers the light that they have
/// counted but not made.
class Collector final : public G4VRestDiscreteProcess {
public:
    /// Either process may be null.
    Collector(EventLight& light, G4Cerenkov* cerenkov, G4Scintillation* scintillation);

    G4double GetMeanFreePath(const G4Track& track, G4double previous, G4ForceCondition* condition) override;
    G4double GetMeanLifeTime(const G4Track& track, G4ForceCondition* condition) override;
    G4VParticleChange* PostStepDoIt(const G4Track& track, const G4Step& step) override;
    G4VParticleChange* AtRestDoIt(const G4Track& track, const G4Step& step) override;

private:
    bool is_on(const G4Track& track, G4VProcess* process) const;
    Emission emission_of(Emission::Kind kind, const G4Step& step) const;
    void gather_cerenkov(const G4Track& track, const G4Step& step);
    void gather_scintillation(const G4Track& track, const G4Step& step);
    void add(const Emission& emission, const G4Track& track, const G4VProcess* process);

    EventLight& light_;
    G4Cerenkov* cerenkov_;
    G4Scintillation* scintillation_;
};

}  // namespace lucerna::geant4
