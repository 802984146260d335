// The three ways in which Geant4 programs detect light. None of this knows of Lucerna.
#pragma once

#include <G4EventManager.hh>
#include <G4OpBoundaryProcess.hh>
#include <G4OpticalPhoton.hh>
#include <G4ProcessManager.hh>
#include <G4SystemOfUnits.hh>
#include <G4UserSteppingAction.hh>
#include <G4VSensitiveDetector.hh>
#include <fstream>
#include <mutex>

enum class Way { surface, action, entry };

/// Adds a row to hits.csv. `point` is in the sensor.
inline void write_hit(const G4Track& track, const G4StepPoint& point) {
    static std::mutex mutex;
    static std::ofstream file = [] {
        std::ofstream opened("hits.csv");
        opened << "event,sensor,time,energy,x,y,z,parent,process\n";
        return opened;
    }();
    const G4VTouchable& touchable = *point.GetTouchable();
    const G4ThreeVector local = touchable.GetHistory()->GetTopTransform().TransformPoint(point.GetPosition());
    const std::scoped_lock lock(mutex);
    file << G4EventManager::GetEventManager()->GetConstCurrentEvent()->GetEventID() << ','
         << touchable.GetReplicaNumber(1) << ',' << point.GetGlobalTime() / ns << ',' << track.GetTotalEnergy() / eV
         << ',' << local.x() << ',' << local.y() << ',' << local.z() << ',' << track.GetParentID() << ','
         << (track.GetCreatorProcess() != nullptr ? track.GetCreatorProcess()->GetProcessName() : "primary") << '\n';
}

class Sensors final : public G4VSensitiveDetector {
public:
    explicit Sensors(Way way) : G4VSensitiveDetector("sensors"), way_(way) {}

    G4bool ProcessHits(G4Step* step, G4TouchableHistory* /*history*/) override {
        G4Track& track = *step->GetTrack();
        if (track.GetDefinition() != G4OpticalPhoton::Definition()) return false;
        if (way_ == Way::surface && step->GetTotalEnergyDeposit() > 0) write_hit(track, *step->GetPostStepPoint());
        if (way_ == Way::entry) {
            if (track.GetCurrentStepNumber() > 1) write_hit(track, *step->GetPreStepPoint());
            track.SetTrackStatus(fStopAndKill);
        }
        return true;
    }

private:
    Way way_;
};

class Detections final : public G4UserSteppingAction {
public:
    void UserSteppingAction(const G4Step* step) override {
        if (step->GetTrack()->GetDefinition() != G4OpticalPhoton::Definition() ||
            step->GetPostStepPoint()->GetStepStatus() != fGeomBoundary)
            return;
        if (boundary_ == nullptr)
            boundary_ = dynamic_cast<G4OpBoundaryProcess*>(
                G4OpticalPhoton::Definition()->GetProcessManager()->GetProcess("OpBoundary"));
        if (boundary_->GetStatus() == Detection) write_hit(*step->GetTrack(), *step->GetPostStepPoint());
    }

private:
    const G4OpBoundaryProcess* boundary_ = nullptr;
};
