#include "io/foreign_steps.hpp"

#include <fmt/ranges.h>

#include <map>

#include "core/math.hpp"
#include "gdml/units.hpp"
#include "io/hdf5.hpp"
#include "source/particles.hpp"

namespace lucerna {
namespace {

using Numbers = std::vector<double>;
using StepColumns = std::map<std::string, Numbers>;

Numbers scaled(Numbers values, double factor) {
    for (double& value : values) value *= factor;
    return values;
}

/// One of remage's tables, with a row for each step whether the file has one for each step or for each hit.
class RemageTable {
public:
    RemageTable(const Hdf5Reader& reader, const std::string& file, std::string group)
        : reader_(reader), file_(file), group_(std::move(group)), members_(reader.members(group_)) {}

    bool has(const std::string& column) const { return std::ranges::count(members_, column) > 0; }
    /// Germanium has a distance to its surface, and an optical detector no deposit.
    bool is_scintillator() const { return has("edep") && has("time") && !has("dist_to_surf"); }

    /// In Geant4's units. `usual_unit` is remage's, which the file need not state.
    Numbers read(const std::string& column, const std::string& usual_unit = "") const {
        if (!has(column)) throw InputError("{}: {} has no column {}", file_, group_, column);
        const std::string path = group_ + '/' + column;
        const bool is_ragged = !reader_.members(path).empty();
        std::string unit = reader_.unit(path);
        if (unit.empty() && is_ragged) unit = reader_.unit(path + "/flattened_data");
        Numbers values = scaled(reader_.read<double>(is_ragged ? path + "/flattened_data" : path),
                                usual_unit.empty() ? 1 : value_of(unit.empty() ? usual_unit : unit, path));
        if (is_ragged || reader_.members(group_ + "/edep").empty()) return values;
        const std::size_t steps = reader_.rows(group_ + "/edep/flattened_data");
        Numbers each;
        for (std::size_t row = 0;
             const std::uint64_t end : reader_.read<std::uint64_t>(group_ + "/edep/cumulative_length")) {
            if (row == values.size() || end < each.size() || end > steps)
                throw InputError("{}: the columns of {} differ in length", file_, group_);
            each.resize(end, values[row++]);
        }
        return each;
    }

private:
    double value_of(const std::string& unit, const std::string& path) const {
        const std::size_t slash = unit.find('/');
        if (slash != std::string::npos)
            return value_of(unit.substr(0, slash), path) / value_of(unit.substr(slash + 1), path);
        if (const auto found = gdml::find_unit(unit)) return found->value;
        throw InputError("{}: the unit '{}' of {} is not known", file_, unit, path);
    }

