#pragma once

#include <G4OpBoundaryProcess.hh>
#include <functional>

#include "offload.hpp"

namespace lucerna::geant4 {

/// Geant4's boundary process, which can also take a photon that Lucerna has brought to a sensor through its last step.
/// That step is a real one, so the program's detectors and actions get Geant4's own touchables.
class LastStep final : public G4OpBoundaryProcess {
public:
    explicit LastStep(const Offload& offload);

    /// The next track starts this far before its arrival. It passes unbent to there, and is then detected; or if it
    /// has come to a volume that detects on entry, Geant4 goes on with it.
    void expect(const Arrival& arrival, double distance);
    /// Returns whether it got there.
    bool finish_track();

    /// For a comparison: these are called for Geant4's own photons, as they start and as they first reach a sensor.
    std::function<void(G4Track&)> on_start;
    std::function<void(double time)> on_arrival;

    void StartTracking(G4Track* track) override;
    G4VParticleChange* PostStepDoIt(const G4Track& track, const G4Step& step) override;
    G4OpBoundaryProcessStatus GetStatus() const override { return status_; }
    void SetInvokeSD(G4bool invokes) override { invokes_ = invokes; }

private:
    bool enters_sensor(const G4Step& step) const;
    G4VParticleChange* act_as_usual(const G4Track& track, const G4Step& step);

    const Offload& offload_;
    bool invokes_, base_invokes_;
    G4OpBoundaryProcessStatus status_ = Undefined;
    bool is_expected_ = false, on_entry_ = false, is_counted_ = false;
    double distance_ = 0;
};

}  // namespace lucerna::geant4
