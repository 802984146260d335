#include <algorithm>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/map_output.hpp"
#include "app/run_output.hpp"
#include "core/error.hpp"
#include "io/run_file.hpp"
#include "run/shared_run.hpp"
#include "study/map/map_file.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

struct MergeCommand {
    std::vector<std::string> parts, assignments;
    std::filesystem::path out;
    bool overwrite = false;
};

bool is_run(const fs::path& part) { return fs::is_directory(part) || is_run_file(part); }

void merge_maps(const MergeCommand& options) {
    if (!options.assignments.empty()) throw InputError("--set does not apply to maps, which need no other file");
    check_map_target(options.out, options.overwrite);
    const LightMap map = add_maps(options.parts);
    Progress progress;
    const Watch watch(progress, "merging");
    write_map(options.out, map, progress);
    report_map(map, max_bounce_of(map));
    report(fmt::format("Wrote {}", options.out.native()));
}

int merge(const MergeCommand& options) {
    if (options.parts.empty()) throw InputError("give the shards or the maps to merge; see 'lucerna merge --help'");
    for (const std::string& part : options.parts) {
        if (!fs::exists(part)) throw InputError("{}: this part is missing: there is no such file or folder", part);
        if (is_run(part) != is_run(options.parts[0]))
            throw InputError("{} is foreign to {}: a run and a map cannot be merged", part, options.parts[0]);
    }
    if (is_run(options.parts[0])) {
        Progress progress;
        const Watch watch(progress, "merging");
        const Summary summary =
            merge_shards(options.parts, options.assignments, options.out, {options.overwrite}, progress);
        report_summary(summary);
        report_written(options.out, summary);
    } else {
        merge_maps(options);
    }
    return 0;
}

}  // namespace

void declare_merge(Command& program) {
    const auto options = std::make_shared<MergeCommand>();
    Command command = program.subcommand("merge", "Join the shards of a run or a map, or add maps of different seeds",
                                         "lucerna merge part-*.h5 --out map.h5");
    command.list("PARTS", "", "Event folders, files of runs, or maps, in any order", options->parts);
    command.option(
        "--out", "DIR|OUT.h5", "The event folder, the run or the map to write",
        [options](const std::string& text) { options->out = text; }, Command::Need::required);
    command.flag("--overwrite", "Replace earlier results there", options->overwrite);
    command.list("--set", "KEY=VALUE", "Where a run's files now lie, such as geometry=detector.gdml",
                 options->assignments);
    command.action([options] { return merge(*options); });
}

}  // namespace lucerna
