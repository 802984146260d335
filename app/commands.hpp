// The subcommands, each declared by the file of its name.
#pragma once

#include "app/command.hpp"

namespace lucerna {

/// Also what the program does with no subcommand.
void declare_view(Command& program);
void declare_run(Command& program);
void declare_check(Command& program);
void declare_trace(Command& program);
void declare_scan(Command& program);
void declare_export(Command& program);
void declare_map(Command& program);
void declare_sweep(Command& program);
void declare_response(Command& program);
void declare_sensitivity(Command& program);
void declare_fit(Command& program);
void declare_compare(Command& program);
void declare_merge(Command& program);
void declare_bench(Command& program);
void declare_doctor(Command& program);

}  // namespace lucerna
