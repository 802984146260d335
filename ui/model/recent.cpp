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

constexpr const char* kRecentFile = "recent.txt";

}  // namespace

std::filesystem::path configuration_file(const char* name) {
    std::filesystem::path folder = from_environment("XDG_CONFIG_HOME");
    if (folder.empty() && !home_folder().empty()) folder = home_folder() / ".config";
    return folder.empty() ? folder : folder / "lucerna" / name;
}

void write_configuration(const char* name, const std::string& text) {
    try {
        if (!configuration_file(name).empty()) write_text_file(configuration_file(name), text);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a home that is read-only only costs the convenience
    }
}

std::filesystem::path home_folder() { return from_environment("HOME"); }

std::vector<std::filesystem::path> recent_files() {
    std::vector<std::filesystem::path> files;
    std::ifstream list(configuration_file(kRecentFile));
    for (std::string line; files.size() < kMaxRecent && std::getline(list, line);) {
        if (!line.empty()) files.emplace_back(line);
    }
    return files;
}

void remember_file(const std::filesystem::path& file) {
    if (file.native().find('\n') != std::string::npos) return;
    std::string lines = file.native() + '\n';
    for (const std::filesystem::path& other : recent_files()) {
        if (other != file) lines += other.native() + '\n';
    }
    write_configuration(kRecentFile, lines);
}

}  // namespace lucerna::ui
