#include "collector.hpp"

#include <G4Cerenkov.hh>
#include <G4ProcessManager.hh>
#include <G4QuasiOpticalPhoton.hh>
#include <G4Scintillation.hh>
#include <G4SystemOfUnits.hh>

namespace lucerna::geant4 {

Collector::Collector(EventLight& light, G4Cerenkov* cerenkov, G4Scintillation* scintillation)
    : G4VRestDiscreteProcess("LucernaCollector", fUserDefined),
      light_(light),
      cerenkov_(cerenkov),
      scintillation_(scintillation) {}

G4double Collector::GetMeanFreePath(const G4Track& /*track*/, G4double /*previous*/, G4ForceCondition* condition) {
    *condition = StronglyForced;
    return DBL_MAX;
}

G4double Collector::GetMeanLifeTime(const G4Track& /*track*/, G4ForceCondition* condition) {
    *condition = Forced;
    return DBL_MAX;
}

/// One that is switched off keeps its last count.
bool Collector::is_on(const G4Track& track, G4VProcess* process) const {
    return light_.gathers(process) && track.GetDefinition()->GetProcessManager()->GetProcessActivation(process);
}

G4VParticleChange* Collector::PostStepDoIt(const G4Track& track, const G4Step& step) {
    aParticleChange.Initialize(track);
    if (cerenkov_ != nullptr && cerenkov_->GetNumPhotons() > 0 && is_on(track, cerenkov_)) gather_cerenkov(track, step);
    gather_scintillation(track, step);
    return &aParticleChange;
}

G4VParticleChange* Collector::AtRestDoIt(const G4Track& track, const G4Step& step) {
    aParticleChange.Initialize(track);
    gather_scintillation(track, step);
    return &aParticleChange;
}

Emission Collector::emission_of(Emission::Kind kind, const G4Step& step) const {
    const G4StepPoint& start = *step.GetPreStepPoint();
    const G4ThreeVector place = start.GetPosition(), along = step.GetDeltaPosition();
    return {.kind = kind,
            .position = {place.x(), place.y(), place.z()},
            .displacement = {along.x(), along.y(), along.z()},
            .time = start.GetGlobalTime(),
            .material = light_.detector().materials.at(start.GetMaterial()),
            .length = step.GetStepLength(),
            .charge = step.GetTrack()->GetDefinition()->GetPDGCharge() / eplus,
            .start_speed = start.GetVelocity(),
            .end_speed = step.GetPostStepPoint()->GetVelocity()};
}

void Collector::gather_cerenkov(const G4Track& track, const G4Step& step) {
    Emission emission = emission_of(Emission::Kind::cerenkov, step);
    const G4Material* material = step.GetPreStepPoint()->GetMaterial();
    const G4MaterialPropertiesTable* table = material->GetMaterialPropertiesTable();
    G4MaterialPropertyVector* index = table != nullptr ? table->GetProperty(kRINDEX) : nullptr;
    if (index == nullptr || step.GetDeltaPosition().mag2() == 0) return;
    const auto yield_at = [&](const G4StepPoint* point) {
        return cerenkov_->GetAverageNumberOfPhotons(track.GetDefinition()->GetPDGCharge(), point->GetBeta(), material,
                                                    index);
    };
    emission.start_yield = yield_at(step.GetPreStepPoint());
    emission.end_yield = yield_at(step.GetPostStepPoint());
    emission.count = std::uint32_t(cerenkov_->GetNumPhotons());
    if (std::max(emission.start_yield, emission.end_yield) >= 1e-15) add(emission, track, cerenkov_);
}

/// The photons are shared among the components as Geant4 shares them, which with three loses a few.
void Collector::gather_scintillation(const G4Track& track, const G4Step& step) {
    if (scintillation_ == nullptr || scintillation_->GetNumPhotons() <= 0 || !is_on(track, scintillation_)) return;
    const G4MaterialPropertiesTable* table = step.GetPreStepPoint()->GetMaterial()->GetMaterialPropertiesTable();
    if (table == nullptr) return;
    constexpr std::array kSpectra{kSCINTILLATIONCOMPONENT1, kSCINTILLATIONCOMPONENT2, kSCINTILLATIONCOMPONENT3};
    const auto constants = [&](std::array<G4MaterialConstPropertyIndex, 3> names, double first) {
        std::array<double, 3> values{first, 0, 0};
        for (std::size_t k = 0; k < 3; ++k)
            values[k] = table->ConstPropertyExists(names[k]) ? table->GetConstProperty(names[k]) : values[k];
        return values;
    };
    auto shares = constants({kSCINTILLATIONYIELD1, kSCINTILLATIONYIELD2, kSCINTILLATIONYIELD3}, 1);
    auto decays = constants({kSCINTILLATIONTIMECONSTANT1, kSCINTILLATIONTIMECONSTANT2, kSCINTILLATIONTIMECONSTANT3}, 0);
    const auto rises = constants({kSCINTILLATIONRISETIME1, kSCINTILLATIONRISETIME2, kSCINTILLATIONRISETIME3}, 0);
    if (scintillation_->GetScintillationByParticleType())
        scintillation_->GetScintillationYieldByParticleType(track, step, shares[0], shares[1], shares[2], decays[0],
                                                            decays[1], decays[2]);
    const std::uint32_t components = table->GetProperty(kSpectra[2]) != nullptr   ? 3
                                     : table->GetProperty(kSpectra[1]) != nullptr ? 2
                                                                                  : 1;
    const auto photons = std::uint32_t(scintillation_->GetNumPhotons());
    Emission emission = emission_of(Emission::Kind::scintillation, step);
    for (std::uint32_t k = 0; k < components; ++k) {
        const bool takes_rest = k + 1 == components && components < 3;
        emission.count = takes_rest ? photons - emission.count
                                    : std::uint32_t(shares[k] / (shares[0] + shares[1] + shares[2]) * photons);
        emission.component = k + 1;
        emission.decay_time = decays[k];
        emission.rise_time = scintillation_->GetFiniteRiseTime() ? rises[k] : 0;
        if (emission.count > 0 && table->GetProperty(kSpectra[k]) != nullptr) add(emission, track, scintillation_);
    }
}

void Collector::add(const Emission& emission, const G4Track& track, const G4VProcess* process) {
    if (!light_.add(emission, track, process)) return;
    auto* const marker =
        new G4Track(new G4DynamicParticle(G4QuasiOpticalPhoton::Definition(), track.GetMomentumDirection(), 1 * eV),
                    track.GetGlobalTime(), track.GetPosition());
    marker->SetTouchableHandle(track.GetTouchableHandle());
    aParticleChange.SetNumberOfSecondaries(1);
    aParticleChange.AddSecondary(marker);
}

}  // namespace lucerna::geant4
