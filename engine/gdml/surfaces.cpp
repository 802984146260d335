#include "gdml/surfaces.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "gdml/borders.hpp"
#include "gdml/materials.hpp"
#include "gdml/surface_words.hpp"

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

}  // namespace

void read_optical_surface(const Element& element) {
    using Surface = OpticalSurface;
    const std::vector<std::string>& finishes = surface_finish_words();
    Surface surface{.name = element.name(), .value = element.number("value"), .origin = element.origin()};
    surface.model =
        Surface::Model(read_choice(element, "model", surface_model_words(), 0, std::size_t(Surface::Model::dichroic)));
    set_finish(surface, read_choice(element, "finish", finishes, 0, finishes.size() - 1));
    surface.type =
        Surface::Type(read_choice(element, "type", surface_type_words(), 1, std::size_t(Surface::Type::x_ray)));
    if (surface.type == Surface::Type::coated)
        element.warn("the coating acts here, but Geant4 11.4 reads this type as x_ray unless a program sets it");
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
    attach_borders(reader);
}

}  // namespace lucerna::gdml
