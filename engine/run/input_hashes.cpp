#include "run/input_hashes.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/text_file.hpp"
#include "io/assets.hpp"
#include "io/run_file.hpp"
#include "io/source_files.hpp"
#include "run/fingerprint.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

/// Those that a setup names, but for its geometry. Curves are not among them, since a setup holds their numbers.
std::map<std::string, fs::path> tables_of(const Settings& setup) {
    std::map<std::string, fs::path> files{{"pmt.tubes", setup.scene.pmt.tubes},
                                          {"pmt.opticks", setup.scene.pmt.opticks}};
    for (std::size_t i = 0; i < setup.run.response.groups.size(); ++i)
        files[fmt::format("response.{}.calibration", i + 1)] = setup.run.response.groups[i].calibration;
    if (setup.source.file) files["input"] = setup.source.file->path;
    for (std::size_t i = 0; i < setup.source.sources.size(); ++i)
        files[fmt::format("source.{}.each_event.table", i + 1)] = setup.source.sources[i].each_event.table;
    std::erase_if(files, [](const auto& entry) { return entry.second.empty() || is_example(entry.second); });
    return files;
}

std::string hash_of(const fs::path& path) {
    std::set<fs::path> files;
    if (fs::is_directory(path)) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) files.insert(entry.path());
    } else {
        for (const fs::path& file : files_matching(path)) files.insert(file);
    }
    Hash hash;
    for (const fs::path& file : files) {
        if (fs::is_regular_file(file)) hash.add_file(file);
    }
    return hash.text();
}

}  // namespace

InputHashes hash_inputs(const Settings& setup, const Scene& scene) {
    Hash detector, filters;
    detector.add(fmt::to_string(scene.geometry().hash()));
    add_optics(detector, scene.model()->detector);
    for (const Placement& placement : scene.model()->detector.placements) detector.add(fmt::to_string(placement.copy));
    for (const Volume& volume : scene.model()->detector.volumes) {
        for (const Auxiliary& tag : volume.auxiliaries) detector.add(tag.type + tag.value);
    }
    InputHashes hashes{{"geometry", detector.text()}};
    for (const auto& [key, path] : tables_of(setup)) hashes[key] = hash_of(path);
    // Unless the setup has a filter of its own, which a repetition may well change.
    const bool has_own_filter = std::ranges::count(setup.scene.overrides, "dichroic", &Override::property) > 0;
    for (const OpticalSurface& surface : scene.detector().surfaces) {
        if (has_own_filter || surface.filter.wavelengths.empty()) continue;
        filters.add(surface.filter);
        hashes["G4DICHROICDATA"] = filters.text();
    }
    return hashes;
}

std::vector<std::string> check_repetition(const fs::path& file, const Settings& setup, const Scene& scene) {
    const bool is_part = file.filename() == "setup.toml";
    const fs::path result = is_part ? fs::absolute(file).parent_path() : file;
    if (!is_run_file(result) && !fs::is_regular_file(result / "summary.json")) return {};
    const StoredSummary stored = parse_summary(
        is_run_file(result) ? RunFile(result).text("summary.json") : read_text_file(result / "summary.json"), result);
    const Settings then = open_setup(result);
    std::map<std::string, fs::path> files = tables_of(setup), old_files = tables_of(then);
    files["geometry"] = setup.geometry;
    old_files["geometry"] = then.gdml_setup == setup.gdml_setup && then.defines == setup.defines ? then.geometry : "";
    files["G4DICHROICDATA"] = old_files["G4DICHROICDATA"] = "the table that G4DICHROICDATA names";

    if (stored.inputs.empty()) {
        // Its one hash is of the compiled geometry, which also differs from one version to another.
        const bool same = stored.geometry_hash == fmt::format("{:016x}", scene.geometry().hash());
        return {fmt::format(
            "{}: an earlier Lucerna made this, {}; the hits differ if {} changed, or by what the changelog lists",
            result.native(),
            same ? "which did not record its optical properties and tables" : "with a geometry that compiled otherwise",
            same ? "those have" : setup.geometry.native() + " has")};
    }
    InputHashes now = hash_inputs(setup, scene), before = stored.inputs;
    std::vector<std::string> warnings;
    for (const auto& [key, hash] : now) {
        if (!before.contains(key) || before[key] == hash || files[key] != old_files[key]) continue;
        const std::string change = fmt::format("{} has changed since {} was made, so the hits would differ",
                                               files[key].native(), result.native());
        if (!is_part) throw InputError("{}; restore it, or to use it as it is now, add --as-now", change);
        warnings.push_back(change);
    }
    return warnings;
}

}  // namespace lucerna
