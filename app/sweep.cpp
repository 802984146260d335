#include "app/commands.hpp"

namespace lucerna {

void declare_sweep(Command& /*program*/) {}

}  // namespace lucerna
