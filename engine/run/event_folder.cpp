#include "run/event_folder.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

void write_into(const fs::path& folder, const fs::path& final_folder, const char* name, std::string_view text) {
    File file(folder / name, final_folder / name);
    file.write(text);
    file.close();
}

std::vector<Array> saved_for_every_photon(const RunSettings& settings) {
    using enum Array;
    const ArraySet whole{seed, inphoton, photon, photonlite, photonlocal, record,  rec,
                         seq,  seqnib,   prd,    tag,        flat,        simtrace};
    std::vector<Array> saved = settings.save.list();
    std::erase_if(saved, [&](Array array) { return !whole.has(array); });
    return saved;
}

std::string disk_size_text(double bytes) {
    if (bytes >= 1e12) return fmt::format("{:.1f} TB", bytes / 1e12);
    return bytes >= 1e9 ? fmt::format("{:.1f} GB", bytes / 1e9) : fmt::format("{:.1f} MB", bytes / 1e6);
}

}  // namespace

EventWriter::EventWriter(fs::path folder, fs::path final_folder, const RunSettings& settings, const ArraySet& saved)
    : folder_(std::move(folder)), final_folder_(std::move(final_folder)), settings_(settings) {
    fs::create_directory(folder_);
    settings_.save = saved;
    for (const Array array : saved.list()) {
        if (!settings.kept().has(array)) early_times_.add(array);
    }
    if (settings_.save.has(Array::rec)) settings_.save.add(Array::domain);
    for (const Array array : settings_.save.list()) {
        const ArrayFormat format = format_of(array, settings);
        const std::string name = fmt::format("{}.npy", name_of(array));
        arrays_.try_emplace(array, folder_ / name, format.dtype, format.row_shape, final_folder_ / name);
    }
}

void EventWriter::write(Array array, std::span<const std::byte> rows) {
    arrays_.at(array).write(rows);
    if (!early_times_.has(array)) return;
    const std::span times(reinterpret_cast<const double*>(rows.data()), rows.size() / sizeof(double));
    if (std::ranges::any_of(times, [](double time) { return std::fabs(time) > kLateTime; })) early_times_.remove(array);
}

void EventWriter::finish(const EventInput& input, std::uint64_t photons, const Scene& scene) {
    std::string index;
    for (auto& [array, writer] : arrays_) {
        writer.close();
        if (early_times_.has(array)) {
            fs::remove(folder_ / fmt::format("{}.npy", name_of(array)));
            continue;
        }
        index += fmt::format("{}.npy\n", name_of(array));
    }
    const std::uint32_t usual = bit(Flag::detect) | (scene.cathodes().acts() ? bit(Flag::collect) : 0);
    const std::uint32_t mask = settings_.hit_mask.bits != 0 ? settings_.hit_mask.bits : usual;
    write_into(folder_, final_folder_, "NPFold_index.txt", index);
    write_into(folder_, final_folder_, "NPFold_names.txt", "");
    write_into(
        folder_, final_folder_, "NPFold_meta.txt",
        fmt::format("NumPhotonCollected:{}\nNumGenstepCollected:{}\nMaxBounce:{}\nhitmask:{}\nindex:{}\ninstance:0\n",
                    photons, input.gensteps.size(), settings_.max_bounce.value_or(kHighestStepLimit), mask,
                    input.number));
    write_into(folder_, final_folder_, "bnd_names.txt", fmt::format("{}\n", fmt::join(scene.boundary_names(), "\n")));
}

std::size_t bytes_per_photon(const RunSettings& settings) {
    std::size_t bytes = 0;
    for (const Array array : saved_for_every_photon(settings)) bytes += format_of(array, settings).row_bytes;
    return bytes;
}

void check_disk_space(const fs::path& folder, const fs::path& shown, const Settings& setup, const EventSeries& series,
                      const Progress& progress, int copies) {
    const RunSettings& settings = setup.run;
    if (bytes_per_photon(settings) == 0) return;
    // Events may differ in size, so a long run is judged by an even sample of them.
    constexpr std::size_t kMaxCounted = 1000;
    const std::size_t events = series.numbers.size(), counted = min(events, kMaxCounted);
    double photons = 0;
    for (std::size_t i = 0; i < counted; ++i) {
        progress.check();
        photons += double(settings.shard.size(series.make(series.numbers[i * events / counted]).count()));
    }
    photons *= double(events) / double(counted);

    std::error_code failure;
    const fs::space_info disk = fs::space(folder, failure);
    if (failure || disk.capacity == 0) return;  // some network file systems do not say
    const double needed = copies * photons * double(bytes_per_photon(settings));
    if (needed <= double(disk.available)) return;
    std::vector<std::string_view> names;
    for (const Array array : saved_for_every_photon(settings)) names.push_back(name_of(array));
    const bool by_point = settings.save.has_any({Array::record, Array::rec, Array::prd});
    throw Error(
        "{}: saving {} for {:.4g} photons needs {}{}, and that disk has {} free; save fewer arrays or photons, {}free "
        "some space, or write elsewhere",
        shown.native(), fmt::join(names, ", "), photons, disk_size_text(needed),
        copies > 1 ? " while the ranks' parts are joined" : "", disk_size_text(double(disk.available)),
        by_point ? "lower run.max_record, " : "");
}

void write_summary(const fs::path& folder, const fs::path& final_folder, const Settings& setup,
                   const SensorTable& sensors, const Provenance& provenance, const InputHashes& inputs,
                   const EventResult& result) {
    const auto write = [&](const char* name, const std::string& text) { write_into(folder, final_folder, name, text); };
    write("setup.toml", to_toml(setup, final_folder));
    write("sensors.csv", sensors.csv(result.tallies));
    if (setup.run.details) {
        for (const auto& [name, text] : detail_tables(sensors.scene().detector(), result.tallies.details))
            write(name.c_str(), text);
    }
    write("summary.json", summary_json(setup, provenance, inputs, result));
}

}  // namespace lucerna
