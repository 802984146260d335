#include "run/event_folder.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "run/stored_event.hpp"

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

std::string summary_json(const Settings& setup, const Provenance& provenance, const EventResult& result) {
    const Tallies& tallies = result.tallies;
    nlohmann::ordered_json json{{"format", kEventFormat},
                                {"version", LUCERNA_VERSION},
                                {"backend", provenance.backend},
                                {"device", provenance.device},
                                {"seed", setup.run.seed},
                                {"geometry_hash", fmt::format("{:016x}", provenance.geometry_hash)},
                                {"event", setup.first_event},
                                {"events", setup.events},
                                {"photons", tallies.photons},
                                {"steps", tallies.steps},
                                {"hits", tallies.hits},
                                {"launches", result.launches},
                                {"recoveries", tallies.recoveries}};
    if (tallies.rays > 0) json.update({{"rays", tallies.rays}, {"rays_missed", tallies.rays_missed}});
    for (int fate = 0; fate < kFateCount; ++fate) json["fates"][name_of(Fate(fate))] = tallies.fates[fate];
    json["seconds"] = {
        {"load", provenance.load_seconds}, {"transport", result.transport_seconds}, {"event", result.event_seconds}};
    return json.dump(2) + '\n';
}

}  // namespace

EventWriter::EventWriter(fs::path folder, fs::path final_folder, const RunSettings& settings)
    : folder_(std::move(folder)), final_folder_(std::move(final_folder)), settings_(settings) {
    fs::create_directory(folder_);
    if (settings_.save.has(Array::rec)) settings_.save.add(Array::domain);
    for (const Array array : settings_.save.list()) {
        const ArrayFormat format = format_of(array, settings.max_record);
        const std::string name = fmt::format("{}.npy", name_of(array));
        arrays_.try_emplace(array, folder_ / name, format.dtype, format.row_shape, final_folder_ / name);
    }
}

void EventWriter::write(Array array, std::span<const std::byte> rows) { arrays_.at(array).write(rows); }

void EventWriter::finish(const EventInput& input, const Scene& scene) {
    std::string index;
    for (auto& [array, writer] : arrays_) {
        writer.close();
        index += fmt::format("{}.npy\n", name_of(array));
    }
    const std::uint32_t usual = bit(Flag::detect) | (scene.cathodes().acts() ? bit(Flag::collect) : 0);
    const std::uint32_t mask = settings_.hit_mask.bits != 0 ? settings_.hit_mask.bits : usual;
    write_into(folder_, final_folder_, "NPFold_index.txt", index);
    write_into(folder_, final_folder_, "NPFold_names.txt", "");
    write_into(
        folder_, final_folder_, "NPFold_meta.txt",
        fmt::format("NumPhotonCollected:{}\nNumGenstepCollected:{}\nMaxBounce:{}\nhitmask:{}\nindex:{}\ninstance:0\n",
                    input.count(), input.gensteps.size(), settings_.max_bounce, mask, input.number));
    write_into(folder_, final_folder_, "bnd_names.txt", fmt::format("{}\n", fmt::join(scene.boundary_names(), "\n")));
}

std::size_t bytes_per_photon(const RunSettings& settings) {
    std::size_t bytes = 0;
    for (const Array array : saved_for_every_photon(settings)) bytes += format_of(array, settings.max_record).row_bytes;
    return bytes;
}

void check_disk_space(const fs::path& folder, const fs::path& shown, const RunSettings& settings, double photons,
                      int copies) {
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
                   const SensorTable& sensors, const Provenance& provenance, const EventResult& result) {
    const auto write = [&](const char* name, const std::string& text) { write_into(folder, final_folder, name, text); };
    write("setup.toml", to_toml(setup, final_folder));
    write("sensors.csv", sensors.csv(result.tallies));
    if (setup.run.details) {
        const Details& details = result.tallies.details;
        write("losses.csv", losses_csv(sensors.scene().detector(), details));
        write("histories.csv", histories_csv(details));
        write("hit_times.csv", hit_times_csv(details));
        write("hit_wavelengths.csv", hit_wavelengths_csv(details));
    }
    write("summary.json", summary_json(setup, provenance, result));
}

}  // namespace lucerna
