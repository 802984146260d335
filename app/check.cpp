#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/setup_options.hpp"
#include "run/load.hpp"
#include "study/audit/report.hpp"

namespace lucerna {
namespace {

struct CheckOptions {
    SetupOptions setup;
    bool json = false, all = false, strict = false;
    double effort = 1;
};

int check(const CheckOptions& options) {
    const std::shared_ptr<const Scene> scene = load_scene(options.setup.load());
    Progress progress;
    Audit found;
    {
        const Watch watch(progress, "searching");
        found = audit(*scene, progress, options.effort);
    }
    report(options.json ? audit_json(*scene, found) : audit_text(*scene, found, options.all));
    confirm_reported();
    const bool flawed = !found.findings.empty() && found.findings.front().severity != Finding::Severity::note;
    return options.strict && flawed ? 2 : 0;
}

}  // namespace

void declare_check(Command& program) {
    Command command = program.subcommand(
        "check", "Say what is wrong with a detector: overlaps, gaps, optical properties, surfaces and sensors",
        "lucerna check detector.gdml");
    const auto options = std::make_shared<CheckOptions>();
    options->setup.declare_file(command);
    command.flag("--json", "Print every finding as JSON", options->json);
    command.flag("--all", "List every finding, however many are alike", options->all);
    command.flag("--strict", "Exit with status 2 if there is an error or a warning", options->strict);
    command.option("--effort", "N", "Sample N times as many points for overlaps and gaps (default 1)",
                   [options](const std::string& text) { options->effort = double(parse_count(text, 1, 1000)); });
    options->setup.declare_scene(command);
    command.action([options] { return check(*options); });
}

}  // namespace lucerna
