#include "gdml/materials.hpp"

#include <algorithm>

#include "core/words.hpp"
#include "gdml/defines.hpp"
#include "gdml/nist.hpp"

namespace lucerna::gdml {
namespace {

double read_quantity_reference(const Element& element) {
    const std::string name = element.name("ref");
    const std::optional<double> value = element.module().evaluator.find(name);
    if (!value) element.fail("quantity '{}' is not defined; define it before its use", name);
    return *value;
}

/// Geant4 knows materials by their names without the pointer suffix.
std::uint32_t add_material(const Element& element, Material material) {
    Reader& reader = element.reader();
    std::vector<Material>& materials = reader.detector.materials;
    const std::string name(display_name(material.name));
    const Definition* first = find_named(reader.materials, name);
    if (first == nullptr) {
        element.define(reader.materials, "material", name, {std::uint32_t(materials.size())});
        materials.push_back(std::move(material));
        return std::uint32_t(materials.size() - 1);
    }
    // A repeat that makes no difference to light is not worth a warning.
    if (!material.properties.empty() || !materials[first->index].properties.empty()) {
        element.define(reader.materials, "material", name, {});
    }
    return first->index;
}

void read_material(const Element& element) {
    const double g_cm3 = find_unit("g/cm3")->value;
    Material material{.name = element.name(), .origin = element.origin()};
    element.for_each_child([&](const Element& child) {
        const std::string_view tag = child.tag();
        if (tag == "property") {
            read_property(child, material.properties);
        } else if (tag == "D") {
            material.density_g_cm3 = child.number("value") * (child.unit("unit", Dimension::other, g_cm3) / g_cm3);
        } else if (tag == "Dref") {
            material.density_g_cm3 = read_quantity_reference(child) / g_cm3;
        } else if (tag == "T") {
            material.temperature_k = child.number("value") * child.unit("unit", Dimension::other);
        } else if (tag == "Tref") {
            material.temperature_k = read_quantity_reference(child);
        } else if (tag == "fraction" || tag == "composite" || tag == "atom" || tag == "P" || tag == "Pref" ||
                   tag == "MEE" || tag == "MEEref" || tag == "RL" || tag == "RLref" || tag == "AL" || tag == "ALref") {
            child.skip();
        } else {
            child.warn_unknown();
        }
    });
    add_material(element, std::move(material));
}

void fill_curve(const Matrix& matrix, Property& property) {
    // Geant4 inserts each row before the first whose energy is not lower, so equal energies end up reversed.
    std::vector<std::size_t> rows;
    for (std::size_t end = matrix.values.size(); end > 0; end -= matrix.columns) rows.push_back(end - matrix.columns);
    std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return matrix.values[row]; });
    constexpr double kElectronVolt = 1e-6;
    for (const std::size_t row : rows) {
        property.energies.push_back(matrix.values[row] / kElectronVolt);
        property.values.push_back(matrix.values[row + 1]);
    }
}

/// Only those that Geant4 can do without. Where it needs a constant and finds a table it stops, and gives no answer.
bool wants_constant(std::string_view name) {
    constexpr std::string_view kConstants =
        "WLSMEANNUMBERPHOTONS WLSMEANNUMBERPHOTONS2 SURFACEROUGHNESS ISOTHERMAL_COMPRESSIBILITY RS_SCALE_FACTOR";
    return std::ranges::count(split_list(kConstants, ' '), name) > 0;
}

void warn_ignored(const Element& element, const std::string& name, const Matrix& matrix) {
    const bool single = matrix.columns == 1;
    const double value = matrix.values[single ? 0 : 1];
    element.reader().warnings.add("ignored " + name, [&] {
        return fmt::format(
            "{}: {} is {} where Geant4 wants {}, so it is ignored, as in Geant4; to make it act, give its matrix {}, "
            "or "
            "set it in the setup",
            element.place(), name, single ? "one number" : "a table", single ? "a table" : "one number",
            single ? fmt::format(R"(coldim="2" values="1*eV {0:g} 15*eV {0:g}")", value)
                   : fmt::format(R"(coldim="1" values="{:g}")", value));
    });
}

}  // namespace

bool wants_table(std::string_view name) {
    constexpr std::string_view kTables =
        "RINDEX GROUPVEL ABSLENGTH RAYLEIGH MIEHG WLSABSLENGTH WLSABSLENGTH2 WLSCOMPONENT WLSCOMPONENT2 REFLECTIVITY "
        "TRANSMITTANCE EFFICIENCY REALRINDEX IMAGINARYRINDEX SPECULARSPIKECONSTANT SPECULARLOBECONSTANT "
        "BACKSCATTERCONSTANT COATEDRINDEX";
    return std::ranges::count(split_list(kTables, ' '), name) > 0;
}

void read_materials(const Element& section) {
    section.for_each_child([](const Element& element) {
        element.skip();
        if (element.tag() == "material") {
            read_material(element);
        } else if (element.tag() == "define") {
            read_defines(element);
        } else if (element.tag() != "element" && element.tag() != "isotope") {
            element.fail_unknown({"material", "element", "isotope", "define"});
        }
    });
}

std::uint32_t find_material(const Element& reference) {
    const std::string name(display_name(reference.name("ref")));
    const NameMap<Definition>& known = reference.reader().materials;
    if (const Definition* found = find_named(known, name)) return found->index;
    if (!name.starts_with("G4_")) {
        reference.reject("material '{}' is not defined{}", name,
                         suggestion(name, names_in(known), "; define it before its use"));
    }
    Material material = nist_material(name).value_or(Material{.name = name});
    if (material.density_g_cm3 == 0) {
        reference.warn("'{}' is not in Geant4's list, and is taken as a material with no properties{}", name,
                       suggestion(name, nist_material_names()));
    }
    material.origin = reference.origin();
    return add_material(reference, std::move(material));
}

void read_property(const Element& element, Properties& properties) {
    Property property{.name = std::string(display_name(element.name())), .origin = element.origin()};
    if (!element.has("ref")) {
        element.skip();
        return element.warn("there is no ref, so the property is left out, as in Geant4; put its value in a <matrix>");
    }
    const Evaluator& evaluator = element.module().evaluator;
    const std::string name = element.name("ref");
    if (const auto constant = evaluator.find(name); constant && !evaluator.matrices().contains(name)) {
        element.warn("'{}' is a constant, which Geant4 11 refuses here; its value is used", name);
        property.values = {*constant};
    } else if (const Matrix& matrix = element.look_up(evaluator.matrices(), "matrix"); matrix.values.empty()) {
        return element.warn("the matrix '{}' is empty, so the property is left out; fill it in", name);
    } else if (matrix.columns == 1 ? wants_table(property.name) : wants_constant(property.name)) {
        return warn_ignored(element, property.name, matrix);
    } else if (matrix.columns == 1) {
        if (matrix.values.size() > 1) {
            element.warn(
                "'{}' has one column, so its first value is taken as a constant, as in Geant4; a curve needs "
                "coldim=\"2\"",
                name);
        }
        property.values = {matrix.values[0]};
    } else {
        if (matrix.columns > 2) element.warn("only the first two columns of '{}' are used, as in Geant4", name);
        fill_curve(matrix, property);
        if (!std::isfinite(property.energies.back() - property.energies.front())) {
            element.fail("an energy in '{}' is too large", name);
        }
    }
    properties.push_back(std::move(property));
}

}  // namespace lucerna::gdml
