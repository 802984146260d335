// Small GDML documents, and checks on what is read from them.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <span>

#include "core/error.hpp"
#include "gdml/read.hpp"

namespace lucerna {

/// The parts of a document, each on a line of its own from line 2. The solid "cube" and the variables i and j are
/// given, and so is a volume "Cube". `world` is the content of the world volume, on line 6.
struct Parts {
    std::string define, materials, solids, structure, world, surfaces;
};

inline std::string volume(const std::string& name, const std::string& solid, const std::string& content = {},
                          const std::string& material = "G4_WATER") {
    return fmt::format("<volume name='{}'><materialref ref='{}'/><solidref ref='{}'/>{}</volume>", name, material,
                       solid, content);
}

inline std::string physvol(const std::string& volume, const std::string& content = {}, const std::string& name = {}) {
    return fmt::format("<physvol name='{}'><volumeref ref='{}'/>{}</physvol>", name, volume, content);
}

inline std::string document(const Parts& parts) {
    return fmt::format(
        "<gdml>\n<define><variable name='i' value='0'/><variable name='j' value='0'/>{}</define>\n"
        "<materials>{}</materials>\n<solids><box name='cube' x='2' y='2' z='2'/>{}</solids>\n<structure>{}{}\n{}\n"
        "{}</structure>\n<setup name='Default' version='1.0'><world ref='World'/></setup>\n</gdml>\n",
        parts.define, parts.materials, parts.solids, volume("Cube", "cube"), parts.structure,
        volume("World", "cube", parts.world), parts.surfaces);
}

inline Detector parse(const Parts& parts) { return parse_gdml(document(parts), "test.gdml"); }

inline std::span<const Placement> daughters(const Detector& detector, std::uint32_t volume) {
    const Volume& mother = detector.volumes[volume];
    return std::span(detector.placements).subspan(mother.first_placement, mother.placement_count);
}

template <class S>
const S& shape_of(const Detector& detector, std::uint32_t volume) {
    return std::get<S>(detector.solids[detector.volumes[volume].solid].shape);
}

template <class Read>
testing::AssertionResult refuses(const Read& read, std::string_view words) {
    try {
        read();
    } catch (const InputError& error) {
        if (std::string_view(error.what()).find(words) != std::string_view::npos) return testing::AssertionSuccess();
        return testing::AssertionFailure() << "the message is: " << error.what();
    }
    return testing::AssertionFailure() << "it was read";
}

inline testing::AssertionResult refuses(const Parts& parts, std::string_view words) {
    return refuses([&] { parse(parts); }, words);
}

inline testing::AssertionResult warns(const Detector& detector, std::string_view words) {
    for (const std::string& warning : detector.warnings) {
        if (warning.find(words) != std::string::npos) return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the warnings are: " << testing::PrintToString(detector.warnings);
}

inline testing::AssertionResult near(DVec3 a, DVec3 b) {
    if (length(a - b) < 1e-9) return testing::AssertionSuccess();
    return testing::AssertionFailure() << fmt::format("({}, {}, {}) is not ({}, {}, {})", a.x, a.y, a.z, b.x, b.y, b.z);
}

}  // namespace lucerna
