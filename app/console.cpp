#include "app/console.hpp"

#include <poll.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <indicators/progress_bar.hpp>

#include "core/error.hpp"

namespace lucerna {
namespace {

/// A signal handler can reach nothing but a global.
std::atomic<Progress*>& watched() {
    static constinit std::atomic<Progress*> progress = nullptr;
    return progress;
}

std::atomic<int>& received() {
    static constinit std::atomic<int> number = 0;
    return number;
}

void end_by(int number) {
    std::signal(number, SIG_DFL);
    std::raise(number);
}

void on_interrupt(int number) {
    Progress* progress = watched();
    received() = number;
    if (progress == nullptr) return end_by(number);
    progress->stop();  // NOLINT(bugprone-signal-handler): it only sets a lock-free flag
}

/// Whether standard output is a pipe that is no longer read, as after `head`.
bool lost_reader() {
    pollfd output{STDOUT_FILENO, POLLOUT, 0};
    return poll(&output, 1, 0) > 0 && (output.revents & POLLERR) != 0;
}

void print_line(std::FILE* stream, std::string_view lead, std::string_view text) {
    std::string line(stream == stderr && isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "");
    line += lead;
    for (const char c : text) {
        const auto code = static_cast<unsigned char>(c);
        line +=
            (code < ' ' && c != '\n' && c != '\t') || code == 0x7f ? fmt::format("\\x{:02x}", code) : std::string(1, c);
    }
    line += '\n';
    std::fputs(line.c_str(), stream);
    std::fflush(stream);
}

void show_bar(const std::stop_token& stop, const Progress& progress, const std::string& label) {
    namespace option = indicators::option;
    indicators::ProgressBar bar{option::BarWidth{30}, option::PrefixText{label + " "}, option::ShowPercentage{true},
                                option::ShowRemainingTime{true}, option::Stream{std::cerr}};
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any wake;
    bool shown = false;
    while (!wake.wait_for(lock, stop, std::chrono::milliseconds(250), [&] { return stop.stop_requested(); })) {
        bar.set_progress(std::size_t(99 * progress.fraction()));
        shown = true;
    }
    if (shown) std::fputs("\r\033[K", stderr);
}

}  // namespace

void report(std::string_view line) { print_line(stdout, "", line); }
void report_warning(std::string_view message) { print_line(stderr, "warning: ", message); }
void report_error(std::string_view message) { print_line(stderr, "lucerna: ", message); }

std::string message_of(const InputError& error) {
    const bool exists = dynamic_cast<const OutputExists*>(&error) != nullptr;
    return std::string(error.what()) + (exists ? ", or add --overwrite to replace what is there" : "");
}

void confirm_reported() {
    if (std::ferror(stdout) != 0 && !lost_reader())
        throw Error("cannot write to standard output; free some space, or send it elsewhere");
}

Watch::Watch(Progress& progress, std::string label) {
    watched() = &progress;
    if (isatty(STDERR_FILENO) != 0) bar_ = std::jthread(show_bar, std::cref(progress), std::move(label));
}

Watch::~Watch() { watched() = nullptr; }

void install_signal_handlers() {
    watched() = nullptr;
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        // nohup has asked for that one to be ignored.
        if (std::signal(number, on_interrupt) == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);
    }
    std::signal(SIGPIPE, SIG_IGN);  // a reader that has seen enough must not cost the result
    std::signal(SIGXFSZ, SIG_IGN);  // a write beyond the size limit then fails, and is reported
}

int exit_status(int status) {
    if (status == 130 && received() != 0) end_by(received());
    return status;
}

std::string with_prefix(double value) {
    for (const auto& [size, prefix] : {std::pair{1e9, "G"}, {1e6, "M"}, {1e3, "k"}}) {
        if (value >= 0.9995 * size) return fmt::format("{:.3g} {}", value / size, prefix);
    }
    return fmt::format("{:.3g}", value);
}

}  // namespace lucerna
