// The distributions over a run's events that an experiment plots from its digits.
#pragma once

#include <map>

#include "lucerna/writer.hpp"
#include "readout/response/model.hpp"
#include "transport/arrays.hpp"

namespace lucerna {

/// Takes one number from each recorded event, and passes the run on to another writer, if there is one.
class DigitSpectrum final : public Writer, ArraySink {
public:
    /// The number is the event's charge; or with `pair`, the time of the second sensor's largest digit less that of
    /// the first's.
    DigitSpectrum(Writer* next, std::optional<std::array<std::uint32_t, 2>> pair) : next_(next), pair_(pair) {}

    void choose_outputs(RunSettings& settings) const override;
    bool takes_batches() const override { return next_ == nullptr || next_->takes_batches(); }
    void begin_run(const RunPlan& plan, EventResult& resumed) override;
    ArraySink& begin_events(std::span<const EventInput> inputs) override;
    void end_events(std::span<const EventInput> inputs, const EventResult& result) override;
    void end_run(const EventResult& total) override;

    const std::vector<double>& values() const { return values_; }

private:
    void write(Array array, std::span<const std::byte> rows) override;

    Writer* next_;
    std::optional<std::array<std::uint32_t, 2>> pair_;
    ArraySink* sink_ = nullptr;
    bool has_trigger_ = false;
    std::vector<DigitRow> digits_;  ///< of the batch
    std::vector<double> values_;
};

struct Distribution {
    std::vector<double> edges, counts;
    std::size_t beyond = 0;
    double median = 0, width = 0;  ///< the width is the FWHM of a Gaussian with the same quartiles
};

/// In at most `bins`, over all but the far tails. There must be some values.
Distribution distribution_of(std::vector<double> values, std::size_t bins);

}  // namespace lucerna
