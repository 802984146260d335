#include "io/setup/sections.hpp"

namespace lucerna {

void describe_pmt(Keys& /*keys*/, SceneSettings& /*scene*/) {}

}  // namespace lucerna
