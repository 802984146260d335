#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace lucerna {

struct Settings;

/// Everything that defines a run: the detector, the sources, the optics and what is kept. Copies are independent.
class Setup {
public:
    /// Opens a .toml setup, a bare .gdml or .gdml.gz file, a stored result, or "example:NAME". Throws InputError.
    static Setup open(const std::filesystem::path& file);

    /// Sets any key of the setup file, such as "run.seed" or "material.Water.ABSLENGTH.scale". The value is written
    /// as in that file, but text needs no quotes. Throws InputError, and then changes nothing.
    void set(std::string_view key, std::string_view value);
    void set(std::string_view key, double value);
    void set(std::string_view key, std::initializer_list<double> values);
    void set(std::string_view key, std::same_as<bool> auto value) { set(key, value ? "true" : "false"); }

    /// The photons of its sources together, which keep their shares.
    void set_count(std::uint64_t photons);

    /// As a setup file, with absolute paths.
    std::string to_toml() const;

    // For Lucerna's own tools, which have the engine's headers.
    Setup(const Settings& settings);
    const Settings& settings() const { return *settings_; }

private:
    std::shared_ptr<const Settings> settings_;
};

}  // namespace lucerna
