#include "app/commands.hpp"
#include "app/console.hpp"

int main(int argc, char** argv) {
    using namespace lucerna;
    install_signal_handlers();
    return exit_status(run_command_line(argc, argv, [](Command& program) {
        for (const auto declare : {declare_view, declare_run, declare_check, declare_trace, declare_scan,
                                   declare_export, declare_map, declare_sweep, declare_response, declare_sensitivity,
                                   declare_fit, declare_compare, declare_merge, declare_bench, declare_doctor}) {
            declare(program);
        }
    }));
}
