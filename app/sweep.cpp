#include "study/sweep.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "app/cluster.hpp"
#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/run_output.hpp"
#include "app/setup_options.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/output_file.hpp"
#include "io/output_guard.hpp"
#include "ui/tabs/studies/sweep_figure.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

struct SweepCommand {
    SetupOptions setup;
    ClusterOptions cluster;
    std::vector<std::string> varied;
    std::string out, plot;
    bool overwrite = false;
};

std::vector<SweepAxis> axes_of(const std::vector<std::string>& varied) {
    if (varied.empty() || varied.size() > 2)
        throw InputError("give --vary once or twice, such as --vary source.position.z=-500:500:11");
    std::vector<SweepAxis> axes;
    for (const std::string_view text : varied) {
        const std::size_t equals = text.find('=');
        if (equals == std::string_view::npos)
            throw InputError("--vary: '{}' is not KEY=FROM:TO:N or KEY=A,B,C, such as source.position.z=-500:500:11",
                             text);
        axes.emplace_back(std::string(trim(text.substr(0, equals))), text.substr(equals + 1));
    }
    return axes;
}

void check_target(const fs::path& file, const std::vector<std::string>& extensions, bool overwrite) {
    if (std::ranges::count(extensions, lower_case(file.extension().native())) == 0)
        throw InputError("{}: end its name in {}", file.native(), fmt::join(extensions, " or "));
    check_output(file, OutputKind::sweep, overwrite);
}

void report_point(const Sweep& sweep, std::size_t index) {
    const SweepPoint& point = sweep.points[index];
    std::string line;
    for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis)
        line += fmt::format("{} = {:<10} ", sweep.axes[axis].key, sweep.value(axis, index));
    line += point.photons == 0 ? "no photons"
                               : fmt::format("{:>7.4g} +- {:.2g}% detected", 100 * point.efficiency.value,
                                             100 * point.efficiency.error);
    if (point.hits > 1) line += fmt::format(", at {:.5g} +- {:.2g} ns", point.mean_time.value, point.mean_time.error);
    if (!std::isnan(point.charge.value)) line += fmt::format("; {:.6g} pe", point.charge.value);
    if (!std::isnan(point.resolution.value))
        line += fmt::format(", with a resolution of {:.4g} +- {:.2g}%", 100 * point.resolution.value,
                            100 * point.resolution.error);
    report(line);
}

int sweep(const SweepCommand& options, const Communicator& communicator, Progress& progress) {
    std::vector<SweepAxis> axes = axes_of(options.varied);
    const fs::path plot =
        options.plot.empty() ? fs::path(options.out).replace_extension(".png") : fs::path(options.plot);

    Simulation simulation = open_simulation(options.setup.load(), communicator);
    if (communicator.is_root()) report_setup(simulation);
    const Watch watch(progress, "sweeping");
    report_sources(simulation, progress);
    if (communicator.is_root()) {
        check_target(options.out, {".csv"}, options.overwrite);
        // --overwrite does not ask for a file that the command does not name.
        if (options.plot.empty() && fs::exists(plot) && kind_of_output(plot) != OutputKind::picture &&
            kind_of_output(options.out) != OutputKind::sweep)
            throw InputError("{}: the plot would go there, and Lucerna did not write it; give --plot", plot.native());
        check_target(plot, {".png", ".svg", ".pdf"}, options.overwrite);
    }
    std::size_t shown = 0;
    const auto show = [&](const Sweep& so_far) {
        for (; shown < so_far.points.size(); ++shown) report_point(so_far, shown);
    };
    const Sweep result = run_sweep(simulation, std::move(axes), progress, show, communicator);
    for (const std::string& warning : result.warnings) report_warning(warning);
    if (!communicator.is_root()) return 0;
    write_text_file(options.out, to_csv(result));
    ui::sweep_figure(result, simulation.settings().geometry.filename()).save(plot);
    report(fmt::format("Wrote {} and {}", options.out, plot.native()));
    return 0;
}

}  // namespace

void declare_sweep(Command& program) {
    const auto options = std::make_shared<SweepCommand>();
    Command command = program.subcommand(
        "sweep", "Vary one or two keys of a setup, and plot the efficiency and the timing",
        "lucerna sweep example:tank.gdml --vary source.position.z=0:5000:6 --count 1e5 --out sweep.csv");
    options->setup.declare_file(command);
    command.list("--vary", "KEY=VALUES", "A key as for --set, and FROM:TO:N, FROM:TO:N:log or A,B,C; once or twice",
                 options->varied);
    command.option("--out", "OUT.csv", "The table to write", options->out, Command::Need::required);
    command.option("--plot", "OUT.png|.svg|.pdf", "The plot to write (default: a PNG beside the table)", options->plot);
    command.flag("--overwrite", "Replace earlier results there", options->overwrite);
    options->setup.declare_source(command);
    options->setup.declare_scene(command);
    options->setup.declare_transport(command);
    options->setup.declare_backend(command);
    options->cluster.declare_ranks(command);
    command.action([options] {
        return options->cluster.run([&](const Communicator& communicator, Progress& progress) {
            return sweep(*options, communicator, progress);
        });
    });
}

}  // namespace lucerna
