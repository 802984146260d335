#include "optics/measured_tables.hpp"

#include <dlfcn.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <mutex>

#include "core/error.hpp"
#include "core/text_file.hpp"
#include "gdml/surface_words.hpp"
#include "optics/davis_surface.hpp"
#include "optics/dichroic_surface.hpp"
#include "optics/lut_surface.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLutPolarRows = 45, kLutAzimuthRows = 37, kDavisBlockSamples = 20'000;
constexpr std::size_t kMaxFilterWavelengths = 100'000;
/// More than any of the files spends on a number and the space after it.
constexpr std::size_t kMaxBytesPerNumber = 32;

template <class Number>
std::vector<Number> numbers_in(std::string_view text, const fs::path& file) {
    std::vector<Number> numbers;
    for (const char *at = text.data(), *end = at + text.size();;) {
        at = std::find_if(at, end, [](char c) { return c > ' ' || c < 0; });
        if (at == end) return numbers;
        const auto [stop, error] = std::from_chars(at, end, numbers.emplace_back());
        if (error != std::errc() || !std::isfinite(numbers.back())) {
            throw InputError("{}:{}: this line holds something other than numbers with white space between",
                             file.native(), 1 + std::ranges::count(text.substr(0, text.size() - (end - at)), '\n'));
        }
        at = stop;
    }
}

std::vector<float> read_packed_numbers(const fs::path& file, std::size_t count) {
    const std::string packed = read_file_bytes(file);
    uLongf size = count * kMaxBytesPerNumber;
    const auto text = std::make_unique_for_overwrite<char[]>(size);
    const int status = uncompress(reinterpret_cast<Bytef*>(text.get()), &size,
                                  reinterpret_cast<const Bytef*>(packed.data()), packed.size());
    std::vector<float> numbers = status == Z_OK ? numbers_in<float>({text.get(), size}, file) : std::vector<float>{};
    if (numbers.size() < count) {
        throw InputError(
            "{}: it is damaged, or lacks some of the {} numbers of RealSurface 2.2; install the data again",
            file.native(), count);
    }
    return numbers;
}

TableWords compile_lut(const fs::path& file) {
    constexpr std::size_t kIncidences = LutTable::kIncidences;
    const std::vector<float> weights = read_packed_numbers(file, kLutAzimuthRows * kLutPolarRows * kIncidences);
    TableWords words;
    for (std::size_t incidence = 0; incidence < kIncidences; ++incidence) {
        double below = 0;
        for (std::size_t azimuth = 0; azimuth < LutTable::kAzimuthRows; ++azimuth) {
            for (std::size_t polar = 1; polar <= LutTable::kPolarRows; ++polar) {
                below += clamp(weights[(azimuth * kLutPolarRows + polar) * kIncidences + incidence], 0.0f, 1.0f);
                words.push_back(float_bits(float(below)));
            }
        }
    }
    return words;
}

TableWords compile_davis(const fs::path& file, const fs::path& reflectivity_file) {
    const std::vector<float> reflectivities = read_packed_numbers(reflectivity_file, DavisTable::kIncidences - 1);
    const std::vector<float> angles = read_packed_numbers(file, kDavisBlockSamples * 2 * DavisTable::kBlocks);
    TableWords words(DavisTable::kSamples);
    for (std::size_t i = 0; i + 1 < DavisTable::kIncidences; ++i) words[i] = float_bits(reflectivities[i]);
    for (std::size_t block = 0, at = 0; block < DavisTable::kBlocks; ++block) {
        words[DavisTable::kBlockStarts + block] = std::uint32_t(words.size());
        for (std::size_t sample = 0; sample < kDavisBlockSamples; ++sample, at += 2) {
            if (angles[at] == 0 && angles[at + 1] == 0) continue;  // padding
            const auto azimuth = std::uint32_t(std::llrint(angles[at] * (65536 / kTwoPi)) & 0xffff);
            const auto polar = std::uint32_t(std::lrint(clamp(angles[at + 1] / kPi, 0.0, 1.0) * 65535));
            words.push_back(polar << 16 | azimuth);
        }
    }
    words[DavisTable::kSamples - 1] = std::uint32_t(words.size());
    return words;
}

/// The conda environment whose libraries this program has loaded.
fs::path own_environment() {
    Dl_info library{};
    dladdr(reinterpret_cast<const void*>(zlibVersion()), &library);
    return fs::weakly_canonical(library.dli_fname).parent_path().parent_path();
}

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

bool rises(const std::vector<double>& axis) {
    return std::ranges::adjacent_find(axis, [](double a, double b) { return !(float(a) < float(b)); }) == axis.end();
}

}  // namespace

