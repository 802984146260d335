#include <fmt/ranges.h>

#include "app/cluster.hpp"
#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/map_output.hpp"
#include "app/run_output.hpp"
#include "app/setup_options.hpp"
#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "core/words.hpp"
#include "study/map/checkpoints.hpp"
#include "study/map/map_file.hpp"
#include "study/map/map_volume.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMaxWithTargetError = 10'000'000;

struct MapCommand {
    SetupOptions setup;
    ClusterOptions cluster;
    MapSettings map;
    std::optional<std::uint64_t> count;
    std::optional<double> checkpoint_seconds;
    std::string out;
    bool overwrite = false, totals_only = false;
};

std::vector<std::string> split(const std::string& text, std::size_t count, const char* form) {
    std::vector<std::string> parts = split_list(text, ',');
    if (parts.back().empty()) parts.pop_back();
    if (parts.size() != count) throw InputError("'{}' is not {}", text, form);
    return parts;
}

Bounds parse_region(const std::string& text) {
    const std::vector<std::string> parts = split(text, 6, "X0,X1,Y0,Y1,Z0,Z1, in mm");
    Bounds region;
    for (int axis = 0; axis < 3; ++axis) {
        region.low[axis] = parse_real(parts[2 * axis]);
        region.high[axis] = parse_real(parts[2 * axis + 1]);
        if (region.low[axis] >= region.high[axis])
            throw InputError("{0}0 must be less than {0}1; the order is X0,X1,Y0,Y1,Z0,Z1", "XYZ"[axis]);
    }
    return region;
}

double parse_target_error(const std::string& text) {
    const double error = text.ends_with('%') ? parse_real(text.substr(0, text.size() - 1)) / 100 : parse_real(text);
    if (error <= 0 || error >= 1)
        throw InputError("'{}' is not between 0 and 1; write one percent as 0.01 or 1%", text);
    return error;
}

void report_plan(const Mapper& mapper) {
    const MapHeader& map = mapper.header();
    const DVec3 size = map.grid.bounds_of(0).size();
    report(fmt::format("{} voxels of {:.4g} x {:.4g} x {:.4g} mm, of which {} hold the {} of {}",
                       fmt::join(map.grid.shape, " x "), size.x, size.y, size.z, map.voxels.size(), map.material,
                       map.volume));
    const std::string target = fmt::format("to an error of {:g}%, with at most ", 100 * map.target_error);
    report(
        fmt::format("Running {}{} photons a voxel, of {}", map.target_error > 0 ? target : "", map.count, map.light));
    if (map.per_sensor && mapper.bytes() > 1'000'000'000) {
        report(fmt::format("The sums by sensor take {:.1f} GB; --totals-only leaves them out",
                           double(mapper.bytes()) / 1e9));
    }
}

MapSettings settings_of(const MapCommand& options, const Scene& scene) {
    MapSettings settings = options.map;
    settings.count = options.count.value_or(settings.target_error > 0 ? kMaxWithTargetError : settings.count);
    settings.per_sensor = !options.totals_only;
    settings.shard = options.cluster.shard();
    if (settings.volume.empty()) throw InputError("--volume is required; {}", suggest_volumes(scene));
    return settings;
}

