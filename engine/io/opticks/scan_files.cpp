#include "io/opticks/scan_files.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/words.hpp"
#include "io/npy.hpp"
#include "io/output_guard.hpp"
#include "io/scan_table.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;
using ArrayShape = std::vector<std::size_t>;

constexpr std::string_view kCreator = "creator:lucerna";

ScanReport stream_npy(Scanner& scanner, ScanKind kind, const ScanSettings& settings, const fs::path& file,
                      const fs::path& shown, Progress& progress) {
    ScanReport report{kind, scanner.shape(kind, settings)};
    NpyWriter out(file, "<f4", {report.shape.begin() + 1, report.shape.end()}, shown);
    const auto take = [&](std::size_t, std::span<const float> values) { out.write(std::as_bytes(values)); };
    report.kernel_seconds = scanner.run(kind, settings, take, progress);
    out.close();
    return report;
}

void start(Progress& progress, const Scanner& scanner, std::span<const ScanKind> kinds, const ScanSettings& settings) {
    std::size_t values = 0;
    for (const ScanKind kind : kinds) {
        const ArrayShape shape = scanner.shape(kind, settings);
        values += std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
    }
    progress.start(values);
}

/// One of Opticks' indexed folders.
class IndexedFolder {
public:
    IndexedFolder(const fs::path& target, bool overwrite) : draft_(checked(target, overwrite)) {
        std::error_code failure;
        fs::create_directory(draft_.path(), failure);
        if (failure)
            throw Error("{}: cannot write there: {}; choose another place", target.native(), failure.message());
    }

    /// Lists an array in the index, and returns where to write it.
    fs::path add(std::string_view stem) {
        index_ += fmt::format("{}.npy\n", stem);
        return draft_.path() / fmt::format("{}.npy", stem);
    }

    template <class T>
    void add(std::string_view stem, const std::vector<T>& values, const ArrayShape& row = {}) {
        NpyWriter out(add(stem), std::is_same_v<T, float> ? "<f4" : "<i4", row, draft_.target());
        out.write(std::as_bytes(std::span(values)));
        out.close();
    }

    void add_text(const std::string& name, std::string_view text) { write_text_file(draft_.path() / name, text); }

