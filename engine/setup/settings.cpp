#include "setup/settings.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "io/assets.hpp"
#include "io/run_file.hpp"
#include "setup/sections/sections.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;
using Type = Value::Type;

constexpr int kFormat = 1;

void describe_setup(Keys& keys, Settings& setup) {
    int format = kFormat;
    keys.number("format", format, {1});
    if (format > kFormat) {
        keys.fail("format",
                  fmt::format("is {}, and this Lucerna reads format {}; use a newer Lucerna", format, kFormat));
    }
    keys.path("geometry", setup.geometry);
    if (keys.reading() && setup.geometry.empty() && (!keys.context().one_key || keys.given("geometry"))) {
        keys.defer_failure("geometry", R"(is missing; put geometry = "detector.gdml" above the first [section])");
    }
    keys.text("gdml_setup", setup.gdml_setup);
    describe_defines(keys, setup.defines);
    describe_light(keys, setup.source);
    keys.table("sensors", [&](Keys& section) { describe_sensors(section, setup.scene.sensors); });
    keys.table("pmt", [&](Keys& section) { describe_pmt(section, setup.scene); });
    keys.table("physics", [&](Keys& section) { describe_physics(section, setup.scene.optics); });
    describe_overrides(keys, setup.scene.overrides);
    describe_response(keys, setup.run.response);
    keys.table("run", [&](Keys& section) { describe_run(section, setup); });
    keys.table("view", [&](Keys& section) { describe_view(section, setup.view); });
}

Value tree_of(Settings setup, const fs::path& folder) {
    return Keys::write({folder}, [&](Keys& keys) { describe_setup(keys, setup); });
}

fs::path folder_of(const fs::path& file) {
    return is_example(file) ? fs::path(kExamplePrefix) : settled_path(file).parent_path();
}

/// Dots part a key, unless they are in quotes.
std::vector<std::string> split_key(std::string_view key) {
    std::vector<std::string> parts(1);
    char quote = 0;
    for (const char c : key) {
        if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
            quote = quote == 0 ? c : char(0);
        } else if (c == '.' && quote == 0) {
            parts.emplace_back();
        } else {
            parts.back() += c;
        }
    }
    return parts;
}

void collect_numbers(const Value& value, const std::string& key, const std::string& note,
                     std::vector<NumericKey>& found) {
    if (value.is(Type::number)) found.push_back({key, value.number, note});
    for (std::size_t i = 0; i < value.items.size(); ++i) {
        const Value& item = value.items[i];
        if (!item.key.empty()) {
            collect_numbers(item, key + '.' + format_key(item.key), value.is(Type::list) ? note : item.note, found);
        } else if (item.is(Type::table)) {
            collect_numbers(item, value.items.size() == 1 ? key : fmt::format("{}.{}", key, i + 1), "", found);
        }
    }
}

/// Editors and browsers add to a name, and detectors also come as .xml.
bool holds_xml(const fs::path& file) {
    using namespace std::string_view_literals;
    const std::string bytes = read_file_bytes(file);
    const std::size_t first = bytes.find_first_not_of(" \t\r\n\xef\xbb\xbf\xff\xfe\0"sv);  // past any byte-order mark
    return first != std::string::npos && bytes[first] == '<';
}

}  // namespace

Settings parse_setup(std::string_view text, const fs::path& file) {
    Settings setup;
    Keys::read({folder_of(file)}, parse_toml(text, file), [&](Keys& keys) { describe_setup(keys, setup); });
    return setup;
}

Settings open_setup(const fs::path& file) {
    std::error_code failure;
    if (fs::is_directory(file, failure)) {
        if (fs::exists(file / "setup.toml", failure)) return open_setup(file / "setup.toml");
        throw InputError(
            "{}: this folder has no setup.toml; give a .gdml file, a .toml file or a folder that Lucerna wrote",
            file.native());
    }
    if (is_hdf5(file)) return parse_setup(RunFile(file).text("setup.toml"), file);
    const std::string name = lower_case(file.filename().native());
    if (is_example(file) && !file.has_extension()) return open_setup(file.native() + ".toml");
    if (name.ends_with(".toml")) return parse_setup(read_file_or_example(file), file);
    if (name.ends_with(".gdml") || name.ends_with(".gdml.gz") || is_example(file) || holds_xml(file)) {
        return {.geometry = settled_path(file)};
    }
    throw InputError("{}: this is neither a detector (.gdml, .gdml.gz) nor a setup (.toml)", file.native());
}

std::string to_toml(const Settings& setup, const fs::path& folder) {
    return "# A Lucerna setup. Units are mm, ns and nm, unless a key's name has another.\n" +
           format_toml(tree_of(setup, folder.empty() ? folder : folder_of(folder / "setup.toml")));
}

void set_key(Settings& setup, std::string_view assignment) {
    const std::string place = std::string(assignment);
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) throw InputError("{}: write KEY=VALUE, such as run.seed=7", place);

    Value value = parse_typed_value(trim(assignment.substr(equals + 1)), place);
    std::vector<std::string> parts = split_key(trim(assignment.substr(0, equals)));
    constexpr std::size_t kMaxParts = 16;
    if (parts.size() > kMaxParts) throw InputError("{}: no key has so many parts", place);
    for (; !parts.empty(); parts.pop_back()) {
        Value table{.type = Type::table, .place = place};
        table.add(parts.back(), std::move(value));
        value = std::move(table);
    }
    Settings changed = setup;
    Keys::read({.one_key = true}, value, [&](Keys& keys) { describe_setup(keys, changed); });
    setup = std::move(changed);
}

std::vector<NumericKey> numeric_keys(const Settings& setup) {
    std::vector<NumericKey> found;
    for (const Value& section : tree_of(setup, {}).items) {
        if (section.key != "format") collect_numbers(section, section.key, "", found);
    }
    return found;
}

}  // namespace lucerna
