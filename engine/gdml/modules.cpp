#include "gdml/modules.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "core/text_file.hpp"
#include "gdml/defines.hpp"
#include "gdml/included_file.hpp"
#include "gdml/materials.hpp"
#include "gdml/solids.hpp"
#include "gdml/structure.hpp"

namespace lucerna::gdml {
namespace {

/// One spelling for all the paths that lead to a file.
std::filesystem::path identity_of(const std::filesystem::path& file) {
    std::error_code failed;
    const std::filesystem::path canonical = std::filesystem::canonical(file, failed);
    return failed ? file : canonical;
}

void read_setup(const Element& element) {
    element.for_each("world", [&](const Element& world) {
        element.module().setups.push_back({std::string(element.text("name")), world.name("ref"), world.origin()});
    });
}

void read_section(const Element& section) {
    const std::string_view tag = section.tag();
    if (tag == "define") {
        read_defines(section);
    } else if (tag == "materials") {
        read_materials(section);
    } else if (tag == "solids") {
        read_solids(section);
    } else if (tag == "structure") {
        read_structure(section);
    } else if (tag == "setup") {
        read_setup(section);
    } else if (tag == "userinfo") {
        section.for_each("auxiliary", [](const Element& child) {
            child.reader().detector.user_info.push_back(read_auxiliary(child));
        });
    } else if (tag != "extension") {
        section.fail_unknown({"define", "materials", "solids", "structure", "setup", "userinfo", "extension"});
    }
    section.skip();
}

}  // namespace

std::vector<Setup> read_file(Reader& reader, std::string text, const std::filesystem::path& file) {
    const Document document(std::move(text), file, reader.warnings);
    Module module{reader, file, document};
    const Element root(module, document.root());
    if (lower_case(root.tag()).find("gdml") == std::string::npos && root.node().child("structure") == nullptr) {
        root.fail("this is not a whole GDML file; open the one whose root is <gdml>");
    }
    reader.open_files.push_back(identity_of(file));
    root.for_each_child(read_section);
    reader.open_files.pop_back();
    for (const std::size_t index : module.defines) {
        Define& define = reader.detector.defines[index];
        define.is_used = module.evaluator.was_used(define.name);
    }
    return std::move(module.setups);
}

std::uint32_t find_world(const Reader& reader, const std::vector<Setup>& setups, const std::string& name,
                         const std::filesystem::path& file) {
    if (setups.empty()) {
        throw InputError("{}: no world is named; add <setup name=\"Default\"><world ref=\"...\"/></setup>",
                         file.string());
    }
    const Setup* chosen = name.empty() ? &setups.front() : nullptr;
    std::vector<std::string> names;
    for (const Setup& setup : setups) {
        if (setup.name == (name.empty() ? "Default" : name)) chosen = &setup;
        names.push_back(setup.name);
    }
    if (chosen == nullptr) {
        throw InputError("{}: there is no setup '{}'; choose from: {}", file.string(), name, fmt::join(names, ", "));
    }
    if (const Definition* world = find_named(reader.volumes, chosen->world)) return world->get();
    // Geant4 looks the world up after it has cut the pointer suffixes.
    for (std::uint32_t i = 0; i < reader.detector.volumes.size(); ++i) {
        if (display_name(reader.detector.volumes[i].name) == display_name(chosen->world)) return i;
    }
    throw InputError("{}: <world>: volume '{}' is not defined{}", chosen->origin, chosen->world,
                     suggestion(chosen->world, names_in(reader.volumes), "; name a <volume>"));
}

std::uint32_t read_module(const Element& element) {
    Reader& reader = element.reader();
    const std::string name = element.name();
    const std::filesystem::path main_folder = std::filesystem::path(reader.detector.file).parent_path();
    const auto file = find_included_file(name, {element.module().file.parent_path(), main_folder, ""});
    if (!file) element.fail("there is no such file beside this one, beside the main one or in the working directory");

    const std::filesystem::path identity = identity_of(*file);
    if (std::ranges::find(reader.open_files, identity) != reader.open_files.end()) {
        element.fail("the module includes itself; break the cycle");
    }
    // A second reading would only define names that are taken.
    if (!reader.modules.contains(identity)) {
        std::vector<Setup> setups = read_file(reader, read_file_bytes(*file), *file);
        reader.modules.emplace(identity, std::move(setups));
    }
    if (element.text("volname").empty()) return find_world(reader, reader.modules.at(identity), {}, *file);
    return element.look_up(reader.volumes, "volume", "volname").get();
}

}  // namespace lucerna::gdml
