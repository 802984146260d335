#include "source/step_store.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <queue>
#include <span>

#include "core/error.hpp"

namespace lucerna {

class StepStore::Scratch {
public:
    Scratch()
        : name_(std::filesystem::temp_directory_path() / "lucerna-steps-XXXXXX"), descriptor_(mkstemp(name_.data())) {
        if (descriptor_ < 0) fail();
        unlink(name_.c_str());
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { close(descriptor_); }

    std::uint64_t size() const { return size_; }

    void append(std::span<const Row> rows) {
        for (std::span bytes = std::as_bytes(rows); !bytes.empty();) {
            const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
            if (written < 0) fail();
            bytes = bytes.subspan(written);
        }
        size_ += rows.size();
    }

    std::vector<Row> read(std::uint64_t first, std::uint64_t end) const {
        std::vector<Row> rows(end - first);
        auto offset = off_t(first * sizeof(Row));
        for (std::span bytes = std::as_writable_bytes(std::span(rows)); !bytes.empty();) {
            const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), offset);
            if (count <= 0) fail();
            bytes = bytes.subspan(count);
            offset += count;
        }
        return rows;
    }

private:
    [[noreturn]] void fail() const {
        throw Error("{}: the steps cannot be sorted there: {}; set TMPDIR to a folder with {} bytes free for each step",
                    std::filesystem::path(name_).parent_path().native(), std::strerror(errno), 2 * sizeof(Row));
    }

    std::string name_;
    int descriptor_;
    std::uint64_t size_ = 0;
};

void StepStore::add(std::uint32_t event, const ChargedStep& step) {
    if (rows_.size() == steps_in_memory_) spill();
    rows_.push_back({event, step});
}

void StepStore::spill() {
    if (!file_) file_ = std::make_shared<Scratch>();
    std::ranges::stable_sort(rows_, {}, &Row::event);
    file_->append(rows_);
    run_ends_.push_back(file_->size());
    rows_.clear();
}

void StepStore::note_sorted(std::uint32_t event) {
    if (events_.empty() || events_.back() != event) {
        events_.push_back(event);
        event_ends_.push_back(event_ends_.empty() ? 0 : event_ends_.back());
    }
    ++event_ends_.back();
}

void StepStore::sort(const Progress& progress) {
    if (file_) {
        spill();
        return merge_runs(progress);
    }
    std::ranges::stable_sort(rows_, {}, &Row::event);
    for (const Row& row : rows_) note_sorted(row.event);
}

void StepStore::merge_runs(const Progress& progress) {
    struct Run {
        std::uint64_t next, end;
        std::vector<Row> ahead;  ///< in reverse
    };
    const std::size_t share = max<std::size_t>(steps_in_memory_ / run_ends_.size(), 16);
    std::vector<Run> runs;
    using Head = std::pair<std::uint32_t, std::size_t>;  // an event and a run, so that equal events keep their order
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
    const auto offer = [&](std::size_t index) {
        Run& run = runs[index];
        if (run.ahead.empty()) {
            run.ahead = file_->read(run.next, min<std::uint64_t>(run.next + share, run.end));
            run.next += run.ahead.size();
            std::ranges::reverse(run.ahead);
        }
        if (!run.ahead.empty()) heads.emplace(run.ahead.back().event, index);
    };
    for (std::uint64_t first = 0; const std::uint64_t end : run_ends_) {
        runs.push_back({std::exchange(first, end), end});
        offer(runs.size() - 1);
    }

    auto sorted = std::make_shared<Scratch>();
    while (!heads.empty()) {
        const auto [event, index] = heads.top();
        heads.pop();
        note_sorted(event);
        rows_.push_back(runs[index].ahead.back());
        runs[index].ahead.pop_back();
        offer(index);
        if (rows_.size() < steps_in_memory_ && !heads.empty()) continue;
        progress.check();
        sorted->append(rows_);
        rows_.clear();
    }
    rows_.shrink_to_fit();
    file_ = std::move(sorted);
}

std::vector<ChargedStep> StepStore::steps_of(std::uint32_t event) const {
    const auto at = std::size_t(std::ranges::lower_bound(events_, event) - events_.begin());
    const std::uint64_t first = at > 0 ? event_ends_[at - 1] : 0, end = event_ends_.at(at);
    const std::vector<Row> stored = file_ ? file_->read(first, end) : std::vector<Row>{};
    std::vector<ChargedStep> steps(end - first);
    std::ranges::transform(file_ ? std::span(stored) : std::span(rows_).subspan(first, end - first), steps.begin(),
                           &Row::step);
    return steps;
}

}  // namespace lucerna
