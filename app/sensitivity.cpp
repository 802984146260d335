#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/parameter_options.hpp"
#include "app/run_output.hpp"
#include "app/setup_options.hpp"
#include "core/error.hpp"
#include "io/csv.hpp"
#include "io/output_file.hpp"
#include "io/output_guard.hpp"
#include "study/sweep.hpp"

namespace lucerna {
namespace {

struct SensitivityCommand {
    SetupOptions setup;
    ParameterOptions keys;
    TimeBins times;
    std::string out;
    bool quick = false, overwrite = false;
};

const char* method_name(bool by_score) { return by_score ? "score" : "difference"; }

/// Each returns its table.
std::string report_ranking(const Simulation& simulation, const SensitivityCommand& options, Progress& progress) {
    const Ranking ranking = rank_properties(simulation, !options.quick, progress);
    report(fmt::format("\nThe change in {:.0f} hits when each property rises by 1%:", ranking.hits));
    std::size_t width = 0;
    for (const Sensitivity& row : ranking.rows) width = max(width, row.key.size());
    for (const Sensitivity& row : ranking.rows)
        report(fmt::format("  {:<{}}  {:>+8.4f} +- {:.4f}%", row.key, width, row.change, row.error));
    for (const std::string& warning : ranking.warnings) report_warning(warning);
    return to_csv(ranking);
}

std::string report_derivatives(const Simulation& simulation, const std::vector<Parameter>& parameters,
                               const TimeBins& times, Progress& progress) {
    const Derivatives found = differentiate(simulation, parameters, times, progress);
    std::string table =
        fmt::format("key,value,method,id,{}hits,derivative,error\n", times.edges.empty() ? "" : "low,high,");
    for (const Derivative& by : found.by) {
        double sum = 0;
        for (std::size_t bin = 0; bin < by.values.size(); ++bin) {
            const std::size_t time = bin % times.size();
            table +=
                fmt::format("{},{},{},{},{}{},{:.7g},{:.3g}\n", csv_text(by.key), by.at, method_name(by.by_score),
                            found.sensor_ids[bin / times.size()],
                            times.edges.empty() ? "" : fmt::format("{},{},", times.edges[time], times.edges[time + 1]),
                            found.hits.values[bin], by.values[bin], by.errors[bin]);
            sum += by.values[bin];
        }
        report(
            fmt::format("{} = {:g}: {:+.6g} hits for each unit, by {}", by.key, by.at, sum, method_name(by.by_score)));
    }
    for (const std::string& warning : found.warnings) report_warning(warning);
    return table;
}

int report_sensitivity(const SensitivityCommand& options) {
    const std::vector<Parameter> parameters = options.keys.parameters();
    if (parameters.empty() && !options.times.edges.empty())
        throw InputError("--times gives derivatives by time; name their keys with --by");
    Simulation simulation = open_simulation(options.setup.load(), {});
    if (!options.out.empty()) check_output(options.out, OutputKind::table, options.overwrite);
    report_setup(simulation);
    Progress progress;
    const Watch watch(progress, "differentiating");
    report_sources(simulation, progress);
    const std::string table = parameters.empty() ? report_ranking(simulation, options, progress)
                                                 : report_derivatives(simulation, parameters, options.times, progress);
    if (!options.out.empty()) {
        write_text_file(options.out, table);
        report("Wrote " + options.out);
    }
    confirm_reported();
    return 0;
}

}  // namespace

void declare_sensitivity(Command& program) {
    const auto options = std::make_shared<SensitivityCommand>();
    Command command = program.subcommand(
        "sensitivity", "Rank the optical properties by how much each changes the light, or give derivatives",
        "lucerna sensitivity example:crystal --events 100");
    options->setup.declare_file(command);
    command.flag("--quick", "Leave out the properties that need runs of their own, such as indices", options->quick);
    options->keys.declare_keys(command, "--by", "Give the derivative of each sensor's hits by these keys instead");
    command.option("--times", "FROM:TO:N", "And of each bin of time between these N edges, in ns",
                   [options](const std::string& text) { options->times.edges = SweepAxis("", text).places; });
    command.option("--out", "OUT.csv", "The table to write", options->out);
    command.flag("--overwrite", "Replace that file, whatever it holds", options->overwrite);
    options->setup.declare_source(command);
    options->setup.declare_scene(command);
    options->setup.declare_transport(command);
    options->setup.declare_backend(command);
    command.action([options] { return report_sensitivity(*options); });
}

}  // namespace lucerna
