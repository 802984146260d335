#include "gdml/cells.hpp"

#include <algorithm>

#include "gdml/defines.hpp"
#include "gdml/limits.hpp"
#include "gdml/primitives.hpp"
#include "gdml/slices.hpp"
#include "gdml/solids.hpp"

namespace lucerna::gdml {
namespace {

std::uint32_t read_volume_reference(const Element& element) {
    const XmlNode* const node = element.node().child("volumeref");
    if (node == nullptr) element.fail("the <volumeref> is missing; add it");
    return Element(element.module(), *node).look_up(element.reader().volumes, "volume").get();
}

void check_cell_room(const Reader& reader, std::size_t count, const std::string& origin) {
    if (reader.cell_shapes + count <= kMaxCellShapes) return;
    throw InputError("{}: more than the limit of {} cells have shapes of their own; use fewer", origin, kMaxCellShapes);
}

/// A copy of a volume with another shape.
std::uint32_t add_cell(Reader& reader, std::uint32_t model, Primitive primitive, const std::string& origin) {
    check_cell_room(reader, 1, origin);
    ++reader.cell_shapes;
    Volume cell = reader.detector.volumes[model];
    VolumeFacts facts = reader.volume_facts[model];
    cell.solid = add_solid(reader, {reader.detector.solids[cell.solid].name, std::move(primitive.shape), origin},
                           primitive.form);
    if (!facts.slicing) return add_volume(reader, std::move(cell), std::move(facts));
    Daughters daughters(reader, origin);
    place_slices(reader, cell.solid, *facts.slicing, daughters);
    return daughters.finish(std::move(cell), std::move(facts));
}

Slicing start_slicing(const Element& element, bool division) {
    Reader& reader = element.reader();
    Slicing slicing{.division = division, .number = element.integer("number", division ? 0 : 1)};
    slicing.volume = read_volume_reference(element);
    slicing.physvol = reader.physvol_count++;
    slicing.name =
        division && element.has("name") ? element.name() : reader.detector.volumes[slicing.volume].name + "_PV";
    slicing.origin = element.origin();
    return slicing;
}

double read_measure(const Element& element, const char* attribute) {
    const double value = element.number(attribute) * element.unit("unit", Dimension::other);
    if (std::fabs(value) > kMaxLength) element.reject("{} is beyond the limit of {:g}", attribute, kMaxLength);
    return value;
}

std::optional<Axis> read_direction(const Element& element) {
    std::optional<Axis> axis;
    int index = 0;
    for (const char* name : {"x", "y", "z", "rho", "phi"}) {
        if (element.number(name) == 1) axis = Axis(index);
        ++index;
    }
    return axis;
}

/// Equal for two *_dimensions that give the same shape.
std::string fingerprint(const Element& element) {
    std::string text(element.tag());
    for (const XmlAttribute& attribute : element.node().attributes) {
        const std::string_view name = attribute.name;
        const bool is_word = name.ends_with("unit") || name == "name";
        text += is_word ? fmt::format(" {}={}", name, attribute.value)
                        : fmt::format(" {}={}", name, element.number(attribute.name));
    }
    element.for_each_child([&](const Element& child) { text += fingerprint(child); });
    return text;
}

}  // namespace

Slicing read_replica(const Element& element) {
    Slicing slicing = start_slicing(element, false);
    std::optional<Axis> axis;
    element.for_each_child([&](const Element& child) {
        if (child.tag() == "volumeref") return child.skip();
        if (child.tag() != "replicate_along_axis") child.fail_unknown({"volumeref", "replicate_along_axis"});
        child.for_each_child([&](const Element& part) {
            if (part.tag() == "direction") {
                axis = read_direction(part);
            } else if (part.tag() == "width") {
                slicing.width = read_measure(part, "value");
            } else if (part.tag() == "offset") {
                slicing.offset = read_measure(part, "value");
            } else if (!Transform().read(part)) {  // allowed, and without effect
                part.fail_unknown({"direction", "width", "offset"});
            }
        });
    });
    if (!axis) element.reject("it needs a <direction> with one of x, y, z, rho and phi set to 1");
    slicing.axis = *axis;
    return slicing;
}

Slicing read_division(const Element& element) {
    Slicing slicing = start_slicing(element, true);
    const std::vector<std::string> axes{"kXAxis", "kYAxis", "kZAxis", "kRho", "kPhi"};
    const auto axis = std::ranges::find(axes, element.text("axis"));
    if (axis == axes.end()) element.reject("axis must be kXAxis, kYAxis, kZAxis, kRho or kPhi");
    slicing.axis = Axis(axis - axes.begin());
    slicing.width = read_measure(element, "width");
    slicing.offset = read_measure(element, "offset");
    return slicing;
}

void place_slices(Reader& reader, std::uint32_t mother_solid, const Slicing& slicing, Daughters& daughters) {
    const Slices slices = slice(reader, mother_solid, slicing);
    daughters.check_room(slices.count);
    check_cell_room(reader, slices.alike ? 1 : slices.count, slicing.origin);
    std::uint32_t volume = kNone;
    for (int i = 0; i < slices.count; ++i) {
        Cell cell = slices.cell(i);
        const auto* revolution = std::get_if<shapes::Revolution>(&cell.shape);
        if (revolution != nullptr && revolution->outline.empty()) continue;  // between two planes at one z
        if (volume == kNone || !slices.alike) {
            volume = add_cell(reader, slicing.volume, {std::move(cell.shape), slices.form}, slicing.origin);
        }
        daughters.add({slicing.name, volume, i, cell.pose}, slicing.physvol);
    }
}

void place_parameterised(const Element& element, Daughters& daughters) {
    Reader& reader = element.reader();
    const std::uint32_t model = read_volume_reference(element), physvol = reader.physvol_count++;
    const std::string name = reader.detector.volumes[model].name + "_param";
    NameMap<std::uint32_t> cells;
    int count = 0;

    const auto place_copy = [&](const Element& parameters) {
        parameters.skip();  // copies count in the order written, whatever their number
        Transform transform;
        std::uint32_t volume = model;
        parameters.for_each_child([&](const Element& child) {
            if (!child.tag().starts_with("scale") && transform.read(child)) return;
            std::optional<Primitive> primitive = read_primitive(child);
            if (!primitive) child.fail_unknown(primitive_tags());
            const auto [cell, is_new] = cells.try_emplace(fingerprint(child));
            if (is_new) cell->second = add_cell(reader, model, std::move(*primitive), child.origin());
            volume = cell->second;
        });
        daughters.add({name, volume, count++, transform.placement_pose()}, physvol);
    };
    element.for_each_child([&](const Element& child) {
        if (child.tag() == "volumeref") return child.skip();
        if (child.tag() != "parameterised_position_size") return child.warn_unknown();
        child.for_each("parameters", place_copy);
    });
    if (count == 0) element.reject("it needs <parameters> in a <parameterised_position_size>");
    if (element.integer("ncopies", count) != count) {
        element.warn("ncopies is ignored, as in Geant4; there are {} copies, one for each <parameters>", count);
    }
}

}  // namespace lucerna::gdml
