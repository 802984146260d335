#include "app/commands.hpp"

namespace lucerna {

void declare_doctor(Command& /*program*/) {}

}  // namespace lucerna
