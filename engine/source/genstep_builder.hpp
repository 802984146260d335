#pragma once

#include "source/event_input.hpp"
#include "source/settings.hpp"
#include "source/survey.hpp"

namespace lucerna {

struct BuiltSource {
    Genstep genstep;     ///< with no count yet
    std::string colour;  ///< such as "at 420 nm"
};

/// Adds the copies of the named volumes to `tables`, for point_in_copies(). Throws InputError.
Fill fill_volume(const std::string& name, const Survey& survey, SourceTables& tables);

/// The genstep of a placed point, beam, cone, disc, sphere or volume. It adds what it needs to `tables`.
/// Throws InputError.
BuiltSource build_source_genstep(const LightSource& source, const Survey& survey, SourceTables& tables);

}  // namespace lucerna
