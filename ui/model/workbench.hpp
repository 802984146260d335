// The window's model. Panels read and edit it; update() then does what follows from their edits.
#pragma once

#include "study/audit/audit.hpp"
#include "ui/model/derived.hpp"
#include "ui/model/document.hpp"
#include "ui/model/new_overlaps.hpp"
#include "ui/model/pin.hpp"
#include "ui/model/run_controller.hpp"
#include "ui/model/selection.hpp"
#include "ui/tabs/tab.hpp"
#include "view/signals.hpp"

namespace lucerna::ui {

struct Message {
    std::string text;
    bool failure = false;
    Stopwatch age;
};

inline constexpr int kMinPictureSide = 64, kMaxPictureSide = 8192, kMaxFrames = 10'000;

enum class Motion { time, orbit, both };

/// A picture that the application is asked to make.
struct PictureRequest {
    std::filesystem::path file;  ///< if there are several frames, a movie or a folder
    int width = 0, height = 0;   ///< 0 until the dialog has offered a size
    bool panels = true;
    bool white = false;
    int frames = 1;
    Motion motion = Motion::time;  ///< from frame to frame
};

/// A plot that is to be saved.
struct FigureRequest {
    Figure figure;
    std::string name;
};

/// What the model needs of a window.
struct Services {
    std::function<void()> wake = [] {};                          ///< asks for a frame, from any thread
    std::function<void(const std::filesystem::path&)> remember;  ///< adds to the recent files; may be empty
};

/// Joins the document, its loaded scene, the runs and the selection.
class Workbench final : public Host {
public:
    Workbench(Opened opened, Services services);

    /// Once a frame, after the panels. `editing` says that a drag or a text edit is still going on.
    void update(double seconds, bool editing);
    /// Whether work is running, or about to.
    bool busy() const;

    // The setup and its scene.

    const Settings& setup() const override { return document.setup(); }
    void edit(Settings setup) override { document.replace(std::move(setup)); }
    void run_again() override { runs.request(); }
    void undo() { step_history(&Document::undo); }
    void redo() { step_history(&Document::redo); }
    const LoadedScene& loaded() const { return *loaded_; }
    const std::shared_ptr<const Scene>& scene() const override { return loaded_->scene(); }
    const std::vector<SourceSpot>& spots() const { return spots_; }
    /// Makes sensors of the volumes that a rule names, and runs.
    void take_sensors(const std::string& rule);
    /// Null until it has been asked for and has ended.
    const Audit* audit(bool again = false);

    /// That the file's own values do not have. Null while they are sought, or if no define is replaced.
    const std::vector<Finding>* new_overlaps() const { return overlaps_.current(); }
    /// All that the command line would warn of: the event that is shown, and then the setup.
    std::vector<std::string> warnings() const;

    // Files.

    /// Asks first, if edits would be lost.
    void open(const std::filesystem::path& file, const std::string& history) override;
    /// How many files have been opened. Reading one again after a change on disk does not count.
    std::uint64_t openings() const { return openings_; }
    void lay_event_over(const std::filesystem::path& folder);
    void reload();
    /// Takes the setup as its file now has it, in place of any edits.
    void read_setup_again();
    void save(const std::filesystem::path& file);
    void write_results(const std::filesystem::path& folder);
    void write_gdml(const std::filesystem::path& file);
    void export_array(Array array, const std::filesystem::path& file);
    /// The setup, or the rulers, labels or named views, since the file was read or saved.
    bool is_modified() const;
    /// Runs `action` at once, or leaves it in `unless_unsaved` for the user to decide.
    void guard_edits(std::function<void()> action);

    // The event.

    void stop_work();
    const Shown& shown() const { return shown_; }
    const Tallies* tallies() const override { return shown_.sample() ? &shown_.tallies() : nullptr; }
    /// Where the event that is shown was read from; empty if it was run here.
    const std::filesystem::path& event_folder() const { return event_folder_; }
    const StoredChoice& stored() const { return stored_; }
    /// One event of the run that is open, by its place, or else their sum.
    void show_stored(std::optional<std::size_t> index);
    /// Whether the event that is shown came from another setup.
    bool is_stale() const;

    void set_filter(const view::Filter& filter);
    SensorRow picked_sensor() const override { return shown_.filter().sensor; }
    void pick_sensor(SensorRow row) override;
    void show_pulls(std::vector<double> pulls) override;
    const std::vector<double>& pulls() const { return pulls_; }
    /// What the response makes of the event, with the picked sensor's trace. Null unless something shows it.
    const view::Signals* signals() const { return signals_.current(); }