    /// Files that a user added to the earlier folder are kept.
    void commit() {
        add_text("NPFold_index.txt", index_);
        add_text("NPFold_meta.txt", fmt::format("{}\n", kCreator));
        const std::vector<std::string> ours = read_lines(draft_.target() / "NPFold_index.txt");
        std::error_code absent;
        for (const fs::directory_entry& entry : fs::directory_iterator(draft_.target(), absent)) {
            const fs::path name = entry.path().filename();
            if (std::ranges::count(ours, name.native()) > 0 || fs::exists(draft_.path() / name)) continue;
            fs::copy(entry.path(), draft_.path() / name, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
        }
        draft_.commit();
    }

private:
    static fs::path checked(const fs::path& target, bool overwrite) {
        std::error_code ignored;
        if (!fs::exists(target, ignored)) return target;
        if (std::ranges::count(read_lines(target / "NPFold_meta.txt"), kCreator) == 0)
            throw InputError("{}: Lucerna did not write this; choose another folder for the scans", target.native());
        if (!overwrite) {
            throw OutputExists("{}: it holds earlier scans; choose another folder", target.native());
        }
        return target;
    }

    Draft draft_;
    std::string index_;
};

/// Pads curves to one length, and ends each with its number of points as integer bits. A constant is a flat curve from
/// `low` to `high`.
void add_packed(IndexedFolder& folder, const char* stem, std::vector<PmtCurve> curves, ArrayShape row, double scale,
                double low, double high) {
    std::size_t longest = 2;
    for (PmtCurve& curve : curves) {
        if (curve.x.empty()) curve = {{low, high}, {curve.at(low), curve.at(high)}};
        longest = std::max(longest, curve.x.size());
    }
    std::vector<float> values;
    for (const PmtCurve& curve : curves) {
        for (std::size_t i = 0; i < curve.x.size(); ++i)
            values.insert(values.end(), {float(scale * curve.x[i]), float(curve.y[i])});
        values.resize(values.size() + 2 * (longest - curve.x.size()) + 1);
        values.push_back(std::bit_cast<float>(std::uint32_t(curve.x.size())));
    }
    row.insert(row.end(), {longest + 1, 2});
    folder.add(stem, values, row);
}

void add_categories(IndexedFolder& folder, const Scanner& scanner) {
    constexpr double kLowEv = 1.55, kHighEv = 15.5;
    std::vector<PmtCurve> indices, qe, small_qe, by_angle, by_cosine;
    std::vector<float> thickness;
    std::string names, small_names;
    for (const PmtCategory& category : scanner.categories()) {
        (category.is_small() ? small_qe : qe).push_back(category.qe);
        (category.is_small() ? small_names : names) += fmt::format("QEshape_{}.npy\n", category.name);
        if (category.is_small()) continue;
        by_angle.push_back(category.ce_by_angle());
        by_cosine.push_back(category.ce_by_cosine());
        for (const PmtLayer& layer : category.layers) {
            indices.insert(indices.end(), {layer.n, layer.k});
            thickness.push_back(float(layer.thickness));
        }
    }
    add_packed(folder, "rindex", indices, {scanner.layers(), 2}, 1, kLowEv, kHighEv);
    folder.add("thickness", thickness, {scanner.layers(), 1});
    add_packed(folder, "qeshape", qe, {}, 1, kLowEv, kHighEv);
    add_packed(folder, "cetheta", by_angle, {}, kPi / 180, 0, 90);
    add_packed(folder, "cecosth", by_cosine, {}, 1, 0, 1);
    add_packed(folder, "s_qeshape", small_qe, {}, 1, kLowEv, kHighEv);
    folder.add_text("qeshape_names.txt", names);
    folder.add_text("s_qeshape_names.txt", small_names);
}

void add_tubes(IndexedFolder& folder, const Scanner& scanner, const ScanSettings& whole) {
    std::vector<std::uint32_t> large, small_kinds;
    std::vector<float> small_scales;
    for (const PmtTube& tube : scanner.tubes(whole.ids, false))
        large.insert(large.end(), {tube.category, float_bits(tube.qe_scale)});
    for (const PmtTube& tube : scanner.tubes(whole.small_ids, true)) {
        small_kinds.push_back(tube.category - std::uint32_t(scanner.large_categories()));
        small_scales.push_back(tube.qe_scale);
    }
    folder.add("lcqs", large, {2});
    folder.add("s_qescale", small_scales, {1});
    folder.add("lpmtid", whole.ids);
    folder.add("spmtid", whole.small_ids);
    folder.add("spmtcat", small_kinds);
}

/// The places of some ids among all, which ascend.
std::vector<std::uint32_t> rows_of(std::vector<std::uint32_t> ids, const std::vector<std::uint32_t>& all) {
    for (std::uint32_t& id : ids) id = std::uint32_t(std::ranges::lower_bound(all, id) - all.begin());
    return ids;
}

void add_domains(IndexedFolder& folder, const Scanner& scanner, const ScanSettings& settings,
                 const ScanSettings& whole) {
    std::vector<std::uint32_t> categories;
    for (const PmtTube& tube : scanner.tubes(settings.ids, false)) categories.push_back(tube.category);
    folder.add("energy_eV_domain", settings.energies_ev);
    folder.add("theta_radians_domain", settings.thetas);
    folder.add("costh_domain", settings.cosines);
    folder.add("mct_domain", settings.mus);
    folder.add("lpmtid", settings.ids);
    folder.add("lpmtidx", rows_of(settings.ids, whole.ids));
    folder.add("lpmtcat", categories);
    folder.add("spmtid", settings.small_ids);
    folder.add("spmtidx", rows_of(settings.small_ids, whole.small_ids));
}

}  // namespace

ScanReport write_scan(Scanner& scanner, ScanKind kind, const ScanSettings& settings, const fs::path& file,
                      ScanFormat format, Progress& progress) {
    start(progress, scanner, {&kind, 1}, settings);
    if (format == ScanFormat::npy) {
        Draft draft(file);
        const ScanReport report = stream_npy(scanner, kind, settings, draft.path(), file, progress);
        mark_npy(draft.path());
        draft.commit();
        return report;
    }
    const ScanTable table(scanner, kind, settings);
    const ArrayShape shape = scanner.shape(kind, settings);
    const std::size_t each = std::reduce(shape.begin() + 1, shape.end(), std::size_t{1}, std::multiplies{});
    OutputFile out(file);
    out.write(table.header());
    const auto take = [&](std::size_t first, std::span<const float> values) {
        for (std::size_t at = 0; at < values.size(); at += each) {
            progress.check();
            out.write(table.rows(first + at / each, values.subspan(at, each)));
        }
    };
    const double seconds = scanner.run(kind, settings, take, progress);
    out.commit();
    return {kind, shape, seconds};
}

std::vector<ScanReport> write_scan_folder(Scanner& scanner, std::span<const ScanKind> kinds,
                                          const ScanSettings& settings, const ScanSettings& whole_model,
                                          const fs::path& folder, bool overwrite, Progress& progress) {
    start(progress, scanner, kinds, settings);
    IndexedFolder scans(folder / "qscan", overwrite), inputs(folder / "qpmt", overwrite);
    std::vector<ScanReport> reports;
    for (const ScanKind kind : kinds)
        reports.push_back(stream_npy(scanner, kind, settings, scans.add(traits_of(kind).saved_as), folder, progress));
    add_domains(scans, scanner, settings, whole_model);
    add_categories(inputs, scanner);
    add_tubes(inputs, scanner, whole_model);
    inputs.commit();
    scans.commit();
    return reports;
}

}  // namespace lucerna
