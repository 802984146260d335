// The steps by which Optics turns each material and surface into records.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "optics/curve_builder.hpp"
#include "optics/optics.hpp"
#include "optics/tables.hpp"

namespace lucerna {

/// What OpticsView borrows, while it is being built.
struct OpticsTables {
    CurveBuilder curves;
    std::vector<Grid> material_grids;
    std::vector<MaterialRecord> materials;
    std::vector<SurfaceRecord> surfaces;
    std::vector<SpectrumRange> components;
    std::vector<SpectrumPoint> spectrum_points;
    std::vector<std::uint32_t> surface_words;
    std::vector<std::pair<std::uint32_t, std::size_t>> surface_tables;  ///< where each begins in those, and its size
};

/// Reads the properties of one material or surface into ranges that are safe in float, and notes what is odd in them.
class PropertyReader {
public:
    /// `kind` is "material" or "surface". Throws InputError for a property that is not a table of numbers.
    PropertyReader(std::string_view kind, std::string_view name, std::string origin, const Properties& properties);

    bool has(std::string_view name) const { return find_property(properties_, name) != nullptr; }
    /// 0 at every energy if absent.
    Property index(std::string_view name);
    /// Infinite if absent.
    Property length(std::string_view name);
    Property probability(std::string_view name, double fallback);
    /// Brought within the limits.
    std::optional<double> constant(std::string_view name, double low, double high);

    /// `text` follows the name of the material or surface.
    void note(std::string_view text);
    const std::vector<std::string>& notes() const { return notes_; }

private:
    Property curve(std::string_view name, double fallback);
    void note(const Property& property, std::string_view text);

    std::string subject_, origin_;
    const Properties& properties_;
    std::vector<std::string> notes_;
};

/// The greatest value in a table. A length of this many mm is as good as infinite.
inline constexpr double kGreatestValue = 1e24;

Property clamped(Property property, double low, double high);
Property constant_curve(double value);

/// These append to `tables`, and return whether what they compiled needs the `FullPhysics` processes.
bool compile_material(const Material& material, bool reemission, PropertyReader& reader, OpticsTables& tables);
bool compile_surface(const OpticalSurface& surface, const OpticsOptions& options, bool in_use, PropertyReader& reader,
                     OpticsTables& tables);

/// Completes the record of a look-up-table, DAVIS, dichroic or coated surface. Throws InputError if it lacks a table
/// or cannot be modelled.
void extend_surface(const OpticalSurface& surface, const OpticsOptions& options, PropertyReader& reader,
                    SurfaceRecord& record, OpticsTables& tables);

}  // namespace lucerna
