#include "lucerna/fit.hpp"

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/parameter_options.hpp"
#include "app/run_output.hpp"
#include "app/setup_options.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "io/output_file.hpp"
#include "io/output_guard.hpp"

namespace lucerna {
namespace {

struct FitCommand {
    SetupOptions setup;
    ParameterOptions keys;
    FitOptions fit;
    std::vector<std::string> data, settings, photons;
    std::string out;
    bool overwrite = false;
};

std::vector<Measurement> measurements_of(const FitCommand& options) {
    const std::size_t count = options.data.size();
    if (count == 0) throw InputError("--data is required; give a table with the columns id and hits");
    if (options.settings.size() != count && (count > 1 || !options.settings.empty()))
        throw InputError("give --with once for each of the {} tables, such as --with source.position=0,0,500", count);
    if (options.photons.size() > 1 && options.photons.size() != count)
        throw InputError("give --data-photons once, or once for each of the {} tables", count);
    std::vector<Measurement> all;
    for (std::size_t i = 0; i < count; ++i) {
        Measurement& measurement = all.emplace_back(read_measurement(options.data[i]));
        if (!options.settings.empty()) measurement.settings = split_list(options.settings[i], ';');
        std::erase(measurement.settings, "");
        if (!options.photons.empty())
            measurement.photons = double(parse_count(options.photons[i % options.photons.size()], 1));
    }
    return all;
}

void report_iteration(const FitResult& state) {
    std::string line = fmt::format("{:>3}  chi-square {:>10.1f} / {:<6}", state.iterations, state.chi2, state.ndf);
    for (const FitResult::Value& parameter : state.parameters) line += fmt::format(" {:>11.6g}", parameter.value);
    report(line);
}

void report_fit(const FitResult& result) {
    std::size_t width = 0;
    for (const FitResult::Value& parameter : result.parameters) width = max(width, parameter.key.size());
    report(fmt::format("\n{:<{}}  {:>12}  {:>10}  correlations", "", width, "value", "error"));
    for (std::size_t a = 0; const FitResult::Value& parameter : result.parameters) {
        std::string line = fmt::format("{:<{}}  {:>12.6g}  {:>10} ", parameter.key, width, parameter.value,
                                       parameter.is_determined ? fmt::format("{:.3g}", parameter.error) : "unknown");
        for (std::size_t b = 0; b < a; ++b)
            line += fmt::format(" {:+.2f}", result.covariance[a][b] / (parameter.error * result.parameters[b].error));
        report(line);
        ++a;
    }
    report(fmt::format("Chi-square is {:.1f} for {} degrees of freedom (p = {:.2g})", result.chi2, result.ndf,
                       result.probability));
    for (const std::string& warning : result.warnings) report_warning(warning);
}

int run_fit(FitCommand& options) {
    namespace fs = std::filesystem;
    options.fit.free = options.keys.parameters();
    options.fit.data = measurements_of(options);
    Simulation simulation = open_simulation(options.setup.load(), {});
    const fs::path out = options.out, setup_file = out.parent_path() / (out.stem().native() + "-setup.toml");
    check_output(out, OutputKind::fit, options.overwrite);
    // --overwrite does not ask for a file that the command does not name.
    if (fs::exists(setup_file) && kind_of_output(setup_file) != OutputKind::fit)
        throw InputError("{}: the fitted setup would go there, and Lucerna did not write it; choose another --out",
                         setup_file.native());
    check_output(setup_file, OutputKind::fit, options.overwrite);
    report_setup(simulation);
    Progress progress;
    const Watch watch(progress, "fitting");
    report_sources(simulation, progress);
    const FitResult result = fit(simulation, options.fit, progress, report_iteration);
    report_fit(result);
    write_text_file(out, to_json(result));
    write_text_file(setup_file,
                    std::string(kFittedMark) + to_toml(result.setup->settings(), fs::absolute(out).parent_path()));
    report(fmt::format("Wrote {} and {}", out.native(), setup_file.native()));
    return result.converged ? 0 : 1;
}

void declare_model(Command& command, FitOptions& fit) {
    command.option("--normalisation", "common|each", "Free the amount of light: one factor, or one for each table",
                   [&fit](const std::string& text) {
                       const std::vector<std::string> names{"fixed", "common", "each"};
                       const auto found = std::ranges::find(names, lower_case(text));
                       if (found == names.end()) throw InputError("it cannot be '{}'; {}", text, suggest(text, names));
                       fit.normalisation = FitOptions::Normalisation(found - names.begin());
                   });
    command.flag("--efficiencies", "Give each sensor an efficiency of its own", fit.own_efficiencies);
    const auto number = [&](const char* name, const char* value, const char* help, double& target, double least) {
        command.option(name, value, help, [&target, least](const std::string& text) {
            target = parse_real(text);
            if (target < least) throw InputError("the least is {}", least);
        });
    };
    number("--dark", "COUNTS", "The dark counts that each sensor is expected to have, where its row gives none",
           fit.dark, 0);
    number("--jitter", "NS", "The deviation of the sensors' times", fit.jitter, 0);
    number("--effort", "N", "The last run has N times the light of the data (default 8)", fit.effort, 0.01);
    command.option("--dead", "IDS", "Sensors to leave out, such as 3,17,40-45",
                   [&fit](const std::string& text) { fit.dead = expand_ids(parse_ids(text)); });
}

}  // namespace

void declare_fit(Command& program) {
    const auto options = std::make_shared<FitCommand>();
    Command command = program.subcommand(
        "fit", "Fit keys of a setup to measured counts; the exit status is 1 if it does not converge",
        "lucerna fit tank.toml --data counts.csv --free material.Water.ABSLENGTH.scale --out fit.json");
    options->setup.declare_file(command);
    command.list("--data", "DATA.csv",
                 "A table of id and hits, and perhaps low, high and dark; once for each setting of the source",
                 options->data);
    command.list("--with", "KEY=VALUE;...", "The setting of each table, in their order", options->settings);
    command.list("--data-photons", "N", "How many photons gave the data (default: as many as the setup makes)",
                 options->photons);
    options->keys.declare_keys(command, "--free", "The keys to fit, as for --set");
    options->keys.declare_constraints(command);
    declare_model(command, options->fit);
    command.option("--out", "FIT.json", "The result; the fitted setup goes beside it, to FIT-setup.toml", options->out,
                   Command::Need::required);
    command.flag("--overwrite", "Replace an earlier fit there", options->overwrite);
    options->setup.declare_source(command);
    options->setup.declare_scene(command);
    options->setup.declare_transport(command);
    options->setup.declare_backend(command);
    command.action([options] { return run_fit(*options); });
}

}  // namespace lucerna
