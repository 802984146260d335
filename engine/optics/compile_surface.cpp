#include <algorithm>

#include "core/error.hpp"
#include "optics/compile.hpp"

namespace lucerna {
namespace {

using Finish = OpticalSurface::Finish;
using Model = OpticalSurface::Model;
using Type = OpticalSurface::Type;
using Facets = SurfaceRecord::Facets;
using Kind = SurfaceRecord::Kind;

/// Outside these, facets are flat to within rounding, or as good as random.
constexpr double kMinSpread = 1e-9, kGreatestSpread = 1e4;

/// How a surface reflects, in the terms of the glisur and unified models.
struct Treatment {
    bool metal;
    Model model;
    Finish finish;
    double value;

    bool front_painted() const {
        return finish == Finish::polished_front_painted || finish == Finish::ground_front_painted;
    }
    bool back_painted() const {
        return finish == Finish::polished_back_painted || finish == Finish::ground_back_painted;
    }
};

bool is_extended(Type type) {
    return type == Type::lut || type == Type::lut_davis || type == Type::dichroic || type == Type::coated;
}

Treatment treatment_of(const OpticalSurface& surface, PropertyReader& reader) {
    Treatment treatment{surface.type == Type::metal || surface.type == Type::dichroic, surface.model, surface.finish,
                        surface.value};
    if (is_extended(surface.type)) {
        // These have no paint.
        if (!treatment.metal && treatment.finish != Finish::polished) treatment.finish = Finish::ground;
    } else if (surface.finish == Finish::look_up_table && surface.type == Type::metal) {
        reader.note(surface.model == Model::glisur
                        ? "has a look-up-table finish on a metal; as in Geant4 the table is unused, and it is polished"
                        : "has a look-up-table finish on a metal; as in Geant4 the table is unused, and it is ground");
    }
    if (treatment.finish == Finish::look_up_table && !treatment.metal) {
        reader.note("has a look-up-table finish without that type; it acts as a ground one");
        treatment.finish = Finish::ground;
    }
    return treatment;
}

void set_facets(const Treatment& treatment, SurfaceRecord& record) {
    // Geant4 gives the dichroic model glisur's facets, with a polish of 0.
    const bool glisur = treatment.model == Model::glisur || treatment.model == Model::dichroic;
    const double polish = treatment.model == Model::glisur ? treatment.value : 0;
    const double spread = min(glisur ? 1 - polish : std::abs(treatment.value), kGreatestSpread);
    if (spread < kMinSpread) return;
    record.facets = glisur ? Facets::glisur : Facets::unified;
    record.spread = float(spread);
    record.upright_fraction = float(-std::expm1(-0.5 * square(0.5 * kPi / spread)));
}

/// The record of a plain surface, but for its grid and whether it needs the full physics.
SurfaceRecord classify(const Treatment& treatment, PropertyReader& reader) {
    SurfaceRecord record{};
    record.complex_index = !reader.has("REFLECTIVITY") && reader.has("REALRINDEX") && reader.has("IMAGINARYRINDEX");
    const bool polished = treatment.finish == Finish::polished;
    if (treatment.metal) {
        record.kind = Kind::reflector;
        record.mixes_reflections = !polished && treatment.model != Model::glisur;
        if (treatment.finish == Finish::ground || (record.mixes_reflections && !record.complex_index)) {
            set_facets(treatment, record);
        }
    } else if (treatment.front_painted()) {
        record.kind = Kind::reflector;
        record.mixes_reflections = treatment.finish == Finish::ground_front_painted;
    } else {
        record.kind = treatment.back_painted() ? Kind::back_painted : Kind::dielectric;
        record.mixes_reflections = !polished && treatment.model == Model::unified;
        record.diffuse_paint = treatment.finish == Finish::ground_back_painted;
        record.roughness_nm = float(1e6 * reader.constant("SURFACEROUGHNESS", 0, 1e3).value_or(0));
        if (!polished) set_facets(treatment, record);
    }
    return record;
}

/// A surface that absorbs everything, or passes everything unbent.
bool add_plain(double transmittance, OpticsTables& tables) {
    const Property zero = constant_curve(0);
    const std::vector<Property> columns{zero, constant_curve(transmittance), zero, zero};
    tables.surfaces.push_back({.grid = tables.curves.add(columns), .kind = Kind::reflector});
    return false;
}

}  // namespace

bool compile_surface(const OpticalSurface& surface, const OpticsOptions& options, bool in_use, PropertyReader& reader,
                     OpticsTables& tables) {
    if (std::isnan(surface.value)) {
        throw InputError("{}: the value of surface '{}' is not a number; give its polish or sigma alpha",
                         surface.origin, display_name(surface.name));
    }
    if (surface.type == Type::firsov || surface.type == Type::x_ray) {
        reader.note("is of a type that is not for light; as in Geant4, photons pass it unbent");
        return add_plain(1, tables);
    }
    if (is_extended(surface.type) && !in_use) return add_plain(0, tables);
    const Treatment treatment = treatment_of(surface, reader);
    if (surface.type != Type::dichroic && treatment.back_painted() && !reader.has("RINDEX")) {
        reader.note("is back-painted but has no RINDEX for the gap; as in Geant4, it absorbs every photon");
        return add_plain(0, tables);
    }

    SurfaceRecord record = classify(treatment, reader);
    if (is_extended(surface.type)) extend_surface(surface, options, reader, record, tables);
    // In the order of surface_column.
    std::vector<Property> columns{
        record.complex_index ? reader.index("REALRINDEX") : reader.probability("REFLECTIVITY", 1),
        reader.probability("TRANSMITTANCE", 0), reader.probability("EFFICIENCY", 0),
        record.complex_index ? clamped(*find_property(surface.properties, "IMAGINARYRINDEX"), 0, 1e3)
                             : constant_curve(0)};
    if (record.kind == Kind::dichroic)
        columns = {constant_curve(1), constant_curve(0), constant_curve(0), constant_curve(0)};
    // The finish of a black surface, such as a sensor's, makes no difference.
    const bool black = std::ranges::max(columns[surface_column::reflectivity].values) <= 0;
    const bool smooth = record.facets == Facets::none && !record.mixes_reflections && record.roughness_nm == 0;
    record.needs_full_physics =
        record.is_extended() || record.kind == Kind::back_painted || record.complex_index || !(smooth || black);
    if (record.needs_full_physics) {
        const bool has_constants = record.mixes_reflections && treatment.model == Model::unified &&
                                   (treatment.metal || !treatment.front_painted());
        for (const char* name : {"SPECULARSPIKECONSTANT", "SPECULARLOBECONSTANT", "BACKSCATTERCONSTANT"}) {
            columns.push_back(has_constants ? reader.probability(name, 0) : constant_curve(0));
        }
        columns.push_back(record.kind == Kind::back_painted ? reader.index("RINDEX")
                          : record.kind == Kind::coated     ? reader.index("COATEDRINDEX")
                                                            : constant_curve(0));
    }
    record.grid = tables.curves.add(columns);
    tables.surfaces.push_back(record);
    return record.needs_full_physics;
}

}  // namespace lucerna
