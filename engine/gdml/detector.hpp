// A detector as its file describes it: plain records in double, joined by indices. Names are UTF-8, as written, with
// any pointer suffix still on. An `origin` is "file:line", for messages.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/span.hpp"
#include "gdml/shapes.hpp"

namespace lucerna {

/// An optical property: a curve against photon energy, or a constant. Values are in Geant4's units (mm, ns, MeV).
struct Property {
    std::string name;
    std::vector<double> energies;  ///< eV, in Geant4's order: ascending, perhaps with repeats. Empty for a constant.
    std::vector<double> values;    ///< one for each energy, or the constant
    std::string origin;

    bool is_constant() const { return energies.empty(); }
    /// Linear in energy, and constant beyond the ends.
    double at(double energy_ev) const;
};

/// The span of a RINDEX that is a constant, and so has none of its own: 800 to 200 nm.
inline constexpr double kLowestUsual = kHc / 800, kHighestUsual = kHc / 200;

/// In the file's order, which matters for GROUPVEL. Of two with one name, the later counts.
using Properties = std::vector<Property>;

/// The last property of that name, or null.
const Property* find_property(const Properties& properties, std::string_view name);

struct Material {
    std::string name;
    double density_g_cm3 = 0;
    double temperature_k = 293.15;
    Properties properties;
    std::string origin;
};

/// What a dichroic filter passes.
struct FilterTable {
    std::vector<double> wavelengths, angles;  ///< nm and degrees, both rising
    std::vector<double> transmittances;       ///< fractions: for each angle, a row over the wavelengths

    bool operator==(const FilterTable&) const = default;
};

struct OpticalSurface {
    enum class Model { glisur, unified, lut, davis, dichroic };
    enum class Finish {
        polished,
        polished_front_painted,
        polished_back_painted,
        ground,
        ground_front_painted,
        ground_back_painted,
        look_up_table,  ///< any of the finishes that Geant4 numbers from 6
    };
    enum class Type { metal, dielectric, lut, lut_davis, dichroic, firsov, x_ray, coated };

    std::string name;
    Model model = Model::glisur;
    Finish finish = Finish::polished;
    Type type = Type::dielectric;
    double value = 0;  ///< the polish for glisur, sigma alpha for unified
    Properties properties;
    std::string origin;
    std::uint32_t measured_finish = 0;  ///< which look_up_table it is, by Geant4's number
    FilterTable filter;                 ///< GDML cannot hold it, so it comes from the setup or the environment
};

struct SkinSurface {
    std::string name;
    std::uint32_t surface, volume;
};

/// Acts on photons that leave one placement and enter the other. The first of some cells stands for them all, and kNone
/// for the world.
struct BorderSurface {
    std::string name;
    std::uint32_t surface, from_placement, to_placement;
};

struct Solid {
    std::string name;
    Shape shape;
    std::string origin;
};

struct Auxiliary {
    std::string type, value, unit;
    std::vector<Auxiliary> children;
};

/// A volume put in a mother. Assemblies, replicas, divisions and parameterisations have all become these.
struct Placement {
    std::string name;
    std::uint32_t volume;
    std::int32_t copy = 0;
    Affine pose;  ///< to the mother's coordinates; a rotation, perhaps with a reflection
    /// Of a cell that is not the first of its replica, division or parameterisation, in a detector with borders.
    std::uint32_t first_cell = kNone;
};

/// A logical volume. The cells of a replica, division or parameterisation are volumes named after the one they copy,
/// with a solid of their own and the same range of placements.
struct Volume {
    std::string name;
    std::uint32_t solid, material;
    std::uint32_t first_placement = 0, placement_count = 0;
    std::vector<Auxiliary> auxiliaries;
    std::string origin;
};

/// A constant, variable, quantity or expression of the file.
struct Define {
    std::string name;
    double value;          ///< in `unit`
    std::string unit;      ///< of a quantity, as written; else empty, for Geant4's units
    std::string written;   ///< its value as the file gives it
    bool is_used = false;  ///< whether anything in the file refers to it
    bool is_replaced = false;
};

/// A value to be read in place of that of a Define.
struct Replacement {
    std::string name;
    std::optional<double> number;  ///< in the unit that the file gives it
    std::string expression;        ///< without a number; in Geant4's units
    std::string origin;

    /// Where it came from does not count.
    bool operator==(const Replacement& other) const {
        return name == other.name && number == other.number && expression == other.expression;
    }
};

struct Detector {
    std::string file;
    std::vector<Material> materials;
    std::vector<OpticalSurface> surfaces;
    std::vector<Solid> solids;
    std::vector<Volume> volumes;  ///< daughters come before their mothers; some may not be in the world
    std::vector<Placement> placements;
    std::vector<SkinSurface> skins;      ///< at most one for a volume: the one that Geant4 would use
    std::vector<BorderSurface> borders;  ///< likewise, at most one for an ordered pair
    std::map<std::uint32_t, std::vector<std::uint32_t>> cells;  ///< each first_cell, with all that it stands for
    std::vector<Auxiliary> user_info;
    std::vector<Define> defines;  ///< in the order of the file, without those within loops
    std::uint32_t world = 0;
    /// What was read in a way that its author may not have meant, each as "file:line: what, and the remedy".
    std::vector<std::string> warnings;
};

/// Whether a volume's material has a refractive index. A detector that is made only to be probed has no materials.
bool is_clear(const Detector& detector, std::uint32_t volume);

/// The placement that stands for this one in a border, and all the placements that one there stands for.
std::uint32_t first_cell_of(const Detector& detector, std::uint32_t placement);
std::vector<std::uint32_t> cells_of(const Detector& detector, std::uint32_t first);

/// A name as Geant4 shows it: without its pointer suffix, from the first "0x" on.
std::string_view display_name(std::string_view name);

}  // namespace lucerna
