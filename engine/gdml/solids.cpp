#include "gdml/solids.hpp"

#include "gdml/defines.hpp"
#include "gdml/dimensions.hpp"
#include "gdml/primitives.hpp"
#include "gdml/surfaces.hpp"
#include "gdml/tessellated.hpp"

namespace lucerna::gdml {
namespace {

using shapes::Boolean;

std::uint32_t find_solid(const Element& element, const char* attribute = "ref") {
    return element.look_up(element.reader().solids, "solid", attribute).get();
}

Boolean::Operand make_operand(const Element& element, std::uint32_t solid, const Transform& transform) {
    if (solid == kNone) element.fail("a reference to one of its solids is missing; add it");
    for (int axis = 0; axis < 3; ++axis) {
        const double factor = std::fabs(transform.scale[axis]);
        if (factor < 1e-9 || factor > 1e9) element.reject("a scale of {:g} is out of range", transform.scale[axis]);
    }
    return {solid, transform.solid_pose()};
}

Boolean read_boolean(const Element& element, Boolean::Operation operation) {
    std::uint32_t first = kNone, second = kNone;
    Transform first_transform, second_transform;
    element.for_each_child([&](const Element& child) {
        if (child.tag() == "first") {
            first = find_solid(child);
        } else if (child.tag() == "second") {
            second = find_solid(child);
        } else if (!second_transform.read(child) && !first_transform.read(child, "first")) {
            child.fail_unknown({"first", "second", "position", "positionref", "rotation", "rotationref",
                                "firstposition", "firstpositionref", "firstrotation", "firstrotationref"});
        }
    });
    return {operation,
            {make_operand(element, first, first_transform), make_operand(element, second, second_transform)}};
}

/// An element that holds one reference, under `reference_tag`, and a transform.
Boolean::Operand read_operand(const Element& element, const std::string& reference_tag) {
    std::uint32_t solid = kNone;
    Transform transform;
    element.for_each_child([&](const Element& child) {
        if (child.tag() == reference_tag) {
            solid = find_solid(child);
        } else if (!transform.read(child)) {
            child.fail_unknown(
                {reference_tag, "position", "positionref", "rotation", "rotationref", "scale", "scaleref"});
        }
    });
    return make_operand(element, solid, transform);
}

Boolean read_multi_union(const Element& element) {
    Boolean all{Boolean::Operation::unite};
    element.for_each_child([&](const Element& child) {
        if (child.tag() != "multiUnionNode") child.fail_unknown({"multiUnionNode"});
        all.operands.push_back(read_operand(child, "solid"));
    });
    if (all.operands.empty()) element.reject("it needs a multiUnionNode");
    return all;
}

Boolean read_reflected(const Element& element) {
    const Dimensions d(element);
    const Transform transform{{d.length("dx"), d.length("dy"), d.length("dz")},
                              {d.angle("rx"), d.angle("ry"), d.angle("rz")},
                              {element.number("sx", 1), element.number("sy", 1), element.number("sz", 1)}};
    Boolean::Operand operand = make_operand(element, find_solid(element, "solid"), transform);
    // Geant4 applies the map to points instead of to the solid. For a plain mirror that is the same.
    const Affine twice = operand.pose * operand.pose;
    const double from_identity = max(max_abs(twice.shift), 3 - twice.rows[0].x - twice.rows[1].y - twice.rows[2].z);
    if (from_identity > kTolerance) {
        element.warn(
            "this is not a plain mirror, and Geant4 applies its inverse, as is done here; move and turn the "
            "solid where it is placed instead");
    }
    operand.pose = operand.pose.inverse();
    return {Boolean::Operation::unite, {operand}};
}

Primitive read_shape(const Element& element) {
    const std::string_view tag = element.tag();
    if (tag == "union") return {read_boolean(element, Boolean::Operation::unite)};
    if (tag == "subtraction") return {read_boolean(element, Boolean::Operation::subtract)};
    if (tag == "intersection") return {read_boolean(element, Boolean::Operation::intersect)};
    if (tag == "multiUnion") return {read_multi_union(element)};
    if (tag == "scaledSolid") return {Boolean{Boolean::Operation::unite, {read_operand(element, "solidref")}}};
    if (tag == "reflectedSolid") return {read_reflected(element)};
    if (tag == "tessellated") return {read_tessellated(element)};
    if (std::optional<Primitive> primitive = read_primitive(element)) return std::move(*primitive);
    std::vector<std::string> known = primitive_tags();
    known.insert(known.end(), {"union", "subtraction", "intersection", "multiUnion", "scaledSolid", "reflectedSolid",
                               "tessellated", "opticalsurface"});
    element.fail_unknown(known);
}

void read_solid(const Element& element) {
    Reader& reader = element.reader();
    Definition definition;
    try {
        auto [shape, form] = read_shape(element);
        definition.index = add_solid(reader, {element.name(), std::move(shape), element.origin()}, form);
    } catch (const Unusable& fault) {
        element.skip();
        definition.fault = fault.what();
        reader.warnings.add("unusable", [&] { return definition.fault + "; the world does not use it"; });
    }
    element.define(reader.solids, "solid", element.name(), std::move(definition));
}

}  // namespace

void read_solids(const Element& section) {
    section.for_each_child([](const Element& element) {
        if (element.tag() == "opticalsurface") {
            read_optical_surface(element);
        } else if (element.tag() == "define") {
            read_defines(element);
        } else {
            read_solid(element);
        }
    });
}

std::uint32_t add_solid(Reader& reader, Solid solid, Form form) {
    SolidFacts facts{form};
    if (const auto* boolean = std::get_if<Boolean>(&solid.shape)) {
        facts.leaves = 0;
        for (const Boolean::Operand& operand : boolean->operands) {
            facts.depth = max(facts.depth, reader.solid_facts[operand.solid].depth + 1);
            facts.leaves += reader.solid_facts[operand.solid].leaves;
        }
        if (facts.depth > kMaxBooleanDepth || facts.leaves > kMaxBooleanLeaves) {
            throw Unusable("{}: solid '{}' passes the limit of {} levels or {} parts; place its parts as volumes",
                           solid.origin, solid.name, kMaxBooleanDepth, kMaxBooleanLeaves);
        }
    }
    reader.solid_facts.push_back(facts);
    reader.detector.solids.push_back(std::move(solid));
    return std::uint32_t(reader.detector.solids.size() - 1);
}

}  // namespace lucerna::gdml
