// Everything that defines a run and a view. The window edits it, a TOML file stores it, and `run` takes it unchanged.
#pragma once

#include <filesystem>
#include <string>

#include "core/backend.hpp"
#include "scene/scene.hpp"
#include "setup/view_settings.hpp"
#include "source/settings.hpp"
#include "transport/settings.hpp"

namespace lucerna {

inline constexpr std::uint64_t kMaxEvents = 100'000'000, kMaxSteps = 1'000'000'000, kMaxRecordPoints = 100'000,
                               kMaxThreads = 4096;

struct Settings {
    /// A GDML file, or "example:NAME.gdml" for one that is built in. Absolute here; relative to the file when saved.
    std::filesystem::path geometry;
    std::string gdml_setup;  ///< which of the file's <setup> blocks; empty for its default

    std::vector<Replacement> defines;
    SourceSettings source;
    SceneSettings scene;
    RunSettings run;
    std::uint32_t events = 1;
    std::uint32_t first_event = 0;  ///< so that any event of a run can be repeated alone

    BackendChoice backend = BackendChoice::automatic;
    int threads = 0;  ///< on the CPU; 0 for every core

    ViewSettings view;

    bool operator==(const Settings&) const = default;
};

/// The setup of a .toml file, of a bare .gdml or .gdml.gz, of an event folder (its setup.toml), of a run's file, or of
/// "example:NAME". Throws InputError.
Settings open_setup(const std::filesystem::path& file);

/// The setup in the text of `file`, which need not exist. Throws InputError.
Settings parse_setup(std::string_view text, const std::filesystem::path& file);

/// The text of a setup file that lies in `folder`. Reading it back gives an equal Settings, but for the members that a
/// source does not use. With an empty `folder`, paths are absolute.
std::string to_toml(const Settings& setup, const std::filesystem::path& folder);

/// Applies "KEY=VALUE", where KEY is any key of the file, such as run.seed. Throws InputError, with a suggestion.
void set_key(Settings& setup, std::string_view assignment);

/// Saves one more array, or "tallies"; "none" adds nothing. Throws InputError, with a suggestion.
void add_saved(RunSettings& run, std::string_view name);

struct NumericKey {
    std::string key;  ///< as set_key takes it, such as "source.position.z"
    double value;
    std::string note;  ///< its unit, or empty
};

/// The keys that hold one number in this setup. Any material.NAME.PROPERTY or material.NAME.PROPERTY.scale, and the
/// like for a surface, may be set too.
std::vector<NumericKey> numeric_keys(const Settings& setup);

}  // namespace lucerna
