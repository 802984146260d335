// How a tab is added to the window, and what it may ask of it. All calls are for the UI thread, unless they say not.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lucerna/progress.hpp"
#include "scene/sensor_numbers.hpp"
#include "ui/figure/figure.hpp"

namespace lucerna {
class Scene;
class Simulation;
struct Settings;
struct Tallies;
}  // namespace lucerna

namespace lucerna::ui {

enum class TabId { scene, section, sensors, pmt, map, sweep, compare, fit };

struct Pin;

struct FileRequest {
    enum class Kind { open, save, open_folder, save_folder };

    Kind kind = Kind::open;
    std::string title;
    std::vector<std::string> extensions;  ///< such as ".csv"; saving adds the first if the name has no ending
    std::string name;                     ///< offered when saving
    /// Not called on Cancel. What it throws is shown as a message.
    std::function<void(const std::filesystem::path&)> chosen;
};

class Host {
public:
    /// Runs on the UI thread once the work has ended well. It may be empty.
    using Done = std::function<void()>;
    /// Runs on another thread, with a fork of the loaded simulation, which it may update. So it takes copies of
    /// whatever else it needs.
    using Work = std::function<Done(Simulation&, Progress&)>;

    Host() = default;
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;
    virtual ~Host() = default;

    /// As the user has edited it. Its `view` is left at the defaults.
    virtual const Settings& setup() const = 0;
    /// As if edited in a panel: it can be undone, and the scene follows shortly.
    virtual void edit(Settings setup) = 0;
    /// Never null. It is another object after each change, so the pointer tells when to compute again.
    virtual const std::shared_ptr<const Scene>& scene() const = 0;
    /// Of the event that is shown, with details; or null.
    virtual const Tallies* tallies() const = 0;
    /// The pinned results, the oldest first.
    virtual const std::vector<Pin>& pins() const = 0;
    /// Runs the setup as soon as its scene is there.
    virtual void run_again() = 0;

    /// Shows `name` and a progress bar, with Stop. It replaces any work of that name, whose Done is then not called.
    /// What the work throws is shown as a message. The window redraws ten times a second meanwhile, and a screenshot
    /// waits.
    virtual void start(const std::string& name, Work work) = 0;
    virtual bool running(const std::string& name) const = 0;
    virtual void stop(const std::string& name) = 0;

    /// kNoSensor if there is none.
    virtual SensorRow picked_sensor() const = 0;
    virtual void pick_sensor(SensorRow row) = 0;
    /// Colours the sensors by a fit's pulls, which are by row and NaN where there is none. With none, as before.
    virtual void show_pulls(std::vector<double> pulls) = 0;
    virtual void show_tab(TabId tab) = 0;
    /// As File > Open does. Of an event folder it shows only the photons of `history`, such as "TO SC BT SD", if given.
    virtual void open(const std::filesystem::path& file, const std::string& history) = 0;

    /// Asks whether to save the result that a tab holds, and runs `action` only if the user lets it go.
    virtual void ask_to_replace_result(std::function<void()> action) = 0;
    virtual void choose_file(FileRequest request) = 0;
    /// Asks for a title and a size, and then where to save it. `name` is the stem of the file that is offered.
    virtual void save_figure(Figure figure, const std::string& name) = 0;
    /// A line that shows for a few seconds; or, if it tells of a failure, until it is dismissed.
    virtual void notify(std::string text, bool failure) = 0;
};

class Tab {
public:
    Tab() = default;
    Tab(const Tab&) = delete;
    Tab& operator=(const Tab&) = delete;
    virtual ~Tab() = default;

    // In each frame while it is in front, in this order. What they throw is shown as a message.

    /// Catches up with the host.
    virtual void prepare(Host& /*host*/) {}
    /// Fills a column at the left. A picture without panels leaves it out.
    virtual void draw_controls(Host& host) = 0;
    virtual void draw_results(Host& host) = 0;

    /// Gives the tab a file of its own kind that the user opened.
    virtual void open(Host& /*host*/, const std::filesystem::path& /*file*/) {}

    /// Names a result that would be lost with the window, such as "light map"; or is empty.
    virtual std::string unsaved() const { return {}; }
    /// Asks where to save that result, and saves it.
    virtual void save(Host& /*host*/) {}
    /// Another file has been opened.
    virtual void forget_results() {}
};

// Tabs outlive all work.
std::unique_ptr<Tab> make_pmt_lab();
std::unique_ptr<Tab> make_light_map_tab();
std::unique_ptr<Tab> make_sweep_tab();
std::unique_ptr<Tab> make_compare_tab();
std::unique_ptr<Tab> make_fit_tab();

struct TabKind {
    std::string_view name;  ///< for --tab
    const char* title;
    std::unique_ptr<Tab> (*make)() = nullptr;  ///< null for the views of the detector, which the layout holds itself
};

/// By TabId.
inline constexpr std::array kTabs{
    TabKind{"scene", "Scene"},
    TabKind{"section", "Section"},
    TabKind{"sensors", "Sensors"},
    TabKind{"pmt", "PMT lab", make_pmt_lab},
    TabKind{"map", "Light map", make_light_map_tab},
    TabKind{"sweep", "Sweep", make_sweep_tab},
    TabKind{"compare", "Compare", make_compare_tab},
    TabKind{"fit", "Fit", make_fit_tab},
};

/// Whether it is one of the views of the detector.
constexpr bool is_view(TabId tab) { return kTabs[std::size_t(tab)].make == nullptr; }

}  // namespace lucerna::ui
