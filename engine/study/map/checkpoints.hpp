#pragma once

#include "core/stopwatch.hpp"
#include "study/map/mapper.hpp"

namespace lucerna {

/// Takes a mapper to its end, saving its state now and then so that a run that is stopped can go on.
class Checkpoints {
public:
    /// `seconds` between saves; by default a minute, or more if saving is slow.
    Checkpoints(std::filesystem::path file, std::optional<double> seconds, Mapper& mapper,
                const Communicator& communicator, const Progress& progress)
        : file_(std::move(file)),
          seconds_(seconds),
          mapper_(mapper),
          communicator_(communicator),
          progress_(progress) {}

    const std::filesystem::path& file() const { return file_; }
    /// Returns whether there was a checkpoint to go on from. Throws OutputExists if it is of another map, unless
    /// `overwrite` is set.
    bool resume(bool overwrite);
    /// If it is stopped, it saves what it quickly can, and throws Interrupted.
    void run();
    void remove() const;

private:
    bool is_due() const;
    void save(const Progress& progress);

    std::filesystem::path file_;
    std::optional<double> seconds_;
    Mapper& mapper_;
    const Communicator& communicator_;
    const Progress& progress_;
    Stopwatch since_;
    double saving_seconds_ = 0;
};

}  // namespace lucerna
