// The source layout, jpmt/: plain curves in MeV and mm, by JUNO's category numbers.
#include <algorithm>
#include <array>
#include <charconv>

#include "core/error.hpp"
#include "core/words.hpp"
#include "io/opticks/pmt_arrays.hpp"

namespace lucerna::opticks {
namespace {

namespace fs = std::filesystem;

constexpr double kFromGeant4 = 1e6;  // MeV to eV, and mm to nm

/// The names that the layout gives the QE and CE files of each category, in its order.
struct FileNames {
    const char *qe, *ce;
};
constexpr std::array<FileNames, 3> kFileNames{
    {{"NNVT", "NNVTMCP"}, {"R12860", "R12860"}, {"NNVT_HiQE", "NNVTMCP_HiQE"}}};

/// The arrays or the sub-folders of an indexed folder, in its order.
std::vector<std::string> entries_of(const fs::path& folder, bool arrays) {
    std::vector<std::string> names = read_lines(folder / "NPFold_index.txt");
    std::error_code failure;
    if (names.empty()) {
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
            if (entry.is_directory() || entry.path().extension() == ".npy") names.push_back(entry.path().filename());
        }
        std::ranges::sort(names);
    }
    std::erase_if(names, [&](const std::string& name) { return name.ends_with(".npy") != arrays || name[0] == '.'; });
    if (names.empty()) throw InputError("{}: it is missing or empty; copy the whole jpmt folder", folder.native());
    return names;
}

PmtCurve plain_curve(const fs::path& file, double scale, LabQuantity quantity) {
    const NumberArray array(file, {0, 2});
    return curve_in(array, 0, array.shape[0], scale, quantity);
}

double named_constant(const fs::path& file, const std::string& name) {
    const NumberArray array(file);
    const fs::path list = file.parent_path() / (file.stem().native() + "_names.txt");
    const std::vector<std::string> names = read_lines(list);
    const std::size_t at = std::ranges::find(names, name) - names.begin();
    if (at >= std::min(names.size(), array.values.size()))
        throw InputError("{}: it does not name {}; copy the whole jpmt folder", list.native(), name);
    return array.values[at];
}

PmtCategory read_category(const fs::path& jpmt, std::size_t index, const fs::path& indices, const fs::path& constants) {
    const fs::path data = jpmt / "PMTSimParamData";
    const auto index_curve = [](const fs::path& file, LabQuantity part) {
        return plain_curve(file, kFromGeant4, part);
    };
    const auto film = [&](const char* name, const std::string& prefix) {
        return PmtLayer{name, index_curve(indices / (prefix + "_RINDEX.npy"), LabQuantity::n),
                        index_curve(indices / (prefix + "_KINDEX.npy"), LabQuantity::k),
                        kFromGeant4 * named_constant(constants, prefix + "_THICKNESS")};
    };
    const auto [qe, ce] = kFileNames[index];
    PmtCategory category{.name = qe};
    category.layers = {{"glass", index_curve(jpmt / "PMT_RINDEX/PyrexRINDEX.npy", LabQuantity::n)},
                       film("arc", "ARC"),
                       film("phc", "PHC"),
                       {"vacuum", index_curve(jpmt / "PMT_RINDEX/VacuumRINDEX.npy", LabQuantity::n)}};
    category.qe = plain_curve(data / fmt::format("QEshape/QEshape_{}.npy", qe), kFromGeant4, LabQuantity::qe);
    // Older folders have no collection efficiencies.
    if (fs::exists(data / "CEtheta"))
        category.ce_theta = plain_curve(data / fmt::format("CEtheta/CE_{}.npy", ce), 180 / kPi, LabQuantity::ce);
    if (fs::exists(data / "CECOStheta"))
        category.ce_cos = plain_curve(data / fmt::format("CECOStheta/CECOS_{}.npy", ce), 1, LabQuantity::ce);
    return category;
}

/// Rows of pmtCat, in the order of the per-tube arrays.
struct Rows {
    std::vector<std::size_t> large, small;
};

/// pmtCat lists the central large tubes, the small ones, the pool's, ATM's large ones, the MPMTs and the rest. Older
/// per-tube arrays have `missing` fewer rows, for the MPMTs.
Rows order_rows(const fs::path& jpmt, std::size_t tubes, std::size_t missing) {
    const NumberArray totals(jpmt / "PMTSimParamData/pmtTotal.npy");
    const auto sum = [&](std::size_t groups) {
        double total = 0;
        for (std::size_t i = 0; i < groups && i < totals.values.size(); ++i) total += std::max(totals.values[i], 0.0);
        return std::size_t(std::min(total, 1e9));
    };
    if (totals.values.size() < 2 || missing > tubes || sum(missing > 0 ? 4 : 2) + missing > tubes) {
        throw InputError("{}: its counts do not fit the {} rows of pmtCat.npy and the QE scales; save the folder again",
                         totals.file.native(), tubes);
    }
    Rows rows;
    for (std::size_t row = 0; row < tubes; ++row) {
        if (row - sum(4) < missing) continue;
        (row >= sum(1) && row < sum(2) ? rows.small : rows.large).push_back(row);
    }
    return rows;
}

std::uint32_t id_in(const NumberArray& tubes, std::size_t row) {
    return std::uint32_t(std::int64_t(tubes.values[2 * row]));
}

void read_tubes(const fs::path& jpmt, const std::vector<std::string>& folders, PmtSettings& model) {
    const NumberArray tubes(jpmt / "PMTParamData/pmtCat.npy", {0, 2});
    const NumberArray scales(jpmt / "PMTSimParamData/qeScale.npy"), central(jpmt / "PMTSimParamData/lpmtCat.npy");
    const Rows rows = order_rows(jpmt, tubes.shape[0], tubes.shape[0] - scales.values.size());
    const auto is_named = [](const std::string& folder, double number) {
        int value = 0;
        return std::from_chars(folder.data(), folder.data() + folder.size(), value).ec == std::errc{} &&
               value == number;
    };
    std::size_t next = 0;
    for (const std::size_t row : rows.large) {
        const double number = row < central.values.size() ? central.values[row] : tubes.values[2 * row + 1];
        const auto folder =
            std::ranges::find_if(folders, [&](const std::string& name) { return is_named(name, number); });
        if (folder != folders.end())
            model.table.push_back({id_in(tubes, row), std::uint32_t(folder - folders.begin()), scales.values[next]});
        ++next;
    }
    if (rows.small.empty()) return;
    const fs::path qe = jpmt / "PMTSimParamData/QEshape/QEshape_HZC.npy";
    for (const std::size_t row : rows.small)
        model.table.push_back({id_in(tubes, row), std::uint32_t(folders.size()), scales.values[next++]});
    model.categories.push_back({.name = "HZC", .qe = plain_curve(qe, kFromGeant4, LabQuantity::qe)});
}

}  // namespace

