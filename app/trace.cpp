#include "geometry/trace.hpp"

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/setup_options.hpp"
#include "core/error.hpp"
#include "io/csv.hpp"
#include "io/output_file.hpp"
#include "io/output_guard.hpp"
#include "io/rays.hpp"
#include "run/load.hpp"

namespace lucerna {
namespace {

struct TraceOptions {
    SetupOptions setup;
    std::string rays, out;
    std::uint32_t max_crossings = 1000;
    bool overwrite = false;
};

std::string row_of(const Detector& detector, std::size_t ray, const Crossing& crossing) {
    if (crossing.volume == kNone) return fmt::format("{},{:.9g},,,\n", ray, crossing.distance);
    const Volume& volume = detector.volumes[crossing.volume];
    return fmt::format("{},{:.9g},{},{},{}\n", ray, crossing.distance, csv_text(display_name(volume.name)),
                       crossing.placement == kNone ? 0 : detector.placements[crossing.placement].copy,
                       csv_text(display_name(detector.materials[volume.material].name)));
}

int trace(const TraceOptions& options) {
    const Settings setup = options.setup.load();
    const std::vector<Ray> rays = read_rays(options.rays);
    const auto model = load_model(setup);
    for (const std::string& warning : model->detector.warnings) report_warning(warning);
    check_output(options.out, OutputKind::crossings, options.overwrite);
    const auto backend = open_backend(setup);

    Progress progress;
    progress.start(rays.size());
    const Watch watch(progress, "tracing");
    OutputFile out(options.out);
    out.write(std::string_view("ray,distance,volume,copy,material\n"));
    std::size_t crossings = 0, recoveries = 0, lost = 0, cut_short = 0;
    trace_rays(*backend, model->geometry, rays, options.max_crossings, [&](std::size_t ray, const Trace& trace) {
        for (const Crossing& crossing : trace.crossings) out.write(row_of(model->detector, ray, crossing));
        crossings += trace.crossings.size() - 1;
        recoveries += trace.recoveries;
        lost += trace.lost ? 1 : 0;
        cut_short += !trace.lost && trace.crossings.back().volume != kNone ? 1 : 0;
        progress.add(1);
        progress.check();
    });
    out.commit();

    report(fmt::format("{} rays, {} crossings, {} rays stopped by --max-crossings; wrote {}", rays.size(), crossings,
                       cut_short, options.out));
    if (recoveries > 0) {
        report_warning(
            fmt::format("rays had to be located afresh {} times, and {} were lost; 'lucerna check' looks for overlaps",
                        recoveries, lost));
    }
    return 0;
}

}  // namespace

void declare_trace(Command& program) {
    Command command =
        program.subcommand("trace", "List the volumes that straight rays pass through",
                           "lucerna trace detector.gdml --rays rays.csv --max-crossings 20 --out crossings.csv");
    const auto options = std::make_shared<TraceOptions>();
    options->setup.declare_file(command);
    command.option("--rays", "FILE", "A table of x,y,z,dx,dy,dz, in mm", options->rays, Command::Need::required);
    command.option("--max-crossings", "N", "The most boundaries that a ray crosses (default 1000)",
                   [options](const std::string& text) {
                       options->max_crossings = std::uint32_t(parse_count(text, 0, 1'000'000));
                   });
    command.option("--out", "FILE", "Gets the rows ray,distance,volume,copy,material", options->out,
                   Command::Need::required);
    command.flag("--overwrite", "Replace that file, whatever it holds", options->overwrite);
    options->setup.declare_backend(command);
    command.action([options] { return trace(*options); });
}

}  // namespace lucerna
