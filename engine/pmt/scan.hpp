// Evaluates a PMT model over a domain, on a backend, in the arrays of Opticks' QPMT scans.
#pragma once

#include <functional>
#include <span>

#include "core/buffer.hpp"
#include "lucerna/progress.hpp"
#include "pmt/settings.hpp"
#include "pmt/tables.hpp"

namespace lucerna {

enum class ScanKind {
    rindex,
    qeshape,
    cetheta,
    cecosth,
    catspec,
    spec,
    spec_ce,
    art,
    comp,
    ll,
    arte,
    atqc,
    s_qeshape,
    s_qescale,
};

/// What the first axis of a scan runs over.
enum class ScanItems { categories, small_categories, tubes, small_tubes };
enum class ScanDomain { energy, theta, cos_theta, mu, none };

struct ScanTraits {
    ScanKind kind;
    std::string_view name, saved_as;
    ScanItems items;
    ScanDomain domain;
};

/// In the order of ScanKind.
std::span<const ScanTraits> scan_kinds();
inline const ScanTraits& traits_of(ScanKind kind) { return scan_kinds()[std::size_t(kind)]; }

/// By default Opticks' domains and light, and no tubes.
struct ScanSettings {
    ScanSettings();

    const std::vector<float>& points(ScanDomain domain) const;

    std::vector<float> energies_ev, thetas, cosines;
    std::vector<float> mus;  ///< minus the cosine of incidence from the glass; from 0 up, the light is from the vacuum
    float wavelength = 440;
    float s_fraction = 0;    ///< of the light's power
    float cos_polar = 0.5f;  ///< of the place on the tube, for its collection efficiency
    std::vector<std::uint32_t> ids, small_ids;
};

/// `count` points, evenly spaced, with both ends.
std::vector<double> evenly_spaced(double first, double last, std::size_t count);

class Scanner {
public:
    /// Gets the values of whole items, from `first` on.
    using Take = std::function<void(std::size_t first, std::span<const float> values)>;

    Scanner(Backend& backend, PmtSettings model);

    /// The large ones come first, all padded with empty films to one number of layers.
    const std::vector<PmtCategory>& categories() const { return categories_; }
    std::size_t large_categories() const { return large_; }
    std::size_t layers() const { return layers_; }
    /// With categories numbered as above. Throws InputError for an id that is not in the model, or of the other size.
    std::vector<PmtTube> tubes(const std::vector<std::uint32_t>& ids, bool small) const;

    std::vector<std::size_t> shape(ScanKind kind, const ScanSettings& settings) const;
    /// Hands over the array in order, a bounded part at a time. Returns the seconds spent in kernels.
    double run(ScanKind kind, const ScanSettings& settings, const Take& take, Progress& progress);
    std::vector<float> run(ScanKind kind, const ScanSettings& settings);

private:
    std::vector<PmtTube> items_of(ScanKind kind, const ScanSettings& settings) const;

    Backend& backend_;
    PmtSettings model_;
    std::vector<PmtCategory> categories_;
    std::vector<std::uint32_t> numbers_;  ///< of the model's categories, in `categories_`
    std::size_t large_ = 0, layers_ = 4;
    Buffer<std::byte> arena_;
    PmtView view_;
};

/// Any stack, in the order met: a clear medium, films, and a last medium. The result runs over `cosines` for each
/// wavelength in turn.
std::vector<PolarisedPowers> scan_film(Backend& backend, std::span<const Film> layers,
                                       std::span<const float> wavelengths, std::span<const float> cosines);

}  // namespace lucerna