fs::path find_real_surface_data(const fs::path& given) {
    fs::path named = given.empty() ? fs::path(variable("G4REALSURFACEDATA")) : given;
    if (!named.empty() && fs::is_directory(named)) return named;
    if (named.empty()) {
        for (const fs::path& prefix : {fs::path(variable("CONDA_PREFIX")), own_environment()}) {
            const fs::path folder = prefix / "share/Geant4/data/RealSurface2.2";
            if (!prefix.empty() && fs::is_directory(folder)) return folder;
        }
    }
    throw InputError(
        "it needs Geant4's RealSurface data, {}; install them with: micromamba install -y -p {} -c conda-forge "
        "geant4-data-realsurface",
        named.empty() ? "and neither physics.real_surface_data nor G4REALSURFACEDATA names their folder"
                      : fmt::format("and {} names {}, which is no folder, so mend or remove that",
                                    given.empty() ? "G4REALSURFACEDATA" : "physics.real_surface_data", named.native()),
        own_environment().native());
}

std::string real_surface_stem(std::uint32_t finish) {
    if (finish >= kFirstDavisFinish) return surface_finish_words()[finish];
    constexpr std::array<std::string_view, 3> kTreatments{"Polished", "Etched", "Ground"};
    constexpr std::array<std::string_view, 8> kWraps{"Lumirror", "LumirrorGlue", "",       "Teflon",
                                                     "TiO",      "Tyvek",        "VM2000", "VM2000Glue"};
    const std::string_view wrap = kWraps[(finish - kFirstLutFinish) % kWraps.size()];
    return wrap.empty() ? "" : fmt::format("{}{}", kTreatments[(finish - kFirstLutFinish) / kWraps.size()], wrap);
}

std::shared_ptr<const TableWords> load_real_surface(const fs::path& folder, std::uint32_t finish) {
    static std::mutex mutex;
    static std::map<fs::path, std::pair<fs::file_time_type, std::shared_ptr<const TableWords>>> loaded;
    const std::string stem = real_surface_stem(finish);
    const fs::path file = folder / (stem + ".z");
    std::error_code ignored;
    const std::scoped_lock lock(mutex);
    auto& [written, table] = loaded[file];
    if (const fs::file_time_type now = fs::last_write_time(file, ignored); !table || now != written) {
        table = std::make_shared<const TableWords>(
            finish < kFirstDavisFinish ? compile_lut(file) : compile_davis(file, folder / (stem + "R.z")));
        written = now;
    }
    return table;
}

FilterTable read_geant4_filter(const fs::path& file) {
    const std::vector<double> numbers = numbers_in<double>(read_text_file(file), file);
    const double columns = numbers.size() > 2 ? numbers[1] : 0, rows = numbers.size() > 2 ? numbers[2] : 0;
    if (columns < 2 || rows < 2 || columns != std::floor(columns) || rows != std::floor(rows) ||
        double(numbers.size()) < 3 + columns + rows + columns * rows) {
        throw InputError(
            "{}: Geant4's table of a filter holds any integer, the numbers of wavelengths and of angles (2 or more "
            "each), the wavelengths, the angles, and for each angle a row of transmittances in percent",
            file.native());
    }
    const auto wavelengths = numbers.begin() + 3, angles = wavelengths + std::ptrdiff_t(columns),
               values = angles + std::ptrdiff_t(rows);
    FilterTable filter{{wavelengths, angles}, {angles, values}, {values, values + std::ptrdiff_t(columns * rows)}};
    for (double& value : filter.transmittances) value = clamp(value / 100, 0.0, 1.0);
    if (const std::string fault = fault_of(filter); !fault.empty()) throw InputError("{}: it {}", file.native(), fault);
    return filter;
}

std::string fault_of(const FilterTable& filter) {
    if (filter.wavelengths.size() < 2 || filter.angles.empty()) return "needs two or more wavelengths, and an angle";
    if (filter.wavelengths.size() > kMaxFilterWavelengths)
        return fmt::format("has more than {} wavelengths; keep every tenth", kMaxFilterWavelengths);
    if (!rises(filter.wavelengths) || !rises(filter.angles)) return "must have rising wavelengths and rising angles";
    if (filter.transmittances.size() == filter.wavelengths.size() * filter.angles.size()) return "";
    return fmt::format("has {} values, and needs a row of {} for each of its {} angles", filter.transmittances.size(),
                       filter.wavelengths.size(), filter.angles.size());
}

TableWords compile_filter(const FilterTable& filter) {
    const std::size_t count = filter.wavelengths.size();
    TableWords words{std::uint32_t(count)};
    for (const double wavelength : filter.wavelengths) words.push_back(float_bits(float(wavelength)));
    const std::vector<double>& angles = filter.angles;
    for (std::uint32_t degree = 0; degree < DichroicTable::kIncidences; ++degree) {
        const auto above =
            min<std::size_t>(std::ranges::lower_bound(angles, degree) - angles.begin(), angles.size() - 1);
        const std::size_t below = above > 0 ? above - 1 : 0;
        const double along = above > 0 ? min((degree - angles[below]) / (angles[above] - angles[below]), 1.0) : 0;
        for (std::size_t i = 0; i < count; ++i) {
            words.push_back(float_bits(float(
                std::lerp(filter.transmittances[below * count + i], filter.transmittances[above * count + i], along))));
        }
    }
    return words;
}

}  // namespace lucerna
