#pragma once

#include "event/source_settings.hpp"
#include "event/source_survey.hpp"

namespace lucerna {

/// Gives an aimed source the direction, and perhaps the position, that its `aim` calls for. Throws InputError.
void take_aim(LightSource& source, const Survey& survey);

}  // namespace lucerna
