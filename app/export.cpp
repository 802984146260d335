#include "run/export.hpp"

#include <fmt/format.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/setup_options.hpp"
#include "core/text.hpp"
#include "io/output_guard.hpp"
#include "run/detector_file.hpp"
#include "run/load.hpp"

namespace lucerna {
namespace {

struct ExportOptions {
    SetupOptions setup;
    std::string out;
    Array array = Array::hit;
    bool overwrite = false;
};

int export_detector(const ExportOptions& options) {
    const Settings setup = options.setup.load();
    for (const std::string& warning : write_detector(setup, *load_scene(setup), options.out, options.overwrite))
        report_warning(warning);
    report("Wrote " + options.out);
    return 0;
}

int export_table(const ExportOptions& options) {
    if (options.setup.has_changes())
        throw InputError("--set and --sensors change a detector; end the name of --out in .gdml");
    const StoredEvent stored(options.setup.file());
    check_output(options.out, OutputKind::table, options.overwrite);
    Exported done;
    {
        Progress progress;
        const Watch watch(progress, "exporting");
        done = export_array(stored, options.array, options.out, progress);
    }
    for (const std::string& warning : done.warnings) report_warning(warning);
    report(fmt::format("Wrote {}: {} rows of {}{}", options.out, done.rows, name_of(options.array),
                       done.events > 1 ? fmt::format(" from {} events", done.events) : ""));
    return 0;
}

}  // namespace

void declare_export(Command& program) {
    Command command =
        program.subcommand("export", "Write one array of a result as a table, or a changed detector as GDML",
                           "lucerna export results --array hit --out hits.csv");
    const auto options = std::make_shared<ExportOptions>();
    options->setup.declare_file(command, Command::Need::required,
                                "An event folder, Lucerna's or Opticks', or a run of many; for GDML, a setup");
    command.option("--array", "NAME", "The array, by its Opticks name (default hit)",
                   [options](const std::string& text) { options->array = parse_array(text); });
    command.option("--out", "FILE",
                   "A .csv, a .h5 with units, a .npy, a .txt of hits as eic-opticks writes them, or a .gdml",
                   options->out, Command::Need::required);
    command.flag("--overwrite", "Replace that file, whatever it holds", options->overwrite);
    options->setup.declare_scene(command);
    command.action([options] {
        return lower_case(options->out).ends_with(".gdml") ? export_detector(*options) : export_table(*options);
    });
}

}  // namespace lucerna
