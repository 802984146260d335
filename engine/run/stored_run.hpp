// The events of a stored run, from folders or from one file, one at a time or as their sum.
#pragma once

#include "run/stored_event.hpp"

namespace lucerna {

/// Every failure is an InputError that names the file.
class StoredRun {
public:
    struct Entry {
        std::uint32_t number;
        std::uint64_t hits;
    };

    explicit StoredRun(const std::filesystem::path& path);

    const std::vector<Entry>& entries() const { return entries_; }
    /// By its place among the entries.
    StoredEvent event(std::size_t index) const;
    /// It reads like one event with the rows of all.
    const StoredEvent& sum() const { return sum_; }

private:
    StoredEvent sum_;
    std::vector<std::filesystem::path> folders_;
    std::vector<Entry> entries_;
};

}  // namespace lucerna
