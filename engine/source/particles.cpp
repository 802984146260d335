#include "source/particles.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace lucerna {
namespace {

struct Species {
    std::array<std::string_view, 3> names;  ///< the particle, its antiparticle, and a plain name for the first
    Particle particle;
};

constexpr std::array<Species, 7> kSpecies{{{{"e-", "e+", "electron"}, {0.510999, -1, 11}},
                                           {{"mu-", "mu+", "muon"}, {105.6584, -1, 13}},
                                           {{"pi+", "pi-", "pion"}, {139.5704, 1, 211}},
                                           {{"kaon+", "kaon-", "kaon"}, {493.677, 1, 321}},
                                           {{"proton", "anti_proton"}, {938.2721, 1, 2212}},
                                           {{"deuteron"}, {1875.613, 1, 1000010020}},
                                           {{"alpha"}, {3727.379, 2, 1000020040}}}};

}  // namespace

std::optional<Particle> find_particle(std::string_view name) {
    const std::string word = lower_case(trim(name));
    for (const Species& species : kSpecies) {
        if (word.empty() || std::ranges::count(species.names, word) == 0) continue;
        const int sign = word == species.names[1] ? -1 : 1;
        return Particle{species.particle.mass_mev, sign * species.particle.charge, sign * species.particle.pdg_code};
    }
    return std::nullopt;
}

std::vector<std::string> particle_names() {
    std::vector<std::string> names;
    for (const Species& species : kSpecies) names.insert(names.end(), species.names.begin(), species.names.end());
    std::erase(names, "");
    return names;
}

}  // namespace lucerna
