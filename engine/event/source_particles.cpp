#include "event/source_particles.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace lucerna {
namespace {

struct Species {
    std::array<std::string_view, 4> names;
    Particle particle;
};

constexpr std::array<Species, 7> kSpecies{{{{"e-", "e+", "electron", "positron"}, {0.510999, 1}},
                                           {{"mu-", "mu+", "muon"}, {105.6584, 1}},
                                           {{"pi+", "pi-", "pion"}, {139.5704, 1}},
                                           {{"kaon+", "kaon-", "kaon"}, {493.677, 1}},
                                           {{"proton", "anti_proton"}, {938.2721, 1}},
                                           {{"deuteron"}, {1875.613, 1}},
                                           {{"alpha"}, {3727.379, 2}}}};

}  // namespace

std::optional<Particle> find_particle(std::string_view name) {
    const std::string word = lower_case(trim(name));
    for (const Species& species : kSpecies) {
        if (!word.empty() && std::ranges::count(species.names, word) > 0) return species.particle;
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
