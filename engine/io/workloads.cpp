#include "io/workloads.hpp"

#include <toml++/toml.h>
#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/assets.hpp"
#include "io/events.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

/// A table of the file, which may hold only the keys given.
class Entry {
public:
    Entry(const fs::path& file, const toml::node& node, const std::vector<std::string>& keys)
        : file_(file), table_(node.as_table()) {
        if (table_ == nullptr) fail(node, "this must be a table");
        for (const auto& [key, value] : *table_) {
            if (std::ranges::count(keys, key.str()) > 0) continue;
            const auto near = closest_match(key.str(), keys);
            fail(value,
                 fmt::format("there is no key '{}'{}", key.str(), near ? "; did you mean '" + *near + "'?" : ""));
        }
    }

    const toml::node* find(std::string_view key) const { return table_->get(key); }

    std::string text(std::string_view key) const {
        if (find(key) == nullptr) fail(*table_, fmt::format("'{}' is missing", key));
        return text_of(*find(key));
    }

    /// Zero if it is absent.
    double number(std::string_view key) const {
        if (find(key) == nullptr) return 0;
        const double value = find(key)->value_or(-1.0);
        if (!(value > 0 && value <= double(kMaxPhotons))) fail(*find(key), "this must be a number above 0, up to 1e12");
        return value;
    }

    const toml::array& list(std::string_view key) const {
        static const toml::array none;
        if (find(key) != nullptr && !find(key)->is_array()) fail(*find(key), "this must be a list");
        return find(key) != nullptr ? *find(key)->as_array() : none;
    }

    std::string text_of(const toml::node& node) const {
        if (!node.is_string()) fail(node, "this must be text in quotes");
        return node.as_string()->get();
    }

private:
    [[noreturn]] void fail(const toml::node& node, const std::string& cause) const {
        throw InputError("{}:{}: {}", file_.native(), node.source().begin.line, cause);
    }

    const fs::path& file_;
    const toml::table* table_;
};

Speed read_speed(const fs::path& file, const toml::node& node) {
    const Entry entry(file, node,
                      {"photons_per_s", "steps_per_s", "event_photons_per_s", "small_event_s", "first_hits_s"});
    return {entry.number("photons_per_s"), entry.number("steps_per_s"), entry.number("event_photons_per_s"),
            entry.number("small_event_s"), entry.number("first_hits_s")};
}

Workload read_workload(const fs::path& file, const toml::node& node, const fs::path& root) {
    const Entry entry(file, node, {"name", "file", "torch", "count", "set", "peer"});
    const fs::path detector = entry.text("file");
    Workload workload{entry.text("name"), open_setup(is_example(detector) ? detector : root / detector)};
    if (entry.find("torch") != nullptr) workload.setup.source = {{read_torch(root / entry.text("torch"))}, {}};
    for (const toml::node& assignment : entry.list("set")) set_key(workload.setup, entry.text_of(assignment));
    if (entry.find("count") != nullptr) workload.count = std::uint64_t(std::ceil(entry.number("count")));
    if (const toml::node* peer = entry.find("peer")) workload.peer = read_speed(file, *peer);
    return workload;
}

}  // namespace

WorkloadList read_workloads(const fs::path& file, const fs::path& root) {
    toml::table document;
    try {
        document = toml::parse(read_file_or_example(file));
    } catch (const toml::parse_error& error) {
        throw InputError("{}:{}: this is not valid TOML: {}", file.native(), error.source().begin.line,
                         error.description());
    }
    const Entry top(file, document, {"peer", "workload"});
    WorkloadList list{top.find("peer") != nullptr ? top.text("peer") : "the peer"};
    for (const toml::node& node : top.list("workload")) {
        list.workloads.push_back(read_workload(file, node, root.empty() ? file.parent_path() : root));
    }
    if (list.workloads.empty()) throw InputError("{}: it has no [[workload]] with a name and a file", file.native());
    return list;
}

}  // namespace lucerna
