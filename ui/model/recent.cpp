#include "ui/model/recent.hpp"

#include <cstdlib>
#include <fstream>

#include "core/error.hpp"
#include "io/output_file.hpp"

namespace lucerna::ui {
namespace {

constexpr std::size_t kMaxRecent = 10;

std::filesystem::path from_environment(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::filesystem::path list_file() {
    std::filesystem::path folder = from_environment("XDG_CONFIG_HOME");
    if (folder.empty() && !home_folder().empty()) folder = home_folder() / ".config";
    return folder.empty() ? folder : folder / "lucerna" / "recent.txt";
}

}  // namespace

std::filesystem::path home_folder() { return from_environment("HOME"); }

std::vector<std::filesystem::path> recent_files() {
    std::vector<std::filesystem::path> files;
    std::ifstream list(list_file());
    for (std::string line; files.size() < kMaxRecent && std::getline(list, line);) {
        if (!line.empty()) files.emplace_back(line);
    }
    return files;
}

void remember_file(const std::filesystem::path& file) {
    if (list_file().empty() || file.native().find('\n') != std::string::npos) return;
    std::string lines = file.native() + '\n';
    for (const std::filesystem::path& other : recent_files()) {
        if (other != file) lines += other.native() + '\n';
    }
    try {
        write_text_file(list_file(), lines);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a home that is read-only only costs the list
    }
}

}  // namespace lucerna::ui
