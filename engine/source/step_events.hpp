// Turns the steps of charged particles into events of gensteps.
#pragma once

#include "lucerna/progress.hpp"
#include "scene/scene.hpp"
#include "source/event_source.hpp"
#include "source/yields.hpp"

namespace lucerna {

/// Steps, as a file or another program gives them.
class StepReader {
public:
    StepReader() = default;
    StepReader(const StepReader&) = delete;
    StepReader& operator=(const StepReader&) = delete;
    virtual ~StepReader() = default;

    /// Those of the piece in hand.
    virtual std::size_t rows() const = 0;
    /// Returns false if there is none.
    virtual bool read_next_piece() = 0;
    // These throw InputError, naming the row.
    virtual std::uint32_t event(std::size_t row) const = 0;
    /// Its material is not set.
    virtual ChargedStep step(std::size_t row) const = 0;

    /// For messages, such as "steps.csv:12".
    virtual std::string place_of(std::size_t row) const = 0;
    virtual std::vector<std::string> unused_columns() const = 0;
    /// For the user: how it was read.
    virtual std::vector<std::string> notes() const { return {}; }
};

/// The files of one run, such as one for each of Geant4's threads. An event's steps may lie in any of them.
struct StepFiles {
    std::string name;
    std::size_t count;
    std::function<std::unique_ptr<StepReader>(std::size_t)> open;
};

/// Finds the material of each step, and groups the steps by event. The scene must outlive the result. Throws
/// InputError or Interrupted.
EventSource events_of_steps(const StepFiles& files, const Scene& scene, const OpticsOptions& options,
                            const Progress& progress);

}  // namespace lucerna
