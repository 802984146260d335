#include "gdml/nist.hpp"

#include <array>

namespace lucerna::gdml {
namespace {

struct Entry {
    std::string_view name;  ///< without its "G4_"
    double density_g_cm3;
};

// The densities that Geant4 11.4 reports.
// clang-format off
constexpr std::array<Entry, 309> kEntries{{
    {"WATER", 1}, {"H", 8.3748e-05}, {"He", 0.000166322}, {"Li", 0.534}, {"Be", 1.848}, {"B", 2.37}, {"C", 2},
    {"N", 0.0011652}, {"O", 0.00133151}, {"F", 0.00158029}, {"Ne", 0.000838505}, {"Na", 0.971}, {"Mg", 1.74},
    {"Al", 2.699}, {"Si", 2.33}, {"P", 2.2}, {"S", 2}, {"Cl", 0.00299473}, {"Ar", 0.00166201}, {"K", 0.862},
    {"Ca", 1.55}, {"Sc", 2.989}, {"Ti", 4.54}, {"V", 6.11}, {"Cr", 7.18}, {"Mn", 7.44}, {"Fe", 7.874}, {"Co", 8.9},
    {"Ni", 8.902}, {"Cu", 8.96}, {"Zn", 7.133}, {"Ga", 5.904}, {"Ge", 5.323}, {"As", 5.73}, {"Se", 4.5},
    {"Br", 0.0070721}, {"Kr", 0.00347832}, {"Rb", 1.532}, {"Sr", 2.54}, {"Y", 4.469}, {"Zr", 6.506}, {"Nb", 8.57},
    {"Mo", 10.22}, {"Tc", 11.5}, {"Ru", 12.41}, {"Rh", 12.41}, {"Pd", 12.02}, {"Ag", 10.5}, {"Cd", 8.65}, {"In", 7.31},
    {"Sn", 7.31}, {"Sb", 6.691}, {"Te", 6.24}, {"I", 4.93}, {"Xe", 0.00548536}, {"Cs", 1.873}, {"Ba", 3.5},
    {"La", 6.154}, {"Ce", 6.657}, {"Pr", 6.71}, {"Nd", 6.9}, {"Pm", 7.22}, {"Sm", 7.46}, {"Eu", 5.243}, {"Gd", 7.9004},
    {"Tb", 8.229}, {"Dy", 8.55}, {"Ho", 8.795}, {"Er", 9.066}, {"Tm", 9.321}, {"Yb", 6.73}, {"Lu", 9.84}, {"Hf", 13.31},
    {"Ta", 16.654}, {"W", 19.3}, {"Re", 21.02}, {"Os", 22.57}, {"Ir", 22.42}, {"Pt", 21.45}, {"Au", 19.32},
    {"Hg", 13.546}, {"Tl", 11.72}, {"Pb", 11.35}, {"Bi", 9.747}, {"Po", 9.32}, {"At", 9.32}, {"Rn", 0.00900662},
    {"Fr", 1}, {"Ra", 5}, {"Ac", 10.07}, {"Th", 11.72}, {"Pa", 15.37}, {"U", 18.95}, {"Np", 20.25}, {"Pu", 19.84},
    {"Am", 13.67}, {"Cm", 13.51}, {"Bk", 14}, {"Cf", 10}, {"A-150_TISSUE", 1.127}, {"ACETONE", 0.7899},
    {"ACETYLENE", 0.0010967}, {"ADENINE", 1.35}, {"ADIPOSE_TISSUE_ICRP", 0.95}, {"AIR", 0.00120479}, {"ALANINE", 1.42},
    {"ALUMINUM_OXIDE", 3.97}, {"AMBER", 1.1}, {"AMMONIA", 0.000826019}, {"ANILINE", 1.0235}, {"ANTHRACENE", 1.283},
    {"B-100_BONE", 1.45}, {"BAKELITE", 1.25}, {"BARIUM_FLUORIDE", 4.89}, {"BARIUM_SULFATE", 4.5}, {"BENZENE", 0.87865},
    {"BERYLLIUM_OXIDE", 3.01}, {"BGO", 7.13}, {"BLOOD_ICRP", 1.06}, {"BONE_COMPACT_ICRU", 1.85},
    {"BONE_CORTICAL_ICRP", 1.92}, {"BORON_CARBIDE", 2.52}, {"BORON_OXIDE", 1.812}, {"BRAIN_ICRP", 1.04},
    {"BUTANE", 0.00249343}, {"N-BUTYL_ALCOHOL", 0.8098}, {"C-552", 1.76}, {"CADMIUM_TELLURIDE", 6.2},
    {"CADMIUM_TUNGSTATE", 7.9}, {"CALCIUM_CARBONATE", 2.8}, {"CALCIUM_FLUORIDE", 3.18}, {"CALCIUM_OXIDE", 3.3},
    {"CALCIUM_SULFATE", 2.96}, {"CALCIUM_TUNGSTATE", 6.062}, {"CARBON_DIOXIDE", 0.00184212},
    {"CARBON_TETRACHLORIDE", 1.594}, {"CELLULOSE_CELLOPHANE", 1.42}, {"CELLULOSE_BUTYRATE", 1.2},
    {"CELLULOSE_NITRATE", 1.49}, {"CERIC_SULFATE", 1.03}, {"CESIUM_FLUORIDE", 4.115}, {"CESIUM_IODIDE", 4.51},
    {"CHLOROBENZENE", 1.1058}, {"CHLOROFORM", 1.4832}, {"CONCRETE", 2.3}, {"CYCLOHEXANE", 0.779},
    {"1,2-DICHLOROBENZENE", 1.3048}, {"DICHLORODIETHYL_ETHER", 1.2199}, {"1,2-DICHLOROETHANE", 1.2351},
    {"DIETHYL_ETHER", 0.71378}, {"N,N-DIMETHYL_FORMAMIDE", 0.9487}, {"DIMETHYL_SULFOXIDE", 1.1014},
    {"ETHANE", 0.00125324}, {"ETHYL_ALCOHOL", 0.7893}, {"ETHYL_CELLULOSE", 1.13}, {"ETHYLENE", 0.00117497},
    {"EYE_LENS_ICRP", 1.07}, {"FERRIC_OXIDE", 5.2}, {"FERROBORIDE", 7.15}, {"FERROUS_OXIDE", 5.7},
    {"FERROUS_SULFATE", 1.024}, {"FREON-12", 1.12}, {"FREON-12B2", 1.8}, {"FREON-13", 0.95}, {"FREON-13B1", 1.5},
    {"FREON-13I1", 1.8}, {"GADOLINIUM_OXYSULFIDE", 7.44}, {"GALLIUM_ARSENIDE", 5.31}, {"GEL_PHOTO_EMULSION", 1.2914},
    {"Pyrex_Glass", 2.23}, {"GLASS_LEAD", 6.22}, {"GLASS_PLATE", 2.4}, {"GLUTAMINE", 1.46}, {"GLYCEROL", 1.2613},
    {"GUANINE", 1.58}, {"GYPSUM", 2.32}, {"N-HEPTANE", 0.68376}, {"N-HEXANE", 0.6603}, {"KAPTON", 1.42},
    {"LANTHANUM_OXYBROMIDE", 6.28}, {"LANTHANUM_OXYSULFIDE", 5.86}, {"LEAD_OXIDE", 9.53}, {"LITHIUM_AMIDE", 1.178},
    {"LITHIUM_CARBONATE", 2.11}, {"LITHIUM_FLUORIDE", 2.635}, {"LITHIUM_HYDRIDE", 0.82}, {"LITHIUM_IODIDE", 3.494},
    {"LITHIUM_OXIDE", 2.013}, {"LITHIUM_TETRABORATE", 2.44}, {"LUNG_ICRP", 1.04}, {"M3_WAX", 1.05},
    {"MAGNESIUM_CARBONATE", 2.958}, {"MAGNESIUM_FLUORIDE", 3}, {"MAGNESIUM_OXIDE", 3.58},
    {"MAGNESIUM_TETRABORATE", 2.53}, {"MERCURIC_IODIDE", 6.36}, {"METHANE", 0.000667151}, {"METHANOL", 0.7914},
    {"MIX_D_WAX", 0.99}, {"MS20_TISSUE", 1}, {"MUSCLE_SKELETAL_ICRP", 1.05}, {"MUSCLE_STRIATED_ICRU", 1.04},
    {"MUSCLE_WITH_SUCROSE", 1.11}, {"MUSCLE_WITHOUT_SUCROSE", 1.07}, {"NAPHTHALENE", 1.145}, {"NITROBENZENE", 1.19867},
    {"NITROUS_OXIDE", 0.00183094}, {"NYLON-8062", 1.08}, {"NYLON-6-6", 1.14}, {"NYLON-6-10", 1.14},
    {"NYLON-11_RILSAN", 1.425}, {"OCTANE", 0.7026}, {"PARAFFIN", 0.93}, {"N-PENTANE", 0.6262},
    {"PHOTO_EMULSION", 3.815}, {"PLASTIC_SC_VINYLTOLUENE", 1.032}, {"PLUTONIUM_DIOXIDE", 11.46},
    {"POLYACRYLONITRILE", 1.17}, {"POLYCARBONATE", 1.2}, {"POLYCHLOROSTYRENE", 1.3}, {"POLYETHYLENE", 0.94},
    {"MYLAR", 1.4}, {"PLEXIGLASS", 1.19}, {"POLYOXYMETHYLENE", 1.425}, {"POLYPROPYLENE", 0.9}, {"POLYSTYRENE", 1.06},
    {"TEFLON", 2.2}, {"POLYTRIFLUOROCHLOROETHYLENE", 2.1}, {"POLYVINYL_ACETATE", 1.19}, {"POLYVINYL_ALCOHOL", 1.3},
    {"POLYVINYL_BUTYRAL", 1.12}, {"POLYVINYL_CHLORIDE", 1.3}, {"POLYVINYLIDENE_CHLORIDE", 1.7},
    {"POLYVINYLIDENE_FLUORIDE", 1.76}, {"POLYVINYL_PYRROLIDONE", 1.25}, {"POTASSIUM_IODIDE", 3.13},
    {"POTASSIUM_OXIDE", 2.32}, {"PROPANE", 0.00187939}, {"lPROPANE", 0.43}, {"N-PROPYL_ALCOHOL", 0.8035},
    {"PYRIDINE", 0.9819}, {"RUBBER_BUTYL", 0.92}, {"RUBBER_NATURAL", 0.92}, {"RUBBER_NEOPRENE", 1.23},
    {"SILICON_DIOXIDE", 2.32}, {"SILVER_BROMIDE", 6.473}, {"SILVER_CHLORIDE", 5.56}, {"SILVER_HALIDES", 6.47},
    {"SILVER_IODIDE", 6.01}, {"SKIN_ICRP", 1.09}, {"SODIUM_CARBONATE", 2.532}, {"SODIUM_IODIDE", 3.667},
    {"SODIUM_MONOXIDE", 2.27}, {"SODIUM_NITRATE", 2.261}, {"STILBENE", 0.9707}, {"SUCROSE", 1.5805},
    {"TERPHENYL", 1.24}, {"TESTIS_ICRP", 1.04}, {"TETRACHLOROETHYLENE", 1.625}, {"THALLIUM_CHLORIDE", 7.004},
    {"TISSUE_SOFT_ICRP", 1.03}, {"TISSUE_SOFT_ICRU-4", 1}, {"TISSUE-METHANE", 0.00106409},
    {"TISSUE-PROPANE", 0.00182628}, {"TITANIUM_DIOXIDE", 4.26}, {"TOLUENE", 0.8669}, {"TRICHLOROETHYLENE", 1.46},
    {"TRIETHYL_PHOSPHATE", 1.07}, {"TUNGSTEN_HEXAFLUORIDE", 2.4}, {"URANIUM_DICARBIDE", 11.28},
    {"URANIUM_MONOCARBIDE", 13.63}, {"URANIUM_OXIDE", 10.96}, {"UREA", 1.323}, {"VALINE", 1.23}, {"VITON", 1.8},
    {"WATER_VAPOR", 0.000756182}, {"XYLENE", 0.87}, {"GRAPHITE", 2.21}, {"lH2", 0.0708}, {"lN2", 0.807}, {"lO2", 1.141},
    {"lAr", 1.396}, {"lBr", 3.1028}, {"lKr", 2.418}, {"lXe", 2.953}, {"PbWO4", 8.28}, {"Galactic", 1e-25},
    {"GRAPHITE_POROUS", 1.7}, {"LUCITE", 1.19}, {"BRASS", 8.52}, {"BRONZE", 8.82}, {"STAINLESS-STEEL", 8},
    {"CR39", 1.32}, {"OCTADECANOL", 0.812}, {"KEVLAR", 1.44}, {"DACRON", 1.4}, {"NEOPRENE", 1.23}, {"CYTOSINE", 1.3},
    {"THYMINE", 1.48}, {"URACIL", 1.32}, {"DEOXYRIBOSE", 1.5}, {"PHOSPHORIC_ACID", 1.87}, {"DNA_DEOXYRIBOSE", 1},
    {"DNA_PHOSPHATE", 1}, {"DNA_ADENINE", 1}, {"DNA_GUANINE", 1}, {"DNA_CYTOSINE", 1}, {"DNA_THYMINE", 1},
    {"DNA_URACIL", 1},
}};
// clang-format on

}  // namespace

std::optional<Material> nist_material(std::string_view name) {
    if (!name.starts_with("G4_")) return std::nullopt;
    for (const Entry& entry : kEntries) {
        if (entry.name != name.substr(3)) continue;
        Material material{std::string(name), entry.density_g_cm3};
        if (entry.name == "Galactic") material.temperature_k = 2.73;
        return material;
    }
    return std::nullopt;
}

std::vector<std::string> nist_material_names() {
    std::vector<std::string> names;
    names.reserve(kEntries.size());
    for (const Entry& entry : kEntries) names.push_back("G4_" + std::string(entry.name));
    return names;
}

}  // namespace lucerna::gdml
