#include "gdml/surfaces.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "gdml/limits.hpp"
#include "gdml/materials.hpp"

namespace lucerna::gdml {
namespace {

/// The place in `names` of the attribute, which may also be written as that number. Geant4 takes anything else as
/// `unknown`. `absent` is the schema's default.
std::size_t read_choice(const Element& element, const char* attribute, const std::vector<std::string>& names,
                        std::size_t absent, std::size_t unknown) {
    if (!element.has(attribute)) {
        element.warn("there is no {}; '{}' is used, as Geant4 does only when it validates the file", attribute,
                     names[absent]);
        return absent;
    }
    const std::string_view written = element.text(attribute);
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (written == names[i] || written == std::to_string(i)) return i;
    }
    element.reader().warnings.add(fmt::format("unknown {}", attribute), [&] {
        return fmt::format("{}: {}=\"{}\" is not known, and is read as '{}', as in Geant4{}", element.place(),
                           attribute, written, names[unknown], suggestion(trim(written), names));
    });
    return unknown;
}

std::vector<std::string> finish_names() {
    std::vector<std::string> names{"polished", "polishedfrontpainted", "polishedbackpainted",
                                   "ground",   "groundfrontpainted",   "groundbackpainted"};
    for (const std::string treatment : {"polished", "etched", "ground"}) {
        for (const char* wrap :
             {"lumirrorair", "lumirrorglue", "air", "teflonair", "tioair", "tyvekair", "vm2000air", "vm2000glue"}) {
            names.push_back(treatment + wrap);
        }
    }
    for (const std::string treatment : {"Rough", "Polished"}) {
        for (const char* wrap : {"_LUT", "Teflon_LUT", "ESR_LUT", "ESRGrease_LUT"}) names.push_back(treatment + wrap);
    }
    names.emplace_back("Detector_LUT");
    return names;
}

std::uint32_t find_surface(const Element& element) {
    return element.look_up(element.reader().surfaces, "optical surface", "surfaceproperty").index;
}

void attach_skins(Reader& reader) {
    Detector& detector = reader.detector;
    std::vector<const SkinSurface*> skin_of(detector.volumes.size());
    for (const SkinSurface& skin : reader.skins) {
        const SkinSurface*& first = skin_of[skin.volume];
        if (first == nullptr) first = &skin;
        if (first->surface == skin.surface) continue;
        reader.warnings.add("second skin", [&] {
            const Volume& volume = detector.volumes[skin.volume];
            return fmt::format("{}: volume '{}' has the skin '{}', so '{}' is ignored, as in Geant4; remove one",
                               volume.origin, volume.name, first->name, skin.name);
        });
    }
    for (std::uint32_t volume = 0; volume < detector.volumes.size(); ++volume) {
        const SkinSurface* skin = skin_of[reader.volume_facts[volume].original];
        if (skin != nullptr) detector.skins.push_back({skin->name, skin->surface, volume});
    }
}

void attach_borders(Reader& reader) {
    Detector& detector = reader.detector;
    // A name means the first physical volume that bears it, and so all the cells of that one.
    NameMap<std::uint32_t> physvols;
    std::vector<std::vector<std::uint32_t>> placements(reader.physvol_count);
    for (std::uint32_t i = 0; i < detector.placements.size(); ++i) {
        const auto entry = physvols.try_emplace(detector.placements[i].name, reader.physvol_of[i]).first;
        entry->second = std::min(entry->second, reader.physvol_of[i]);
        placements[reader.physvol_of[i]].push_back(i);
    }
    const bool some_left_out = std::ranges::any_of(reader.volumes, [](auto& v) { return v.second.index == kNone; });

    std::map<std::pair<std::uint32_t, std::uint32_t>, const NamedBorder*> taken;
    for (const NamedBorder& border : reader.borders) {
        const std::uint32_t *from = find_named(physvols, border.from), *to = find_named(physvols, border.to);
        const std::string place = fmt::format("{}: <bordersurface> '{}'", border.origin, border.name);
        if (from == nullptr || to == nullptr) {
            const std::string& name = from == nullptr ? border.from : border.to;
            const auto describe = [&] {
                return fmt::format("{}: no physvol is named '{}'{}", place, name, suggestion(name, names_in(physvols)));
            };
            if (!some_left_out) throw InputError("{}", describe());
            reader.warnings.add("lost border", describe);
            continue;
        }
        if (const auto [first, is_new] = taken.try_emplace({*from, *to}, &border); !is_new) {
            if (first->second->surface == border.surface) continue;
            reader.warnings.add("second border", [&, &origin = first->second->origin] {
                return fmt::format("{}: is ignored, as in Geant4, for the one at {}; remove one", place, origin);
            });
            continue;
        }
        if (detector.borders.size() + placements[*from].size() * placements[*to].size() > kMaxPlacements) {
            throw InputError("{}: joins more than {} pairs of cells; use a skin surface", place, kMaxPlacements);
        }
        for (const std::uint32_t a : placements[*from]) {
            for (const std::uint32_t b : placements[*to])
                detector.borders.push_back({border.name, border.surface, a, b});
        }
    }
}

}  // namespace

