#include "app/commands.hpp"

namespace lucerna {

void declare_view(Command& /*program*/) {}

}  // namespace lucerna
