// Which volumes detect light, and their ids.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "gdml/detector.hpp"
#include "geometry/geometry.hpp"
#include "scene/sensor_numbers.hpp"

namespace lucerna {

/// Volumes that detect photons as they enter, with a probability that depends on energy.
struct SensorGroup {
    std::string volumes;           ///< globs on the names of volumes or placements, with commas between
    std::vector<double> energies;  ///< eV, ascending; empty for a constant
    std::vector<double> efficiencies;

    bool operator==(const SensorGroup&) const = default;
};

struct SensorSettings {
    std::string rule = "auto";  ///< "auto", "efficiency", "tagged", or globs as in a group
    std::vector<SensorGroup> groups;

    bool operator==(const SensorSettings&) const = default;
};

/// The photocathodes of a PMT model. Under Geant4's rule they are sensors, whatever EFFICIENCY their surfaces have.
struct ModelledSensors {
    std::vector<bool> surfaces;             ///< by surface; may be empty
    std::vector<std::uint32_t> placements;  ///< those that the surfaces enclose
};

struct Sensor {
    SensorId id;
    std::uint32_t volume;
    std::vector<std::uint32_t> path;  ///< placements, from the world down
    Affine pose;                      ///< to world coordinates
    DVec3 position;                   ///< its origin; or its centre, if the origin lies outside its box
};

class Sensors {
public:
    enum class Rule { efficiency, tagged, named };

    /// How a placement detects: not at all, by its optical surface, or on entry. Groups count up from `first_group`.
    enum Role : std::uint32_t { none, by_surface, on_entry, first_group };

    /// Throws InputError if a glob matches nothing.
    Sensors(const Detector& detector, const Geometry& geometry, const SensorSettings& settings,
            const ModelledSensors& modelled = {});

    Rule rule() const { return rule_; }
    /// Whether the file lists its detectors, and has an EFFICIENCY elsewhere too, which gives no hits.
    bool only_listed() const { return only_listed_; }
    /// In tree order. A sensor's place here is its row in the tallies.
    const std::vector<Sensor>& list() const { return list_; }
    const Sensor& operator[](SensorRow row) const { return list_[row]; }
    std::uint32_t role(std::uint32_t placement) const { return roles_[placement]; }
    /// How many sensors come before a placement within its mother. Summed down a path, they give a sensor's row.
    std::uint32_t before(std::uint32_t placement) const { return before_[placement]; }

    /// One line for the user: how many were found and by which rule; or, with none, what might be chosen.
    const std::string& description() const { return description_; }

private:
    void enumerate(const Detector& detector, const Geometry& geometry);
    void assign_ids(const Detector& detector);

    Rule rule_ = Rule::efficiency;
    bool only_listed_ = false;
    std::vector<std::uint32_t> roles_, before_;
    std::vector<Sensor> list_;
    std::string description_;
};

/// Such as "/pWater/pPMT:17/pInner", with the copy numbers that are not 0.
std::string path_name(const Detector& detector, std::span<const std::uint32_t> path);

/// Whether its EFFICIENCY is above zero anywhere.
bool has_efficiency(const OpticalSurface& surface);

}  // namespace lucerna