void read_optical_surface(const Element& element) {
    using Surface = OpticalSurface;
    static const std::vector<std::string> models{"glisur", "unified", "LUT", "DAVIS", "dichroic"};
    static const std::vector<std::string> finishes = finish_names();
    static const std::vector<std::string> types{"dielectric_metal",
                                                "dielectric_dielectric",
                                                "dielectric_LUT",
                                                "dielectric_LUTDAVIS",
                                                "dielectric_dichroic",
                                                "firsov",
                                                "x_ray",
                                                "coated"};

    Surface surface{.name = element.name(), .value = element.number("value"), .origin = element.origin()};
    surface.model = Surface::Model(read_choice(element, "model", models, 0, std::size_t(Surface::Model::dichroic)));
    surface.finish = Surface::Finish(std::min(read_choice(element, "finish", finishes, 0, finishes.size() - 1),
                                              std::size_t(Surface::Finish::look_up_table)));
    surface.type = Surface::Type(read_choice(element, "type", types, 1, std::size_t(Surface::Type::x_ray)));
    if (surface.type == Surface::Type::coated) element.warn("the type is coated, which Geant4 11.4 reads as x_ray");
    element.for_each("property", [&](const Element& child) { read_property(child, surface.properties); });

    Reader& reader = element.reader();
    const bool is_new = !reader.surfaces.contains(surface.name);
    element.define(reader.surfaces, "surface", surface.name, {std::uint32_t(reader.detector.surfaces.size())});
    if (is_new) reader.detector.surfaces.push_back(std::move(surface));
}

void read_skin_surface(const Element& element) {
    const std::uint32_t surface = find_surface(element);
    const Definition* volume = nullptr;
    element.for_each_child([&](const Element& child) {
        if (child.tag() != "volumeref") child.fail_unknown({"volumeref"});
        if (volume != nullptr) child.warn("a skin covers only its last volumeref, as in Geant4; write one for each");
        volume = &child.look_up(element.reader().volumes, "volume");
    });
    if (volume == nullptr) return element.warn("there is no volumeref, so it covers nothing; add one");
    const std::string name = element.has("name") ? element.name() : "";
    if (volume->index != kNone) element.reader().skins.push_back({name, surface, volume->index});
}

void read_border_surface(const Element& element) {
    const std::uint32_t surface = find_surface(element);
    std::vector<std::string> sides;
    element.for_each("physvolref", [&](const Element& child) { sides.push_back(child.name("ref")); });
    if (sides.size() < 2) return element.warn("it needs two physvolrefs, and is ignored");
    if (sides.size() > 2) element.warn("only the first two physvolrefs count, as in Geant4");
    const std::string name = element.has("name") ? element.name() : "";
    element.reader().borders.push_back({name, sides[0], sides[1], element.origin(), surface});
}

void attach_surfaces(Reader& reader) {
    attach_skins(reader);
    if (!reader.borders.empty()) attach_borders(reader);
}

}  // namespace lucerna::gdml
