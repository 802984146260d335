// Compiles a detector's optical properties into the tables that kernels read.
#pragma once

#include <string>
#include <vector>

#include "core/arena.hpp"
#include "gdml/detector.hpp"
#include "optics/tables.hpp"

namespace lucerna {

struct OpticsOptions {
    bool reemission = false;             ///< by REEMISSIONPROB, as in Opticks; stock Geant4 has none
    bool exponential_wls_delay = false;  ///< otherwise exactly WLSTIMECONSTANT, which is Geant4's default
    bool scintillation_rise = false;     ///< use SCINTILLATIONRISETIME, which Geant4 by default does not

    bool operator==(const OpticsOptions&) const = default;
};

class Optics {
public:
    /// Throws InputError for a property that is not a table of numbers.
    Optics(const Detector& detector, const OpticsOptions& options);

    const Arena& arena() const { return arena_; }
    /// `base` is the start of a copy of the arena, on the host or a device.
    OpticsView view(const std::byte* base) const;

    /// Whether any material or surface in use needs the processes that `FullPhysics` compiles. If not, both forms
    /// agree.
    bool needs_full_physics(const std::vector<bool>& materials_in_use, const std::vector<bool>& surfaces_in_use) const;

    /// What a user should hear of a material or surface that is in use, each as "file:line: what, and what is done".
    const std::vector<std::string>& material_notes(std::size_t material) const { return materials_[material].notes; }
    const std::vector<std::string>& surface_notes(std::size_t surface) const { return surfaces_[surface].notes; }

private:
    struct Summary {
        bool needs_full_physics;
        std::vector<std::string> notes;
    };

    OpticsOptions options_;
    std::vector<Summary> materials_, surfaces_;
    Arena arena_;
    Table<std::uint32_t> bins_;
    Table<Segment> segments_;
    Table<Lines> extras_;
    Table<Grid> material_grids_;
    Table<MaterialRecord> material_records_;
    Table<SurfaceRecord> surface_records_;
    Table<SpectrumRange> components_;
    Table<SpectrumPoint> spectrum_points_;
};

}  // namespace lucerna
