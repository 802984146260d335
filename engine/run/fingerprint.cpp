#include "run/fingerprint.hpp"

#include <fmt/ranges.h>

#include <fstream>

#include "core/error.hpp"
#include "io/source_files.hpp"

namespace lucerna {
namespace {

/// Each pair of cells that a border joins, while those are few enough to list.
void add_border(Hash& hash, const Detector& detector, const BorderSurface& border) {
    constexpr std::size_t kMaxPairs = 5'000'000;
    std::vector<std::uint32_t> from = cells_of(detector, border.from_placement),
                               to = cells_of(detector, border.to_placement);
    if (from.size() * to.size() > kMaxPairs) to.resize(1);
    for (const std::uint32_t a : from) {
        for (const std::uint32_t b : to) hash.add(fmt::format("{} {} {} ", border.surface, a, b));
    }
}

/// What tells results with these models from those of the first release, which had substitutes for them.
void add_extended_physics(Hash& hash, const Scene& scene) {
    if (scene.shifter_mean() > 1.0f) hash.add("multiplying");
    const Span<const SurfaceRecord> records = scene.host_view().optics.surfaces;
    for (std::size_t i = 0; i < records.size; ++i) {
        if (!records[i].is_extended()) continue;
        hash.add(fmt::to_string(scene.detector().surfaces[i].measured_finish));
        hash.add(scene.detector().surfaces[i].filter);
    }
}

}  // namespace

void Hash::add(std::string_view bytes) {
    for (const char byte : bytes) value_ = (value_ ^ std::uint8_t(byte)) * 0x100000001b3;
}

void Hash::add(const Properties& properties) {
    for (const Property& property : properties)
        add(fmt::format("{} {} {}", property.name, property.energies, property.values));
}

void Hash::add(const FilterTable& filter) {
    add(fmt::format("{} {} {}", filter.wavelengths, filter.angles, filter.transmittances));
}

void Hash::add_file(const std::filesystem::path& file) {
    constexpr std::uintmax_t kBlock = 1 << 16, kMaxBlocks = 256;
    if (!std::filesystem::is_regular_file(file))
        throw InputError("{}: a run in shards or in one file needs a plain file here; save it as one", file.native());
    const std::uintmax_t size = std::filesystem::file_size(file);
    add(fmt::to_string(size));
    std::ifstream in(file, std::ios::binary);
    std::string block(kBlock, '\0');
    for (std::uintmax_t at = 0; at < size; at += max(kBlock, size / kMaxBlocks)) {
        in.seekg(std::streamoff(at)).read(block.data(), std::streamsize(min(kBlock, size - at)));
        add(std::string_view(block).substr(0, in.gcount()));
    }
}

std::string Hash::text() const { return fmt::format("{:016x}", value_); }

void add_optics(Hash& hash, const Detector& detector) {
    for (const Material& material : detector.materials) {
        hash.add(fmt::format("{} {}", material.density_g_cm3, material.temperature_k));
        hash.add(material.properties);
    }
    for (const OpticalSurface& surface : detector.surfaces) {
        hash.add(fmt::format("{} {} {} {}", int(surface.model), int(surface.finish), int(surface.type), surface.value));
        hash.add(surface.properties);
    }
    for (const Volume& volume : detector.volumes) hash.add(fmt::format("{} ", volume.material));
    for (const SkinSurface& skin : detector.skins) hash.add(fmt::format("{} {} ", skin.surface, skin.volume));
    for (const BorderSurface& border : detector.borders) add_border(hash, detector, border);
}

std::string fingerprint_of(Settings setup, const Scene& scene, std::string_view more) {
    Hash hash;
    if (setup.source.file) {
        for (const std::filesystem::path& file : files_matching(setup.source.file->path)) hash.add_file(file);
        setup.source.file->path = "/source";
    }
    for (LightSource& source : setup.source.sources) {
        if (!source.each_event.table.empty()) hash.add_file(std::exchange(source.each_event.table, "/table"));
    }
    for (ResponseGroup& group : setup.run.response.groups) {
        if (!group.calibration.empty()) hash.add_file(std::exchange(group.calibration, "/calibration"));
    }
    setup.geometry = "/geometry";
    setup.scene.optics.real_surface_data.clear();
    setup.backend = BackendChoice::automatic;
    setup.threads = 0;
    setup.run.max_slot = 0;
    setup.view = {};
    PmtSettings& pmt = setup.scene.pmt;
    if (!pmt.tubes.empty() || !pmt.opticks.empty()) {
        for (const PmtEntry& tube : pmt.table)
            hash.add(fmt::format("{} {} {} ", tube.id, tube.category, tube.qe_scale));
    }
    if (!pmt.tubes.empty()) pmt.tubes = "/tubes";
    if (!pmt.opticks.empty()) pmt.opticks = "/opticks";
    hash.add(to_toml(setup, {}));
    hash.add(fmt::format("{} {}", scene.geometry().hash(), more));
    add_optics(hash, scene.detector());
    add_extended_physics(hash, scene);
    for (const Sensor& sensor : scene.sensors().list()) hash.add(fmt::format("{} {}", sensor.id, sensor.path));
    return hash.text();
}

std::string stored_fingerprint(const std::string& text) { return text.substr(text.find('+') + 1); }

}  // namespace lucerna
