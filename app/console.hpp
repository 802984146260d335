// The terminal: messages, progress and Ctrl-C.
#pragma once

#include <string>
#include <string_view>
#include <thread>

#include "core/error.hpp"
#include "lucerna/progress.hpp"

namespace lucerna {

/// A line of results, on standard output. Here and below, control characters from files are shown, not obeyed.
void report(std::string_view line);
void report_warning(std::string_view message);
void report_error(std::string_view message);

/// The error's own message, with the option that would avoid it, if there is one.
std::string message_of(const InputError& error);
/// For a command whose result is what it prints. Throws Error if any of that could not be written.
void confirm_reported();

/// While it lives, Ctrl-C, SIGTERM or SIGHUP stops `progress`, so that the work can unwind and leave nothing behind. At
/// any other time they end the program at once. On a terminal it also shows a bar.
class Watch {
public:
    Watch(Progress& progress, std::string label);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

private:
    std::jthread bar_;
};

/// Called once, at the start.
void install_signal_handlers();

/// After an interruption, which has the status 130, it ends the program by its signal, so that a shell's loop stops
/// too.
int exit_status(int status);

/// Such as "412 M" or "3.1 k".
std::string with_prefix(double value);

}  // namespace lucerna
