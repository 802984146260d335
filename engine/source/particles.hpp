// The charged particles that a track may be.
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

}  // namespace lucerna
