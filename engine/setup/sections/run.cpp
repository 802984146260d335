#include "core/error.hpp"
#include "core/text.hpp"
#include "setup/sections/sections.hpp"
#include "source/event_input.hpp"

namespace lucerna {
namespace {

void describe_saved(Keys& keys, RunSettings& run) {
    std::vector<std::string> names;
    for (const Array array : run.save.list()) names.emplace_back(name_of(array));
    if (run.details) names.emplace_back("tallies");
    if (names.empty()) names.emplace_back("none");
    keys.texts("save", names);
    if (!keys.given("save")) return;
    run.save = {};
    run.details = false;
    for (const std::string& name : names) {
        try {
            add_saved(run, name);
        } catch (const InputError& error) {
            keys.fail("save", fmt::format("is wrong: {}", error.what()));
        }
    }
}

void describe_hit_mask(Keys& keys, HitMask& mask) {
    std::string flags = flag_names(mask.bits);
    keys.text("hit_mask", flags);
    try {
        mask.bits = flags.empty() ? 0 : parse_flags(flags);
    } catch (const InputError& error) {
        keys.fail("hit_mask", fmt::format("is wrong: {}", error.what()));
    }
}

void describe_step_limit(Keys& keys, std::optional<std::uint32_t>& limit) {
    const Value* given = keys.exchange("max_bounce", limit ? number_value(std::int64_t(*limit)) : text_value("auto"));
    if (given == nullptr) return;
    const bool automatic = given->is(Value::Type::text) && lower_case(keys.as_text("max_bounce", *given)) == "auto";
    limit =
        automatic ? std::nullopt : std::optional(std::uint32_t(keys.as_whole("max_bounce", *given, {0, kMaxSteps})));
}

}  // namespace

void add_saved(RunSettings& run, std::string_view name) {
    const std::string word = lower_case(trim(name));
    if (word == "tallies") {
        run.details = true;
    } else if (const auto near = closest_match(word, {"tallies", "none"}); !near) {
        run.save.add(parse_array(word));
    } else if (*near != word) {
        throw InputError("'{}' is not an array; did you mean '{}'?", name, *near);
    }
}

void describe_run(Keys& keys, Settings& setup) {
    RunSettings& run = setup.run;
    keys.number("events", setup.events, {1, kMaxEvents});
    keys.number("first_event", setup.first_event);
    keys.number("seed", run.seed);
    describe_saved(keys, run);
    describe_hit_mask(keys, run.hit_mask);
    keys.number("merge_window", run.merge_window, {0}, "ns");
    describe_step_limit(keys, run.max_bounce);
    keys.number("max_record", run.max_record, {1, kMaxRecordPoints});
    keys.number("max_slot", run.max_slot, {0, kMaxPhotons}, "0: from the free memory");
    keys.choice("backend", setup.backend, {"auto", "cpu", "cuda"});
    keys.number("threads", setup.threads, {0, kMaxThreads}, "0: every core");
}

}  // namespace lucerna
