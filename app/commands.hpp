// The subcommands, each declared by the file of its name.
#pragma once

#include "app/command.hpp"

namespace lucerna {

void declare_run(Command& program);

void declare_trace(Command& program);

void declare_bench(Command& program);

}  // namespace lucerna
