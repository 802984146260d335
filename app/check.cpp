#include "app/commands.hpp"

namespace lucerna {

void declare_check(Command& /*program*/) {}

}  // namespace lucerna
