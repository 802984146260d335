#include "optics/property_names.hpp"

#include <algorithm>
#include <initializer_list>
#include <ranges>

#include "optics/scintillation.hpp"

namespace lucerna {
namespace {

using Names = std::vector<std::string>;

// Lists of names, parted by spaces.
constexpr std::string_view kBulk =
    "RINDEX GROUPVEL ABSLENGTH RAYLEIGH ISOTHERMAL_COMPRESSIBILITY RS_SCALE_FACTOR MIEHG MIEHG_FORWARD MIEHG_BACKWARD "
    "MIEHG_FORWARD_RATIO WLSABSLENGTH WLSCOMPONENT WLSTIMECONSTANT WLSMEANNUMBERPHOTONS WLSABSLENGTH2 WLSCOMPONENT2 "
    "WLSTIMECONSTANT2 WLSMEANNUMBERPHOTONS2 RESOLUTIONSCALE";
constexpr std::string_view kSurface =
    "REFLECTIVITY TRANSMITTANCE EFFICIENCY REALRINDEX IMAGINARYRINDEX SPECULARSPIKECONSTANT SPECULARLOBECONSTANT "
    "BACKSCATTERCONSTANT SURFACEROUGHNESS COATEDRINDEX COATEDTHICKNESS COATEDFRUSTRATEDTRANSMISSION";
/// For ultracold neutrons.
constexpr std::string_view kStandardButUnused =
    "FERMIPOT DIFFUSION SPINFLIP LOSS LOSSCS ABSCS SCATCS "
    "MR_NBTHETA MR_NBE MR_RRMS MR_CORRLEN MR_THETAMIN MR_THETAMAX MR_EMIN MR_EMAX MR_ANGNOTHETA MR_ANGNOPHI MR_ANGCUT";
/// Geant4 10's scintillation, and that of the codes which Opticks grew from.
constexpr std::string_view kUsedButNotStandard =
    "FASTCOMPONENT SLOWCOMPONENT FASTTIMECONSTANT SLOWTIMECONSTANT FASTSCINTILLATIONRISETIME SLOWSCINTILLATIONRISETIME "
    "YIELDRATIO GammaFASTTIMECONSTANT GammaSLOWTIMECONSTANT GammaYIELDRATIO REEMISSIONPROB";

constexpr std::string_view kParticlePrefixes[] = {"", "ELECTRON", "PROTON", "DEUTERON", "TRITON", "ALPHA", "ION"};

Names split(std::initializer_list<std::string_view> lists) {
    Names names;
    for (const std::string_view list : lists) {
        for (const auto word : std::views::split(list, ' ')) names.emplace_back(word.begin(), word.end());
    }
    return names;
}

/// The names that take a component's number.
Names numbered_stems() {
    Names stems{"SCINTILLATIONCOMPONENT", "SCINTILLATIONRISETIME"};
    for (const std::string_view prefix : kParticlePrefixes) {
        stems.push_back(std::string(prefix) + "SCINTILLATIONYIELD");
        stems.push_back(std::string(prefix) + "SCINTILLATIONTIMECONSTANT");
    }
    return stems;
}

Names with_scintillation(Names names) {
    for (const std::string_view prefix : kParticlePrefixes) names.push_back(std::string(prefix) + "SCINTILLATIONYIELD");
    for (const std::string& stem : numbered_stems()) {
        for (const char number : {'1', '2', '3'}) names.push_back(stem + number);
    }
    return names;
}

bool contains(const Names& names, std::string_view name) { return std::ranges::find(names, name) != names.end(); }

}  // namespace

Names standard_property_names() { return with_scintillation(split({kBulk, kSurface, kStandardButUnused})); }

bool is_emission_spectrum(std::string_view name) {
    return component_number(name, "SCINTILLATIONCOMPONENT") > 0 ||
           contains(split({"WLSCOMPONENT WLSCOMPONENT2 FASTCOMPONENT SLOWCOMPONENT"}), name);
}

bool is_standard_property(std::string_view name) { return contains(standard_property_names(), name); }

Names used_property_names(PropertyOwner owner) {
    if (owner == PropertyOwner::surface) return split({kSurface, "RINDEX"});
    return with_scintillation(split({kBulk, kUsedButNotStandard}));
}

bool is_used_property(PropertyOwner owner, std::string_view name) {
    const auto is_numbered = [&](const std::string& stem) { return component_number(name, stem) > 0; };
    return contains(used_property_names(owner), name) ||
           (owner == PropertyOwner::material && std::ranges::any_of(numbered_stems(), is_numbered));
}

}  // namespace lucerna
