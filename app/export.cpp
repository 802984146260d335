#include "app/commands.hpp"

namespace lucerna {

void declare_export(Command& /*program*/) {}

}  // namespace lucerna
