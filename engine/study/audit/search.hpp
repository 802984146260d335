#pragma once

#include "lucerna/progress.hpp"
#include "scene/review/survey.hpp"

namespace lucerna::auditing {

/// Finds overlaps and gaps, and what touches what. Returns Audit::coverage.
std::string search_geometry(Survey& survey, Contacts& contacts, Progress& progress, double effort);

}  // namespace lucerna::auditing
