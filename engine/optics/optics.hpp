// Compiles a detector's optical properties into the tables that kernels read.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/arena.hpp"
#include "gdml/detector.hpp"
#include "optics/tables.hpp"

namespace lucerna {

/// Geant4 takes a scintillator's yield either from one constant, or from a light curve for each kind of particle.
enum class ScintillationMode { automatic, plain, by_particle };

/// The processes that a kernel has, each level with those before it.
enum class Physics {
    basic,     ///< smooth surfaces, absorption and Rayleigh scattering
    full,      ///< rough surfaces, wavelength shifting, Mie scattering and the PMT model
    extended,  ///< measured, dichroic and coated surfaces, and shifters that emit a Poisson number of photons
};

struct OpticsOptions {
    bool reemission = false;             ///< by REEMISSIONPROB, as in Opticks; stock Geant4 has none
    bool exponential_wls_delay = false;  ///< otherwise exactly WLSTIMECONSTANT, which is Geant4's default
    bool scintillation_rise = false;     ///< use SCINTILLATIONRISETIME, which Geant4 by default does not
    ScintillationMode scintillation = ScintillationMode::automatic;
    std::filesystem::path real_surface_data;  ///< empty to look in the usual places

    bool operator==(const OpticsOptions&) const = default;
};

/// Gives the table that $G4DICHROICDATA names to each dichroic surface that has none. Throws InputError.
void give_default_filter(Detector& detector);

class Optics {
public:
    /// Tables are loaded only for the surfaces in use; with no list, all are. Throws InputError for a property that is
    /// not a table of numbers, and for a surface that cannot be modelled.
    Optics(const Detector& detector, OpticsOptions options, const std::vector<bool>& surfaces_in_use = {});

    const Arena& arena() const { return arena_; }
    /// `base` is the start of a copy of the arena, on the host or a device.
    OpticsView view(const std::byte* base) const;

    /// The least that the materials and surfaces in use need. Every level from there on gives the same results.
    Physics physics_needed(const std::vector<bool>& materials_in_use, const std::vector<bool>& surfaces_in_use) const;

    /// What a user should hear of a material or surface that is in use, each as "file:line: what, and what is done".
    const std::vector<std::string>& material_notes(std::size_t material) const { return materials_[material].notes; }
    const std::vector<std::string>& surface_notes(std::size_t surface) const { return surfaces_[surface].notes; }

private:
    struct Summary {
        Physics physics;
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
    Table<std::uint32_t> surface_words_;
};

}  // namespace lucerna
