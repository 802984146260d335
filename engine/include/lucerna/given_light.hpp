// Light that another program gives in memory, in place of a setup's own sources.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lucerna {

/// Photons whose number and material the other program has settled already.
struct Emission {
    enum class Kind { cerenkov, scintillation, photon };

    Kind kind;
    std::uint32_t event, count;
    std::uint32_t track;  ///< comes back in each of its hits
    std::array<double, 3> position;
    std::array<double, 3> displacement;  ///< along the step; or the direction of a photon
    double time;

    // Of a step.
    std::uint32_t material;  ///< from Simulation::material_index()
    double length, charge, start_speed, end_speed;
    double start_yield, end_yield;  ///< of Cerenkov light
    std::uint32_t component;        ///< of scintillation, from 1
    double decay_time, rise_time;

    // Of a photon.
    std::array<double, 3> polarisation;
    double wavelength;
};

/// Copies share their data. A run checks it against the detector, and throws InputError with the row at fault.
class GivenLight {
public:
    /// By the names of a step file's columns, in mm, ns and MeV. NaN is an empty cell.
    static GivenLight steps(std::map<std::string, std::vector<double>> columns);
    /// Opticks' rows of 96 bytes.
    static GivenLight gensteps(std::span<const std::byte> rows);
    /// Each is x, y, z, t, dx, dy, dz, one that is ignored, px, py, pz and the wavelength.
    static GivenLight photons(std::span<const std::array<double, 12>> rows);
    static GivenLight emissions(std::vector<Emission> emissions);

    // For Lucerna's own use.
    struct Plan;
    std::shared_ptr<const Plan> plan;
};

}  // namespace lucerna
