#include "run/summary_json.hpp"

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/text.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

template <class Value, class = void>
struct WholeNumbers : nlohmann::adl_serializer<Value> {};

/// The library would cast any number to a count, however large it is.
template <std::integral Count>
struct WholeNumbers<Count, void> : nlohmann::adl_serializer<Count> {
    template <class Json>
    static void from_json(const Json& json, Count& count) {
        if (json.is_number_float()) throw Json::type_error::create(302, "a count is not a whole number", &json);
        nlohmann::from_json(json, count);
    }
};

using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t, std::uint64_t, double,
                                  std::allocator, WholeNumbers>;

StoredSummary summary_from(const Json& json, const fs::path& file) {
    StoredSummary summary;
    const int format = json.at("format");
    if (format > kEventFormat) {
        throw InputError(
            "{}: it is in format {}, from Lucerna {}; this is {}, which reads up to format {}, so update it",
            file.native(), format, json.value("version", "of a later version"), LUCERNA_VERSION, kEventFormat);
    }
    const auto take = [&json](const char* key, auto& value) { json.at(key).get_to(value); };
    take("version", summary.version);
    take("backend", summary.backend);
    take("device", summary.device);
    take("geometry_hash", summary.geometry_hash);
    take("seed", summary.seed);
    take("launches", summary.launches);
    take("photons", summary.tallies.photons);
    take("steps", summary.tallies.steps);
    take("hits", summary.tallies.hits);
    summary.event = json.value("event", summary.event);
    summary.events = json.value("events", summary.events);
    summary.tallies.recoveries = json.value("recoveries", std::uint64_t{0});
    summary.tallies.rays = json.value("rays", std::uint64_t{0});
    summary.tallies.rays_missed = json.value("rays_missed", std::uint64_t{0});
    for (int fate = 0; fate < kFateCount; ++fate)
        summary.tallies.fates[fate] = json.at("fates").at(name_of(Fate(fate)));
    summary.load_seconds = json.at("seconds").at("load");
    summary.transport_seconds = json.at("seconds").at("transport");
    summary.event_seconds = json.at("seconds").at("event");
    summary.tallies.secondaries = json.value("secondaries", std::uint64_t{0});
    summary.step_limit = {json.value("step_limit", 0U), json.value("trapped", false)};
    summary.inputs = json.value("inputs", InputHashes{});
    return summary;
}

/// The tallies that a summary lacks, but for those that JSON cannot hold as they are.
template <class Sums, class Visit>
void for_each_field(Sums& tallies, const Visit& visit) {
    visit("born_outside", tallies.born_outside);
    visit("sensor_hits", tallies.sensor_hits);
    visit("by_volume", tallies.details.by_volume);
    visit("by_surface", tallies.details.by_surface);
    visit("hit_times", tallies.details.hit_times);
    visit("hit_wavelengths", tallies.details.hit_wavelengths);
}

template <class Read>
auto read_note(const std::string& note, const fs::path& file, const Read& read) {
    try {
        return read(Json::parse(note));
    } catch (const Json::exception&) {
        throw InputError("{}: this is not as Lucerna wrote it; run that shard again", file.native());
    }
}

}  // namespace

std::string summary_json(const Settings& setup, const Provenance& provenance, const InputHashes& inputs,
                         const EventResult& result) {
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
    if (tallies.secondaries > 0) json["secondaries"] = tallies.secondaries;
    if (result.step_limit.steps > 0)
        json.update({{"step_limit", result.step_limit.steps}, {"trapped", result.step_limit.trapped}});
    if (const Moments& hits = result.event_hits; hits.count > 1) {
        json["hits_per_event"] = {{"mean", hits.mean},
                                  {"spread", hits.deviation()},
                                  {"resolution", hits.mean > 0 ? hits.deviation() / hits.mean : 0}};
        json["first_hit_delay"] = {{"events", result.first_delays.count},
                                   {"mean", result.first_delays.mean},
                                   {"spread", result.first_delays.deviation()}};
    }
    if (const EventResult::Response& sums = result.response; setup.run.responds()) {
        json["response"] = {
            {"pulses", sums.pulses},
            {"digits", sums.digits},
            {"recorded_events", sums.charges.count},
            {"charge",
             {{"mean", sums.charges.mean}, {"spread", sums.charges.deviation()}, {"pedestal", sums.pedestal}}},
            {"first_digit_delay", {{"mean", sums.first_delays.mean}, {"spread", sums.first_delays.deviation()}}}};
    }
    json["inputs"] = inputs;
    json["seconds"] = {
        {"load", provenance.load_seconds}, {"transport", result.transport_seconds}, {"event", result.event_seconds}};
    return json.dump(2) + '\n';
}

StoredSummary parse_summary(const std::string& text, const fs::path& file) {
    try {
        return summary_from(Json::parse(text), file);
    } catch (const Json::exception& error) {
        const std::string_view what = error.what();
        throw InputError("{}: {}; this is not as Lucerna wrote it, so restore it or remove it", file.native(),
                         trim(what.substr(what.find(']') + 1)));
    }
}

std::string part_note(const PartLabel& label, const Tallies& tallies) {
    Json note{{"index", label.shard.index}, {"count", label.shard.count}, {"job", label.job}};
    for_each_field(tallies, [&](const char* name, const auto& field) { note[name] = field; });
    note["first_times"] = tallies.first_times;  // infinity becomes null
    note["time_origin"] = tallies.details.time_origin.value_or(NAN);
    note["histories"] = Json::array();
    for (const auto& [history, count] : tallies.details.histories) note["histories"].push_back({history.key, count});
    return note.dump() + '\n';
}

PartLabel parse_part_label(const std::string& note, const fs::path& file) {
    return read_note(note, file,
                     [](const Json& json) { return PartLabel{{json.at("index"), json.at("count")}, json.at("job")}; });
}

EventResult result_in(const StoredSummary& summary) {
    return {.tallies = summary.tallies,
            .launches = summary.launches,
            .transport_seconds = summary.transport_seconds,
            .event_seconds = summary.event_seconds,
            .step_limit = summary.step_limit};
}

EventResult parse_part_result(const std::string& note, const StoredSummary& summary, const fs::path& file) {
    EventResult result = result_in(summary);
    Tallies& tallies = result.tallies;
    read_note(note, file, [&](const Json& json) {
        for_each_field(tallies, [&](const char* name, auto& field) { json.at(name).get_to(field); });
        for (const Json& row : json.at("histories")) tallies.details.histories.push_back({{row.at(0)}, row.at(1)});
        std::ranges::sort(tallies.details.histories);
        if (json.contains("first_time_bits")) {  // of the first release
            for (const std::uint32_t bits : json.at("first_time_bits"))
                tallies.first_times.push_back(std::bit_cast<float>(bits));
            return;
        }
        for (const Json& time : json.at("first_times"))
            tallies.first_times.push_back(time.is_null() ? HUGE_VAL : time.get<double>());
        tallies.details.time_origin =
            json.at("time_origin").is_null() ? std::nullopt : std::optional(json.at("time_origin").get<double>());
    });
    if (tallies.first_times.size() != tallies.sensor_hits.size())
        throw InputError("{}: this is not as Lucerna wrote it; run that shard again", file.native());
    return result;
}

}  // namespace lucerna
