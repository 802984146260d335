#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <random>

#include "core/error.hpp"
#include "core/text.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

/// A draft's name is this, then its process's id and a random number. The host tells apart machines that share a
/// disk, and the namespace containers, in which ids repeat.
std::string draft_prefix(const fs::path& target) {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    struct stat space{};
    stat("/proc/self/ns/pid", &space);
    return fmt::format(".{}.unfinished-{}-{:x}-", target.filename().native().substr(0, 120), host.data(), space.st_ino);
}

/// Tells this process from an earlier one with the same id.
std::string own_suffix() {
    static const std::uint32_t token = std::random_device()();
    return fmt::format("{}-{:08x}", getpid(), token);
}

void remove_abandoned(const fs::path& folder, const std::string& prefix) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        const std::string name = entry.path().filename();
        if (!name.starts_with(prefix) || name.starts_with(prefix + own_suffix())) continue;
        const auto owner = pid_t(std::strtol(name.c_str() + prefix.size(), nullptr, 10));
        if (owner == getpid() || (owner > 0 && kill(owner, 0) != 0 && errno == ESRCH))
            fs::remove_all(entry.path(), ignored);
    }
}

/// Such as /dev/stdout, which is written to and never replaced.
bool is_stream(const fs::path& path) {
    std::error_code ignored;
    return fs::is_character_file(path, ignored) || fs::is_fifo(path, ignored);
}

fs::path file_target(const fs::path& target) {
    std::error_code ignored;
    if (fs::is_directory(target, ignored))
        throw InputError("{}: this is a folder; give the name of a file", target.native());
    return target;
}

}  // namespace

File::File(const fs::path& path, const fs::path& shown)
    : shown_(shown.empty() ? path : shown), file_(std::fopen(path.c_str(), "wb")) {
    if (file_ == nullptr) fail();
}

File::~File() {
    if (file_ != nullptr) std::fclose(file_);
}

void File::write(std::span<const std::byte> bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void File::rewind() {
    if (std::fseek(file_, 0, SEEK_SET) != 0) fail();
}

void File::close() {
    if (std::fclose(std::exchange(file_, nullptr)) != 0) fail();
}

void File::fail() const {
    const bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    throw Error("{}: cannot write: {}; {}", shown_.native(), std::strerror(errno),
                full ? "free some space, or write elsewhere" : "choose another place");
}

Draft::Draft(const fs::path& target) : target_(target), path_(target) {
    if (target.empty()) throw InputError("the name of the output is empty");
    if (is_stream(target)) return;
    std::error_code failure;
    target_ = fs::weakly_canonical(fs::absolute(target), failure);
    if (!target_.has_filename()) target_ = target_.parent_path();
    const fs::path folder = target_.parent_path();
    for (fs::path above = folder; !failure && !fs::exists(above, failure); above = above.parent_path())
        first_made_ = above;
    if (!failure) fs::create_directories(folder, failure);
    if (failure)
        throw InputError("{}: cannot make its folder: {}; choose another place", target.native(), failure.message());

    const std::string prefix = draft_prefix(target_);
    remove_abandoned(folder, prefix);
    static std::atomic<std::uint64_t> drafts = 0;
    path_ = folder / fmt::format("{}{}-{}", prefix, own_suffix(), drafts++);
}

Draft::~Draft() {
    if (path_ == target_) return;
    std::error_code ignored;
    fs::remove_all(path_, ignored);
    if (first_made_.empty()) return;
    // Only empty folders go, so a committed target keeps its own.
    for (fs::path folder = target_.parent_path(); fs::remove(folder, ignored) && folder != first_made_;)
        folder = folder.parent_path();
}

void Draft::commit() {
    if (path_ == target_ || std::rename(path_.c_str(), target_.c_str()) == 0) return;
    if (errno == ENOTEMPTY || errno == EEXIST) {
        // The old folder takes the draft's name, and goes with it.
        if (renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) == 0) return;
        // Network file systems cannot exchange names.
        const fs::path old = path_.native() + "-old";
        if (std::rename(target_.c_str(), old.c_str()) == 0) {
            const bool placed = std::rename(path_.c_str(), target_.c_str()) == 0;
            if (std::rename(old.c_str(), placed ? path_.c_str() : target_.c_str()) == 0 && placed) return;
        }
    }
    throw Error("{}: cannot put the result there: {}; choose another place", target_.native(), std::strerror(errno));
}

bool is_draft(const fs::path& path) { return matches_glob(".*.unfinished-*", path.filename().native()); }

OutputFile::OutputFile(const fs::path& target) : draft_(file_target(target)), file_(draft_.path(), target) {}

void OutputFile::commit() {
    file_.close();
    draft_.commit();
}

void write_text_file(const fs::path& target, std::string_view text) {
    OutputFile file(target);
    file.write(text);
    file.commit();
}

}  // namespace lucerna
