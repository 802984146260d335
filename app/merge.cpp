#include "app/commands.hpp"

namespace lucerna {

void declare_merge(Command& /*program*/) {}

}  // namespace lucerna
