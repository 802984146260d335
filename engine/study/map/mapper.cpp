#include "study/map/mapper.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "optics/scintillation.hpp"
#include "run/fingerprint.hpp"
#include "study/map/map_file.hpp"
#include "study/map/map_kernels.hpp"
#include "study/map/voxel_survey.hpp"
#include "transport/step_limit.hpp"

namespace lucerna {
namespace {

constexpr float kDefaultWavelength = 420;
constexpr double kMaxVoxels = 1 << 28;
/// What the survey and the bookkeeping take on the host.
constexpr double kBytesPerVoxel = 160;
/// For each multiprocessor; and for each thread, where launches are short so that the map can be watched.
constexpr std::size_t kCudaSlots = 1 << 16, kCpuSlots = 1 << 14;
/// The ranks add up their progress after so many launches.
constexpr std::uint64_t kLaunchesPerSum = 8;
/// With a target error, a round gives a voxel a quarter more than it has, and at least this.
constexpr std::uint64_t kMinRound = 1024;

/// The part of a setup that bears on a map.
Settings essentials_of(const Settings& setup) {
    Settings kept{
        .geometry = setup.geometry, .gdml_setup = setup.gdml_setup, .defines = setup.defines, .scene = setup.scene};
    kept.run.max_bounce = setup.run.max_bounce;
    return kept;
}

void check_memory(const Backend& backend, const MapHeader& map) {
    const auto [nx, ny, nz] = map.grid.shape;
    const double voxels = double(nx) * ny * nz, totals = voxels * double(map.kinds() * sizeof(Arrivals));
    const auto host = double(make_cpu_backend(1)->free_bytes());
    // The sums are held on the backend, and again on the host while they are saved.
    const double room = backend.is_cuda() ? min(host, 0.9 * double(backend.free_bytes())) : host;
    const auto need = [&](std::size_t channels) {
        return totals * double(channels) * (backend.is_cuda() ? 1 : 2) + voxels * kBytesPerVoxel;
    };
    if (voxels <= kMaxVoxels && need(map.channels()) <= room) return;
    throw InputError(
        "a grid of {} x {} x {} voxels{} needs {:.1f} GB of memory, and there is room for {:.1f} GB{}; "
        "use a coarser grid or a smaller region{}",
        nx, ny, nz, map.per_sensor ? fmt::format(" for {} sensors", map.sensors.size()) : "",
        need(map.channels()) / 1e9, room / 1e9,
        voxels > kMaxVoxels ? fmt::format(" and {:.0f} voxels", kMaxVoxels) : "",
        voxels <= kMaxVoxels && need(1) <= room ? ", or keep totals only" : "");
}

void check_sense(const Scene& scene, const Material& material, const MapSettings& settings) {
    if (scene.sensors().list().empty())
        throw InputError("{}: a map needs sensors: {}", scene.detector().file, scene.sensors().description());
    if (settings.target_error > 0 && settings.shard.count > 1) {
        throw InputError(
            "a target error needs the sums of the whole map, which a shard lacks; give shards a count, or use "
            "mpirun");
    }
    if (find_property(material.properties, "RINDEX") == nullptr) {
        throw InputError("{}: '{}' is made of {}, which has no RINDEX, so no light can leave it; {}",
                         scene.detector().file, settings.volume, display_name(material.name), suggest_volumes(scene));
    }
}

}  // namespace

bool can_shift(const Scene& scene, const OpticsOptions& options) {
    const Span<const MaterialRecord> materials = scene.host_view().optics.materials;
    return std::any_of(materials.data, materials.data + materials.size, [&](const MaterialRecord& material) {
        return material.shifters[0].spectrum.count > 0 || material.shifters[1].spectrum.count > 0 ||
               (options.reemission && material.reemission.count > 0);
    });
}

Mapper::Mapper(Simulation& simulation, const MapSettings& settings, Progress& progress, Communicator communicator)
    : backend_(*simulation.backend()),
      runner_(simulation.runner()),
      progress_(progress),
      communicator_(std::move(communicator)),
      active_(backend_) {
    const Settings& setup = simulation.settings();
    const std::shared_ptr<const Scene>& scene = simulation.scene();
    const MapVolume volume(*scene, settings.volume);
    material_ = volume.material;
    const Material& material = scene->detector().materials[material_];
    check_sense(*scene, material, settings);
    Settings essentials = essentials_of(setup);
    header_ = {.setup = to_toml(essentials, {}),
               .volume = settings.volume,
               .material = std::string(display_name(material.name)),
               .grid = {settings.shape, settings.region.value_or(volume.box)},
               .count = settings.count,
               .target_error = settings.target_error,
               .seeds = {setup.run.seed},
               .shard = settings.shard,
               .per_sensor = settings.per_sensor,
               .shifts = can_shift(*scene, setup.scene.optics)};
    for (const Sensor& sensor : scene->sensors().list()) header_.sensors.push_back({sensor.id, sensor.position});
    check_memory(backend_, header_);
    choose_light(*scene, settings.wavelength);
    const auto [low, high] = header_.grid.box;
    // The first release's default, so that its maps add to new ones if the limit cut no photon off.
    essentials.run.max_bounce = essentials.run.max_bounce.value_or(kFirstStepLimit);
    header_.fingerprint =
        fingerprint_of(essentials, *scene,
                       fmt::format("{} {} {} {} {}", volume.chosen, settings.shape, header_.light, settings.per_sensor,
                                   std::array{low.x, low.y, low.z, high.x, high.y, high.z}));

    place_births(volume, setup.threads);
    cursor_.active.resize(header_.voxels.size());
    std::iota(cursor_.active.begin(), cursor_.active.end(), 0);
    cursor_.next = header_.shard.begin(round_size());
    reserve(setup.run);
    begin_round(0);
}

void Mapper::choose_light(const Scene& scene, double wavelength) {
    std::vector<float> fractions;
    double through = 0;
    for (const ScintillationComponent& component : scintillation_of(scene.detector().materials[material_]).components)
        fractions.push_back(float(through += component.fraction));
    if (wavelength > 0 || through == 0) fractions.clear();
    for (float& fraction : fractions) fraction /= float(through);
    fractions_ = Buffer<float>(backend_, fractions);
    wavelength_ = wavelength > 0 ? float(wavelength) : kDefaultWavelength;
    header_.light = fractions.empty() ? fmt::format("{} nm", wavelength_) : "its scintillation spectrum";
}

void Mapper::place_births(const MapVolume& volume, int threads) {
    VoxelSurvey survey = survey_voxels(runner_.scene().host(), volume, header_.grid, threads, progress_);
    if (survey.voxels.empty()) {
        const auto [low, high] = volume.box;
        throw EmptyGrid(
            "no voxel holds any {} of '{}', which lies within x {:g} to {:g}, y {:g} to {:g}, z {:g} to {:g} mm; "
            "check the region, and whether its daughters fill it",
            header_.material, header_.volume, low.x, high.x, low.y, high.y, low.z, high.z);
    }
    header_.voxels = std::move(survey.voxels);
    chosen_ = Buffer<std::uint8_t>(backend_, volume.chosen);
    boxes_ = Buffer<BirthBox>(backend_, survey.boxes);
    first_boxes_ = Buffer<std::uint32_t>(backend_, survey.first_boxes);
}

void Mapper::reserve(const RunSettings& settings) {
    arrivals_ = Buffer<Arrivals>(backend_, header_.channels() * header_.channel_size());
    emitted_ = Buffer<std::uint64_t>(backend_, header_.voxels.size());
    late_ = Buffer<std::uint64_t>(backend_, 1);
    zero_ = Buffer<std::uint64_t>(backend_, 1);
    arrivals_.fill_bytes(0);
    for (auto* counts : {&emitted_, &late_, &zero_}) counts->fill_bytes(0);
    const Genstep genstep{Gencode::input_photon};
    genstep_ = Buffer<Genstep>(backend_, std::span(&genstep, 1));
    const GenstepSite site;
    site_ = Buffer<GenstepSite>(backend_, std::span(&site, 1));

    const std::size_t usual = (backend_.is_cuda() ? kCudaSlots : kCpuSlots) * backend_.workers();
    slots_ = runner_.prepare_launches(
        {.seed = settings.seed, .max_bounce = settings.max_bounce, .save = {}},
        min(settings.max_slot > 0 ? settings.max_slot : usual, header_.count * header_.voxels.size()),
        sizeof(InputPhoton) + sizeof(std::uint32_t));
    photons_ = Buffer<InputPhoton>(backend_, slots_);
    rows_ = Buffer<std::uint32_t>(backend_, slots_);
}

bool Mapper::continues(const LightMap& checkpoint) const {
    const auto job = [](const MapHeader& map) {
        return std::tie(map.version, map.fingerprint, map.count, map.target_error, map.seeds, map.shard, map.voxels);
    };
    return job(checkpoint) == job(header_) && max_bounce_of(checkpoint) == max_bounce_of(header_);
}

void Mapper::resume(const LightMap& checkpoint) {
    cursor_ = checkpoint.cursor;
    if (communicator_.is_root()) {
        fates_ = checkpoint.fates;
        late_.upload(std::span(&checkpoint.late, 1));
        emitted_.upload(checkpoint.emitted);
        arrivals_.upload(checkpoint.arrivals);
    }
    begin_round(0);
}

std::uint64_t Mapper::per_voxel() const {
    const std::uint64_t left = header_.count - cursor_.given;
    if (header_.target_error == 0) return left;
    return min(left, max(kMinRound, cursor_.given / 4 / MapRound::kTurn * MapRound::kTurn));
}

void Mapper::begin_round(std::uint64_t photons_to_come) {
    active_.upload(cursor_.active);
    const std::uint64_t done = cursor_.round_first + cursor_.next - header_.shard.begin(round_size());
    const std::uint64_t left = max(photons_to_come, header_.shard.end(round_size()) - cursor_.next);
    progress_.start((done + left) / communicator_.shard.count);
    progress_.add(done / communicator_.shard.count);
}

void Mapper::advance() {
    // Ranks may differ in launch size, but must agree on how far they go.
    std::uint64_t stretch = slots_ * (communicator_.shard.count > 1 ? kLaunchesPerSum : 1);
    communicator_.sum(std::span(&stretch, 1));
    const std::uint64_t round_end = header_.shard.end(round_size());
    stretch = min(stretch, round_end - cursor_.next);

    const std::uint64_t origin = cursor_.round_first + cursor_.next, end = communicator_.shard.end(stretch);
    for (std::uint64_t at = communicator_.shard.begin(stretch); at < end;)
        at += launch(origin + at, std::uint32_t(min<std::uint64_t>(slots_, end - at)));
    photons_run_ += stretch;
    cursor_.next += stretch;
    if (cursor_.next == round_end) end_round();
}

void Mapper::make_photons(std::uint64_t first, std::uint64_t seed, const MapRound& round, Buffer<InputPhoton>& photons,
                          Buffer<std::uint32_t>& rows) {
    const std::size_t count = photons.size();
    const Scene& scene = runner_.scene().host();
    const auto beyond = float(2 * scene.geometry().bounds(scene.detector().world).reach());
    const auto fill = [&]<bool ComplexSolids>() {
        backend_.for_each(count, FillVoxels<ComplexSolids>{runner_.scene().view(),
                                                           {chosen_.span(), material_},
                                                           boxes_.span(),
                                                           first_boxes_.span(),
                                                           {fractions_.span(), wavelength_},
                                                           round,
                                                           seed,
                                                           first,
                                                           {beyond, beyond, beyond},
                                                           photons.span(),
                                                           rows.span()});
    };
    scene.geometry().has_complex_solids() ? fill.operator()<true>() : fill.operator()<false>();
}

std::vector<EventInput> Mapper::trial_events() {
    constexpr std::size_t kTrials = 1 << 15, kVoxels = kTrials / MapRound::kTurn;
    std::vector<std::uint32_t> voxels(min(kVoxels, header_.voxels.size()));
    for (std::size_t i = 0; i < voxels.size(); ++i)
        voxels[i] = std::uint32_t(i * header_.voxels.size() / voxels.size());
    const Buffer<std::uint32_t> chosen(backend_, voxels);
    Buffer<InputPhoton> photons(backend_, kTrials / voxels.size() * voxels.size());
    Buffer<std::uint32_t> rows(backend_, photons.size());
    make_photons(0, 0, {0, kTrials / voxels.size(), chosen.span()}, photons, rows);
    return {input_from(photons.download(), "the map")};
}

std::uint32_t Mapper::launch(std::uint64_t first, std::uint32_t count) {
    photons_.resize(count);
    make_photons(first, header_.seeds[0], {cursor_.round_first, per_voxel(), active_.span()}, photons_, rows_);
    const SourceView source{
        .gensteps = genstep_.span(), .firsts = zero_.span(), .sites = site_.span(), .photons = photons_.span()};
    const LaunchOutput& output = runner_.launch(source, {first, 1, count}, step_limit_, progress_);
    const Counters& counters = output.counters;
    for (std::size_t fate = 0; fate < kFateCount; ++fate) fates_[fate] += counters.fates[fate];
    fates_[std::size_t(Fate::escaped)] -= counters.born_outside;

    backend_.for_each(output.primaries.count, CountEmitted{rows_.span(), emitted_.span()});
    backend_.for_each(output.hit_slots.size(),
                      TallyArrivals{output.batch, output.hit_slots.span(), rows_.span(), output.track_ends.span(),
                                    header_.voxels.size(), header_.channel_size(), header_.per_sensor, arrivals_.span(),
                                    late_.data()});
    return output.primaries.count;
}

void Mapper::end_round() {
    const std::uint64_t round_first = cursor_.round_first + round_size(), given = cursor_.given + per_voxel();
    if (given == header_.count) {
        cursor_ = {};
        return;
    }

    std::vector<std::uint64_t> born = emitted(), detected(born.size());
    const std::vector<Arrivals> totals = channel(0);
    for (std::size_t row = 0; row < born.size(); ++row) detected[row] = header_.pick(totals, LightKind::all, row).count;
    communicator_.sum(born);
    communicator_.sum(detected);

    MapCursor next{round_first, given};
    double to_come = 0;
    for (const std::uint32_t row : cursor_.active) {
        const Estimate probability = probability_of(detected[row], born[row]);
        const double excess =
            detected[row] > 0 ? probability.error / probability.value / header_.target_error : HUGE_VAL;
        if (excess <= 1) continue;
        next.active.push_back(row);
        to_come += min(double(given) * square(excess), double(header_.count)) - double(given);
    }
    cursor_ = next.active.empty() ? MapCursor{} : std::move(next);
    if (!finished()) begin_round(std::uint64_t(to_come));
}

std::vector<Arrivals> Mapper::channel(std::size_t index) const {
    std::vector<Arrivals> sums(header_.channel_size());
    backend_.copy(sums.data(), arrivals_.data() + index * sums.size(), sums.size() * sizeof(Arrivals));
    backend_.finish();
    return sums;
}

LightMap Mapper::collect() const {
    LightMap map{header_, cursor_, fates_, late_.download()[0], emitted(), arrivals_.download()};
    for (const std::span<std::uint64_t> sums : map.sums()) communicator_.sum(sums);
    return map;
}

}  // namespace lucerna
