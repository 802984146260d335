// A small detector in which everything happens, and a sink that keeps an event's arrays.
#pragma once

#include <algorithm>
#include <cstring>
#include <map>

#include <fmt/format.h>

#include "gdml/read.hpp"
#include "run/event_runner.hpp"
#include "tests/support/backends.hpp"

namespace lucerna::test {

inline std::shared_ptr<const Scene> scene_from(const std::string& gdml) {
    return std::make_shared<const Scene>(std::make_shared<const Model>(parse_gdml(gdml, "test.gdml")), SceneSettings{});
}

/// A GDML file round `solids` and `structure`, with the materials Air, Glass and Water and a volume named World.
inline std::string gdml_with(std::string_view solids, std::string_view structure) {
    const auto constant = [](const char* name, double value) {
        return fmt::format(R"(<matrix name="{0}" coldim="2" values="1*eV {1} 6*eV {1}"/>)", name, value);
    };
    const auto material = [](const char* name, const char* properties) {
        return fmt::format(R"(<material name="{}" Z="1">{}<D value="1"/><atom value="1"/></material>)", name,
                           properties);
    };
    return fmt::format(
        R"(<gdml><define>{}</define><materials>{}</materials><solids>{}</solids><structure>{}</structure>
           <setup name="Default" version="1"><world ref="World"/></setup></gdml>)",
        constant("one", 1) + constant("zero", 0) + constant("glass", 1.5) + constant("water", 1.25) +
            constant("absorption", 900) + constant("scattering", 300) + constant("most", 0.99) +
            constant("some", 0.25) + constant("more", 0.75),
        material("Air", R"(<property name="RINDEX" ref="one"/>)") +
            material("Glass", R"(<property name="RINDEX" ref="glass"/>)") +
            material("Water", R"(<property name="RINDEX" ref="water"/><property name="ABSLENGTH" ref="absorption"/>
                                 <property name="RAYLEIGH" ref="scattering"/>)"),
        solids, structure);
}

/// A 300 mm cube of water in 400 mm of air. Sensors 3, 7 and `last_id`, of 120 x 100 x 20 mm, lie at z = 100, x = 100
/// and y = -100, each with its own z along that axis.
inline std::shared_ptr<const Scene> cell(int last_id = 11) {
    return scene_from(gdml_with(
        R"(<box name="world" x="400" y="400" z="400"/><box name="tank" x="300" y="300" z="300"/>
           <box name="tile" x="120" y="100" z="20"/>
           <opticalsurface name="cathode" model="glisur" finish="polished" type="dielectric_metal">
             <property name="REFLECTIVITY" ref="some"/><property name="EFFICIENCY" ref="more"/></opticalsurface>)",
        fmt::format(R"(<volume name="Tile"><materialref ref="Glass"/><solidref ref="tile"/></volume>
           <volume name="Tank"><materialref ref="Water"/><solidref ref="tank"/>
             <physvol name="top" copynumber="3"><volumeref ref="Tile"/><position name="a" z="100"/></physvol>
             <physvol name="side" copynumber="7"><volumeref ref="Tile"/><position name="b" x="100"/>
               <rotation name="rb" y="90" unit="deg"/></physvol>
             <physvol name="front" copynumber="{}"><volumeref ref="Tile"/><position name="c" y="-100"/>
               <rotation name="rc" x="90" unit="deg"/></physvol></volume>
           <volume name="World"><materialref ref="Air"/><solidref ref="world"/>
             <physvol name="tank"><volumeref ref="Tank"/></physvol></volume>
           <skinsurface name="skin" surfaceproperty="cathode"><volumeref ref="Tile"/></skinsurface>)",
                    last_id)));
}

/// Light from the middle in every direction, in gensteps of these sizes, each 0.3 ns after the last.
inline EventInput flash(std::initializer_list<std::uint64_t> counts) {
    EventInput input;
    Torch torch{.centre = {}, .radius = 1, .shape = TorchShape::sphere};
    for (const std::uint64_t count : counts) {
        input.add(make_genstep(Gencode::torch, 0, torch), count);
        torch.time += 0.3f;
        torch.wavelength += 20;
    }
    return input;
}

template <class Row>
std::vector<Row> rows_from(std::span<const std::byte> bytes) {
    std::vector<Row> rows(bytes.size() / sizeof(Row));
    if (!rows.empty()) std::memcpy(static_cast<void*>(rows.data()), bytes.data(), bytes.size());
    return rows;
}

template <class Row>
std::vector<Row> download(Backend& backend, Span<const Row> on_backend) {
    std::vector<Row> rows(on_backend.size);
    backend.copy(rows.data(), on_backend.data, rows.size() * sizeof(Row));
    backend.finish();
    return rows;
}

template <class Row>
bool same_bytes(const std::vector<Row>& a, const std::vector<Row>& b) {
    return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

struct Event {
    std::map<Array, std::vector<std::byte>> bytes;
    EventResult result;

    template <class Row>
    std::vector<Row> rows(Array array) const {
        return bytes.contains(array) ? rows_from<Row>(bytes.at(array)) : std::vector<Row>{};
    }
};

inline Event run_event(EventRunner& runner, const EventInput& input, const RunSettings& settings) {
    struct Keeper final : ArraySink {
        Event event;
        void write(Array array, std::span<const std::byte> rows) override {
            event.bytes[array].insert(event.bytes[array].end(), rows.begin(), rows.end());
        }
    } keeper;
    Progress progress;
    keeper.event.result = runner.run(input, settings, keeper, progress);
    return std::move(keeper.event);
}

/// Merging as plainly as it can be written. Of equally early hits, the first is kept.
template <class Hit>
std::vector<Hit> merged_plainly(const std::vector<Hit>& hits, float window) {
    std::map<std::pair<std::uint32_t, float>, Hit> groups;
    for (const Hit& hit : hits) {
        const auto [place, fresh] = groups.try_emplace({hit.identity(), std::floor(hit.time / window)}, hit);
        if (fresh) continue;
        const Hit before = place->second;
        place->second = hit.time < before.time ? hit : before;
        place->second.flag_mask = before.flag_mask | hit.flag_mask;
        place->second.set_hit_count(before.hit_count() + hit.hit_count());
    }
    std::vector<Hit> merged;
    merged.reserve(groups.size());
    for (const auto& [key, hit] : groups) merged.push_back(hit);
    return merged;
}

}  // namespace lucerna::test
