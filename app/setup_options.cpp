#include "app/setup_options.hpp"

#include <algorithm>
#include <ranges>
#include "app/console.hpp"
#include "app/run_output.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"
#include "io/assets.hpp"
#include "setup/edits.hpp"
#include "setup/keys.hpp"
#include "setup/torch_file.hpp"
#include "source/event_input.hpp"

namespace lucerna {
namespace {

void set_saved(RunSettings& run, const std::string& names) {
    run.save = {};
    for (const std::string& name : split_list(names, ',')) add_saved(run, name);
}

}  // namespace

void SetupOptions::declare(Command& command, const std::string& name, const std::string& value, const std::string& help,
                           const std::function<Change(const std::string&)>& parse) {
    command.option(name, value, help,
                   [this, name, parse](const std::string& text) { changes_.emplace_back(name, parse(text)); });
}

void SetupOptions::declare_file(Command& command, Command::Need need, const char* help) {
    command.option("FILE", "", help, file_, need);
}

void SetupOptions::declare_backend(Command& command) {
    declare(command, "--backend", "auto|cpu|cuda", "auto falls back to the CPU and says why; cuda fails instead",
            [](const std::string& text) -> Change {
                const std::vector<std::string> names{"auto", "cpu", "cuda"};  // in the order of BackendChoice
                const auto found = std::ranges::find(names, lower_case(text));
                if (found == names.end())
                    throw InputError("'{}' is not auto, cpu or cuda; {}", text, suggest(text, names));
                return [choice = BackendChoice(found - names.begin())](Settings& setup) { setup.backend = choice; };
            });
    declare(command, "--threads", "N", "CPU threads (default: every core)", [](const std::string& text) -> Change {
        return [threads = int(parse_count(text, 0, kMaxThreads))](Settings& setup) { setup.threads = threads; };
    });
}

void SetupOptions::declare_scene(Command& command) {
    declare(
        command, "--sensors", "RULE", "What detects: auto, efficiency, tagged, or volume names with * and ?",
        [](const std::string& text) -> Change { return [text](Settings& setup) { setup.scene.sensors.rule = text; }; });
    command.list("--set", "KEY=VALUE", "Any key of the setup file, optical properties included; may be repeated",
                 assignments_);
}

void SetupOptions::declare_transport(Command& command) {
    declare(command, "--seed", "N", "Of the random numbers (default 0)", [](const std::string& text) -> Change {
        return [seed = parse_count(text, 0, INT64_MAX)](Settings& setup) { setup.run.seed = seed; };
    });
    declare(
        command, "--max-bounce", "N|auto", "The most steps a photon makes (default auto: as many as its light needs)",
        [](const std::string& text) -> Change {
            return [steps = lower_case(text) == "auto" ? std::nullopt
                                                       : std::optional(std::uint32_t(parse_count(text, 0, kMaxSteps)))](
                       Settings& setup) { setup.run.max_bounce = steps; };
        });
    declare(command, "--max-slot", "N", "Photons in a launch (default: from the free memory)",
            [](const std::string& text) -> Change {
                return [slots = parse_count(text, 0, kMaxPhotons)](Settings& setup) { setup.run.max_slot = slots; };
            });
}

void SetupOptions::claim_source(const std::string& option) {
    if (!source_option_.empty()) throw InputError("{} is already the source; give only one", source_option_);
    source_option_ = option;
}

void SetupOptions::declare_source(Command& command) {
    const auto source_file = [&](const std::string& name, SourceFile::Kind kind, const std::string& help) {
        declare(command, name, "FILE", help, [this, name, kind](const std::string& text) -> Change {
            claim_source(name);
            return [file = SourceFile{kind, settled_path(text)}](Settings& setup) {
                setup.source = {{}, file};
                if (file.kind == SourceFile::Kind::rays && setup.run.save == RunSettings().save)
                    setup.run.save = {Array::simtrace};
            };
        });
    };
    source_file("--photons", SourceFile::Kind::photons, "Input photons: .npy, .csv or eic-opticks' .txt");
    source_file("--gensteps", SourceFile::Kind::gensteps, "Opticks' gensteps, as .npy");
    source_file(
        "--steps", SourceFile::Kind::steps,
        "A charged particle's steps: .csv, or remage's or larnd-sim's HDF5; quote a name with * for several files");
    source_file("--rays", SourceFile::Kind::rays, "Rays x,y,z,dx,dy,dz for simtrace, as .csv");
    declare(command, "--torch", "FILE", "A torch in eic-opticks' JSON", [this](const std::string& text) -> Change {
        claim_source("--torch");
        return [torch = read_torch(text)](Settings& setup) { setup.source = {{torch}, {}}; };
    });
    declare(command, "--count", "N", "Photons of a torch or of the setup's sources, such as 1e8",
            [](const std::string& text) -> Change {
                return [count = parse_count(text, 0, kMaxPhotons)](Settings& setup) { set_count(setup, count); };
            });
    declare(command, "--wavelength", "NM", "One wavelength for those sources", [](const std::string& text) -> Change {
        return [wavelength = parse_wavelength(text)](Settings& setup) { set_wavelength(setup, wavelength); };
    });
    declare(command, "--events", "N", "How many events (default: 1, or all that a table has)",
            [](const std::string& text) -> Change {
                return [events = std::uint32_t(parse_count(text, 1, kMaxEvents))](Settings& setup) {
                    set_events(setup, events);
                };
            });
}

void SetupOptions::declare_outputs(Command& command) {
    declare(command, "--save", "A,B,...", "Arrays by their Opticks names, tallies, or none (default hit)",
            [](const std::string& text) -> Change {
                RunSettings checked;
                set_saved(checked, text);
                return [text](Settings& setup) { set_saved(setup.run, text); };
            });
    declare(command, "--hit-mask", "FLAGS", "A hit has all these flags, such as SD or SD,SC (default: SD or EC)",
            [](const std::string& text) -> Change {
                return [bits = parse_flags(text)](Settings& setup) { setup.run.hit_mask = {bits}; };
            });
    declare(command, "--merge-window", "NS", "The time bucket of hitmerged and hitlitemerged (default 0: none)",
            [](const std::string& text) -> Change {
                const double window = parse_real(text);
                if (window < 0) throw InputError("a window cannot be negative");
                return [window](Settings& setup) { setup.run.merge_window = window; };
            });
    declare(command, "--max-record", "N", "Points in a row of record, rec and prd (default 32)",
            [](const std::string& text) -> Change {
                return [points = std::uint32_t(parse_count(text, 1, kMaxRecordPoints))](Settings& setup) {
                    setup.run.max_record = points;
                };
            });
}

Settings SetupOptions::load() const {
    Settings setup = open_setup(file_.empty() ? kMainExample : file_);
    apply(setup);
    return setup;
}

void SetupOptions::apply(Settings& setup) const {
    for (const auto& [name, change] : changes_) {
        try {
            change(setup);
        } catch (const InputError& error) {
            throw InputError("{}: {}", name, error.what());
        }
    }
    for (const std::string& assignment : assignments_) {
        try {
            set_key(setup, assignment);
        } catch (const InputError& error) {
            throw InputError("--set {}", error.what());
        }
    }
    // It also limits a table of events that came with --set.
    if (std::ranges::count(changes_ | std::views::keys, "--events") > 0) set_events(setup, setup.events);
}

std::unique_ptr<Backend> open_backend(const Settings& setup) {
    std::string reason;
    std::unique_ptr<Backend> backend = make_backend(setup.backend, setup.threads, 0, reason);
    report_fallback(reason);
    return backend;
}

}  // namespace lucerna
