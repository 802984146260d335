#pragma once

#include "core/error.hpp"
#include "lucerna/simulation.hpp"
#include "transport/launcher.hpp"

namespace lucerna {

/// Gathers one array of a run on the backend, a launch at a time.
class DeviceWriter final : public Writer, ArraySink {
public:
    /// Throws InputError for an array that no launch makes.
    DeviceWriter(std::shared_ptr<Backend> backend, Array array)
        : array_(array), rows_(std::make_shared<Rows>(std::move(backend))) {
        using enum Array;
        if (!ArraySet{inphoton, photon, photonlite, photonlocal, hit, hitlite, hitlocal, hit_time, record, seq, prd}
                 .has(array))
            throw InputError("{} cannot stay on the device; choose an array of photons, hits or their steps",
                             name_of(array));
    }

    void choose_outputs(RunSettings& settings) const override {
        settings.save = {array_};
        settings.details = false;
        settings.response = {};
    }
    bool takes_batches() const override { return true; }
    ArraySink& begin_events(std::span<const EventInput> /*inputs*/) override { return *this; }

    void add(const LaunchOutput& output) {
        const Span<const std::byte> more = output.rows<const std::byte>(array_);
        rows_->backend->copy(rows_->bytes.extend(more.size).data, more.data, more.size);
    }

    DeviceArray take(const RunSettings& settings, int device) {
        rows_->backend->finish();
        const ArrayFormat format = format_of(array_, settings);
        DeviceArray found{{rows_, rows_->bytes.data()},
                          rows_->backend->is_cuda() ? std::optional(device) : std::nullopt,
                          std::string(format.dtype),
                          format.row_shape};
        found.shape.insert(found.shape.begin(), rows_->bytes.size() / format.row_bytes);
        return found;
    }

private:
    struct Rows {
        std::shared_ptr<Backend> backend;
        Buffer<std::byte> bytes{*backend};
    };

    bool takes_rows() const override { return false; }
    void write(Array /*array*/, std::span<const std::byte> /*rows*/) override {}

    Array array_;
    std::shared_ptr<Rows> rows_;
};

}  // namespace lucerna
