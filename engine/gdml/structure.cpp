#include "gdml/structure.hpp"

#include "gdml/cells.hpp"
#include "gdml/defines.hpp"
#include "gdml/limits.hpp"
#include "gdml/materials.hpp"
#include "gdml/modules.hpp"
#include "gdml/surfaces.hpp"

namespace lucerna::gdml {
namespace {

/// What a <physvol> places, and where.
Assembly::Part read_part(const Element& physvol) {
    Assembly::Part part{kNone, false};
    Transform transform;
    physvol.for_each_child([&](const Element& child) {
        if (child.tag() == "volumeref") {
            const Definition* assembly = find_named(child.module().assemblies, child.name("ref"));
            part.is_assembly = assembly != nullptr;
            part.index = (part.is_assembly ? *assembly : child.look_up(child.reader().volumes, "volume")).get();
        } else if (child.tag() == "file") {
            part = {read_module(child), false};
        } else if (!transform.read(child)) {
            child.fail_unknown(
                {"volumeref", "file", "position", "positionref", "rotation", "rotationref", "scale", "scaleref"});
        }
    });
    if (part.index == kNone) physvol.warn("there is no volumeref or file, so nothing is placed, as in Geant4");
    for (int axis = 0; axis < 3; ++axis) {
        double& factor = transform.scale[axis];
        // Geant4's writer gives a rotation that is not quite orthogonal a scale near 1, which its reader ignores.
        if (std::fabs(std::fabs(factor) - 1) > 1e-2) {
            physvol.reject("a placement's scale may only be 1 or -1, not {:g}; use a scaledSolid", factor);
        }
        factor = std::copysign(1.0, factor);
    }
    part.pose = transform.placement_pose();
    return part;
}

/// Places the parts of `assembly`, which is `top` or lies within it, with Geant4's names and copy numbers.
void imprint(Reader& reader, std::uint32_t top, std::uint32_t assembly, const Affine& pose, std::size_t copy_base,
             Daughters& daughters) {
    const std::size_t first_copy = (copy_base == 0 ? daughters.size() : copy_base) + 1;
    int& imprints = ++reader.assemblies[top].imprints;
    const std::vector<Assembly::Part>& parts = reader.assemblies[assembly].parts;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const Assembly::Part& part = parts[i];
        if (part.is_assembly) {
            imprint(reader, top, part.index, pose * part.pose, 100 * i + copy_base, daughters);
            continue;
        }
        const std::string& volume = reader.detector.volumes[part.index].name;
        daughters.add({fmt::format("av_{}_impr_{}_{}_pv_{}", top + 1, imprints, volume, i), part.index,
                       std::int32_t(first_copy + i), pose * part.pose});
    }
}

std::string placement_name(const Element& physvol, const Volume& volume) {
    const std::string_view written = physvol.text("name");
    if (written.empty()) return volume.name + "_PV";
    try {
        return physvol.module().evaluator.solve_brackets(written);  // even outside a loop
    } catch (const ExpressionError&) {
        return physvol.name();
    }
}

void place(const Element& physvol, Daughters& daughters) {
    Reader& reader = physvol.reader();
    const int copy = physvol.integer("copynumber");
    const Assembly::Part part = read_part(physvol);
    if (part.is_assembly) {
        daughters.check_room(reader.assemblies[part.index].size);
        imprint(reader, part.index, part.index, part.pose, 0, daughters);
    } else if (part.index != kNone) {
        daughters.add({placement_name(physvol, reader.detector.volumes[part.index]), part.index, copy, part.pose});
    }
}

/// The last child with that tag, which may follow the placements that depend on it.
Element required_child(const Element& volume, const char* tag) {
    const XmlNode* const last = volume.node().child(tag);
    if (last == nullptr) volume.reject("the <{}> is missing; add it", tag);
    return {volume.module(), *last};
}

std::uint32_t build_volume(const Element& element) {
    Reader& reader = element.reader();
    Volume volume{.name = element.name(), .origin = element.origin()};
    volume.solid = required_child(element, "solidref").look_up(reader.solids, "solid").get();
    volume.material = find_material(required_child(element, "materialref"));

    Daughters daughters(reader, volume.origin);
    VolumeFacts facts{kNone};
    int contents = 0;
    element.for_each_child([&](const Element& child) {
        const std::string_view tag = child.tag();
        if (tag == "physvol") {
            place(child, daughters);
        } else if (tag == "replicavol" || tag == "divisionvol") {
            facts.slicing = tag == "replicavol" ? read_replica(child) : read_division(child);
            place_slices(reader, volume.solid, *facts.slicing, daughters);
        } else if (tag == "paramvol") {
            place_parameterised(child, daughters);
        } else if (tag == "auxiliary") {
            return volume.auxiliaries.push_back(read_auxiliary(child));
        } else if (tag == "solidref" || tag == "materialref" || tag == "colorref") {
            return child.skip();
        } else {
            return child.warn_unknown();
        }
        ++contents;
    });
    if (contents > 1) facts.slicing.reset();
    return daughters.finish(std::move(volume), std::move(facts));
}

std::uint32_t build_assembly(const Element& element) {
    Reader& reader = element.reader();
    Assembly assembly;
    // Not for_each_child(), which would unroll the loops that Geant4 passes over here.
    for (const XmlNode* node = element.node().first_child; node != nullptr; node = node->next_sibling) {
        const Element child(element.module(), *node);
        if (child.tag() != "physvol") {
            child.warn("Geant4 reads only <physvol> in an assembly, so this is ignored");
            continue;
        }
        const Assembly::Part part = read_part(child);
        if (part.index == kNone) continue;
        assembly.parts.push_back(part);
        assembly.size += 1 + (part.is_assembly ? reader.assemblies[part.index].size : 0);
        if (part.is_assembly) assembly.depth = max(assembly.depth, reader.assemblies[part.index].depth + 1);
    }
    if (assembly.depth > kMaxNesting || assembly.size > kMaxPlacements) {
        element.reject("it passes the limit of {} levels or {} parts; use volumes", kMaxNesting, kMaxPlacements);
    }
    reader.assemblies.push_back(std::move(assembly));
    return std::uint32_t(reader.assemblies.size() - 1);
}

void define(const Element& element, NameMap<Definition>& names, std::uint32_t (*build)(const Element&)) {
    const std::string name = element.name();
    Definition definition;
    try {
        definition.index = build(element);
    } catch (const Unusable& fault) {
        definition.fault = fault.what();
        element.reader().warnings.add("unusable", [&] { return definition.fault + "; the world does not use it"; });
    }
    element.define(names, "volume", name, std::move(definition));
}

}  // namespace

void read_structure(const Element& section) {
    section.for_each_child([](const Element& element) {
        const std::string_view tag = element.tag();
        if (tag == "volume") {
            define(element, element.reader().volumes, build_volume);
        } else if (tag == "assembly") {
            define(element, element.module().assemblies, build_assembly);
        } else if (tag == "skinsurface") {
            read_skin_surface(element);
        } else if (tag == "bordersurface") {
            read_border_surface(element);
        } else {
            element.fail_unknown({"volume", "assembly", "skinsurface", "bordersurface"});
        }
    });
}

Auxiliary read_auxiliary(const Element& element) {
    Auxiliary auxiliary{std::string(element.text("auxtype")), std::string(element.text("auxvalue")),
                        std::string(element.text("auxunit"))};
    element.skip();
    element.for_each("auxiliary", [&](const Element& child) { auxiliary.children.push_back(read_auxiliary(child)); });
    return auxiliary;
}

}  // namespace lucerna::gdml
