#pragma once

#include "source/settings.hpp"
#include "source/survey.hpp"
#include "source/yields.hpp"

namespace lucerna {

/// The steps that make light, of a placed track or deposit. It adds the thresholds and yields to any `notes`.
std::vector<ChargedStep> steps_of(const LightSource& source, const Survey& survey, const Yields& yields,
                                  std::vector<std::string>* notes);

}  // namespace lucerna
