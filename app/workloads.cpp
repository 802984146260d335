#include "app/workloads.hpp"

#include <algorithm>
#include <functional>
#include <span>

#include "core/error.hpp"
#include "core/words.hpp"
#include "io/assets.hpp"
#include "setup/torch_file.hpp"
#include "setup/value.hpp"
#include "source/event_input.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

/// A table of the file, which may hold only the keys given.
class Entry {
public:
    Entry(const Value& table, const std::vector<std::string>& keys) : table_(table) {
        if (!table.is(Value::Type::table)) fail(table, "this must be a table");
        for (const Value& item : table.items) {
            if (std::ranges::count(keys, item.key) == 0)
                fail(item, fmt::format("there is no key '{}'; {}", item.key, suggest(item.key, keys)));
        }
    }

    const Value* find(std::string_view key) const { return table_.find(key); }
    const Value& require(std::string_view key) const {
        if (find(key) == nullptr) fail(table_, fmt::format("'{}' is missing", key));
        return *find(key);
    }

    std::string text(std::string_view key) const { return text_of(require(key)); }

    /// Zero if it is absent.
    double number(std::string_view key) const {
        const Value* value = find(key);
        if (value == nullptr) return 0;
        if (!(value->is(Value::Type::number) && value->number > 0 && value->number <= double(kMaxPhotons)))
            fail(*value, "this must be a number above 0, up to 1e12");
        return value->number;
    }

    std::uint64_t whole(std::string_view key, std::uint64_t most) const {
        const double value = number(key);
        if (value != std::floor(value) || value > double(most))
            fail(require(key), fmt::format("this must be a whole number, up to {}", most));
        return std::uint64_t(value);
    }

    std::span<const Value> list(std::string_view key) const {
        const Value* value = find(key);
        if (value == nullptr) return {};
        if (!value->is(Value::Type::list)) fail(*value, "this must be a list");
        return value->items;
    }

    /// Acts on the text of `value`, and puts the line before any complaint about it.
    static void use(const Value& value, const std::function<void(const std::string&)>& action) {
        const std::string text = text_of(value);
        try {
            action(text);
        } catch (const InputError& error) {
            fail(value, error.what());
        }
    }

    [[noreturn]] static void fail(const Value& value, const std::string& cause) {
        throw InputError("{}: {}", value.place, cause);
    }

private:
    static std::string text_of(const Value& value) {
        if (!value.is(Value::Type::text)) fail(value, "this must be text in quotes");
        return value.text;
    }

    const Value& table_;
};

Speed read_speed(const Value& table) {
    const Entry entry(table, {"photons_per_s", "steps_per_s", "event_photons_per_s", "small_event_s", "first_hits_s"});
    return {entry.number("photons_per_s"), entry.number("steps_per_s"), entry.number("event_photons_per_s"),
            entry.number("small_event_s"), entry.number("first_hits_s")};
}

Workload read_workload(const Value& table, const fs::path& root) {
    const Entry entry(table, {"name", "file", "torch", "count", "events", "set", "peer"});
    Workload workload{entry.text("name")};
    Settings& setup = workload.setup;
    Entry::use(entry.require("file"),
               [&](const fs::path& name) { setup = open_setup(is_example(name) ? name : root / name); });
    if (const Value* torch = entry.find("torch"))
        Entry::use(*torch, [&](const std::string& name) { setup.source = {{read_torch(root / name)}, {}}; });
    for (const Value& assignment : entry.list("set"))
        Entry::use(assignment, [&](const std::string& text) { set_key(setup, text); });
    if (entry.find("count") != nullptr) workload.count = entry.whole("count", kMaxPhotons);
    if (entry.find("events") != nullptr) workload.events = std::uint32_t(entry.whole("events", UINT32_MAX));
    if (const Value* peer = entry.find("peer")) workload.peer = read_speed(*peer);
    return workload;
}

}  // namespace

WorkloadList read_workloads(const fs::path& file, const fs::path& root) {
    const Value document = parse_toml(read_file_or_example(file), file);
    const Entry top(document, {"peer", "workload"});
    WorkloadList list{top.find("peer") != nullptr ? top.text("peer") : "the peer"};
    for (const Value& table : top.list("workload")) {
        list.workloads.push_back(read_workload(table, root.empty() ? file.parent_path() : root));
    }
    if (list.workloads.empty()) throw InputError("{}: it has no [[workload]] with a name and a file", file.native());
    return list;
}

}  // namespace lucerna
