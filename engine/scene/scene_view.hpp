// What a photon meets: the geometry, the optics, and the tables that join them.
#pragma once

#include "geometry/navigator.hpp"
#include "optics/light.hpp"
#include "optics/tables.hpp"
#include "pmt/cathode.hpp"
#include "scene/sensor_numbers.hpp"

namespace lucerna {

struct alignas(8) VolumeOptics {
    std::uint32_t material;
    std::uint32_t skin;  ///< a surface, or kNone
};

struct alignas(16) PlacementOptics {
    std::uint32_t first_border, border_count;  ///< the borders that lead out of it
    std::uint32_t entry_surface;               ///< of a sensor that detects photons as they enter; else kNone
    std::uint32_t boundary;                    ///< Opticks' index of its materials and surfaces, outside and in
    std::uint32_t sensors_before;
    std::uint32_t is_sensor;
    std::uint32_t first_cell;  ///< the placement that stands for it in a border
};

/// A placement's borders are sorted by `to`.
struct Border {
    std::uint32_t to, surface;
};

/// The innermost sensor that holds a point.
struct SensorPlace {
    SensorRow row = kNoSensor;
    std::uint32_t depth = 0;  ///< how many placements lead to it
};

/// What lies between the two sides of a boundary.
struct Interface {
    std::uint32_t surface;   ///< or kNone
    std::uint32_t boundary;  ///< of the placement entered, or else the one left; as in PhotonState::boundary()
    bool into_sensor;
    bool detects_on_entry;
    bool detects;  ///< otherwise the surface only absorbs what it would detect

    LUCERNA_HD Flag screen(Flag flag) const { return flag == Flag::detect && !detects ? Flag::surface_absorb : flag; }
    /// Whether a photon is beyond it after this. One that ends on a sensor is credited to it.
    LUCERNA_HD bool lets_in(Flag flag) const { return flag == Flag::transmit || (is_final(flag) && into_sensor); }
};

/// Where a surface's EFFICIENCY gives hits. Elsewhere it only absorbs.
enum class Detecting : std::uint32_t { nowhere, on_sensors, everywhere };

struct SceneView {
    GeometryView geometry;
    OpticsView optics;
    Span<const VolumeOptics> volumes;
    Span<const PlacementOptics> placements;  ///< the world's first, so that kNone + 1 finds it
    Span<const Border> borders;
    Span<const SensorId> sensor_ids;
    Detecting surfaces_detect;
    CathodeView cathodes;

    LUCERNA_HD const PlacementOptics& placement(std::uint32_t index) const {
        return placements[std::uint32_t(index + 1)];
    }

    LUCERNA_HD std::uint32_t border(std::uint32_t from, std::uint32_t to) const {
        const PlacementOptics& leaving = placement(from);
        std::uint32_t low = leaving.first_border, high = low + leaving.border_count;
        if (low < high) to = placement(to).first_cell;
        while (low < high) {
            const std::uint32_t middle = (low + high) / 2;
            if (borders[middle].to == to) return borders[middle].surface;
            if (borders[middle].to < to) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return kNone;
    }

    /// Geant4's order: the border; else a skin, the daughter's first if a direct daughter is entered and otherwise
    /// that of the volume left. A sensor that detects on entry comes before them all.
    template <bool ComplexSolids>
    LUCERNA_HD Interface interface(const Navigator<ComplexSolids>& near, PathView path, const Beyond& far) const {
        const std::uint32_t from = near.placement(), to = near.placement(far);
        const bool inward = far.entered > 0;
        Interface found{kNone, (inward ? 1U << 31 : 0) | placement(inward ? to : from).boundary << 16};
        LUCERNA_ROLLED
        for (std::uint32_t i = 0; i < far.entered; ++i) {
            const PlacementOptics& entered = placement(path.entered[i]);
            found.into_sensor = found.into_sensor || entered.is_sensor != 0;
            if (entered.entry_surface != kNone) found.surface = entered.entry_surface;
        }
        found.detects_on_entry = found.surface != kNone;
        found.detects =
            surfaces_detect == Detecting::everywhere || found.detects_on_entry ||
            (surfaces_detect == Detecting::on_sensors && (found.into_sensor || placement(from).is_sensor != 0));
        if (found.surface == kNone) found.surface = border(from, to);
        if (found.surface == kNone) {
            const std::uint32_t near_skin = volumes[near.volume].skin, far_skin = volumes[far.volume].skin;
            const bool into_daughter = far.kept == near.depth && far.entered == 1;
            found.surface = (into_daughter && far_skin != kNone) || near_skin == kNone ? far_skin : near_skin;
        }
        return found;
    }

    LUCERNA_HD SensorPlace sensor_at(PathView path, std::uint32_t depth) const {
        SensorPlace found;
        LUCERNA_ROLLED
        for (std::uint32_t level = 0, row = 0; level < depth; ++level) {
            const PlacementOptics& step = placement(path.placements[level]);
            row += step.sensors_before;
            if (step.is_sensor != 0) found = {SensorRow(row++), level + 1};
        }
        return found;
    }

    LUCERNA_HD SensorIdentity identity(SensorPlace sensor) const {
        return sensor.row == kNoSensor ? kNoIdentity : identity_of(sensor_ids[sensor.row]);
    }
};

}  // namespace lucerna
