#include "run/export.hpp"

#include <fmt/format.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "io/output_guard.hpp"

namespace lucerna {
namespace {

struct ExportOptions {
    std::string folder, out;
    Array array = Array::hit;
    bool overwrite = false;
};

int export_table(const ExportOptions& options) {
    const StoredEvent stored(options.folder);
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
    Command command = program.subcommand("export", "Write one array of an event or a run as a table",
                                         "lucerna export results --array hit --out hits.csv");
    const auto options = std::make_shared<ExportOptions>();
    command.option("FOLDER", "", "An event folder, Lucerna's or Opticks', or a run of many, in folders or one file",
                   options->folder, Command::Need::required);
    command.option("--array", "NAME", "The array, by its Opticks name (default hit)",
                   [options](const std::string& text) { options->array = parse_array(text); });
    command.option("--out", "FILE", "A .csv, a .h5 with units, a .npy, or a .txt of hits as eic-opticks writes them",
                   options->out, Command::Need::required);
    command.flag("--overwrite", "Replace that file, whatever it holds", options->overwrite);
    command.action([options] { return export_table(*options); });
}

}  // namespace lucerna
