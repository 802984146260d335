// What a subcommand's file needs to declare its options. CLI11 stays behind it, since it is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace lucerna {

class Command {
public:
    /// Gets the text of a value. It may throw InputError, to which the option's name is added.
    using Reader = std::function<void(const std::string&)>;
    enum class Need { optional, required };

    explicit Command(CLI::App& app) : app_(&app) {}

    /// `example` is a whole command line, shown in the help.
    Command subcommand(const std::string& name, const std::string& description, const std::string& example);

    /// A `name` without dashes is positional. `value` names its kind in the help, such as "N".
    void option(const std::string& name, const std::string& value, const std::string& help, Reader reader,
                Need need = Need::optional);
    void option(const std::string& name, const std::string& value, const std::string& help, std::string& target,
                Need need = Need::optional);
    /// An option that may be repeated, or a positional that takes all the words left.
    void list(const std::string& name, const std::string& value, const std::string& help,
              std::vector<std::string>& target);
    /// The same, where one option may also be followed by several values.
    void words(const std::string& name, const std::string& value, const std::string& help,
               std::vector<std::string>& target);
    void flag(const std::string& name, const std::string& help, bool& target);

    /// Runs once every option is read. It keeps alive whatever holds the options' targets, and returns the exit status.
    void action(std::function<int()> work);

private:
    CLI::App* app_;
};

/// Parses the command line and runs what it asks for. Returns the exit status, having reported any failure.
int run_command_line(int argc, char** argv, const std::function<void(Command&)>& declare);

/// A whole number from `least` to `most`, which may be written 1e8. Throws InputError.
std::uint64_t parse_count(const std::string& text, std::uint64_t least = 0, std::uint64_t most = UINT64_MAX);
/// A finite number. Throws InputError.
double parse_real(const std::string& text);

/// Throws InputError.
double parse_seconds(const std::string& text);
/// In nm. Throws InputError.
double parse_wavelength(const std::string& text);

}  // namespace lucerna
