// The options that change a setup, shared by every command that takes one.
#pragma once

#include <memory>

#include "app/command.hpp"
#include "setup/settings.hpp"

namespace lucerna {

class SetupOptions {
public:
    /// The positional FILE.
    void declare_file(Command& command, Command::Need need = Command::Need::required,
                      const char* help = "A .gdml or .gdml.gz detector, a .toml setup, a result, or example:NAME.toml");
    /// --backend and --threads.
    void declare_backend(Command& command);
    /// --sensors and --set.
    void declare_scene(Command& command);
    /// --seed, --max-bounce and --max-slot.
    void declare_transport(Command& command);
    /// --photons, --gensteps, --steps, --torch, --rays, --count, --wavelength and --events.
    void declare_source(Command& command);
    /// --save, --hit-mask, --merge-window and --max-record.
    void declare_outputs(Command& command);

    /// Empty if none was given.
    const std::string& file() const { return file_; }
    bool has_changes() const { return !changes_.empty() || !assignments_.empty(); }
    /// The file's setup, or the main example's, with the options applied.
    Settings load() const;
    void apply(Settings& setup) const;

private:
    using Change = std::function<void(Settings&)>;

    /// `parse` checks the value at once, and returns the change that it makes.
    void declare(Command& command, const std::string& name, const std::string& value, const std::string& help,
                 const std::function<Change(const std::string&)>& parse);
    void claim_source(const std::string& option);

    std::string file_, source_option_;
    std::vector<std::pair<std::string, Change>> changes_;  ///< each with its option
    std::vector<std::string> assignments_;
};

/// The setup's backend, for work that needs no Simulation. If it falls back to the CPU, it says why.
std::unique_ptr<Backend> open_backend(const Settings& setup);

}  // namespace lucerna