    // Pinned results.
    const std::vector<Pin>& pins() const override { return pins_; }
    void pin();
    void unpin(std::size_t index);
    /// The one that results are held against, or null.
    const Pin* reference() const { return reference_ && shown_.sample() ? &pins_[*reference_] : nullptr; }
    void set_reference(std::optional<std::size_t> index);

    void start(const std::string& name, Work work) override;
    bool running(const std::string& name) const override { return jobs_.running(name); }
    void stop(const std::string& name) override { jobs_.stop(name); }
    std::vector<Jobs::Status> work() const { return jobs_.status(); }

    void show_tab(TabId tab) override { wanted_tab = tab; }
    void ask_to_replace_result(std::function<void()> action) override { unless_unsaved = {std::move(action), false}; }
    void choose_file(FileRequest request) override { file_request = std::move(request); }
    void save_figure(Figure figure, const std::string& name) override { figure_request = {std::move(figure), name}; }
    void notify(std::string text, bool failure) override { message = Message{std::move(text), failure}; }
    /// Shows it, and keeps it in `last_failure`.
    void fail(const std::exception_ptr& failure);

    Document document;
    RunController runs;
    Selection selection;
    ViewSettings view;
    Clock clock;

    /// Names a study's result that has not been saved, such as "light map"; or gives nothing.
    std::function<std::string()> unsaved_result = [] { return std::string(); };

    std::size_t current_source = 0;
    bool follow_file = true;     ///< reload when the GDML or the setup file changes
    std::uint64_t results = 0;   ///< how many have been shown whole
    std::uint64_t editions = 0;  ///< the same, counting each look at a run that is going on
    /// Changes with the scene, the event and the filter, so that panels can keep what they derive.
    std::uint64_t revision = 0;

    // What is asked of the layout or of the application, which clear it.
    std::optional<Message> message;
    std::optional<TabId> wanted_tab;
    std::optional<FileRequest> file_request;
    std::optional<PictureRequest> picture_request;
    std::optional<FigureRequest> figure_request;
    std::optional<std::filesystem::path> map_file;
    std::optional<Camera> flight;  ///< where the camera is going
    struct {
        std::function<void()> action;
        bool drops_setup = true;
    } unless_unsaved;
    std::function<void()> unless_changed_on_disk;  ///< saves over another program's edits
    std::exception_ptr last_failure;

private:
    void adopt(const Opened& opened, const std::string& history);
    void take_scene(std::shared_ptr<const LoadedScene> loaded);
    void rebuild(bool read_again);
    void notify_written(std::string text, const std::vector<std::string>& warnings);
    void watch_file();
    void watch_setup_file();
    void find_spots();
    void find_overlaps();
    void find_signals();
    void find_face_again();
    void step_history(void (Document::*step)(ViewSettings&));
    void take_stored(StoredChoice stored, bool replays);
    void forget_stored();
    void hold_automatic_source();
    void take_result(std::shared_ptr<const view::EventSample> sample, const Settings* first_of);
    void show(std::shared_ptr<const view::EventSample> sample, bool fresh);
    /// With the clock's time, if it is paused.
    ViewSettings whole_view() const;

    Services services_;
    std::filesystem::path event_folder_;
    StoredChoice stored_;
    bool replays_stored_ = false;  ///< the detector is the stored run's own
    std::shared_ptr<const LoadedScene> loaded_;
    std::optional<Settings> attempted_;  ///< the last that a scene was sought for

    std::optional<Settings> shown_setup_;
    std::optional<SourceSettings> spotted_;
    std::vector<SourceSpot> spots_;
    std::optional<DVec3> automatic_spot_;
    std::filesystem::file_time_type seen_time_, reloaded_time_;
    std::filesystem::file_time_type seen_setup_time_, checked_setup_time_;
    Stopwatch since_look_;
    std::function<void(Settings&)> command_line_change_;
    ViewSettings view_in_file_;
    std::uint64_t openings_ = 0;

    bool audit_started_ = false;

    Shown shown_;

    std::optional<Audit> audit_;
    std::vector<Pin> pins_;
    std::optional<std::size_t> reference_;
    std::size_t pins_made_ = 0;
    std::vector<double> pulls_;
    std::shared_ptr<NewOverlaps> overlap_finder_;
    Derived<std::shared_ptr<const Model>, std::vector<Finding>> overlaps_{"Looking for overlaps"};
    Derived<std::tuple<std::uint64_t, SensorRow, ResponseSettings>, view::Signals> signals_{"Making the response"};
    Jobs jobs_;  ///< last, so that its threads end first
};

inline constexpr const char* kAuditJob = "Auditing";

}  // namespace lucerna::ui
