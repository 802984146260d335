#include "app/commands.hpp"

namespace lucerna {

void declare_bench(Command& /*program*/) {}

}  // namespace lucerna
