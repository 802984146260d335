// An ordinary Geant4 program, with two lines added for Lucerna. Run it as: tile surface|action|entry MACRO
#include <G4EmStandardPhysics.hh>
#include <G4MuonMinus.hh>
#include <G4OpticalParameters.hh>
#include <G4OpticalPhysics.hh>
#include <G4ParticleGun.hh>
#include <G4RunManagerFactory.hh>
#include <G4UImanager.hh>
#include <G4VModularPhysicsList.hh>
#include <G4VUserActionInitialization.hh>
#include <G4VUserPrimaryGeneratorAction.hh>
#include <lucerna/geant4.hpp>

#include "detector.hpp"

namespace {

class Gun final : public G4VUserPrimaryGeneratorAction {
public:
    Gun() : gun_(G4MuonMinus::Definition()) {
        gun_.SetParticleEnergy(1 * GeV);
        gun_.SetParticlePosition({5.03 * m, 0, 50});
        gun_.SetParticleMomentumDirection({0, 0, -1});
    }
    void GeneratePrimaries(G4Event* event) override { gun_.GeneratePrimaryVertex(event); }

private:
    G4ParticleGun gun_;
};

class Actions final : public G4VUserActionInitialization {
public:
    explicit Actions(Way way) : way_(way) {}
    void Build() const override {
        SetUserAction(new Gun);
        if (way_ == Way::action) SetUserAction(new Detections);
    }

private:
    Way way_;
};

}  // namespace

int main(int argc, char** argv) {
    const std::map<std::string, Way> ways{{"surface", Way::surface}, {"action", Way::action}, {"entry", Way::entry}};
    if (argc != 3 || !ways.contains(argv[1])) {
        G4cerr << "usage: tile surface|action|entry MACRO" << G4endl;
        return 2;
    }
    const Way way = ways.at(argv[1]);
    const std::unique_ptr<G4RunManager> manager(G4RunManagerFactory::CreateRunManager());
    auto* const physics = new G4VModularPhysicsList;
    physics->RegisterPhysics(new G4EmStandardPhysics);
    physics->RegisterPhysics(new G4OpticalPhysics);
    physics->RegisterPhysics(new lucerna::OffloadPhysics);
    G4OpticalParameters::Instance()->SetBoundaryInvokeSD(way == Way::surface);
    manager->SetUserInitialization(physics);
    manager->SetUserInitialization(new Tile(way));
    manager->SetUserInitialization(new Actions(way));
    return G4UImanager::GetUIpointer()->ApplyCommand(G4String("/control/execute ") + argv[2]) == 0 ? 0 : 1;
}
