#include "detector.hpp"

#include <G4OpticalPhoton.hh>
#include <G4ProcessManager.hh>
#include <G4TransportationManager.hh>
#include <G4VPVParameterisation.hh>
#include <G4VSensitiveDetector.hh>
#include <cstdlib>

#include "properties.hpp"
#include "refusal.hpp"
#include "write_gdml.hpp"

namespace lucerna::geant4 {
namespace {

namespace fs = std::filesystem;
using Volumes = std::vector<const G4LogicalVolume*>;

/// Geant4 has no limit, and one that Lucerna found by trials would depend on which events came first.
constexpr double kStepLimit = 4e6;

class TemporaryFolder {
public:
    TemporaryFolder() : path_(fs::temp_directory_path() / "lucerna-XXXXXX") {
        if (mkdtemp(path_.data()) == nullptr)
            throw Refusal("no folder can be made in " + fs::temp_directory_path().native() + "; set TMPDIR");
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }
    fs::path path() const { return path_; }

private:
    std::string path_;
};

void check_copies(G4VPhysicalVolume& placement) {
    G4VPVParameterisation* rule = placement.GetParameterisation();
    for (int copy = 0; rule != nullptr && copy < placement.GetMultiplicity(); ++copy) {
        const G4LogicalVolume& volume = *placement.GetLogicalVolume();
        const G4Material* material = rule->IsNested() ? nullptr : rule->ComputeMaterial(copy, &placement);
        if (!rule->IsNested() && (material == nullptr || material == volume.GetMaterial()) &&
            rule->ComputeSolid(copy, &placement) == volume.GetSolid())
            continue;
        throw Refusal("the copies of " + placement.GetName() +
                      " differ in material or solid, which GDML cannot hold; place them one by one");
    }
}

void add_volumes(const G4LogicalVolume& volume, std::set<const G4LogicalVolume*>& seen, Volumes& all) {
    if (!seen.insert(&volume).second) return;
    all.push_back(&volume);
    for (std::size_t i = 0; i < volume.GetNoDaughters(); ++i) {
        check_copies(*volume.GetDaughter(i));
        add_volumes(*volume.GetDaughter(i)->GetLogicalVolume(), seen, all);
    }
}

bool has_table(const G4Material& material, const char* name) {
    return material.GetMaterialPropertiesTable() != nullptr &&
           material.GetMaterialPropertiesTable()->GetProperty(name) != nullptr;
}

/// Unless the user says otherwise, those that light can enter, that make none, and that do not detect by a surface.
/// Geant4 takes over there, so a wrong guess costs only time.
void choose_entry_volumes(const Volumes& volumes, const Choices& choices, Detector& detector) {
    std::set<std::string> by_surface, names, noted;
    for (const SensorInfo& sensor : detector.simulation->sensors()) by_surface.insert(sensor.volume);
    for (const G4LogicalVolume* volume : volumes) {
        const G4VSensitiveDetector* sensitive = volume->GetSensitiveDetector();
        if (sensitive == nullptr) continue;
        names.insert({sensitive->GetName(), sensitive->GetFullPathName()});
        const bool has_surface = by_surface.contains(written_name(*volume)),
                   is_clear = has_table(*volume->GetMaterial(), "RINDEX");
        bool on_entry = is_clear && !has_surface && !has_table(*volume->GetMaterial(), "SCINTILLATIONCOMPONENT1");
        for (const G4String& name : {sensitive->GetName(), sensitive->GetFullPathName()})
            on_entry = choices.on_entry.contains(name) ? choices.on_entry.at(name) : on_entry;
        on_entry = on_entry && volume != volumes.front();
        if (on_entry) detector.entry_volumes.insert(volume);
        const std::string way =
            on_entry      ? " gets the photons that come to it from outside, but not those that are made within it"
            : has_surface ? " gets the photons that its surface detects"
            : is_clear    ? " gets no optical photons; if it detects them as they enter, give /lucerna/detectOnEntry"
                          : "";
        if (!way.empty() && noted.insert(sensitive->GetName() + way).second)
            detector.notes.push_back(sensitive->GetName() + way);
    }
    for (const auto& [name, unused] : choices.on_entry) {
        if (!names.contains(name))
            throw Refusal("no volume has the sensitive detector '" + name + "'; /hits/list names them");
    }
}

void note_what_is_left_out(Detector& detector) {
    const std::set<std::string> known{
        "Transportation", "CoupledTransportation", "OpAbsorption", "OpRayleigh", "OpMieHG", "OpBoundary", "OpWLS",
        "OpWLS2",         "Scintillation"};
    const G4ProcessVector& processes = *G4OpticalPhoton::Definition()->GetProcessManager()->GetProcessList();
    for (int i = 0; i < int(processes.size()); ++i) {
        if (!known.contains(processes[i]->GetProcessName()))
            detector.notes.push_back("the process " + processes[i]->GetProcessName() +
                                     " does not act on offloaded photons");
    }
    if (G4TransportationManager::GetTransportationManager()->GetNoWorlds() > 1)
        detector.notes.emplace_back("offloaded photons do not see the parallel worlds");
    detector.notes.emplace_back(
        "user actions see only the last step of each detected photon, so they cannot count, kill or follow the others");
}

}  // namespace

Detector load_detector(const Choices& choices) {
    const G4VPhysicalVolume* world =
        G4TransportationManager::GetTransportationManager()->GetNavigatorForTracking()->GetWorldVolume();
    Volumes volumes;
    std::set<const G4LogicalVolume*> seen;
    add_volumes(*world->GetLogicalVolume(), seen, volumes);

    const TemporaryFolder folder;
    const fs::path file = folder.path() / "detector.gdml";
    const std::string gdml = write_gdml(*world, file);
    Setup setup = Setup::open(file);
    take_properties(setup, gdml, folder.path());
    setup.set("sensors.rule", "efficiency");
    setup.set("run.save", "hitlocal");
    setup.set("run.max_bounce", kStepLimit);
    for (const std::string& assignment : choices.assignments) {
        const std::size_t equals = assignment.find('=');
        if (equals == std::string::npos)
            throw Refusal("/lucerna/set " + assignment + ": write KEY=VALUE, such as run.backend=cpu");
        setup.set(assignment.substr(0, equals), assignment.substr(equals + 1));
    }

    Detector detector{Simulation(setup)};
    choose_entry_volumes(volumes, choices, detector);
    std::string entry_names;
    std::map<std::string, const G4Material*> named;
    for (const G4LogicalVolume* volume : volumes) {
        if (detector.entry_volumes.contains(volume))
            entry_names += (entry_names.empty() ? "" : ",") + written_name(*volume);
        const G4Material* material = volume->GetMaterial();
        const G4Material* namesake = named.try_emplace(material->GetName(), material).first->second;
        if (namesake->GetMaterialPropertiesTable() != material->GetMaterialPropertiesTable())
            throw Refusal("two materials are named " + material->GetName() + "; give each its own name");
        detector.materials[material] = detector.simulation->material_index(written_name(material->GetName(), material));
    }
    if (!entry_names.empty()) {
        setup.set("sensors.group.volumes", '"' + entry_names + '"');
        detector.simulation->update(setup);
    }
    for (const SensorInfo& sensor : detector.simulation->sensors()) detector.sensors.emplace(sensor.id, sensor);
    if (detector.sensors.empty())
        detector.notes.emplace_back(
            "nothing detects light: no surface has an EFFICIENCY, and no sensitive volume takes photons on entry");
    for (const std::string& warning : detector.simulation->warnings()) detector.notes.push_back(warning);
    note_what_is_left_out(detector);
    return detector;
}

}  // namespace lucerna::geant4