int make_map(const MapCommand& options, const Communicator& communicator, Progress& progress) {
    Simulation simulation = open_simulation(options.setup.load(), communicator, options.cluster.shard());
    if (communicator.is_root()) check_map_target(options.out, options.overwrite);
    const Settings& setup = simulation.settings();
    const Watch watch(progress, "mapping");
    Mapper mapper(simulation, settings_of(options, *simulation.scene()), progress, communicator);
    const std::string job = fmt::format("{} {} {}", mapper.header().fingerprint, setup.run.seed, mapper.header().count);
    if (broadcast(communicator, job) != job)
        throw InputError("its setup differs from rank 0's; give every rank the same");
    if (communicator.is_root()) report_setup(simulation);
    report_plan(mapper);
    Checkpoints checkpoints(options.out + ".checkpoint", options.checkpoint_seconds, mapper, communicator, progress);
    if (checkpoints.resume(options.overwrite))
        report(fmt::format("Resuming from {}, at {:.0f}%", checkpoints.file().native(), 100 * progress.fraction()));

    const Stopwatch running;
    try {
        checkpoints.run();
    } catch (const Interrupted&) {
        if (!communicator.is_root() || !fs::exists(checkpoints.file())) throw;
        report_error(fmt::format("interrupted; the same command goes on from {}", checkpoints.file().native()));
        return 130;
    }
    simulation.backend()->finish();
    const double seconds = running.seconds();
    const LightMap map = mapper.collect();
    if (!communicator.is_root()) return 0;
    write_map(options.out, map, progress);
    checkpoints.remove();

    report_map(map, setup.run.max_bounce, mapper.step_limit());
    report(fmt::format("{}{}: {} photons/s; {:.3g} s to run, {:.3g} s to save",
                       communicator.shard.count > 1 ? fmt::format("{} x ", communicator.shard.count) : "",
                       simulation.device(), with_prefix(double(mapper.photons()) / seconds), seconds,
                       running.seconds() - seconds));
    report(map.shard.count > 1 ? fmt::format("Wrote {}; 'lucerna merge' joins it to the other shards", options.out)
                               : fmt::format("Wrote {0}; 'lucerna {0}' shows it", options.out));
    return 0;
}

void declare_grid(Command& command, MapCommand& options) {
    MapSettings& map = options.map;
    command.option("--volume", "NAME", "The logical volume whose material emits; * and ? match several", map.volume);
    command.option("--grid", "NX,NY,NZ", "Voxels along the world's axes (default 20,20,20)",
                   [&](const std::string& text) {
                       const std::vector<std::string> parts = split(text, 3, "NX,NY,NZ, such as 20,20,30");
                       for (std::size_t axis = 0; axis < 3; ++axis)
                           map.shape[axis] = std::uint32_t(parse_count(parts[axis], 1, INT32_MAX));
                   });
    command.option("--region", "X0,X1,Y0,Y1,Z0,Z1",
                   "What the grid covers, in mm (default: every placement of the volume)",
                   [&](const std::string& text) { map.region = parse_region(text); });
    command.option("--count", "N", "Photons a voxel (default 1e4); with --error, the most (default 1e7)",
                   [&](const std::string& text) { options.count = parse_count(text, 1, kMaxPhotonsPerVoxel); });
    command.option("--error", "FRACTION", "Run each voxel until its chance has this relative error, such as 1%",
                   [&](const std::string& text) { map.target_error = parse_target_error(text); });
    command.option("--wavelength", "NM", "In place of the medium's scintillation spectrum",
                   [&](const std::string& text) { map.wavelength = parse_wavelength(text); });
    command.flag("--totals-only", "Keep no map of each sensor", options.totals_only);
}

}  // namespace

void declare_map(Command& program) {
    const auto options = std::make_shared<MapCommand>();
    Command command = program.subcommand(
        "map", "Make a light map: the chance and the time of detection from each voxel",
        "lucerna map example:tank.gdml --volume Scintillator --grid 15,15,15 --count 1e3 --out map.h5");
    options->setup.declare_file(command);
    command.option("--out", "OUT.h5", "The map to write", options->out, Command::Need::required);
    command.flag("--overwrite", "Replace an earlier map there", options->overwrite);
    declare_grid(command, *options);
    command.option("--checkpoint", "SECONDS",
                   "Between saves to OUT.h5.checkpoint, from which the same command resumes (default 60)",
                   [options](const std::string& text) { options->checkpoint_seconds = parse_seconds(text); });
    options->setup.declare_scene(command);
    options->setup.declare_transport(command);
    options->setup.declare_backend(command);
    options->cluster.declare_shard(command);
    options->cluster.declare_ranks(command);
    command.action([options] {
        return options->cluster.run([&](const Communicator& communicator, Progress& progress) {
            return make_map(*options, communicator, progress);
        });
    });
}

}  // namespace lucerna
