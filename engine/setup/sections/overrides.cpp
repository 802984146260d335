// [material.NAME] and [surface.NAME]. Overrides apply in the order of their lines; a name whose overrides are not
// all in one run is written [[material.NAME]] each time.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "core/words.hpp"
#include "optics/property_names.hpp"
#include "setup/curve.hpp"
#include "setup/filter_table.hpp"
#include "setup/optical_presets.hpp"
#include "setup/sections/sections.hpp"

namespace lucerna {
namespace {

using Type = Value::Type;
using Target = Override::Target;

const char* section_of(Target target) { return target == Target::material ? "material" : "surface"; }

bool same_owner(const Override& a, const Override& b) { return a.target == b.target && a.name == b.name; }

bool is_spectrum(const Override& change) {
    return change.action == Override::Action::set && is_emission_spectrum(change.property);
}

Value value_of(const Override& change) {
    if (!change.word.empty()) return text_value(change.word);
    if (!change.filter.wavelengths.empty()) return filter_value(change.filter);
    if (!change.wavelengths.empty()) return curve_value(GivenCurve{false, change.wavelengths, change.values});
    if (is_spectrum(change) && !change.energies.empty())
        return curve_value(GivenCurve{true, change.energies, change.values});
    Value numbers = curve_value(change.energies, change.values);
    if (change.action == Override::Action::set) return numbers;
    Value table{.type = Type::table, .on_one_line = true};
    table.add("scale", std::move(numbers));
    return table;
}

void write_overrides(Keys& keys, const std::vector<Override>& overrides) {
    std::vector<std::pair<const Override*, Value>> blocks;
    for (const Override& change : overrides) {
        if (blocks.empty() || !same_owner(*blocks.back().first, change) ||
            blocks.back().second.find(change.property) != nullptr) {
            blocks.emplace_back(&change, Value{Type::table});
        }
        blocks.back().second.add(change.property, value_of(change));
    }
    for (const auto& block : blocks) {
        const auto namesakes =
            std::ranges::count_if(blocks, [&](const auto& other) { return same_owner(*other.first, *block.first); });
        Value section{Type::table};
        section.add(block.first->name,
                    namesakes > 1 ? Value{.type = Type::list, .items = {block.second}} : block.second);
        keys.exchange(section_of(block.first->target), std::move(section));
    }
}

std::vector<Override> preset_overrides(Keys& keys, Target target, const std::string& name) {
    std::vector<std::string> names;
    for (const OpticalPreset& preset : optical_presets()) {
        if (preset.target != target) continue;
        if (preset.name == lower_case(name)) return preset.overrides;
        names.push_back(preset.name);
    }
    keys.fail("preset", fmt::format("cannot be '{}'; {}", name, suggest(name, names)));
}

struct Line {
    std::size_t number;
    Override change;
};

void read_block(Keys& keys, const Value& block, const Override& owner, std::vector<Line>& lines) {
    for (const Value& entry : block.items) {
        Override change = owner;
        change.property = entry.key;
        change.origin = entry.place;
        if (entry.key == "dichroic") {
            change.filter = read_filter(keys, entry.key);
        } else if (entry.key == "skin" || entry.key == "border") {
            std::vector<std::string> names;
            keys.texts(entry.key, names);
            change.word = fmt::to_string(fmt::join(names, ", "));
            if (change.word.empty()) keys.fail(entry.key, "is empty; name where the surface is");
        } else if (entry.key == "preset") {
            std::string name;
            keys.text(entry.key, name);
            for (Override line : preset_overrides(keys, owner.target, name)) {
                line.name = owner.name;
                line.origin = entry.place;
                lines.push_back({entry.line, std::move(line)});
            }
            continue;
        } else if (entry.is(Type::text)) {
            keys.text(entry.key, change.word);
        } else if (entry.find("scale") != nullptr) {
            change.action = Override::Action::scale;
            keys.table(entry.key, [&](Keys& inner) {
                inner.curve("scale", change.energies, change.values, {0}, CurveKind::number);
            });
        } else if (is_spectrum(change) && entry.is(Type::table)) {
            GivenCurve curve = read_curve(keys, entry.key, *keys.exchange(entry.key, {}), {0}, CurveKind::spectrum);
            (curve.by_energy ? change.energies : change.wavelengths) = std::move(curve.axis);
            change.values = std::move(curve.values);
        } else {
            // A table of percentages must not pass for fractions.
            const bool fractions =
                entry.find("file") != nullptr &&
                std::ranges::count(std::array{"REFLECTIVITY", "TRANSMITTANCE", "EFFICIENCY", "REEMISSIONPROB"},
                                   entry.key) > 0;
            keys.curve(entry.key, change.energies, change.values, fractions ? KeyRange{0, 1} : KeyRange{},
                       kind_of_property(entry.key));
        }
        lines.push_back({entry.line, std::move(change)});
    }
}

void read_section(Keys& keys, Target target, std::vector<Line>& lines) {
    const Value* section = keys.exchange(section_of(target), {});
    if (section == nullptr) return;
    keys.read_within(section_of(target), *section, [&](Keys& owners) {
        for (const Value& owner : section->items) {
            owners.exchange(owner.key, {});
            if (!owner.is(Type::table) && !owner.is(Type::list)) {
                owners.fail(owner.key,
                            fmt::format("needs a name and a property: {}.NAME.PROPERTY", section_of(target)));
            }
            for (const Value& block : owner.is(Type::list) ? std::span(owner.items) : std::span(&owner, 1)) {
                owners.read_within(owner.key, block, [&](Keys& properties) {
                    read_block(properties, block, {.target = target, .name = owner.key}, lines);
                });
            }
        }
    });
}

/// --set changes a key that the setup has, and so does not scale twice; unless a later line might undo it.
void replace_or_add(std::vector<Override>& overrides, const Override& change) {
    for (auto old = overrides.rbegin(); old != overrides.rend(); ++old) {
        if (old->target != change.target || old->property != change.property) continue;
        if (change.property == "border" && old->word != change.word) continue;  // a surface may have many
        if (old->name == change.name && old->action == change.action) {
            *old = change;
            return;
        }
        const bool may_overlap =
            old->name == change.name || (old->name + change.name).find_first_of("*?") != std::string::npos;
        if (may_overlap && old->action == Override::Action::set) break;
    }
    overrides.push_back(change);
}

}  // namespace

void describe_overrides(Keys& keys, std::vector<Override>& overrides) {
    if (!keys.reading()) {
        write_overrides(keys, overrides);
        return;
    }
    std::vector<Line> lines;
    read_section(keys, Target::material, lines);
    read_section(keys, Target::surface, lines);
    std::ranges::stable_sort(lines, {}, &Line::number);
    for (const Line& line : lines) {
        if (keys.context().one_key) {
            replace_or_add(overrides, line.change);
        } else {
            overrides.push_back(line.change);
        }
    }
}

}  // namespace lucerna
