#include "source/device_source.hpp"

#include "core/error.hpp"

namespace lucerna {

DeviceSource::DeviceSource(Backend& backend)
    : backend_(backend),
      gensteps_(backend),
      firsts_(backend),
      photons_(backend),
      staging_(backend, 0, Memory::staging),
      materials_(backend),
      spectra_(backend),
      fills_(backend),
      copies_(backend) {}

void DeviceSource::load(const EventInput& input) {
    if (input.count() > kMaxPhotons) {
        throw InputError("event {} has {} photons, more than can be numbered ({}); split it into several events",
                         input.number, input.count(), kMaxPhotons);
    }
    input_ = &input;
    host_firsts_.clear();
    for (std::uint64_t total = 0; const Genstep& genstep : input.gensteps) {
        if (genstep.code == Gencode::frame || genstep.code == Gencode::input_simtrace) {
            throw InputError("these are simtrace rays, which make no light; set run.save=simtrace to trace them");
        }
        host_firsts_.push_back(total);
        total += genstep.count;
    }
    gensteps_.queue_upload(input.gensteps);
    firsts_.queue_upload(host_firsts_);
    if (!input.materials.empty()) materials_.queue_upload(input.materials);
    if (input.source_tables && input.source_tables != source_tables_) {
        source_tables_.reset();
        spectra_.upload(input.source_tables->spectra);
        fills_.upload(input.source_tables->fills);
        copies_.upload(input.source_tables->copies);
        source_tables_ = input.source_tables;
    }
}

SourceView DeviceSource::view_for(const Batch& batch) {
    if (input_->photons) {
        staging_.resize(batch.count);
        photons_.resize(batch.count);
        const std::size_t run = batch.stride == 1 ? batch.count : 1;
        for (std::size_t slot = 0; slot < batch.count; slot += run) {
            input_->photons->read(batch.index(slot), {staging_.data() + slot, run});
        }
        backend_.copy(photons_.data(), staging_.data(), batch.count * sizeof(Photon));
    }
    return {gensteps_.span(), firsts_.span(), photons_.span(), materials_.span(),
            spectra_.span(),  fills_.span(),  copies_.span()};
}

std::size_t DeviceSource::held_bytes() const {
    return gensteps_.held_bytes() + firsts_.held_bytes() + photons_.held_bytes() + materials_.held_bytes() +
           spectra_.held_bytes() + fills_.held_bytes() + copies_.held_bytes();
}

}  // namespace lucerna
