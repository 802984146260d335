// Look-up-table, DAVIS, dichroic and coated surfaces: what each needs, and its tables.
#include <cstdlib>

#include "core/error.hpp"
#include "gdml/surface_words.hpp"
#include "optics/compile.hpp"
#include "optics/measured_tables.hpp"

namespace lucerna {
namespace {

using Type = OpticalSurface::Type;
using Kind = SurfaceRecord::Kind;

/// Surfaces with equal tables share one.
std::uint32_t add_table(const TableWords& words, OpticsTables& tables) {
    for (const auto& [first, size] : tables.surface_tables) {
        if (std::ranges::equal(std::span(tables.surface_words).subspan(first, size), words)) return first;
    }
    tables.surface_tables.emplace_back(std::uint32_t(tables.surface_words.size()), words.size());
    tables.surface_words.insert(tables.surface_words.end(), words.begin(), words.end());
    return tables.surface_tables.back().first;
}

void add_real_surface(const OpticalSurface& surface, const OpticsOptions& options, SurfaceRecord& record,
                      OpticsTables& tables) {
    const std::string_view name = display_name(surface.name);
    const std::uint32_t finish = surface.measured_finish;
    const bool davis = surface.type == Type::lut_davis;
    if (finish < kFirstLutFinish || davis != (finish >= kFirstDavisFinish) || real_surface_stem(finish).empty()) {
        throw InputError(
            "there is no table of that type for the finish {}; set surface.{}.finish to one that has, such as {}, or "
            "substitute another model with surface.{}.type",
            finish_word(surface), name, davis ? "RoughTeflon_LUT" : "polishedteflonair", name);
    }
    if (!davis && record.complex_index) {
        throw InputError("a look-up table cannot reflect by a complex index; substitute surface.{}.REFLECTIVITY", name);
    }
    record = {.kind = davis ? Kind::davis : Kind::lut};
    record.table = add_table(*load_real_surface(find_real_surface_data(options.real_surface_data), finish), tables);
}

void add_coating(const OpticalSurface& surface, PropertyReader& reader, SurfaceRecord& record) {
    for (const char* needed : {"COATEDRINDEX", "COATEDTHICKNESS"}) {
        if (reader.has(needed)) continue;
        throw InputError(
            "it is coated, but has no {1}; set surface.{0}.{1}, or leave the coating out with "
            "surface.{0}.type=dielectric_dielectric",
            display_name(surface.name), needed);
    }
    record.kind = Kind::coated;
    record.complex_index = false;
    record.thickness_nm = float(1e6 * *reader.constant("COATEDTHICKNESS", 0, 1e3));
    record.tunnels = reader.constant("COATEDFRUSTRATEDTRANSMISSION", -kGreatestValue, kGreatestValue).value_or(1) != 0;
}

}  // namespace

void extend_surface(const OpticalSurface& surface, const OpticsOptions& options, PropertyReader& reader,
                    SurfaceRecord& record, OpticsTables& tables) {
    try {
        if (surface.type == Type::coated) return add_coating(surface, reader, record);
        if (surface.type != Type::dichroic) return add_real_surface(surface, options, record, tables);
        if (surface.filter.wavelengths.empty()) {
            throw InputError("it is a dichroic filter with no table; set surface.{}.dichroic.file, or G4DICHROICDATA",
                             display_name(surface.name));
        }
        record.kind = Kind::dichroic;
        record.complex_index = false;
        record.table = add_table(compile_filter(surface.filter), tables);
    } catch (const InputError& error) {
        throw InputError("{}: surface '{}': {}", surface.origin, display_name(surface.name), error.what());
    }
}

void give_default_filter(Detector& detector) {
    const char* file = std::getenv("G4DICHROICDATA");
    for (OpticalSurface& surface : detector.surfaces) {
        if (surface.type == Type::dichroic && surface.filter.wavelengths.empty() && file != nullptr && *file != '\0')
            surface.filter = read_geant4_filter(file);
    }
}

}  // namespace lucerna
