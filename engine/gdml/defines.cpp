#include "gdml/defines.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "gdml/limits.hpp"

namespace lucerna::gdml {
namespace {

DVec3 read_vector(const Element& element, Dimension dimension) {
    const DVec3 v{element.number("x"), element.number("y"), element.number("z")};
    if (v == DVec3{}) {
        element.text("unit");
        return v;
    }
    // Geant4 takes any unit on a vector written in place.
    const double unit = element.unit("unit", element.text("unit") == "1" ? dimension : Dimension::other);
    if (const auto given = find_unit(element.text("unit")); given && given->dimension != dimension && unit != 1) {
        element.warn("unit=\"{}\" is of the wrong kind, but multiplies the values as in Geant4", element.text("unit"));
    }
    const char* mistaken = dimension == Dimension::length ? "lunit" : "aunit";
    if (const auto meant = find_unit(element.text(mistaken)); meant && meant->value != unit) {
        element.warn("{}=\"{}\" is ignored, as in Geant4, so the values are in {}; write unit=\"{}\"", mistaken,
                     element.text(mistaken),
                     element.has("unit")              ? element.text("unit")
                     : dimension == Dimension::length ? "mm"
                                                      : "radians",
                     element.text(mistaken));
    }
    if (max_abs(unit * v) > kMaxLength) element.fail("a value is beyond the limit of {:g}", kMaxLength);
    return unit * v;
}

DVec3 read_scale(const Element& element) {
    return {element.number("x", 1), element.number("y", 1), element.number("z", 1)};
}

double value_of(const Replacement& replacement, const Element& element, double unit) {
    if (replacement.number) return *replacement.number * unit;
    try {
        return element.module().evaluator.evaluate(replacement.expression);
    } catch (const ExpressionError& error) {
        throw InputError("{}: define.{}: {}", replacement.origin, replacement.name, error.what());
    }
}

/// `written` is the text of its value, and `unit` that of a quantity.
void define_value(const Element& element, std::string_view written, double unit = 1) {
    const std::string name(trim(element.name()));
    const bool in_loop = element.module().loop_turns > 0;
    const Replacement* replacement = in_loop ? nullptr : replacement_for(element.reader().replacements, name);
    const double value = replacement != nullptr          ? value_of(*replacement, element, unit)
                         : element.tag() == "expression" ? element.evaluate(written)
                                                         : element.number("value") * unit;
    if (!std::isfinite(value)) element.fail("the value overflows");
    Evaluator& evaluator = element.module().evaluator;
    if (const auto before = evaluator.find(name); before && *before != value && element.module().loop_turns == 0) {
        element.warn("this name already stands for {:g}, which Geant4 refuses; it is {:g} from here on", *before,
                     value);
    }
    evaluator.set(name, value);
    if (in_loop) return;
    std::vector<Define>& defines = element.reader().detector.defines;
    element.module().defines.push_back(defines.size());
    defines.push_back({name, value / unit, std::string(element.tag() == "quantity" ? element.text("unit") : ""),
                       std::string(trim(written)), false, replacement != nullptr});
}

void read_matrix(const Element& element) {
    const int columns = element.integer("coldim");
    if (columns < 1) element.fail("coldim must be 1 or more");
    Matrix matrix{std::size_t(columns)};
    for (std::string_view rest = trim(element.text("values")); !rest.empty();) {
        const std::string_view word = rest.substr(0, rest.find(' '));
        matrix.values.push_back(element.evaluate(word));
        rest = trim(rest.substr(word.size()));
    }
    if (matrix.values.size() % matrix.columns != 0) {
        element.fail("{} values do not fill rows of {}; a value may hold no spaces", matrix.values.size(), columns);
    }
    if (matrix.values.empty() && columns == 1) {
        element.skip();
        element.warn("there are no values, so this is 0, as in Geant4; write values=\"{}\"",
                     element.has("value") ? element.text("value") : "...");
        matrix.values.push_back(0);
    }
    const std::string name = element.name();
    Evaluator& evaluator = element.module().evaluator;
    if (const Matrix* before = find_named(evaluator.matrices(), name); before && before->values != matrix.values) {
        element.warn("a matrix of this name is defined above, which Geant4 refuses; this one counts from here on");
    }
    evaluator.set_matrix(name, std::move(matrix));
}

}  // namespace

void read_defines(const Element& section) {
    Module& module = section.module();
    section.for_each_child([&](const Element& element) {
        const std::string_view tag = element.tag();
        if (tag == "position") {
            module.positions[element.name()] = read_vector(element, Dimension::length);
        } else if (tag == "rotation") {
            module.rotations[element.name()] = read_vector(element, Dimension::angle);
        } else if (tag == "scale") {
            module.scales[element.name()] = read_scale(element);
        } else if (tag == "constant" || tag == "variable") {
            define_value(element, element.text("value"));
        } else if (tag == "quantity") {
            define_value(element, element.text("value"), element.unit("unit", Dimension::other));
        } else if (tag == "expression") {
            define_value(element, element.node().text);
        } else if (tag == "matrix") {
            read_matrix(element);
        } else {
            element.fail_unknown(
                {"position", "rotation", "scale", "constant", "variable", "quantity", "expression", "matrix"});
        }
    });
}

const Replacement* replacement_for(std::span<const Replacement> replacements, std::string_view name) {
    const auto found = std::ranges::find_if(
        replacements, [&](const Replacement& one) { return one.name == name || one.name == display_name(name); });
    return found != replacements.end() ? &*found : nullptr;
}

void check_replacements(const Reader& reader) {
    for (const Replacement& replacement : reader.replacements) {
        std::vector<std::string> names;
        bool is_defined = false, is_used = false;
        for (const Define& define : reader.detector.defines) {
            const bool matches = replacement_for({&replacement, 1}, define.name) != nullptr;
            is_defined = is_defined || matches;
            is_used = is_used || (matches && define.is_used);
            if (define.is_used) names.emplace_back(display_name(define.name));
        }
        if (is_used) continue;
        if (is_defined) {
            throw InputError("{}: nothing in {} refers to '{}', so define.{} would have no effect; use it in the file",
                             replacement.origin, reader.detector.file, replacement.name, replacement.name);
        }
        throw InputError("{}: {} has no constant, variable or quantity named '{}'{}", replacement.origin,
                         reader.detector.file, replacement.name,
                         suggestion(replacement.name, names,
                                    "; give it one in its <define> section, and use that for the size or place"));
    }
}

Affine rotation_from(DVec3 angles) {
    Affine turn;
    for (int axis = 0; axis < 3; ++axis) {
        if (angles[axis] != 0) turn = Affine::rotation(axis, angles[axis]) * turn;
    }
    // Right angles come out exact, so that faces which are meant to touch do.
    for (DVec3& row : turn.rows) {
        for (int i = 0; i < 3; ++i) row[i] = std::fabs(row[i]) < 1e-15 ? 0 : row[i];
    }
    return turn;
}

bool Transform::read(const Element& element, std::string_view prefix) {
    if (!element.tag().starts_with(prefix)) return false;
    const std::string_view tag = element.tag().substr(prefix.size());
    if (tag == "position") {
        position = read_vector(element, Dimension::length);
    } else if (tag == "rotation") {
        angles = read_vector(element, Dimension::angle);
    } else if (tag == "scale") {
        scale = read_scale(element);
    } else if (tag == "positionref") {
        position = element.look_up(element.module().positions, "position");
    } else if (tag == "rotationref") {
        angles = element.look_up(element.module().rotations, "rotation");
    } else if (tag == "scaleref") {
        scale = element.look_up(element.module().scales, "scale");
    } else {
        return false;
    }
    return true;
}

Affine Transform::solid_pose() const {
    return Affine::translation(position) * rotation_from(angles) * Affine::scaling(scale);
}

Affine Transform::placement_pose() const {
    const Affine turn = rotation_from(angles);
    const Affine back{{turn.vector({1, 0, 0}), turn.vector({0, 1, 0}), turn.vector({0, 0, 1})}, position};
    return back * Affine::scaling(scale);
}

}  // namespace lucerna::gdml
