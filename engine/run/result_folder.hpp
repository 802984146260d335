#pragma once

#include "io/output_file.hpp"

namespace lucerna {

/// A folder of results, which appears whole on commit() or not at all.
class ResultFolder {
public:
    /// Throws InputError unless `target` is absent, empty, or (with `overwrite`) an earlier result of Lucerna's.
    ResultFolder(const std::filesystem::path& target, bool overwrite);

    /// Where to write until then.
    const std::filesystem::path& draft() const { return draft_.path(); }
    const std::filesystem::path& target() const { return draft_.target(); }

    /// Throws InputError if commit() would take that file away.
    void refuse_to_replace(const std::filesystem::path& input) const;

    /// Files that a user added to the earlier result are kept.
    void commit();

private:
    bool overwrite_;
    Draft draft_;
};

/// The folder of one event within a run of several: A000, A001, ...
std::string event_folder_name(std::uint32_t event);

}  // namespace lucerna
