#pragma once

#include "run/event_loop.hpp"

namespace lucerna {

/// Keeps a run as Results.
class MemoryWriter final : public Writer, ArraySink {
public:
    void choose_outputs(RunSettings& settings) const override;
    void begin_run(const RunPlan& plan) override { plan_ = &plan; }
    ArraySink& begin_event(const EventInput& input) override;
    void end_event(const EventInput& input, const EventResult& result) override;
    void end_run(const EventResult& total) override;

    Results take() { return std::move(results_); }

private:
    void write(Array array, std::span<const std::byte> rows) override;

    const RunPlan* plan_ = nullptr;
    Results results_;
    // The genstep that made the latest hit, and the number of the first photon after it.
    const Genstep* genstep_ = nullptr;
    std::uint64_t genstep_end_ = 0;
};

}  // namespace lucerna
