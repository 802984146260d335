#pragma once

#include "source/settings.hpp"
#include "source/survey.hpp"

namespace lucerna {

/// Gives an aimed source the direction, and perhaps the position, that its `aim` calls for. Throws InputError.
void take_aim(LightSource& source, const Survey& survey);

}  // namespace lucerna
