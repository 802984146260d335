#include "io/workloads.hpp"

#include <algorithm>
#include <functional>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/assets.hpp"
#include "io/events.hpp"
#include "io/toml.hpp"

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

    const toml::node& require(std::string_view key) const {
        if (find(key) == nullptr) fail(*table_, fmt::format("'{}' is missing", key));
        return *find(key);
    }

    std::string text(std::string_view key) const { return text_of(require(key)); }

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

    /// Acts on the text of `node`, and puts the line before any complaint about it.
    void use(const toml::node& node, const std::function<void(const std::string&)>& action) const {
        const std::string text = text_of(node);
        try {
            action(text);
        } catch (const InputError& error) {
            fail(node, error.what());
        }
    }

    [[noreturn]] void fail(const toml::node& node, const std::string& cause) const {
        throw InputError("{}:{}: {}", file_.native(), node.source().begin.line, cause);
    }

private:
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
    Workload workload{entry.text("name")};
    Setup& setup = workload.setup;
    entry.use(entry.require("file"),
              [&](const fs::path& name) { setup = open_setup(is_example(name) ? name : root / name); });
    if (const toml::node* torch = entry.find("torch"))
        entry.use(*torch, [&](const std::string& name) { setup.source = {{read_torch(root / name)}, {}}; });
    for (const toml::node& assignment : entry.list("set"))
        entry.use(assignment, [&](const std::string& text) { set_key(setup, text); });
    if (const toml::node* node = entry.find("count")) {
        const double count = entry.number("count");
        if (count != std::floor(count)) entry.fail(*node, "this must be a whole number");
        workload.count = std::uint64_t(count);
    }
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
