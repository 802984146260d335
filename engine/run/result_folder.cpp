#include "run/result_folder.hpp"

#include "core/error.hpp"
#include "core/words.hpp"
#include "io/output_guard.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

fs::path checked(const fs::path& target, bool overwrite) {
    std::error_code ignored;
    if (!fs::exists(target, ignored)) return target;
    if (!fs::is_directory(target))
        throw InputError("{}: this is a file; give the name of a new folder", target.native());
    if (fs::equivalent(target, fs::current_path(), ignored)) {
        throw InputError("{}: this is the working folder; give the name of a new one within it", target.native());
    }
    if (fs::is_empty(target)) return target;
    if (!is_result_folder(target)) {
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
    return number && name == event_folder_name(*number) && !entry.is_symlink() && is_result_folder(entry.path());
}

void keep_user_files(const fs::path& from, const fs::path& to) {
    using enum fs::copy_options;
    for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
        const std::string name = entry.path().filename();
        if (is_result_name(name) || (name == "picture.png" && kind_of_output(entry.path()))) continue;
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

void ResultFolder::refuse_to_replace(const fs::path& input) const {
    std::error_code ignored;
    const fs::path file = fs::weakly_canonical(input, ignored), folder = file.parent_path();
    const bool is_within =
        folder == target() || (folder.parent_path() == target() && is_event_of_run(fs::directory_entry(folder)));
    if (is_within && is_result_name(file.filename()))
        throw InputError("{}: this file is an input, and would be lost; write elsewhere, or copy it out first",
                         input.native());
}

std::string event_folder_name(std::uint32_t event) { return fmt::format("A{:03}", event); }

}  // namespace lucerna
