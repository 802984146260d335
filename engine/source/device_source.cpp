#include "source/device_source.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace lucerna {

DeviceSource::DeviceSource(Backend& backend)
    : backend_(backend),
      gensteps_(backend),
      firsts_(backend),
      sites_(backend),
      events_(backend),
      photons_(backend),
      staging_(backend, 0, Memory::staging),
      spectra_(backend),
      fills_(backend),
      copies_(backend) {}

void DeviceSource::gather(const EventInput& input, Shard shard) {
    const std::uint64_t count = input.count();
    if (count > kMaxPhotons) {
        throw InputError("event {} has {} photons, more than can be numbered ({}); split it into several events",
                         input.number, count, kMaxPhotons);
    }
    host_events_.push_back({end_, shard.begin(count), std::uint32_t(host_gensteps_.size()), input.number});
    end_ += shard.size(count);
    std::uint64_t first = 0;
    for (std::size_t i = 0; i < input.gensteps.size(); first += input.gensteps[i++].count) {
        const Genstep& genstep = input.gensteps[i];
        if (genstep.code == Gencode::frame || genstep.code == Gencode::input_simtrace) {
            throw InputError("these are simtrace rays, which make no light; set run.save=simtrace to trace them");
        }
        host_gensteps_.push_back(genstep);
        host_firsts_.push_back(first);
        host_sites_.push_back(input.site(i));
        is_late_ = is_late_ || host_sites_.back().start.late != 0;
    }
}

void DeviceSource::load(std::span<const EventInput> inputs, Shard shard) {
    host_gensteps_.clear();
    host_firsts_.clear();
    host_sites_.clear();
    host_events_.clear();
    begin_ = end_ = inputs.size() == 1 ? shard.begin(inputs[0].count()) : 0;
    is_late_ = false;
    for (const EventInput& input : inputs) gather(input, shard);
    if (inputs.size() == 1) host_events_.clear();
    gensteps_.queue_upload(host_gensteps_);
    firsts_.queue_upload(host_firsts_);
    sites_.queue_upload(host_sites_);
    events_.queue_upload(host_events_);

    const EventInput& input = inputs.front();
    reader_ = input.photons;
    photons_.resize(0);
    if (input.source_tables && input.source_tables != source_tables_) {
        source_tables_.reset();
        spectra_.upload(input.source_tables->spectra);
        fills_.upload(input.source_tables->fills);
        copies_.upload(input.source_tables->copies);
        source_tables_ = input.source_tables;
    }
}

SourceView DeviceSource::view_for(const Batch& batch) {
    if (reader_) {
        staging_.resize(batch.count);
        photons_.resize(batch.count);
        const std::size_t run = batch.stride == 1 ? batch.count : 1;
        for (std::size_t slot = 0; slot < batch.count; slot += run)
            reader_->read(batch.index(slot), {staging_.data() + slot, run});
        backend_.copy(photons_.data(), staging_.data(), batch.count * sizeof(InputPhoton));
        is_late_ = is_late_ || std::ranges::any_of(std::span(staging_.data(), batch.count),
                                                   [](const InputPhoton& photon) { return photon.late_start != 0; });
    }
    return {gensteps_.span(), firsts_.span(),  sites_.span(), photons_.span(),
            events_.span(),   spectra_.span(), fills_.span(), copies_.span()};
}

std::size_t DeviceSource::held_bytes() const {
    return gensteps_.held_bytes() + firsts_.held_bytes() + sites_.held_bytes() + events_.held_bytes() +
           photons_.held_bytes() + spectra_.held_bytes() + fills_.held_bytes() + copies_.held_bytes();
}

}  // namespace lucerna
