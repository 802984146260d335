#include "study/map/map_file.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/run_file.hpp"
#include "run/fingerprint.hpp"
#include "setup/settings.hpp"
#include "setup/value.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;
using Count = std::uint64_t;

constexpr const char* kContent = "Lucerna light map";
constexpr std::size_t kWords = sizeof(Arrivals) / sizeof(Count);

class MapWriter {
public:
    MapWriter(const fs::path& file, const LightMap& map, const Progress& progress)
        : out_(file), map_(map), progress_(progress), shape_(map.grid.shape.begin(), map.grid.shape.end()) {}

    void write() {
        write_attributes();
        write_axes();
        write_grids<Count>("emitted", false, "photons", 0,
                           [&](std::size_t, std::size_t row) { return map_.emitted[row]; });
        write_results("", false);
        write_sensors();
        write_state();
        out_.commit();
    }

private:
    void write_attributes() {
        const auto set = [&](const char* name, const Hdf5Writer::Attribute& value) {
            out_.set_attribute("/", name, value);
        };
        set("content", kContent);
        set("format", kMapFormat);
        set("version", map_.version);
        set("fingerprint", map_.fingerprint);
        set("setup", map_.setup);
        set("volume", map_.volume);
        set("material", map_.material);
        set("light", map_.light);
        set("count", map_.count);
        set("target_error", map_.target_error);
    }

    void write_axes() {
        for (int axis = 0; axis < 3; ++axis) {
            std::vector<double> edges, centres;
            for (std::size_t i = 0; i < shape_[axis]; ++i) {
                edges.push_back(map_.grid.edge(axis, double(i)));
                centres.push_back(map_.grid.edge(axis, double(i) + 0.5));
            }
            edges.push_back(map_.grid.box.high[axis]);
            const std::string name(1, "xyz"[axis]);
            out_.write(name, centres, {}, "mm");
            out_.write(name + "_edges", edges, {}, "mm");
        }
    }

    /// `value(channel, row)` gives a voxel that holds the material; the others get `blank`.
    template <class Number, class Value>
    void write_grids(const std::string& name, bool by_sensor, const char* unit, Number blank, const Value& value) {
        const auto fill = [&](std::size_t channel, std::span<Number> grid) {
            progress_.check();
            std::ranges::fill(grid, blank);
            for (std::size_t row = 0; row < map_.voxels.size(); ++row)
                grid[map_.voxels[row]] = Number(value(channel, row));
        };
        if (by_sensor) {
            out_.write_layers<Number>(name, {map_.sensors.size(), shape_[0], shape_[1], shape_[2]}, unit,
                                      [&](std::size_t sensor, std::span<Number> grid) { fill(sensor + 1, grid); });
        } else {
            std::vector<Number> grid(map_.grid.size());
            fill(0, grid);
            out_.write(name, grid, shape_, unit);
        }
    }

    void write_results(const std::string& group, bool by_sensor) {
        write_kind(group, LightKind::all, by_sensor);
        if (by_sensor && !map_.shifts) return;
        write_kind(group + "direct/", LightKind::direct, by_sensor);
        write_kind(group + "shifted/", LightKind::shifted, by_sensor);
    }

    void write_kind(const std::string& group, LightKind kind, bool by_sensor) {
        const auto sums = [&](std::size_t channel, std::size_t row) {
            return map_.pick(map_.channel(channel), kind, row);
        };
        const auto probability = [&](std::size_t channel, std::size_t row) {
            return probability_of(sums(channel, row).count, map_.emitted[row]);
        };
        const auto time = [&](std::size_t channel, std::size_t row) { return mean_time_of(sums(channel, row)); };
        const auto write_both = [&](const std::string& name, const char* unit, const auto& estimate) {
            write_grids<float>(name, by_sensor, unit, NAN, [&](auto... at) { return estimate(at...).value; });
            write_grids<float>(name + "_error", by_sensor, unit, NAN,
                               [&](auto... at) { return estimate(at...).error; });
        };
        write_grids<Count>(group + "detected", by_sensor, "photons", 0, [&](auto... at) { return sums(at...).count; });
        write_both(group + "probability", "1", probability);
        write_both(group + "mean_time", "ns", time);
    }

    void write_sensors() {
        std::vector<std::uint32_t> ids;
        std::vector<double> positions;
        for (const auto& [id, position] : map_.sensors) {
            ids.push_back(id);
            positions.insert(positions.end(), {position.x, position.y, position.z});
        }
        out_.write("sensors/id", ids);
        out_.write("sensors/position", positions, {ids.size(), 3}, "mm");
        if (map_.per_sensor && map_.finished()) write_results("sensors/", true);
    }

    void write_state() {
        const MapCursor& cursor = map_.cursor;
        out_.write("state/seeds", map_.seeds);
        out_.write("state/shard", std::vector{map_.shard.index, map_.shard.count});
        out_.write("state/cursor", std::vector{cursor.round_first, cursor.given, cursor.next});
        if (!map_.finished()) out_.write("state/active", cursor.active);
        out_.write("state/fates", std::span<const Count>(map_.fates));
        out_.write("state/late", std::vector{map_.late});
        out_.write("state/voxels", map_.voxels);
        out_.write_layers<Count>("state/sums", {map_.channels(), map_.kinds(), map_.voxels.size(), kWords}, "",
                                 [&](std::size_t channel, std::span<Count> words) {
                                     progress_.check();
                                     std::memcpy(words.data(), map_.channel(channel).data(), words.size_bytes());
                                 });
    }

    Hdf5Writer out_;
    const LightMap& map_;
    const Progress& progress_;
    std::vector<std::size_t> shape_;
};

/// Reads what must be there, in the size that it must have.
struct Parts {
    const Hdf5Reader& reader;
    const fs::path& file;

