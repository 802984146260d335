#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/run_output.hpp"
#include "app/setup_options.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "io/output_file.hpp"
#include "io/output_guard.hpp"
#include "io/run_file.hpp"
#include "run/shared_run.hpp"
#include "study/digit_spectra.hpp"
#include "ui/figure/figure.hpp"

namespace lucerna {
namespace {

struct ResponseCommand {
    SetupOptions setup;
    std::string electronics, out, plot;
    std::optional<std::array<std::uint32_t, 2>> pair;
    bool overwrite = false;
};

Settings response_setup(const ResponseCommand& options) {
    Settings setup = open_setup(options.setup.file());
    if (!options.electronics.empty()) setup.run.response = open_setup(options.electronics).run.response;
    options.setup.apply(setup);
    if (setup.run.response.empty())
        throw InputError("{}: it has no [[response]]; give one, such as --set response.preset=r12860",
                         options.setup.file());
    if (!setup.run.save.has_any(kResponseArrays)) setup.run.save.add(Array::digit);
    return setup;
}

void write_spectrum(const ResponseCommand& options, const Settings& setup, const Distribution& found,
                    std::size_t events) {
    if (lower_case(options.plot).ends_with(".csv")) {
        std::string table = "low,high,events\n";
        for (std::size_t i = 0; i < found.counts.size(); ++i)
            table += fmt::format("{:.9g},{:.9g},{}\n", found.edges[i], found.edges[i + 1], found.counts[i]);
        return write_text_file(options.plot, table);
    }
    const ui::Figure figure{
        .title = fmt::format("{}: {}", setup.geometry.filename().native(),
                             options.pair ? "coincidence time" : "charge spectrum"),
        .note = fmt::format("{} events{}", events,
                            found.beyond > 0 ? fmt::format(", {} of them beyond the axis", found.beyond) : ""),
        .x = {options.pair
                  ? fmt::format("Time of sensor {} less that of sensor {} (ns)", (*options.pair)[1], (*options.pair)[0])
                  : "Charge of an event (pe)"},
        .y = {"Events", 0, 1.06 * std::ranges::max(found.counts)},
        .series = {{.style = ui::Figure::Series::Style::filled_steps, .x = found.edges, .y = found.counts}}};
    ui::lay_out(figure, 1200, 800, true).save(options.plot);
}

int respond(const ResponseCommand& options) {
    const Settings setup = response_setup(options);
    const std::string& file = options.setup.file();
    const bool is_stored = std::filesystem::is_directory(file) || is_run_file(file);
    if (std::error_code absent; std::filesystem::equivalent(file, options.out, absent))
        throw InputError("{}: these are the hits, and they would be lost; choose another name", options.out);
    if (!options.plot.empty())
        check_output(options.plot, lower_case(options.plot).ends_with(".csv") ? OutputKind::table : OutputKind::picture,
                     options.overwrite);
    const std::unique_ptr<Writer> writer =
        options.out.empty() ? nullptr : open_writer(options.out, {options.overwrite, HUGE_VAL});
    DigitSpectrum spectrum(writer.get(), options.pair);
    Progress progress;
    const Watch watch(progress, "responding");
    const Summary summary = is_stored ? respond_to_stored(file, setup, spectrum, progress) : [&] {
        Simulation simulation = open_simulation(setup, {});
        report_setup(simulation);
        report_sources(simulation, progress);
        return simulation.run({}, spectrum, progress);
    }();
    report_summary(summary);
    if (writer) report_written(options.out, summary);
    if (!options.pair && options.plot.empty()) return 0;
    if (spectrum.values().empty())
        throw InputError("no event {}, so there is no spectrum",
                         options.pair ? "has a digit on both sensors" : "passed the trigger");
    const Distribution found = distribution_of(spectrum.values(), 400);
    if (options.pair)
        report(fmt::format("{} coincidences, at {:.4g} ns with a FWHM of {:.3g} ns", spectrum.values().size(),
                           found.median, found.width));
    if (options.plot.empty()) return 0;
    write_spectrum(options, setup, found, spectrum.values().size());
    report("Wrote " + options.plot);
    return 0;
}

}  // namespace

void declare_response(Command& program) {
    const auto options = std::make_shared<ResponseCommand>();
    Command command = program.subcommand(
        "response", "Give the hits of a result, or of a setup, to the sensors' response, and plot a spectrum",
        "lucerna response run.h5 --set response.preset=r12860 --out digits.h5");
    options->setup.declare_file(command, Command::Need::required,
                                "A result that has hits, whose light is not run again; or a setup");
    command.option("--with", "SETUP.toml", "Take [[response]] and [trigger] from this setup", options->electronics);
    command.option("--out", "DIR|RUN.h5", "The result to write", options->out);
    command.option("--plot", "OUT.png|.svg|.pdf|.csv", "The spectrum of the events' charges", options->plot);
    command.option("--between", "ID,ID", "Instead, that of the time between the largest digits of two sensors",
                   [options](const std::string& text) {
                       const std::vector<std::string> ids = split_list(text, ',');
                       if (ids.size() != 2) throw InputError("give two sensors' ids, such as 0,1");
                       options->pair = std::array{std::uint32_t(parse_count(ids[0], 0, kSensorIdLimit)),
                                                  std::uint32_t(parse_count(ids[1], 0, kSensorIdLimit))};
                   });
    command.flag("--overwrite", "Replace earlier results there", options->overwrite);
    options->setup.declare_source(command);
    options->setup.declare_outputs(command);
    options->setup.declare_scene(command);
    options->setup.declare_transport(command);
    options->setup.declare_backend(command);
    command.action([options] { return respond(*options); });
}

}  // namespace lucerna
