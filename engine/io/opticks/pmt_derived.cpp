// The derived layout: padded curves in eV and nm, and a category and a scale for each tube.
#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/words.hpp"
#include "io/opticks/pmt_arrays.hpp"

namespace lucerna::opticks {
namespace {

namespace fs = std::filesystem;

/// A curve ends with a pair whose second element holds its number of points.
PmtCurve packed_curve(const NumberArray& array, std::size_t curve, double scale, LabQuantity quantity) {
    const std::size_t pairs = array.shape[array.shape.size() - 2];
    const std::uint64_t count = pairs == 0 ? 0 : array.bits(2 * pairs * (curve + 1) - 1);
    if (count >= pairs) {
        throw InputError(
            "{}: curve {} does not end with its number of points, as integer bits; save it without "
            "changing its type",
            array.file.native(), curve);
    }
    // A layer that does not absorb may have no curve for it.
    if (count == 0 && quantity == LabQuantity::k) return PmtCurve::constant(0);
    return curve_in(array, 2 * pairs * curve, count, scale, quantity);
}

std::string name_of(const fs::path& list, std::size_t index, const char* otherwise) {
    const std::vector<std::string> names = read_lines(list);
    return index < names.size() ? category_name(names[index]) : fmt::format("{}{}", otherwise, index);
}

std::vector<PmtCategory> read_large_categories(const fs::path& folder) {
    const NumberArray indices(folder / "rindex.npy", {0, 0, 2, 0, 2});
    const std::size_t count = indices.shape[0], layers = indices.shape[1];
    if (count == 0) return {};
    if (layers < 2) throw InputError("{}: a stack needs its glass and its vacuum at least", indices.file.native());
    const NumberArray thickness(folder / "thickness.npy", {count, layers, 1}),
        qe(folder / "qeshape.npy", {count, 0, 2});

    std::vector<PmtCategory> categories(count);
    for (std::size_t i = 0; i < count; ++i) {
        PmtCategory& category = categories[i];
        category.name = name_of(folder / "qeshape_names.txt", i, "category");
        for (std::size_t j = 0; j < layers; ++j) {
            const std::size_t layer = i * layers + j;
            const bool is_film = j > 0 && j + 1 < layers;
            const std::string name = !is_film      ? (j == 0 ? "glass" : "vacuum")
                                     : layers == 4 ? (j == 1 ? "arc" : "phc")
                                                   : fmt::format("film{}", j);
            category.layers.push_back({name, packed_curve(indices, 2 * layer, 1, LabQuantity::n),
                                       packed_curve(indices, 2 * layer + 1, 1, LabQuantity::k),
                                       is_film ? thickness.values[layer] : 0});
        }
        category.qe = packed_curve(qe, i, 1, LabQuantity::qe);
        // Older folders have no collection efficiencies.
        const auto collection = [&](const char* file, double scale) {
            if (!fs::exists(folder / file)) return PmtCurve{};
            return packed_curve(NumberArray(folder / file, {count, 0, 2}), i, scale, LabQuantity::ce);
        };
        category.ce_theta = collection("cetheta.npy", 180 / kPi);
        category.ce_cos = collection("cecosth.npy", 1);
    }
    return categories;
}

/// The arrays do not hold ids. They come from lists beside them, or from the source folder; or else they are those that
/// Opticks has built in.
TubeIds ids_of_rows(const fs::path& folder, std::size_t large, std::size_t small) {
    TubeIds ids;
    if (fs::exists(folder / "lpmtid.npy")) {
        for (const double id : NumberArray(folder / "lpmtid.npy").values)
            ids.large.push_back(std::uint32_t(std::int64_t(id)));
        for (const double id : NumberArray(folder / "spmtid.npy").values)
            ids.small.push_back(std::uint32_t(std::int64_t(id)));
    } else if (fs::exists(folder / "jpmt/PMTParamData/pmtCat.npy")) {
        ids = source_ids(folder / "jpmt", large);
    } else {
        ids.large = expand_ids(parse_ids("0-17611,50000-52747,53000-53599,54000-54004"));
        if (large != ids.large.size()) ids.large = expand_ids(parse_ids("0-17611,50000-52747,54000-54004"));
        ids.large.resize(std::min(large, ids.large.size()));
        ids.small.resize(small);
        std::iota(ids.small.begin(), ids.small.end(), 20000U);
    }
    if (ids.large.size() != large || (small > 0 && ids.small.size() != small)) {
        throw InputError(
            "{}: it has {} large and {} small tubes, but ids for {} and {}; list their ids in lpmtid.npy "
            "and spmtid.npy",
            folder.native(), large, small, ids.large.size(), ids.small.size());
    }
    return ids;
}

void add_small_tubes(const fs::path& folder, const std::vector<double>& scales, const std::vector<std::uint32_t>& ids,
                     PmtSettings& model) {
    const NumberArray qe(folder / "s_qeshape.npy", {0, 0, 2});
    const std::size_t first = model.categories.size();
    for (std::size_t i = 0; i < qe.shape[0]; ++i) {
        model.categories.push_back({.name = name_of(folder / "s_qeshape_names.txt", i, "small"),
                                    .qe = packed_curve(qe, i, 1, LabQuantity::qe)});
    }
    // Opticks has one kind of small tube. With more, a list says which is which.
    const std::vector<double> kinds = qe.shape[0] > 1 ? NumberArray(folder / "spmtcat.npy", {scales.size()}).values
                                                      : std::vector<double>(scales.size());
    for (std::size_t row = 0; row < scales.size(); ++row) {
        if (kinds[row] >= 0 && kinds[row] < double(qe.shape[0]))
            model.table.push_back({ids[row], std::uint32_t(first + std::size_t(kinds[row])), scales[row]});
    }
}

}  // namespace

PmtSettings read_derived(const fs::path& folder) {
    PmtSettings model{.categories = read_large_categories(folder)};
    const NumberArray large(folder / "lcqs.npy", {0, 2});
    const bool has_small = fs::exists(folder / "s_qescale.npy");
    const std::vector<double> small = has_small ? NumberArray(folder / "s_qescale.npy").values : std::vector<double>{};
    const TubeIds ids = ids_of_rows(folder, large.shape[0], small.size());

    for (std::size_t row = 0; row < large.shape[0]; ++row) {
        const auto category = std::int32_t(large.bits(2 * row));
        if (category < 0) continue;
        if (std::size_t(category) >= model.categories.size()) {
            throw InputError("{}: row {} is of category {}, and rindex.npy has only {}; save the folder again",
                             large.file.native(), row, category, model.categories.size());
        }
        model.table.push_back(
            {ids.large[row], std::uint32_t(category), std::bit_cast<float>(std::uint32_t(large.bits(2 * row + 1)))});
    }
    if (has_small) add_small_tubes(folder, small, ids.small, model);
    return model;
}

}  // namespace lucerna::opticks
