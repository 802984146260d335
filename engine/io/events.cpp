#include "io/events.hpp"

#include <numeric>

#include "core/error.hpp"
#include "io/npy.hpp"

namespace lucerna {
namespace {

class NpyPhotons final : public PhotonReader {
public:
    explicit NpyPhotons(const std::filesystem::path& file) : npy_(file) {
        if (npy_.type() != "f4" || npy_.row_values() != 16) {
            throw InputError("{}: it holds {}; photons are float32 (N, 4, 4)", file.native(), npy_.description());
        }
    }

    std::uint64_t size() const override { return npy_.rows(); }
    void read(std::uint64_t first, std::span<Photon> photons) const override {
        npy_.read(first, std::as_writable_bytes(photons));
    }
    std::string place_of(std::uint64_t row) const override {
        return fmt::format("{}: row {}", npy_.file().native(), row);
    }

private:
    mutable NpyReader npy_;
};

}  // namespace

EventSeries plan_events(const Setup& setup, const Scene& /*scene*/) {
    EventInput input;
    if (setup.source.file) input = input_from(std::make_shared<NpyPhotons>(setup.source.file->path));
    for (const LightSource& source : setup.source.sources)
        input.add(make_genstep(Gencode::torch, 0, source.torch), source.count);

    EventSeries series{std::vector<std::uint32_t>(setup.events), [input](std::uint32_t number) {
                           EventInput event = input;
                           event.number = number;
                           return event;
                       }};
    std::iota(series.numbers.begin(), series.numbers.end(), setup.first_event);
    return series;
}

}  // namespace lucerna
