#include "run/result_folder.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "core/error.hpp"
#include "core/words.hpp"
#include "transport/arrays.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

bool is_lucerna_result(const fs::path& folder) {
    std::array<char, 4096> start{};
    std::ifstream(folder / "summary.json").read(start.data(), start.size() - 1);
    const std::string_view text = start.data();
    return text.find("\"geometry_hash\"") != std::string_view::npos && text.find("\"fates\"") != std::string_view::npos;
}

bool is_written_by_lucerna(const std::string& name) {
    constexpr std::array kNames{"summary.json",     "setup.toml",      "sensors.csv",      "bnd_names.txt",
                                "NPFold_index.txt", "NPFold_meta.txt", "NPFold_names.txt", "picture.png",
                                "losses.csv",       "histories.csv",   "hit_times.csv",    "hit_wavelengths.csv",
                                "shard.json"};
    for (std::size_t i = 0; i < kArrayCount; ++i) {
        if (name == fmt::format("{}.npy", name_of(Array(i)))) return true;
    }
    return std::ranges::count(kNames, name) > 0;
}

fs::path checked(const fs::path& target, bool overwrite) {
    std::error_code ignored;
    if (!fs::exists(target, ignored)) return target;
    if (!fs::is_directory(target))
        throw InputError("{}: this is a file; give the name of a new folder", target.native());
    if (fs::equivalent(target, fs::current_path(), ignored)) {
        throw InputError("{}: this is the working folder; give the name of a new one within it", target.native());
    }
    if (fs::is_empty(target)) return target;
    if (!is_lucerna_result(target)) {
        throw InputError("{}: this folder holds files that Lucerna did not write; give the name of a new one",
                         target.native());
    }
    if (!overwrite) throw OutputExists("{}: it holds earlier results; choose another folder", target.native());
    return target;
}

/// As against a result that the user keeps there under a name of their own.
bool is_event_of_run(const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    const auto number = parse_exactly<std::uint32_t>(std::string_view(name).substr(1));
    return number && name == event_folder_name(*number) && !entry.is_symlink() && is_lucerna_result(entry.path());
}

void keep_user_files(const fs::path& from, const fs::path& to) {
    using enum fs::copy_options;
    for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
        const std::string name = entry.path().filename();
        if (is_written_by_lucerna(name)) continue;
        if (is_event_of_run(entry)) {
            keep_user_files(entry.path(), to / name);
            continue;
        }
        fs::create_directories(to);
        fs::copy(entry.path(), to / name, recursive | copy_symlinks);
    }
}

}  // namespace

ResultFolder::ResultFolder(const fs::path& target, bool overwrite)
    : overwrite_(overwrite), draft_(checked(target, overwrite)) {
    std::error_code failure;
    fs::create_directory(draft(), failure);
    if (failure) throw Error("{}: cannot write there: {}; choose another place", target.native(), failure.message());
}

void ResultFolder::commit() {
    // Another run may have finished there in the meantime.
    if (fs::exists(checked(target(), overwrite_))) keep_user_files(target(), draft());
    draft_.commit();
}

void refuse_part_of_result(const fs::path& file) {
    if (is_written_by_lucerna(file.filename()) && is_lucerna_result(fs::absolute(file).parent_path()))
        throw InputError("{}: this name belongs to the event folder there; choose another", file.native());
}

std::string event_folder_name(std::uint32_t event) { return fmt::format("A{:03}", event); }

}  // namespace lucerna
