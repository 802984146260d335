#include "app/commands.hpp"
#include "app/console.hpp"

int main(int argc, char** argv) {
    using namespace lucerna;
    install_signal_handlers();
    return run_command_line(argc, argv, [](Command& program) { declare_trace(program); });
}
