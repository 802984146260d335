// Lucerna within a Geant4 program. docs/geant4.md describes it.
#pragma once

#include <G4VPhysicsConstructor.hh>
#include <memory>

namespace lucerna {
namespace geant4 {
class Offload;
}

/// Sends the optical photons to Lucerna, and their hits to the program's own sensitive detectors. Register it after
/// G4OpticalPhysics.
class OffloadPhysics final : public G4VPhysicsConstructor {
public:
    OffloadPhysics();
    ~OffloadPhysics() override;

    void ConstructParticle() override;
    void ConstructProcess() override;

private:
    std::shared_ptr<geant4::Offload> offload_;
};

}  // namespace lucerna
