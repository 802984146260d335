// Fills a light map on a backend. No photon and no hit leaves it.
#pragma once

#include "lucerna/simulation.hpp"
#include "run/communicator.hpp"
#include "run/event_runner.hpp"
#include "setup/settings.hpp"
#include "study/map/light_map.hpp"
#include "study/map/voxel_births.hpp"

namespace lucerna {

struct MapRound;
struct MapVolume;

/// No voxel of a grid holds the material.
class EmptyGrid : public InputError {
public:
    using InputError::InputError;
};

/// Whether anything in the detector can change a photon's wavelength.
bool can_shift(const Scene& scene, const OpticsOptions& options);

class Mapper {
public:
    /// The simulation must outlive it unchanged; its sources and outputs play no part. Throws InputError, at once if
    /// the map is too large for memory; or Interrupted.
    Mapper(Simulation& simulation, const MapSettings& settings, Progress& progress, Communicator communicator = {});

    const MapHeader& header() const { return header_; }
    /// What the sums take.
    std::size_t bytes() const { return arrivals_.held_bytes(); }

    /// Whether that map is a stage of this very one.
    bool continues(const LightMap& checkpoint) const;
    /// Before any advance(). Only rank 0 needs the sums.
    void resume(const LightMap& checkpoint);

    bool finished() const { return cursor_.active.empty(); }
    /// Runs a launch, or a few if there are several ranks. After Interrupted, a mapper that works alone is as it was
    /// before.
    void advance();
    /// As Lucerna chose it, if it had to.
    StepLimit step_limit() const { return step_limit_.known().value_or(StepLimit{}); }
    /// The photons that all ranks have run, since any resume().
    std::uint64_t photons() const { return photons_run_; }

    /// The map so far, summed over the ranks. Every rank must call it.
    LightMap collect() const;
    /// This rank's sums so far, which are small enough to watch.
    std::vector<std::uint64_t> emitted() const { return emitted_.download(); }
    std::vector<Arrivals> channel(std::size_t index) const;

private:
    void choose_light(const Scene& scene, double wavelength);
    void place_births(const MapVolume& volume, int threads);
    void reserve(const RunSettings& settings);
    std::uint64_t per_voxel() const;
    std::uint64_t round_size() const { return per_voxel() * cursor_.active.size(); }
    void begin_round(std::uint64_t photons_to_come);
    void end_round();
    void make_photons(std::uint64_t first, std::uint64_t seed, const MapRound& round, Buffer<InputPhoton>& photons,
                      Buffer<std::uint32_t>& rows);
    std::vector<EventInput> trial_events();
    /// Returns how many it ran, which may be fewer.
    std::uint32_t launch(std::uint64_t first, std::uint32_t count);

    Backend& backend_;
    EventRunner& runner_;
    Progress& progress_;
    Communicator communicator_;

    std::size_t slots_ = 0;

    MapHeader header_;
    MapCursor cursor_;
    std::uint64_t photons_run_ = 0;
    FateCounts fates_{};

    std::uint32_t material_ = 0;
    float wavelength_ = 0;
    Buffer<float> fractions_;
    Buffer<std::uint8_t> chosen_;
    Buffer<BirthBox> boxes_;
    Buffer<std::uint32_t> first_boxes_, active_, rows_;
    Buffer<Genstep> genstep_;
    Buffer<GenstepSite> site_;
    Buffer<InputPhoton> photons_;
    SharedStepLimit step_limit_{[this] { return trial_events(); }};
    Buffer<std::uint64_t> zero_, emitted_, late_;
    Buffer<Arrivals> arrivals_;
};

}  // namespace lucerna
