#include <fmt/format.h>

#include "app/cluster.hpp"
#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/run_output.hpp"
#include "app/setup_options.hpp"
#include "run/event_runner.hpp"
#include "run/input_hashes.hpp"

namespace lucerna {

void declare_run(Command& program) {
    struct Options {
        SetupOptions setup;
        ClusterOptions cluster;
        std::string out;
        WriterOptions writing;
        bool show_memory = false, as_now = false;
    };
    const auto options = std::make_shared<Options>();
    Command command = program.subcommand("run", "Simulate, and write event folders or one HDF5 file",
                                         "lucerna run detector.gdml --count 1e7 --save hit,seq --out results");
    options->setup.declare_file(command);
    command.option("--out", "DIR|RUN.h5", "The event folder to write, or one file for all the events", options->out,
                   Command::Need::required);
    command.flag("--overwrite", "Replace earlier results there", options->writing.overwrite);
    command.flag("--as-now", "Repeat a result although its files have changed", options->as_now);
    command.option("--checkpoint", "SECONDS",
                   "Between saves to RUN.h5.checkpoint, from which the same command resumes (default 60)",
                   [options](const std::string& text) { options->writing.checkpoint_seconds = parse_seconds(text); });
    options->setup.declare_source(command);
    options->setup.declare_outputs(command);
    options->setup.declare_scene(command);
    options->setup.declare_transport(command);
    options->setup.declare_backend(command);
    options->cluster.declare_shard(command);
    options->cluster.declare_ranks(command);
    command.flag("--memory", "Print what each buffer takes", options->show_memory);
    command.action([options] {
        return options->cluster.run([&](const Communicator& communicator, Progress& progress) {
            Simulation simulation = open_simulation(options->setup.load(), communicator, options->cluster.shard());
            if (!options->as_now && communicator.is_root()) {
                for (const std::string& warning :
                     check_repetition(options->setup.file(), simulation.settings(), *simulation.scene()))
                    report_warning(warning);
            }
            const int status = run_and_report(simulation, {.shard = options->cluster.shard()}, options->out,
                                              options->writing, communicator, progress);
            if (!options->show_memory || status != 0) return status;
            for (const BufferUse& use : simulation.runner().memory())
                report(fmt::format("  {:<22}{:>10.3f} MB", use.name, double(use.bytes) / 1e6));
            return 0;
        });
    });
}

}  // namespace lucerna
