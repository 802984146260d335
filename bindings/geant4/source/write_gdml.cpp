#include "write_gdml.hpp"

#include <G4GDMLParser.hh>
#include <G4LogicalBorderSurface.hh>
#include <G4ReflectionFactory.hh>
#include <algorithm>
#include <fstream>
#include <sstream>

namespace lucerna::geant4 {
namespace {

/// The base class writes only the borders that lead from a daughter.
class WorldBorderWriter final : public G4GDMLWriteStructure {
public:
    explicit WorldBorderWriter(const G4VPhysicalVolume& world) : world_(world) {}

    void SurfacesWrite() override {
        for (const auto& [sides, border] : *G4LogicalBorderSurface::GetSurfaceTable()) {
            if (sides.first == &world_) BorderSurfaceCache(border);
        }
        G4GDMLWriteStructure::SurfacesWrite();
    }

private:
    const G4VPhysicalVolume& world_;
};

}  // namespace

std::string write_gdml(const G4VPhysicalVolume& world, const std::filesystem::path& file) {
    G4GDMLReadStructure reader;
    WorldBorderWriter writer(world);
    G4GDMLParser(&reader, &writer).Write(file.native(), &world);
    std::ifstream stream(file);
    std::string text(std::istreambuf_iterator<char>(stream), {});

    // The file does not hold the world's placement, so a border must name it as a reader will.
    const std::string volume = written_name(*world.GetLogicalVolume());
    const std::string placed = '"' + written_name(world.GetName(), &world) + '"',
                      read = '"' + volume.substr(0, volume.find("0x")) + "_PV\"";
    for (std::size_t at = 0; (at = text.find(placed, at)) != std::string::npos;) text.replace(at, placed.size(), read);
    std::ofstream(file) << text;
    return text;
}

std::string written_name(const G4String& name, const void* object) {
    std::ostringstream stream;
    stream << name << object;
    std::string written = stream.str();
    std::ranges::replace_if(
        written, [](char c) { return std::string_view(" /:#+").find(c) != std::string_view::npos; }, '_');
    return written;
}

std::string written_name(const G4LogicalVolume& volume) {
    const G4ReflectionFactory& reflections = *G4ReflectionFactory::Instance();
    auto* written = const_cast<G4LogicalVolume*>(&volume);
    if (reflections.IsReflected(written)) written = reflections.GetConstituentLV(written);
    return written_name(written->GetName(), written);
}

}  // namespace lucerna::geant4
