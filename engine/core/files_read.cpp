#include "core/files_read.hpp"

#include <algorithm>
#include <mutex>
#include <set>

namespace lucerna {
namespace {

struct Files {
    std::mutex mutex;
    std::set<std::filesystem::path> paths;
};

Files& files() {
    static Files all;
    return all;
}

}  // namespace

void note_file_read(const std::filesystem::path& file) {
    std::error_code ignored;
    const std::scoped_lock lock(files().mutex);
    files().paths.insert(std::filesystem::absolute(file, ignored));
}

bool was_file_read(const std::filesystem::path& file) {
    std::error_code ignored;
    const std::scoped_lock lock(files().mutex);
    return std::ranges::any_of(files().paths,
                               [&](const auto& read) { return std::filesystem::equivalent(read, file, ignored); });
}

}  // namespace lucerna
