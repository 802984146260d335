// All the slow and fallible part of opening a file, so that what is open stays as it is if it fails.
#pragma once

#include "run/stored_run.hpp"
#include "scene/sensor_rules.hpp"
#include "setup/settings.hpp"
#include "view/default_view.hpp"
#include "view/sample.hpp"

namespace lucerna::ui {

/// A setup that is loaded and ready to be drawn. It never changes once made.
struct LoadedScene {
    std::shared_ptr<const Simulation> simulation;  ///< never run; each job takes a fork of it
    std::shared_ptr<Backend> backend;              ///< the UI thread's
    view::DefaultView default_view;
    std::vector<std::string> warnings;          ///< about the detector and the setup
    std::vector<LikelySensors> likely_sensors;  ///< if it has none
    std::optional<DVec3> automatic_spot;
    std::filesystem::file_time_type geometry_time;  ///< when its file was last written

    const Settings& setup() const { return simulation->settings(); }
    const std::shared_ptr<const Scene>& scene() const { return simulation->scene(); }
    /// Whether its scene and its backend would be the same if made from `other`.
    bool serves(const Settings& other) const;
};

/// Takes from `earlier`, if given, whatever the setup has not changed. Throws InputError.
std::shared_ptr<const LoadedScene> load_for_window(const Settings& setup, const LoadedScene* earlier,
                                                   bool read_again = false);

/// Which part of a stored run is shown.
struct StoredChoice {
    std::shared_ptr<const StoredRun> run;  ///< null if none is
    std::optional<std::size_t> index;      ///< among its entries; absent for their sum

    /// The sum of a file, or the first of some folders. Throws InputError.
    static StoredChoice first_of(const std::filesystem::path& path);
    StoredEvent event() const { return index ? run->event(*index) : run->sum(); }
    bool has_several() const { return run && run->entries().size() > 1; }
};

struct Opened {
    enum class Kind { setup, event, map };

    Kind kind = Kind::setup;
    std::filesystem::path file;
    std::shared_ptr<const LoadedScene> loaded;
    std::shared_ptr<const view::EventSample> event;  ///< of an event folder
    std::string note;                                ///< for the user
    std::string text;                                ///< of a setup file, as it was read
    std::function<void(Settings&)> change;           ///< what the command line made of the setup; may be empty
    StoredChoice stored;
};

/// `change` may alter the setup before it is used. Throws InputError.
Opened open_file(const std::filesystem::path& file, const LoadedScene* earlier,
                 const std::function<void(Settings&)>& change);

/// The earliest time there is, if the file cannot be asked.
std::filesystem::file_time_type written_at(const std::filesystem::path& file);

/// Where the setup's sources are, as far as they can be placed.
struct SourceSpot {
    std::size_t source;
    DVec3 position;
    std::optional<DVec3> direction;
};
/// The place of an automatic source takes a while to find, so it is kept in `automatic`.
std::vector<SourceSpot> source_spots(const Settings& setup, const Scene& scene, std::optional<DVec3>& automatic);

}  // namespace lucerna::ui
