#include "io/setup/sections.hpp"

namespace lucerna {

void describe_view(Keys& /*keys*/, ViewSettings& /*view*/) {}

}  // namespace lucerna
