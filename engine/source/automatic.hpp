#pragma once

#include "source/survey.hpp"

namespace lucerna {

struct ChosenPoint {
    DVec3 position;
    std::string reason;  ///< such as "the medium that the sensors face"
};

/// An open spot in the optical medium that the sensors face. It depends only on the scene.
ChosenPoint choose_source_point(const Survey& survey);

}  // namespace lucerna