TubeIds source_ids(const fs::path& jpmt, std::size_t large_rows) {
    const NumberArray tubes(jpmt / "PMTParamData/pmtCat.npy", {0, 2});
    const std::size_t listed = order_rows(jpmt, tubes.shape[0], 0).large.size();
    const Rows rows = order_rows(jpmt, tubes.shape[0], listed - large_rows);
    TubeIds ids;
    for (const std::size_t row : rows.large) ids.large.push_back(id_in(tubes, row));
    for (const std::size_t row : rows.small) ids.small.push_back(id_in(tubes, row));
    return ids;
}

PmtSettings read_source(const fs::path& jpmt) {
    const fs::path data = jpmt / "PMTSimParamData";
    const std::vector<std::string> folders = entries_of(data / "MPT", false),
                                   constants = entries_of(data / "CONST", true);
    if (folders.size() > kFileNames.size() || constants.size() != folders.size()) {
        throw InputError(
            "{}: MPT has {} categories and CONST has {}; this layout has the same number of each, up to {}",
            data.native(), folders.size(), constants.size(), kFileNames.size());
    }
    PmtSettings model;
    for (std::size_t i = 0; i < folders.size(); ++i)
        model.categories.push_back(read_category(jpmt, i, data / "MPT" / folders[i], data / "CONST" / constants[i]));
    read_tubes(jpmt, folders, model);
    return model;
}

}  // namespace lucerna::opticks
