#pragma once

#include "event/source_settings.hpp"
#include "event/source_survey.hpp"
#include "event/source_yields.hpp"

namespace lucerna {

/// The steps that make light, of a placed track or deposit. It adds the thresholds and yields to `notes`.
std::vector<ChargedStep> steps_of(const LightSource& source, const Survey& survey, const Yields& yields,
                                  std::vector<std::string>& notes);

}  // namespace lucerna
