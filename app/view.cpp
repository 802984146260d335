#include <fmt/ranges.h>

#include <ranges>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/run_output.hpp"
#include "app/setup_options.hpp"
#include "app/window/gl_frontend.hpp"
#include "app/window/movie.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/assets.hpp"
#include "io/output_guard.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFallbackFolder = "lucerna-out";

struct ViewCommand {
    SetupOptions setup;
    ViewRequest request;
    std::string screenshot, view;
    bool overwrite = false;
    int benchmark = 0;
    bool no_ui = false, no_interop = false;
};

void read_size(const std::string& text, ViewRequest& request) {
    const std::size_t cross = lower_case(text).find('x');
    if (cross == std::string::npos) throw InputError("'{}' is no size; write it like 1920x1080", text);
    request.width = int(parse_count(text.substr(0, cross), ui::kMinPictureSide, ui::kMaxPictureSide));
    request.height = int(parse_count(text.substr(cross + 1), ui::kMinPictureSide, ui::kMaxPictureSide));
}

std::string tab_names(std::string_view between) {
    return fmt::to_string(fmt::join(ui::kTabs | std::views::transform(&ui::TabKind::name), between));
}

ui::TabId read_tab(const std::string& text) {
    const auto* const found = std::ranges::find(ui::kTabs, lower_case(text), &ui::TabKind::name);
    if (found == ui::kTabs.end()) throw InputError("'{}' is no tab; choose from {}", text, tab_names(", "));
    return ui::TabId(found - ui::kTabs.begin());
}

void take_named_view(ViewSettings& view, const std::string& name) {
    const auto found = std::ranges::find(view.named, name, &NamedView::name);
    if (found == view.named.end()) {
        throw InputError("--view: the setup has no view named '{}'; it has {}", name,
                         view.named.empty()
                             ? "none"
                             : fmt::to_string(fmt::join(view.named | std::views::transform(&NamedView::name), ", ")));
    }
    view.camera = found->camera;
    if (found->time) view.time = found->time;
}

void check(const ViewCommand& options) {
    const bool pictured = !options.screenshot.empty(), timed = options.benchmark > 0;
    const ViewRequest& request = options.request;
    if (pictured && timed) throw InputError("--screenshot and --benchmark-frames do not go together; give one");
    if (request.frames > 1 && !pictured)
        throw InputError("--frames needs --screenshot, with the movie or the folder to write");
    if (request.motion != ui::Motion::time && request.frames == 1) throw InputError("--motion needs --frames");
    if (is_movie(options.screenshot) && request.frames == 1)
        throw InputError("a movie needs --frames, such as 300 for ten seconds");
    if (options.no_ui && !pictured && !timed)
        throw InputError("--no-ui needs --screenshot; in the window, use the View menu");
    if (timed && request.tab.value_or(ui::TabId::scene) != ui::TabId::scene)
        throw InputError("--benchmark-frames draws the scene; leave out --tab");
    if (!request.state_file.empty() && (pictured || timed))
        throw InputError("--state-file tells of a window, and none is opened");
    if (pictured && request.frames == 1 && !lower_case(options.screenshot).ends_with(".png")) {
        throw InputError("--screenshot: {} must end in .png", options.screenshot);
    }
}

/// Runs what the window would have shown.
void run_without_window(ui::Opened opened, const ViewRequest& request) {
    const fs::path picture = fs::path(kFallbackFolder) / "picture.png";
    if (opened.kind == ui::Opened::Kind::setup) {
        Simulation simulation = opened.loaded->simulation->fork();
        Progress progress;
        if (run_and_report(simulation, {}, kFallbackFolder, {.overwrite = true}, {}, progress) != 0)
            throw Interrupted();
    }
    std::optional<EglContext> context;
    try {
        context.emplace();
    } catch (const Error& error) {
        report(fmt::format("The picture has no panels: {}", error.what()));
    }
    (context ? write_screenshot : write_plain_picture)(std::move(opened), request, picture);
    report("Wrote " + picture.native());
}

