#include "app/commands.hpp"

namespace lucerna {

void declare_scan(Command& /*program*/) {}

}  // namespace lucerna
