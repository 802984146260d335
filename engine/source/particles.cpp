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

constexpr std::array<Species, 10> kSpecies{{{{"e-", "e+", "electron"}, {0.510999, -1, 11}},
                                            {{"mu-", "mu+", "muon"}, {105.6584, -1, 13}},
                                            {{"pi+", "pi-", "pion"}, {139.5704, 1, 211}},
                                            {{"kaon+", "kaon-", "kaon"}, {493.677, 1, 321}},
                                            {{"proton", "anti_proton"}, {938.2721, 1, 2212}},
                                            {{"deuteron"}, {1875.613, 1, 1000010020}},
                                            {{"triton"}, {2808.921, 1, 1000010030}},
                                            {{"neutron"}, {939.5654, 0, 2112}},
                                            {{"gamma"}, {0, 0, 22}},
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

int charge_of(int pdg_code) {
    constexpr std::array kNeutral{0, 12, 14, 16, 22, 111, 130, 221, 310, 311, 2112, 3122, 3212, 3322};
    const int code = std::abs(pdg_code), sign = pdg_code < 0 ? -1 : 1;
    if (code > 1'000'000'000) return sign * (code / 10'000 % 1000);
    return std::ranges::count(kNeutral, code) > 0 ? 0 : code == 11 || code == 13 || code == 15 ? -sign : sign;
}

std::optional<double> mass_of(int pdg_code) {
    constexpr double kAtomicMassUnit = 931.494;  // MeV
    for (const Species& species : kSpecies) {
        if (species.particle.pdg_code == std::abs(pdg_code)) return species.particle.mass_mev;
    }
    const int nucleons = pdg_code / 10 % 1000;
    return pdg_code > 1000000000 ? std::optional(kAtomicMassUnit * nucleons) : std::nullopt;
}

std::vector<std::string> particle_names() {
    std::vector<std::string> names;
    for (const Species& species : kSpecies) names.insert(names.end(), species.names.begin(), species.names.end());
    std::erase(names, "");
    return names;
}

}  // namespace lucerna
