#include <algorithm>
#include <array>
#include <numeric>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "pmt/scan_kernels.hpp"

namespace lucerna {
namespace {

using enum ScanKind;

/// The output of one launch. On the CPU it is small enough for Ctrl-C to be prompt.
constexpr std::size_t kCudaLaunchBytes = std::size_t{256} << 20, kCpuLaunchBytes = std::size_t{4} << 20;

template <class Function>
std::vector<float> mapped(const std::vector<double>& values, Function function) {
    std::vector<float> result(values.size());
    std::ranges::transform(values, result.begin(), [&](double x) { return float(function(x)); });
    return result;
}

void launch(Backend& backend, const ScanParams& job, std::size_t threads) {
    if (job.kind == art || job.kind == arte || job.kind == atqc) {
        backend.for_each(threads, ScanPowers{job});
    } else if (job.kind == ll || job.kind == comp) {
        backend.for_each(threads, ScanMatrices{job});
    } else {
        backend.for_each(threads, ScanProperties{job});
    }
    backend.finish();
}

}  // namespace

std::span<const ScanTraits> scan_kinds() {
    using enum ScanItems;
    using enum ScanDomain;
    static constexpr std::array<ScanTraits, 14> kAll{{
        {rindex, "rindex", "pmtcat_rindex", categories, energy},
        {qeshape, "qeshape", "pmtcat_qeshape", categories, energy},
        {cetheta, "cetheta", "pmtcat_cetheta", categories, theta},
        {cecosth, "cecosth", "pmtcat_cecosth", categories, cos_theta},
        {catspec, "catspec", "pmtcat_stackspec", categories, energy},
        {spec, "spec", "spec", tubes, mu},
        {spec_ce, "spec_ce", "spec_ce", tubes, mu},
        {art, "art", "art", tubes, mu},
        {comp, "comp", "comp", tubes, mu},
        {ll, "ll", "ll", tubes, mu},
        {arte, "arte", "arte", tubes, mu},
        {atqc, "atqc", "atqc", tubes, mu},
        {s_qeshape, "s_qeshape", "pmtcat_s_qeshape", small_categories, energy},
        {s_qescale, "s_qescale", "s_qescale", small_tubes, none},
    }};
    return kAll;
}

std::vector<double> evenly_spaced(double first, double last, std::size_t count) {
    std::vector<double> points(count, first);
    for (std::size_t i = 1; i < count; ++i) points[i] = std::lerp(first, last, double(i) / double(count - 1));
    return points;
}

ScanSettings::ScanSettings()
    : energies_ev(mapped(evenly_spaced(1.55, 15.5, 1396), std::identity{})),
      thetas(mapped(evenly_spaced(0, kPi / 2, 91), std::identity{})),
      cosines(mapped(evenly_spaced(0, kPi / 2, 91), [](double angle) { return std::cos(angle); })),
      mus(mapped(evenly_spaced(0, kPi, 900), [](double angle) { return -std::cos(angle); })) {}

const std::vector<float>& ScanSettings::points(ScanDomain domain) const {
    static const std::vector<float> single{0};
    switch (domain) {
        case ScanDomain::energy: return energies_ev;
        case ScanDomain::theta: return thetas;
        case ScanDomain::cos_theta: return cosines;
        case ScanDomain::mu: return mus;
        default: return single;
    }
}

Scanner::Scanner(Backend& backend, PmtSettings model)
    : backend_(backend), model_(std::move(model)), numbers_(model_.categories.size()) {
    for (const PmtCategory& category : model_.categories) layers_ = std::max(layers_, category.layers.size());
    for (const bool small : {false, true}) {
        large_ = categories_.size();
        for (std::size_t i = 0; i < numbers_.size(); ++i) {
            if (model_.categories[i].is_small() != small) continue;
            numbers_[i] = std::uint32_t(categories_.size());
            std::vector<PmtLayer>& layers = categories_.emplace_back(model_.categories[i]).layers;
            if (!small) layers.insert(layers.end() - 1, layers_ - layers.size(), {"none"});
        }
    }
    Arena arena;
    const PmtTables tables(categories_, arena);
    arena_ = upload(backend, arena);
    view_ = tables.view(arena_.data());
}

std::vector<PmtTube> Scanner::tubes(const std::vector<std::uint32_t>& ids, bool small) const {
    std::vector<PmtTube> found;
    found.reserve(ids.size());
    for (const std::optional<PmtEntry>& entry : model_.find(ids)) {
        const std::uint32_t id = ids[found.size()];
        if (!entry) {
            throw InputError("PMT {} is not in the model, whose ids are {}; choose among those", id,
                             summarise_ids(model_.listed_ids()));
        }
        const PmtCategory& category = model_.categories[entry->category];
        if (category.is_small() != small) {
            throw InputError("PMT {} is a {} tube, of category '{}'; scan it with {}", id, small ? "large" : "small",
                             category.name, small ? "spec" : "s_qescale");
        }
        found.push_back({numbers_[entry->category], float(entry->qe_scale)});
    }
    return found;
}

std::vector<PmtTube> Scanner::items_of(ScanKind kind, const ScanSettings& settings) const {
    const ScanItems items = traits_of(kind).items;
    if (items == ScanItems::tubes) return tubes(settings.ids, false);
    if (items == ScanItems::small_tubes) return tubes(settings.small_ids, true);
    std::vector<PmtTube> plain;
    for (std::uint32_t i = 0; i < categories_.size(); ++i) {
        if ((i < large_) == (items == ScanItems::categories)) plain.push_back({i});
    }
    return plain;
}

std::vector<std::size_t> Scanner::shape(ScanKind kind, const ScanSettings& settings) const {
    const std::size_t items = items_of(kind, settings).size(), points = settings.points(traits_of(kind).domain).size();
    switch (kind) {
        case rindex: return {items, layers_, 2, points};
        case catspec:
        case spec:
        case spec_ce: return {items, points, layers_, 4};
        case art: return {items, points, 4, 4};
        case comp: return {items, points, 1, 4, 4, 2};
        case ll: return {items, points, layers_, 4, 4, 2};
        case arte:
        case atqc: return {items, points, 4};
        case s_qescale: return {items};
        default: return {items, points};
    }
}

double Scanner::run(ScanKind kind, const ScanSettings& settings, const Take& take, Progress& progress) {
    const std::vector<std::size_t> sizes = shape(kind, settings);
    const std::size_t each = std::reduce(sizes.begin() + 1, sizes.end(), std::size_t{1}, std::multiplies{});
    const std::size_t budget = (backend_.is_cuda() ? kCudaLaunchBytes : kCpuLaunchBytes) / sizeof(float);
    if (sizes[0] * each == 0) return 0;
    const std::size_t most = std::clamp(budget / each, std::size_t{1}, sizes[0]);

    const Buffer<PmtTube> items(backend_, items_of(kind, settings));
    const Buffer<float> points(backend_, settings.points(traits_of(kind).domain));
    Buffer<float> out(backend_, most * each);
    ScanParams job{
        kind,      view_, items.span(), points.span(), settings.wavelength, settings.s_fraction, settings.cos_polar,
        out.data()};
    launch(backend_, job, 1);  // CUDA loads a kernel at its first launch, which is not the kernel's time

    double seconds = 0;
    for (std::size_t first = 0; first < items.size(); first += most) {
        progress.check();
        job.items = items.span().slice(first, std::min(most, items.size() - first));
        const Stopwatch watch;
        launch(backend_, job, job.items.size * points.size());
        seconds += watch.seconds();
        out.resize(job.items.size * each);
        take(first, out.download());
        progress.add(out.size());
    }
    return seconds;
}

std::vector<float> Scanner::run(ScanKind kind, const ScanSettings& settings) {
    std::vector<float> all;
    Progress progress;
    const auto keep = [&](std::size_t, std::span<const float> part) {
        all.insert(all.end(), part.begin(), part.end());
    };
    run(kind, settings, keep, progress);
    return all;
}

std::vector<PolarisedPowers> scan_film(Backend& backend, std::span<const Film> layers,
                                       std::span<const float> wavelengths, std::span<const float> cosines) {
    LUCERNA_EXPECT(layers.size() >= 2);
    const Buffer<Film> stack(backend, layers);
    const Buffer<float> colours(backend, wavelengths), angles(backend, cosines);
    Buffer<PolarisedPowers> out(backend, wavelengths.size() * cosines.size());
    backend.for_each(out.size(), ScanFilm{stack.span(), colours.span(), angles.span(), out.span()});
    return out.download();
}

}  // namespace lucerna
