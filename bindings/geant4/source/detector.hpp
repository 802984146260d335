// The live detector of a Geant4 program, as a Lucerna simulation.
#pragma once

#include <map>
#include <set>

#include "lucerna/lucerna.hpp"

class G4LogicalVolume;
class G4Material;

namespace lucerna::geant4 {

/// What the macro commands have asked for.
struct Choices {
    std::vector<std::string> assignments;
    std::map<std::string, bool> on_entry;  ///< by the name of a sensitive detector, where the user has said
};

struct Detector {
    std::optional<Simulation> simulation;
    std::map<const G4Material*, std::uint32_t> materials;
    std::map<std::int32_t, SensorInfo> sensors;
    /// Photons that come to these go back to Geant4.
    std::set<const G4LogicalVolume*> entry_volumes;
    std::vector<std::string> notes;  ///< of whatever will differ from Geant4 alone
};

/// Only on the master, with the geometry closed. Throws Refusal or Error for what cannot be offloaded.
Detector load_detector(const Choices& choices);

}  // namespace lucerna::geant4
