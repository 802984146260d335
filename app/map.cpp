#include "app/commands.hpp"

namespace lucerna {

void declare_map(Command& /*program*/) {}

}  // namespace lucerna
