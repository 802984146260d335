// Groups any number of steps by event, in a fixed amount of memory.
#pragma once

#include <cstdio>
#include <memory>
#include <vector>

#include "lucerna/progress.hpp"
#include "source/charged_step.hpp"

namespace lucerna {

/// What does not fit a few tens of megabytes goes to a temporary file, which is sorted by merging.
class StepStore {
public:
    explicit StepStore(std::size_t steps_in_memory = std::size_t{1} << 17) : steps_in_memory_(steps_in_memory) {}

    /// Throws Error if the temporary file cannot be written.
    void add(std::uint32_t event, const ChargedStep& step);
    /// After the last add(). Throws Error or Interrupted.
    void sort(const Progress& progress);

    /// Ascending.
    const std::vector<std::uint32_t>& events() const { return events_; }
    /// In the order in which they were added. Any thread may ask.
    std::vector<ChargedStep> steps_of(std::uint32_t event) const;

private:
    struct Row {
        std::uint32_t event;
        ChargedStep step;
    };
    /// A file of rows that has no name, and so leaves nothing behind.
    class Scratch;

    void spill();
    void merge_runs(const Progress& progress);
    void note_sorted(std::uint32_t event);

    std::size_t steps_in_memory_;
    std::vector<Row> rows_;
    std::shared_ptr<Scratch> file_;
    std::vector<std::uint64_t> run_ends_;  ///< in the file, each run being sorted
    std::vector<std::uint32_t> events_;
    std::vector<std::uint64_t> event_ends_;
};

}  // namespace lucerna
