// What can be told of a scene without searching its geometry. Every run says it; the audit adds to it.
#pragma once

#include <optional>

#include "scene/scene.hpp"

namespace lucerna {

struct Finding {
    enum class Severity {
        error,    ///< results will be wrong
        warning,  ///< probably not what was meant
        note,
    };
    enum class Kind {
        sensors,            ///< how many were found, and by which rule
        blind_sensor,       ///< one that can never give a hit
        overlap,            ///< of two daughters, or of a daughter with the outside of its mother
        gap,                ///< a hairline film of the mother between two faces
        missing_index,      ///< a material that light reaches has no RINDEX
        clear_medium,       ///< a large medium that neither absorbs nor scatters
        misspelt_property,  ///< nearly the name of one that would act
        unused_property,
        out_of_range,
        implausible_units,
        unattached_surface,
        physics,  ///< what a run does in place of what the file asks for
        file,     ///< what the reader took in a way that may not have been meant
    };
    /// Where to look, in world coordinates.
    struct Place {
        DVec3 position;
        double size;  ///< mm across: a view this wide shows the matter
    };

    Severity severity;
    Kind kind;
    std::string message;           ///< one sentence
    std::string remedy;            ///< may be empty
    std::string origin;            ///< "file:line"; may be empty
    std::uint32_t volume = kNone;  ///< the logical volume that is most concerned, if any
    std::optional<Place> place;
    std::vector<std::string> similar;  ///< the other cases that this one stands for, a line each
};

/// As in the JSON report, such as "warning" and "missing_index".
const char* name_of(Finding::Severity severity);
const char* name_of(Finding::Kind kind);

/// The errors and warnings that bear on a run and need no search of the geometry, a line each. They include the
/// reader's warnings, the scene's notes and the absence of sensors. Takes milliseconds.
std::vector<std::string> run_warnings(const Scene& scene);

/// "origin: message (and 3 like it); remedy".
std::string one_line(const Finding& finding);

}  // namespace lucerna
