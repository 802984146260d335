#include "app/command.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <filesystem>

#include "app/console.hpp"
#include "app/doctor.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"

namespace lucerna {
namespace {

/// Carries an action's status out through CLI11, which would otherwise go on to the program's own action.
struct Finished {
    int status;
};

std::string suggestion(CLI::App& root) {
    CLI::App* app = root.get_subcommands().empty() ? &root : root.get_subcommands().front();
    std::vector<std::string> known;
    for (const CLI::Option* option : app->get_options()) known.push_back(option->get_name());
    for (const CLI::App* command : app->get_subcommands({})) known.push_back(command->get_name());
    for (const std::string& word : root.remaining(true)) {
        const auto near = closest_match(word.substr(0, word.find('=')), known);
        if (near && *near != word) return fmt::format("did you mean '{}'?", *near);
    }
    return fmt::format("see 'lucerna {}--help'", app == &root ? "" : app->get_name() + " ");
}

/// The program itself takes a file, which a mistyped subcommand would pass for.
void refuse_mistyped_subcommand(CLI::App& root, const std::string& word) {
    std::error_code ignored;
    if (word.starts_with('-') || word.find_first_of("./:") != std::string::npos) return;
    if (std::filesystem::exists(word, ignored)) return;
    std::vector<std::string> known;
    for (const CLI::App* command : root.get_subcommands({})) known.push_back(command->get_name());
    if (std::ranges::count(known, word) > 0) return;
    const auto near = closest_match(word, known);
    throw InputError("'{}' is neither a command nor a file; {}", word,
                     near ? fmt::format("did you mean '{}'?", *near) : "see 'lucerna --help'");
}

}  // namespace

Command Command::subcommand(const std::string& name, const std::string& description, const std::string& example) {
    CLI::App* const command = app_->add_subcommand(name, description)->footer("Example: " + example);
    // The program's own options are the window's, and no command would see them.
    command->preparse_callback([program = app_, name](std::size_t) {
        if (program->parse_order().empty()) return;
        const CLI::Option* option = program->parse_order().front();
        throw InputError("{} stands before '{}', where it would have no effect; put it after",
                         option->get_positional() ? option->results()[0] : option->get_name(), name);
    });
    return Command(*command);
}

void Command::option(const std::string& name, const std::string& value, const std::string& help, Reader reader,
                     Need need) {
    const auto read = [name, reader = std::move(reader)](const std::string& text) {
        try {
            reader(text);
        } catch (const InputError& error) {
            throw InputError("{}: {}", name, error.what());
        }
    };
    app_->add_option_function<std::string>(name, read, help)->type_name(value)->required(need == Need::required);
}

void Command::option(const std::string& name, const std::string& value, const std::string& help, std::string& target,
                     Need need) {
    option(name, value, help, [&target](const std::string& text) { target = text; }, need);
}

void Command::list(const std::string& name, const std::string& value, const std::string& help,
                   std::vector<std::string>& target) {
    const auto add = [&target](const CLI::results_t& words) {
        target = words;
        return true;
    };
    CLI::Option* option = app_->add_option(name, add, help)->type_name(value)->take_all();
    if (!name.starts_with('-')) option->expected(-1)->allow_extra_args();
}

void Command::words(const std::string& name, const std::string& value, const std::string& help,
                    std::vector<std::string>& target) {
    list(name, value, help, target);
    app_->get_option(name)->expected(-1)->allow_extra_args();
}

void Command::flag(const std::string& name, const std::string& help, bool& target) {
    app_->add_flag_callback(name, [&target] { target = true; }, help);
}

void Command::action(std::function<int()> work) {
    app_->final_callback(
        [work = std::move(work)] { throw Finished{work()}; });  // NOLINT(bugprone-std-exception-baseclass)
}

int run_command_line(int argc, char** argv, const std::function<void(Command&)>& declare) {
    CLI::App app("Lucerna carries optical photons through a GDML detector, on the GPU or the CPU.", "lucerna");
    try {
        app.require_subcommand(0, 1);
        app.set_version_flag("--version", "", "Print the version, how it was built, and the GPU and OpenGL found");
        Command root(app);
        declare(root);
        app.footer("Example: lucerna example:tank.toml");
        if (argc > 1) refuse_mistyped_subcommand(app, argv[1]);
        try {
            app.parse(argc, argv);
        } catch (const CLI::CallForVersion&) {
            report_version();
        }
        return 0;
    } catch (const Finished& finished) {
        return finished.status;
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        report_error(fmt::format("{}; {}", error.what(), suggestion(app)));
        return 2;
    } catch (const InputError& error) {
        report_error(message_of(error));
        return 2;
    } catch (const Interrupted&) {
        report_error("interrupted; nothing was written");
        return 130;
    } catch (const std::bad_alloc&) {
        report_error("out of memory; close other programs, or save fewer arrays");
        return 1;
    } catch (const std::exception& error) {
        report_error(error.what());
        return 1;
    }
}

std::uint64_t parse_count(const std::string& text, std::uint64_t least, std::uint64_t most) {
    std::optional<std::uint64_t> count = parse_exactly<std::uint64_t>(text);
    if (!count) {
        const double value = parse_real(text);
        if (value < 0 || value != std::floor(value) || value >= 0x1p64)
            throw InputError("'{}' is not a whole number of 0 or more", text);
        count = std::uint64_t(value);
    }
    if (*count < least) throw InputError("{} is too few; the least is {}", text, least);
    if (*count > most) throw InputError("{} is too many; the most is {}", text, most);
    return *count;
}

double parse_real(const std::string& text) {
    std::string_view digits = trim(text);
    if (digits.starts_with('+')) digits.remove_prefix(1);
    const std::optional<double> value = parse_exactly<double>(digits);
    if (!value || !std::isfinite(*value))
        throw InputError("'{}' is not a number; write it like 1500, 1.5 or 1e6", text);
    return *value;
}

double parse_seconds(const std::string& text) {
    const double seconds = parse_real(text);
    if (seconds < 0) throw InputError("a time cannot be negative");
    return seconds;
}

double parse_wavelength(const std::string& text) {
    const double wavelength = parse_real(text);
    if (wavelength < 1 || wavelength > 1e6)
        throw InputError("{} nm is no light; give the wavelength in nm, such as 420", text);
    return wavelength;
}

}  // namespace lucerna
