#include "properties.hpp"

#include <G4Material.hh>
#include <G4OpticalParameters.hh>
#include <G4OpticalPhoton.hh>
#include <G4OpticalSurface.hh>
#include <G4ProcessManager.hh>
#include <G4SystemOfUnits.hh>
#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "refusal.hpp"
#include "write_gdml.hpp"

namespace lucerna::geant4 {
namespace {

using Names = std::initializer_list<const char*>;

// What a photon meets on its way. The yields are not among them, since Geant4 draws the numbers of photons.
const Names kMaterialTables{"RINDEX",
                            "GROUPVEL",
                            "ABSLENGTH",
                            "RAYLEIGH",
                            "MIEHG",
                            "WLSABSLENGTH",
                            "WLSCOMPONENT",
                            "WLSABSLENGTH2",
                            "WLSCOMPONENT2",
                            "SCINTILLATIONCOMPONENT1",
                            "SCINTILLATIONCOMPONENT2",
                            "SCINTILLATIONCOMPONENT3"};
const Names kMaterialConstants{
    "MIEHG_FORWARD",    "MIEHG_BACKWARD",       "MIEHG_FORWARD_RATIO",   "WLSTIMECONSTANT",
    "WLSTIMECONSTANT2", "WLSMEANNUMBERPHOTONS", "WLSMEANNUMBERPHOTONS2", "ISOTHERMAL_COMPRESSIBILITY",
    "RS_SCALE_FACTOR"};
const Names kSurfaceTables{
    "RINDEX",          "REFLECTIVITY",          "TRANSMITTANCE",        "EFFICIENCY",          "REALRINDEX",
    "IMAGINARYRINDEX", "SPECULARSPIKECONSTANT", "SPECULARLOBECONSTANT", "BACKSCATTERCONSTANT", "COATEDRINDEX"};
const Names kSurfaceConstants{"SURFACEROUGHNESS", "COATEDTHICKNESS", "COATEDFRUSTRATEDTRANSMISSION"};

/// Empty for a table that reaches beyond light, which then stays as the file has it.
std::string curve_text(const G4MaterialPropertyVector& table, bool is_spectrum) {
    // Geant4 integrates a spectrum between its own points, whether it is a spline or not.
    const std::size_t points = table.GetVectorLength(), cuts = table.GetSpline() && !is_spectrum ? 32 : 1;
    if (points == 0 || table.Energy(0) < 1e-3 * eV || table.Energy(points - 1) > 100 * eV) return "";
    std::ostringstream energies, values;
    for (std::size_t i = 0; i <= cuts * (points - 1); ++i) {
        const std::size_t below = i / cuts;
        const double along = double(i % cuts) / double(cuts);
        const double energy =
            along == 0 ? table.Energy(below) : std::lerp(table.Energy(below), table.Energy(below + 1), along);
        energies << std::setprecision(17) << energy / eV << ',';
        values << std::setprecision(17) << std::clamp(along == 0 ? table[below] : table.Value(energy), 0.0, 1e30)
               << ',';
    }
    return "{ energy_ev = [" + energies.str() + "], value = [" + values.str() + "] }";
}

void take_table(Setup& setup, const std::string& owner, const G4MaterialPropertiesTable* table, Names curves,
                Names constants) {
    if (table == nullptr) return;
    for (const char* name : curves) {
        const G4MaterialPropertyVector* curve = table->GetProperty(name);
        const std::string text =
            curve != nullptr ? curve_text(*curve, std::string_view(name).find("COMPONENT") != std::string_view::npos)
                             : "";
        if (!text.empty()) setup.set(owner + name, text);
    }
    for (const char* name : constants) {
        if (table->ConstPropertyExists(name)) setup.set(owner + name, table->GetConstProperty(name));
    }
}

bool is_active(const char* process) {
    G4ProcessManager* manager = G4OpticalPhoton::Definition()->GetProcessManager();
    G4VProcess* found = manager->GetProcess(process);
    return found != nullptr && manager->GetProcessActivation(found);
}

void take_material(Setup& setup, const std::string& owner, const G4MaterialPropertiesTable& table) {
    take_table(setup, owner, &table, kMaterialTables, kMaterialConstants);
    constexpr std::pair<const char*, const char*> kLengths[] = {{"OpAbsorption", "ABSLENGTH"},
                                                                {"OpRayleigh", "RAYLEIGH"},
                                                                {"OpMieHG", "MIEHG"},
                                                                {"OpWLS", "WLSABSLENGTH"},
                                                                {"OpWLS2", "WLSABSLENGTH2"}};
    for (const auto& [process, length] : kLengths) {
        // Water scatters with no table.
        if (!is_active(process) && (table.GetProperty(length) != nullptr || length == std::string_view("RAYLEIGH")))
            setup.set(owner + length, 1e30);
    }
}

void take_time_profile(Setup& setup, const std::string& gdml) {
    const G4OpticalParameters& parameters = *G4OpticalParameters::Instance();
    const bool has_first = gdml.find("\"WLSABSLENGTH\"") != std::string::npos,
               has_second = gdml.find("\"WLSABSLENGTH2\"") != std::string::npos;
    if (has_first && has_second && parameters.GetWLSTimeProfile() != parameters.GetWLS2TimeProfile())
        throw Refusal(
            "the two shifters have different time profiles, and Lucerna has one for both; give them the same");
    const G4String profile = has_first ? parameters.GetWLSTimeProfile() : parameters.GetWLS2TimeProfile();
    setup.set("physics.wls_delay", profile == "exponential" ? "exponential" : "fixed");
}

}  // namespace

void take_properties(Setup& setup, const std::string& gdml, const std::filesystem::path& folder) {
    if (!is_active("OpBoundary"))
        throw Refusal("OpBoundary is switched off, and Lucerna cannot do without it; switch it on");
    const auto key_of = [&](const char* section, const G4String& name, const void* object) {
        const std::string quoted = '"' + written_name(name, object) + '"';
        return gdml.find(quoted) != std::string::npos ? section + ('.' + quoted + '.') : "";
    };
    for (const G4Material* material : *G4Material::GetMaterialTable()) {
        const std::string owner = key_of("material", material->GetName(), material);
        if (!owner.empty() && material->GetMaterialPropertiesTable() != nullptr)
            take_material(setup, owner, *material->GetMaterialPropertiesTable());
    }
    for (G4SurfaceProperty* property : *G4SurfaceProperty::GetSurfacePropertyTable()) {
        auto* surface = dynamic_cast<G4OpticalSurface*>(property);
        const std::string owner = surface != nullptr ? key_of("surface", surface->GetName(), surface) : "";
        if (owner.empty()) continue;
        take_table(setup, owner, surface->GetMaterialPropertiesTable(), kSurfaceTables, kSurfaceConstants);
        setup.set(owner + "value", surface->GetModel() == glisur ? surface->GetPolish() : surface->GetSigmaAlpha());
        if (surface->GetType() != dielectric_dichroic || surface->GetDichroicVector() == nullptr) continue;
        std::ofstream table(folder / "dichroic.dat");
        surface->GetDichroicVector()->Store(table);
        table.close();
        setup.set(owner + "dichroic.file", (folder / "dichroic.dat").native());
    }
    take_time_profile(setup, gdml);
}

}  // namespace lucerna::geant4
