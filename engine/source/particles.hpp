// The particles that a track or a deposit may be.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace lucerna {

struct Particle {
    double mass_mev;
    int charge;  ///< in units of e
    int pdg_code;
};

/// By Geant4's name or a plain one, such as "pi+" or "pion", in any letter case.
std::optional<Particle> find_particle(std::string_view name);
std::vector<std::string> particle_names();
/// In units of e. A particle that is not known counts as charged.
int charge_of(int pdg_code);
/// In MeV, of one of those or of any nucleus.
std::optional<double> mass_of(int pdg_code);

}  // namespace lucerna