    const Hdf5Reader& reader_;
    const std::string& file_;
    std::string group_;
    std::vector<std::string> members_;
};

StepColumns columns_of(const RemageTable& table) {
    StepColumns columns{
        {"event", table.read("evtid")}, {"edep", table.read("edep", "keV")}, {"t0", table.read("time", "ns")}};
    const std::size_t rows = columns["edep"].size();
    columns["pdg"] = table.has("particle") ? table.read("particle") : Numbers(rows);
    columns["track"] = table.has("trackid") ? table.read("trackid") : Numbers(rows);
    const bool has_ends = table.has("xloc_pre"), has_speeds = has_ends && table.has("v_pre");
    for (const std::string axis : {"x", "y", "z"}) {
        columns[axis + '0'] = table.read(axis + (has_ends ? "loc_pre" : "loc"), "m");
        columns[axis + '1'] = has_ends ? table.read(axis + "loc_post", "m") : columns[axis + '0'];
    }
    columns["beta0"] = has_speeds ? scaled(table.read("v_pre", "m/ns"), 1 / kLightSpeed) : Numbers(rows);
    columns["beta1"] = has_speeds ? scaled(table.read("v_post", "m/ns"), 1 / kLightSpeed) : Numbers(rows);
    return columns;
}

/// After a radioactive decay the times are so late that even a double cannot hold a flight beside them.
void count_from_first_step(const Numbers& events, Numbers& times) {
    std::map<double, double> firsts;
    for (std::size_t i = 0; i < times.size(); ++i) {
        double& first = firsts.try_emplace(events[i], times[i]).first->second;
        first = min(first, times[i]);
    }
    for (std::size_t i = 0; i < times.size(); ++i) times[i] -= firsts[events[i]];
}

StepColumns read_remage(const Hdf5Reader& reader, ColumnTable& table) {
    StepColumns all;
    std::vector<std::string> names;
    for (const std::string& name : reader.members("stp")) {
        const RemageTable one(reader, table.name(), "stp/" + name);
        if (!one.is_scintillator()) continue;
        names.push_back(name);
        const StepColumns more = columns_of(one);
        for (const auto& [column, values] : more) {
            if (values.size() != more.at("edep").size())
                throw InputError("{}: the columns of stp/{} differ in length", table.name(), name);
            all[column].insert(all[column].end(), values.begin(), values.end());
        }
    }
    if (names.empty())
        throw InputError("{}: none of its tables is of a scintillator; register one in remage", table.name());
    count_from_first_step(all["event"], all["t0"]);
    Numbers& ends = all["t1"] = all["t0"];
    for (std::size_t i = 0; i < ends.size(); ++i) {
        const auto along = [&](const std::string& axis) { return all[axis + '1'][i] - all[axis + '0'][i]; };
        const double speed = kLightSpeed * (all["beta0"][i] + all["beta1"][i]) / 2;
        if (speed > 0) ends[i] += length(DVec3{along("x"), along("y"), along("z")}) / speed;
    }
    table.notes.push_back(
        fmt::format("remage's tables {}; times count from each event's first step", fmt::join(names, ", ")));
    return all;
}

StepColumns read_segments(const Hdf5Reader& reader, ColumnTable& table) {
    const auto field = [&](const std::string& name, double unit) {
        std::optional<Numbers> values = reader.read_field("segments", name);
        if (!values) throw InputError("{}: its segments have no field {}", table.name(), name);
        return scaled(std::move(*values), unit);
    };
    constexpr double kCentimetre = 10, kMicrosecond = 1000;
    StepColumns all{{"event", field("event_id", 1)},
                    {"pdg", field("pdg_id", 1)},
                    {"edep", field("dE", 1)},
                    {"t0", field("t0_start", kMicrosecond)},
                    {"t1", field("t0_end", kMicrosecond)}};
    for (const std::string axis : {"x", "y", "z"}) {
        all[axis + '0'] = field(axis + "_start", kCentimetre);
        all[axis + '1'] = field(axis + "_end", kCentimetre);
    }
    all["beta0"] = all["beta1"] = Numbers(all["edep"].size());
    Numbers photons = reader.read_field("segments", "n_photons").value_or(Numbers());
    if (std::ranges::none_of(photons, [](double count) { return count > 0; })) {
        table.notes.emplace_back(
            "larnd-sim's segments have no n_photons yet, so the material's yield is used; in a drift field, give it "
            "the yield for that field");
        return all;
    }
    // Carrying each remainder on keeps the sum, however small the segments are.
    for (double rest = 0.5; double& count : photons) rest = std::modf(count + rest, &count);
    all["scintillation_photons"] = std::move(photons);
    table.notes.emplace_back("larnd-sim's segments, with their n_photons");
    return all;
}

}  // namespace

ColumnTable read_foreign_steps(const std::filesystem::path& file) {
    const Hdf5Reader reader(file);
    if (!reader.has("stp") && !reader.has("segments"))
        throw InputError("{}: it has neither remage's /stp nor larnd-sim's /segments; give steps as a table",
                         file.native());
    ColumnTable table(file.native());
    StepColumns columns = reader.has("stp") ? read_remage(reader, table) : read_segments(reader, table);
    if (columns["edep"].empty()) throw InputError("{}: it holds no steps", file.native());
    // A step of an unknown particle makes its light along its way, as a charged one does.
    for (const double code : columns["pdg"])
        columns["charge"].push_back(code == 0 ? 1 : charge_of(int(clamp(code, -2e9, 2e9))));
    if (std::ranges::max(columns["beta0"]) == 0)
        table.notes.emplace_back("the steps have no speeds, so they make no Cerenkov light");
    for (auto& [name, values] : columns) table.add(name, std::move(values));
    return table;
}

}  // namespace lucerna