    void require(bool sound, std::string_view name) const {
        if (!sound) throw InputError("{}: this map is damaged: '{}' is not as it was written", file.native(), name);
    }

    template <class Value>
    Value attribute(const std::string& name) const {
        const Hdf5Writer::Attribute value = reader.attribute(name);
        require(std::holds_alternative<Value>(value), name);
        return std::get<Value>(value);
    }

    template <class Number>
    std::vector<Number> exactly(const std::string& name, std::size_t size) const {
        std::vector<Number> values = reader.read<Number>(name);
        require(values.size() == size, name);
        return values;
    }

    /// Ascending, and below `limit`.
    std::vector<std::uint32_t> indices(const std::string& name, std::size_t limit) const {
        const auto values = reader.read<std::uint32_t>(name);
        require(!values.empty() && std::ranges::is_sorted(values) && values.back() < limit, name);
        return values;
    }
};

MapHeader read_header(const Parts& parts) {
    const auto text = [&](const char* name) { return parts.attribute<std::string>(name); };
    MapHeader map{text("version"),  stored_fingerprint(text("fingerprint")),
                  text("setup"),    text("volume"),
                  text("material"), text("light")};
    map.count = parts.attribute<Count>("count");
    map.target_error = parts.attribute<double>("target_error");
    for (int axis = 0; axis < 3; ++axis) {
        const std::string name = fmt::format("{}_edges", "xyz"[axis]);
        const auto edges = parts.reader.read<double>(name);
        parts.require(edges.size() > 1 && edges.front() < edges.back(), name);
        map.grid.shape[axis] = std::uint32_t(edges.size() - 1);
        map.grid.box.low[axis] = edges.front();
        map.grid.box.high[axis] = edges.back();
    }

    const auto ids = parts.reader.read<std::uint32_t>("sensors/id");
    const auto at = parts.exactly<double>("sensors/position", 3 * ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i)
        map.sensors.push_back({SensorId(ids[i]), {at[3 * i], at[3 * i + 1], at[3 * i + 2]}});

    map.seeds = parts.reader.read<Count>("state/seeds");
    parts.require(!map.seeds.empty(), "state/seeds");
    const auto shard = parts.exactly<std::uint32_t>("state/shard", 2);
    map.shard = {shard[0], shard[1]};
    parts.require(shard[0] < shard[1], "state/shard");
    map.voxels = parts.indices("state/voxels", map.grid.size());

    const std::vector<std::size_t> shape = parts.reader.shape("state/sums");
    map.per_sensor = shape.size() == 4 && shape[0] > 1;
    map.shifts = shape.size() == 4 && shape[1] > 1;
    parts.require(shape == std::vector{map.channels(), map.kinds(), map.voxels.size(), kWords}, "state/sums");
    return map;
}

}  // namespace

void write_map(const fs::path& file, const LightMap& map, const Progress& progress) {
    MapWriter(file, map, progress).write();
}

MapFile::MapFile(const fs::path& file) : reader_(file) {
    const Parts parts{reader_, file};
    if (!reader_.has_attribute("content") || reader_.attribute("content") != Hdf5Writer::Attribute(kContent))
        throw InputError("{}: this is not a light map; 'lucerna map' makes those", file.native());
    if (const auto format = parts.attribute<Count>("format"); format > kMapFormat) {
        throw InputError("{}: this map has format {}, and this Lucerna reads up to format {}; use a newer one",
                         file.native(), format, kMapFormat);
    }
    outline_ = {read_header(parts)};

    const auto cursor = parts.exactly<Count>("state/cursor", 3);
    outline_.cursor = {cursor[0], cursor[1], cursor[2]};
    if (reader_.has("state/active")) outline_.cursor.active = parts.indices("state/active", outline_.voxels.size());
    std::ranges::copy(parts.exactly<Count>("state/fates", kFateCount), outline_.fates.begin());
    outline_.late = parts.exactly<Count>("state/late", 1)[0];
    const auto emitted = parts.exactly<Count>("emitted", outline_.grid.size());
    for (const std::uint32_t voxel : outline_.voxels) outline_.emitted.push_back(emitted[voxel]);
}

std::vector<Arrivals> MapFile::read_channel(std::size_t index) const {
    std::vector<Arrivals> sums(outline_.channel_size());
    reader_.read_layers("state/sums", index, std::span(reinterpret_cast<Count*>(sums.data()), kWords * sums.size()));
    return sums;
}

LightMap MapFile::read_whole() const {
    LightMap map = outline_;
    map.arrivals.resize(map.channels() * map.channel_size());
    reader_.read_layers("state/sums", 0, map.sums().back());
    return map;
}

std::optional<std::uint32_t> max_bounce_of(const MapHeader& map) {
    const Value setup = parse_toml(map.setup, "the map's setup");
    const Value* const run = setup.find("run");
    const Value* const limit = run != nullptr ? run->find("max_bounce") : nullptr;
    return limit != nullptr && limit->is(Value::Type::number) ? std::optional(std::uint32_t(limit->number))
                                                              : std::nullopt;
}

bool is_map_file(const fs::path& file) {
    const std::string extension = lower_case(file.extension().native());
    return (extension == ".h5" || extension == ".hdf5" || extension == ".checkpoint") && !is_run_file(file);
}

Settings setup_of_map(const fs::path& file) {
    Settings setup = parse_setup(MapFile(file).outline().setup, file);
    const fs::path beside = fs::absolute(file).parent_path() / setup.geometry.filename();
    std::error_code ignored;
    if (!fs::exists(setup.geometry, ignored) && fs::exists(beside, ignored)) setup.geometry = beside;
    return setup;
}

}  // namespace lucerna
