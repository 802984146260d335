#include <G4Cerenkov.hh>
#include <G4OpticalPhoton.hh>
#include <G4ProcessManager.hh>
#include <G4QuasiOpticalPhoton.hh>
#include <G4Scintillation.hh>
#include <typeinfo>

#include "collector.hpp"
#include "lucerna/geant4.hpp"

namespace lucerna {
namespace {

template <class Process>
Process* process_of(const G4ProcessManager& manager) {
    const G4ProcessVector& all = *manager.GetProcessList();
    for (int i = 0; i < int(all.size()); ++i) {
        if (auto* found = dynamic_cast<Process*>(all[i])) return found;
    }
    return nullptr;
}

}  // namespace

OffloadPhysics::OffloadPhysics() : G4VPhysicsConstructor("Lucerna"), offload_(std::make_shared<geant4::Offload>()) {}

OffloadPhysics::~OffloadPhysics() = default;

void OffloadPhysics::ConstructParticle() { G4QuasiOpticalPhoton::Definition(); }

/// Light of any other process is made by Geant4, and comes to Lucerna photon by photon.
void OffloadPhysics::ConstructProcess() {
    G4ProcessManager& optical = *G4OpticalPhoton::Definition()->GetProcessManager();
    auto* const boundary = process_of<G4OpBoundaryProcess>(optical);
    if (boundary == nullptr)
        return geant4::fail("optical photons have no OpBoundary; register OffloadPhysics after G4OpticalPhysics");
    if (typeid(*boundary) != typeid(G4OpBoundaryProcess))
        return geant4::fail("the program has a boundary process of its own, which Lucerna cannot follow");
    optical.RemoveProcess(boundary);
    auto* const last_step = new geant4::LastStep(*offload_);
    // In G4OpticalPhysics, scintillation acts after the boundary, and gives a photon back the speed of the medium it
    // left.
    optical.AddDiscreteProcess(last_step, ordLast);
    auto* const light = new geant4::EventLight(offload_, *last_step);

    auto* const particles = GetParticleIterator();
    for (particles->reset(); (*particles)();) {
        G4ProcessManager& manager = *particles->value()->GetProcessManager();
        auto* const cerenkov = process_of<G4Cerenkov>(manager);
        auto* const scintillation = process_of<G4Scintillation>(manager);
        if (&manager == &optical || (cerenkov == nullptr && scintillation == nullptr)) continue;
        light->adopt(cerenkov, scintillation);
        manager.AddProcess(new geant4::Collector(*light, cerenkov, scintillation),
                           scintillation != nullptr ? ordLast : ordInActive, ordInActive, ordLast);
    }
}

}  // namespace lucerna
