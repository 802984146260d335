// What the parts of the reader share while a detector is read.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "core/error.hpp"
#include "gdml/detector.hpp"
#include "gdml/document.hpp"
#include "gdml/evaluator.hpp"

namespace lucerna::gdml {

/// A solid or volume that cannot be built. It stops the load only if the world needs it.
class Unusable : public InputError {
public:
    using InputError::InputError;
};

/// What a name stands for: an index into the detector, or the reason why there is none.
struct Definition {
    std::uint32_t index = kNone;
    std::string origin;
    std::string fault;

    std::uint32_t get() const {
        if (index == kNone) throw Unusable("{}", fault);
        return index;
    }
};

/// What a solid was written as, where that decides how it is divided.
enum class Form { other, box, trd, para, tube, cone, polycone, polyhedra };

struct SolidFacts {
    Form form = Form::other;
    int depth = 0;  ///< of booleans
    std::size_t leaves = 1;
};

enum class Axis { x, y, z, rho, phi };

/// A replicavol or a divisionvol.
struct Slicing {
    bool division;
    Axis axis;
    int number;
    double width, offset;
    std::uint32_t volume;
    std::uint32_t physvol;  ///< see Reader::physvol_of
    std::string name, origin;
};

struct VolumeFacts {
    std::uint32_t original;  ///< the volume that a cell copies; otherwise itself
    int depth = 0;
    /// If that is all it holds. A cell with another solid is sliced anew.
    std::optional<Slicing> slicing;
};

struct Assembly {
    struct Part {
        std::uint32_t index;
        bool is_assembly;
        Affine pose;
    };
    std::vector<Part> parts;
    std::size_t size = 0;  ///< parts at all depths
    int depth = 0, imprints = 0;
};

struct NamedBorder {
    std::string name, from, to, origin;
    std::uint32_t surface;
};

struct Setup {
    std::string name, world, origin;
};

/// Shared by all the files of a detector, as Geant4's stores are: of two things with one name, the first counts.
struct Reader {
    Detector detector;
    Warnings warnings;
    std::span<const Replacement> replacements;
    NameMap<Definition> materials, surfaces, solids, volumes;
    std::vector<SolidFacts> solid_facts;    ///< beside detector.solids
    std::vector<VolumeFacts> volume_facts;  ///< beside detector.volumes
    std::vector<Assembly> assemblies;

    /// Beside detector.placements: a number for each of Geant4's physical volumes, which the cells of one share.
    std::vector<std::uint32_t> physvol_of;
    std::uint32_t physvol_count = 0;
    std::vector<SkinSurface> skins;
    std::vector<NamedBorder> borders;

    std::map<std::filesystem::path, std::vector<Setup>> modules;  ///< those already read
    std::vector<std::filesystem::path> open_files;
    std::size_t loop_elements = 0, cell_shapes = 0;
    int nesting = 0;
};

/// One file: the main one or a module. Its definitions are its own.
struct Module {
    Reader& reader;
    std::filesystem::path file;
    const Document& document;
    Evaluator evaluator;
    NameMap<DVec3> positions, rotations, scales;
    NameMap<Definition> assemblies;
    std::vector<Setup> setups;
    std::vector<std::size_t> defines;  ///< its own, among those of the detector
    std::size_t loop_turns = 0;        ///< the product over the loops that are open; 0 outside them
};

}  // namespace lucerna::gdml
