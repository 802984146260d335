#include "last_step.hpp"

#include <G4LogicalBorderSurface.hh>
#include <G4LogicalSkinSurface.hh>
#include <G4OpticalParameters.hh>
#include <G4VSensitiveDetector.hh>

#include <utility>

namespace lucerna::geant4 {
namespace {

/// Rounding moves a grazing photon's arrival along its path. A boundary outside these multiples of the expected
/// distance is not that of the hit.
constexpr double kNearest = 0.1, kFurthest = 100;

/// By Geant4's order of borders and skins.
bool meets_efficiency(const G4Step& step) {
    const G4VPhysicalVolume *from = step.GetPreStepPoint()->GetPhysicalVolume(),
                            *to = step.GetPostStepPoint()->GetPhysicalVolume();
    const G4LogicalSurface* surface = G4LogicalBorderSurface::GetSurface(from, to);
    const bool is_inward = to->GetMotherLogical() == from->GetLogicalVolume();
    for (const G4VPhysicalVolume* side : {is_inward ? to : from, is_inward ? from : to}) {
        if (surface == nullptr) surface = G4LogicalSkinSurface::GetSurface(side->GetLogicalVolume());
    }
    const auto* optical =
        surface != nullptr ? dynamic_cast<const G4OpticalSurface*>(surface->GetSurfaceProperty()) : nullptr;
    const G4MaterialPropertiesTable* table = optical != nullptr ? optical->GetMaterialPropertiesTable() : nullptr;
    const G4MaterialPropertyVector* efficiency = table != nullptr ? table->GetProperty(kEFFICIENCY) : nullptr;
    return efficiency != nullptr && efficiency->Value(step.GetTrack()->GetTotalEnergy()) > 0;
}

void call_detector(const G4Step& step) {
    G4Step with_deposit = step;
    with_deposit.AddTotalEnergyDeposit(step.GetTrack()->GetTotalEnergy());
    if (G4VSensitiveDetector* detector = step.GetPostStepPoint()->GetSensitiveDetector()) detector->Hit(&with_deposit);
}

}  // namespace

LastStep::LastStep(const Offload& offload)
    : offload_(offload), invokes_(G4OpticalParameters::Instance()->GetBoundaryInvokeSD()), base_invokes_(invokes_) {}

void LastStep::expect(const Arrival& arrival, double distance) {
    is_expected_ = true;
    on_entry_ = arrival.on_entry;
    distance_ = distance;
}

bool LastStep::finish_track() {
    status_ = Undefined;  // some stepping actions read it for every particle
    return !std::exchange(is_expected_, false);
}

void LastStep::StartTracking(G4Track* track) {
    G4OpBoundaryProcess::StartTracking(track);
    if (track->GetCurrentStepNumber() > 0) return;
    is_counted_ = false;
    if (on_start) on_start(*track);
}

bool LastStep::enters_sensor(const G4Step& step) const {
    const G4VTouchable &from = *step.GetPreStepPoint()->GetTouchable(), &to = *step.GetPostStepPoint()->GetTouchable();
    const int extra = to.GetHistoryDepth() - from.GetHistoryDepth();
    for (int up = 0; up < to.GetHistoryDepth(); ++up) {
        if (!offload_.detector().entry_volumes.contains(to.GetVolume(up)->GetLogicalVolume())) continue;
        const int level = up - extra;
        if (level < 0 || from.GetVolume(level) != to.GetVolume(up) ||
            from.GetReplicaNumber(level) != to.GetReplicaNumber(up))
            return true;
    }
    return false;
}

G4VParticleChange* LastStep::act_as_usual(const G4Track& track, const G4Step& step) {
    G4VParticleChange* const change = G4OpBoundaryProcess::PostStepDoIt(track, step);
    status_ = G4OpBoundaryProcess::GetStatus();
    // The base class keeps the choice that it was made with.
    if (status_ == Detection && invokes_ && !base_invokes_) call_detector(step);
    if (!on_arrival || is_counted_ || status_ == NotAtBoundary || status_ == StepTooSmall ||
        step.GetPostStepPoint()->GetPhysicalVolume() == nullptr)
        return change;
    is_counted_ = status_ == Detection || enters_sensor(step);
    if (is_counted_) on_arrival(step.GetPostStepPoint()->GetGlobalTime());
    return change;
}

G4VParticleChange* LastStep::PostStepDoIt(const G4Track& track, const G4Step& step) {
    if (!is_expected_) return act_as_usual(track, step);
    const double flown = track.GetTrackLength() + step.GetStepLength();  // the track's does not have this step yet
    const bool at_boundary = step.GetPostStepPoint()->GetStepStatus() == fGeomBoundary;
    const bool is_there = at_boundary && flown > kNearest * distance_ && flown < kFurthest * distance_ &&
                          (on_entry_ ? enters_sensor(step) : meets_efficiency(step));
    is_expected_ = !is_there;
    if (is_there && on_entry_) return act_as_usual(track, step);
    aParticleChange.Initialize(track);
    status_ = is_there ? Detection : at_boundary ? Transmission : NotAtBoundary;
    if (is_there || flown >= kFurthest * distance_) aParticleChange.ProposeTrackStatus(fStopAndKill);
    if (is_there) aParticleChange.ProposeLocalEnergyDeposit(track.GetTotalEnergy());
    if (is_there && invokes_) call_detector(step);
    return &aParticleChange;
}

}  // namespace lucerna::geant4
