#pragma once

#include "run/event_loop.hpp"

namespace lucerna {

/// Keeps a run as Results.
class MemoryWriter final : public Writer, ArraySink {
public:
    void choose_outputs(RunSettings& settings) const override;
    bool takes_batches() const override { return true; }
    void begin_run(const RunPlan& plan, EventResult& /*resumed*/) override { plan_ = &plan; }
    ArraySink& begin_events(std::span<const EventInput> /*inputs*/) override { return *this; }
    void end_events(std::span<const EventInput> inputs, const EventResult& result) override;
    void end_run(const EventResult& total) override;

    Results take() { return std::move(results_); }

private:
    void write(Array array, std::span<const std::byte> rows) override;

    const RunPlan* plan_ = nullptr;
    Results results_;
    std::map<Array, std::vector<std::byte>> batch_;
};

}  // namespace lucerna