int show(ViewCommand& options) {
    check(options);
    ViewRequest& request = options.request;
    request.panels = !options.no_ui;
    request.interop = !options.no_interop;
    const std::string file = options.setup.file().empty() ? std::string(kMainExample) : options.setup.file();
    ui::Opened opened = ui::open_file(file, nullptr, [&](Settings& setup) {
        options.setup.apply(setup);
        if (!options.view.empty()) take_named_view(setup.view, options.view);
    });
    report_fallback(opened.loaded->simulation->fallback_reason());

    if (options.benchmark > 0) {
        const EglContext context;
        benchmark_frames(std::move(opened), request, options.benchmark);
    } else if (!options.screenshot.empty()) {
        if (request.frames == 1 || is_movie(options.screenshot))
            check_output(options.screenshot, OutputKind::picture, options.overwrite);
        const EglContext context;
        write_screenshot(std::move(opened), request, options.screenshot);
        report("Wrote " + options.screenshot);
    } else if (const auto reason = why_no_window()) {
        report(fmt::format("{}, so the results and a picture go to {}/", *reason, kFallbackFolder));
        run_without_window(std::move(opened), request);
    } else {
        run_window(std::move(opened), request);
    }
    return 0;
}

void declare_pictures(Command& command, const std::shared_ptr<ViewCommand>& options) {
    command.option("--screenshot", "OUT.png", "Write the window's frame once the event has run; needs no display",
                   options->screenshot);
    command.flag("--overwrite", "Replace that file, whatever it holds", options->overwrite);
    command.option("--size", "WxH", "Of the picture (default 1600x900) or of the window",
                   [options](const std::string& text) { read_size(text, options->request); });
    command.option("--tab", tab_names("|"), "The tab in front",
                   [options](const std::string& text) { options->request.tab = read_tab(text); });
    command.flag("--no-ui", "Only the tab's picture, with no panels", options->no_ui);
    command.option("--scale", "X", "Of text and lines: 2 is a screen at 200% (default: the screen's own)",
                   [options](const std::string& text) {
                       const double scale = parse_real(text);
                       if (scale < 0.5 || scale > 5) throw InputError("{} is not from 0.5 to 5", text);
                       options->request.scale = float(scale);
                   });
    command.option(
        "--frames", "N", "Write a movie of N frames: --screenshot names an .mp4, or a new folder for numbered pictures",
        [options](const std::string& text) { options->request.frames = int(parse_count(text, 2, ui::kMaxFrames)); });
    command.option("--motion", "time|orbit|both", "What moves in a movie (default: time)",
                   [options](const std::string& text) {
                       constexpr std::array<std::string_view, 3> kMotions{"time", "orbit", "both"};
                       const auto* const found = std::ranges::find(kMotions, text);
                       if (found == kMotions.end())
                           throw InputError("'{}' is no motion; choose time, orbit or both", text);
                       options->request.motion = ui::Motion(found - kMotions.begin());
                   });
    command.option("--view", "NAME", "Start from one of the setup's named views", options->view);
    command.option("--benchmark-frames", "N", "Time N frames of an orbit with the photons in motion; needs no display",
                   [options](const std::string& text) { options->benchmark = int(parse_count(text, 1, 1'000'000)); });
    command.flag("--no-interop", "Take pictures from CUDA to OpenGL through the host", options->no_interop);
    command.option("--state-file", "OUT.json",
                   "Keep the window's state and the places of its controls there, for scripts",
                   [options](const std::string& text) { options->request.state_file = text; });
}

}  // namespace

void declare_view(Command& program) {
    const auto plain = std::make_shared<ViewCommand>();
    plain->setup.declare_file(program, Command::Need::optional);
    plain->setup.declare_backend(program);
    program.action([plain] { return show(*plain); });

    const auto options = std::make_shared<ViewCommand>();
    Command command = program.subcommand("view", "Open the window, or write its picture with no display",
                                         "lucerna view detector.gdml --screenshot detector.png --no-ui");
    options->setup.declare_file(command, Command::Need::optional);
    declare_pictures(command, options);
    options->setup.declare_source(command);
    options->setup.declare_scene(command);
    options->setup.declare_transport(command);
    options->setup.declare_backend(command);
    command.action([options] { return show(*options); });
}

}  // namespace lucerna
