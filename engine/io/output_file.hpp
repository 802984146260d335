// Files that appear whole or not at all.
#pragma once

#include <cstdio>
#include <filesystem>
#include <span>
#include <string_view>

namespace lucerna {

/// A file whose every write is checked. Failures throw Error with the cause.
class File {
public:
    /// `shown` is its name in messages, if not its own.
    explicit File(const std::filesystem::path& path, const std::filesystem::path& shown = {});
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    void write(std::span<const std::byte> bytes);
    void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
    void rewind();
    void close();

private:
    [[noreturn]] void fail() const;

    std::filesystem::path shown_;
    std::FILE* file_;
};

/// A hidden name beside `target`, under which a file or folder is made. It is removed unless it is committed, and so
/// are those left by a process that was killed.
class Draft {
public:
    /// Throws InputError if `target` has no folder to be in and none can be made.
    explicit Draft(const std::filesystem::path& target);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();

    const std::filesystem::path& path() const { return path_; }
    const std::filesystem::path& target() const { return target_; }
    /// Puts it in the place of the target, in one step.
    void commit();

private:
    std::filesystem::path target_, path_;
    std::filesystem::path first_made_;  ///< the outermost folder that had to be made for it
};

/// Whether it has the name of a draft.
bool is_draft(const std::filesystem::path& path);

/// A file that replaces its target on commit().
class OutputFile {
public:
    explicit OutputFile(const std::filesystem::path& target);

    template <class Bytes>
    void write(const Bytes& bytes) {
        file_.write(bytes);
    }
    void commit();

private:
    Draft draft_;
    File file_;
};

void write_text_file(const std::filesystem::path& target, std::string_view text);

}  // namespace lucerna
