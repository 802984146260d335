#include "run/shard_set.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "core/error.hpp"
#include "setup/settings.hpp"

namespace lucerna {
namespace {

/// FNV-1a.
class Hash {
public:
    void add(std::string_view bytes) {
        for (const char byte : bytes) value_ = (value_ ^ std::uint8_t(byte)) * 0x100000001b3;
    }

    void add(const Properties& properties) {
        for (const Property& property : properties)
            add(fmt::format("{} {} {}", property.name, property.energies, property.values));
    }

    /// A source may be far larger than is worth reading in every shard, so a large one is sampled evenly.
    void add_file(const std::filesystem::path& file) {
        constexpr std::uintmax_t kBlock = 1 << 16, kMaxBlocks = 256;
        const std::uintmax_t size = std::filesystem::file_size(file);
        add(fmt::to_string(size));
        std::ifstream in(file, std::ios::binary);
        std::string block(kBlock, '\0');
        for (std::uintmax_t at = 0; at < size; at += max(kBlock, size / kMaxBlocks)) {
            in.seekg(std::streamoff(at)).read(block.data(), std::streamsize(min(kBlock, size - at)));
            add(std::string_view(block).substr(0, in.gcount()));
        }
    }

    std::string text() const { return fmt::format("{:016x}", value_); }

private:
    std::uint64_t value_ = 0xcbf29ce484222325;
};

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
    for (const BorderSurface& border : detector.borders)
        hash.add(fmt::format("{} {} {} ", border.surface, border.from_placement, border.to_placement));
}

}  // namespace

void order_shards(std::vector<ShardLabel>& shards) {
    const ShardLabel first = shards.front();
    const std::uint32_t count = first.shard.count;
    for (const ShardLabel& label : shards) {
        if (label.shard.count != count) {
            throw InputError("{}: this shard is foreign: it is one of {}, and {} is one of {}", label.file,
                             label.shard.count, first.file, count);
        }
        if (label.job != first.job) {
            throw InputError(
                "{}: this shard is foreign to {}: the setup, seed, count or version of Lucerna differs; "
                "give the shards of one job",
                label.file, first.file);
        }
    }
    std::ranges::stable_sort(shards, {}, [](const ShardLabel& label) { return label.shard.index; });
    if (const auto twin = std::ranges::adjacent_find(shards, {}, &ShardLabel::shard); twin != shards.end()) {
        throw InputError("shard {}/{} is repeated, as {} and {}; give each once", twin->shard.index, count, twin->file,
                         std::next(twin)->file);
    }

    constexpr std::size_t kMaxNamed = 20;
    std::vector<std::string> missing;
    for (std::uint32_t index = 0, at = 0; index < count && missing.size() < kMaxNamed; ++index) {
        if (at < shards.size() && shards[at].shard.index == index) {
            ++at;
        } else {
            missing.push_back(fmt::format("{}/{}", index, count));
        }
    }
    if (const std::size_t absent = count - shards.size(); absent > 0) {
        throw InputError("{} of the {} shards {} missing: {}{}; run {}, and merge them all", absent, count,
                         absent == 1 ? "is" : "are", fmt::join(missing, ", "), absent > kMaxNamed ? " ..." : "",
                         absent == 1 ? "it" : "those");
    }
}

std::string fingerprint_of(Settings setup, const Scene& scene, std::string_view more) {
    Hash hash;
    if (setup.source.file) {
        hash.add_file(setup.source.file->path);
        setup.source.file->path = "/source";
    }
    setup.geometry = "/geometry";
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
    for (const Sensor& sensor : scene.sensors().list()) hash.add(fmt::format("{} {}", sensor.id, sensor.path));
    return hash.text();
}

std::string stored_fingerprint(const std::string& text) { return text.substr(text.find('+') + 1); }

}  // namespace lucerna
