#include "app/cluster.hpp"
#include "app/commands.hpp"
#include "app/run_output.hpp"
#include "app/setup_options.hpp"

namespace lucerna {

void declare_run(Command& program) {
    struct Options {
        SetupOptions setup;
        ClusterOptions cluster;
        RunRequest request;
    };
    const auto options = std::make_shared<Options>();
    Command command = program.subcommand("run", "Simulate, and write an event folder",
                                         "lucerna run detector.gdml --count 1e7 --save hit,seq --out results");
    options->setup.declare_file(command);
    command.option(
        "--out", "DIR", "The event folder to write",
        [options](const std::string& text) { options->request.out = text; }, Command::Need::required);
    command.flag("--overwrite", "Replace earlier results there", options->request.overwrite);
    options->setup.declare_source(command);
    options->setup.declare_outputs(command);
    options->setup.declare_scene(command);
    options->setup.declare_transport(command);
    options->setup.declare_backend(command);
    options->cluster.declare_shard(command);
    options->cluster.declare_ranks(command);
    command.flag("--memory", "Print what each buffer takes", options->request.show_memory);
    command.action([options] {
        options->request.shard = options->cluster.shard();
        return options->cluster.run([&](const Communicator& communicator, Progress& progress) {
            const Settings setup = options->setup.load();
            run_to_folder(setup, *open_backend(setup), options->request, communicator, progress);
            return 0;
        });
    });
}

}  // namespace lucerna
