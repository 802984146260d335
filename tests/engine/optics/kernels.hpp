// Kernels that carry the optical processes to a backend.
#pragma once

#include "optics/boundary.hpp"
#include "optics/bulk.hpp"

namespace lucerna::test {

/// One photon, before and after an interaction.
struct Trial {
    Light light;
    Vec3 normal;
    Flag flag;
    float time;
    float next_draw;  ///< shows how many draws the interaction took
};

template <bool FullPhysics>
struct MeetBoundary {
    OpticsView optics;
    Boundary boundary;  ///< each trial brings its own normal
    Span<Trial> trials;

    LUCERNA_HD void operator()(std::size_t i) const {
        Random random(11, 0, i);
        Trial trial = trials[i];
        Boundary here = boundary;
        here.normal = trial.normal;
        trial.flag = interact_at_boundary<FullPhysics>(optics, here, trial.light, random);
        trial.next_draw = random.uniform();
        trials[i] = trial;
    }
};

template <bool FullPhysics>
struct EndFlight {
    OpticsView optics;
    std::uint32_t material;
    Span<Trial> trials;

    LUCERNA_HD void operator()(std::size_t i) const {
        Random random(12, 0, i);
        Trial trial = trials[i];
        const Medium medium = optics.medium(material, trial.light.energy_ev());
        BulkOutcome outcome;
        trial.flag = interact_in_bulk<FullPhysics>(optics, material, medium, trial.light, outcome, random);
        trial.time += outcome.delay;
        trial.next_draw = random.uniform();
        trials[i] = trial;
    }
};

struct LookUpMedia {
    OpticsView optics;
    std::uint32_t material;
    Span<const float> energies;
    Span<Medium> media;

    LUCERNA_HD void operator()(std::size_t i) const { media[i] = optics.medium(material, energies[i]); }
};

struct Scintillate {
    OpticsView optics;
    std::uint32_t material, component;
    Span<float> energies;

    LUCERNA_HD void operator()(std::size_t i) const {
        Random random(13, 0, i);
        const Spectrum spectrum = optics.scintillation_spectrum(material, component);
        energies[i] = spectrum.empty() ? 0 : sample_energy(spectrum, random);
    }
};

}  // namespace lucerna::test
