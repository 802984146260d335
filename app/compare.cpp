#include "app/commands.hpp"

namespace lucerna {

void declare_compare(Command& /*program*/) {}

}  // namespace lucerna
