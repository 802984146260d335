#include <algorithm>
#include <array>
#include <mutex>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/npy.hpp"
#include "io/number_table.hpp"
#include "io/source_files.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

class NpyPhotons final : public PhotonReader {
public:
    explicit NpyPhotons(const fs::path& file) : npy_(file) {
        if ((npy_.type() != "f4" && npy_.type() != "f8") || npy_.row_values() != kValues) {
            throw InputError("{}: it holds {}; photons are float32 or float64 (N, 4, 4){}", file.native(),
                             npy_.description(), npy_.row_values() == 24 ? ", and gensteps go to input.gensteps" : "");
        }
    }

    std::uint64_t size() const override { return npy_.rows(); }

    void read(std::uint64_t first, std::span<InputPhoton> photons) const override {
        const std::scoped_lock lock(mutex_);
        // A piece at a time, so that it is checked while still in the cache.
        for (std::size_t done = 0; done < photons.size(); done += kRowsAtOnce) {
            const std::span<InputPhoton> piece = photons.subspan(done, min(kRowsAtOnce, photons.size() - done));
            read_piece(first + done, piece);
            for (std::size_t i = 0; i < piece.size(); ++i) {
                if (const char* fault = fault_of(piece[i]))
                    throw InputError("{}: {}", place_of(first + done + i), fault);
            }
        }
    }

    std::string place_of(std::uint64_t row) const override {
        return fmt::format("{}: row {}", npy_.file().native(), row);
    }

private:
    static constexpr std::size_t kValues = 16, kRowsAtOnce = 4096;

    void read_piece(std::uint64_t first, std::span<InputPhoton> photons) const {
        if (npy_.type() == "f4") {
            std::vector<Photon> rows(photons.size());
            npy_.read(first, std::as_writable_bytes(std::span(rows)));
            std::ranges::transform(rows, photons.begin(), input_photon);
            return;
        }
        std::vector<double> values(photons.size() * kValues);
        npy_.read(first, std::as_writable_bytes(std::span(values)));
        for (std::size_t i = 0; i < photons.size(); ++i) photons[i] = photon_from(&values[i * kValues]);
    }

    mutable NpyReader npy_;
    mutable std::mutex mutex_;
};

/// For each of a photon's first twelve cells, the column that holds it and the factor to our units.
struct Layout {
    std::array<std::optional<std::size_t>, 12> columns;
    std::array<double, 12> scales{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
};

std::optional<Layout> layout_by_names(const NumberTable& table) {
    Layout layout{{table.find({"x", "posx", "positionx"}), table.find({"y", "posy", "positiony"}),
                   table.find({"z", "posz", "positionz"}), table.find({"t", "time", "t0", "globaltime"}),
                   table.find({"dx", "dirx", "directionx", "momx", "ux"}),
                   table.find({"dy", "diry", "directiony", "momy", "uy"}),
                   table.find({"dz", "dirz", "directionz", "momz", "uz"}), std::nullopt,
                   table.find({"polx", "polarisationx", "polarizationx", "px"}),
                   table.find({"poly", "polarisationy", "polarizationy", "py"}),
                   table.find({"polz", "polarisationz", "polarizationz", "pz"}), find_wavelengths(table)}};
    const auto& columns = layout.columns;
    if (!std::ranges::all_of(std::array{0, 1, 2, 4, 5, 6, 11}, [&](int i) { return columns[i].has_value(); }))
        return std::nullopt;
    if (columns[8].has_value() != columns[9].has_value() || columns[8].has_value() != columns[10].has_value())
        return std::nullopt;
    for (int axis = 0; axis < 3; ++axis) layout.scales[axis] = table.factor_to(*columns[axis], "mm");
    if (columns[3]) layout.scales[3] = table.factor_to(*columns[3], "ns");
    layout.scales[11] = table.factor_to(*columns[11], "nm");
    return layout;
}

/// Whether a header that lacks some of the usual names is only a remark, or the usual order in other words.
bool agrees_with_usual_order(const NumberTable& table) {
    constexpr std::array<std::string_view, 11> kEndings{"x", "y", "z", "", "x", "y", "z", "x", "y", "z", ""};
    bool is_remark = true, agrees = table.columns() >= kEndings.size();
    for (std::size_t i = 0; i < table.columns(); ++i) {
        const std::string& name = table.column_name(i);
        is_remark = is_remark && !tables::is_known_heading(table.heading(i));
        if (i < kEndings.size()) agrees = agrees && name.ends_with(kEndings[i]) && table.unit(i).empty();
    }
    return is_remark || (agrees && table.find({"t", "time"}) == 3 && find_wavelengths(table) == 10 &&
                         table.column_name(7).starts_with("pol"));
}

Layout layout_of(const NumberTable& table, bool is_csv) {
    if (const std::optional<Layout> named = layout_by_names(table)) return *named;
    constexpr std::size_t kColumns = 11;
    // What follows the eleventh number in eic-opticks' text is not the photon's.
    if ((table.has_header() && !agrees_with_usual_order(table)) ||
        (is_csv ? table.columns() != kColumns : table.columns() < kColumns)) {
        throw InputError(
            "{}: photons need the columns x,y,z,t,dx,dy,dz,px,py,pz,wavelength; with a header, t and px,py,pz may be "
            "left out",
            table.place(0));
    }
    return {{0, 1, 2, 3, 4, 5, 6, std::nullopt, 7, 8, 9, 10}};
}

class TablePhotons final : public PhotonReader {
public:
    TablePhotons(const fs::path& file, bool is_csv, std::vector<std::string>& unused_columns)
        : table_(file), photons_(table_.rows()) {
        const Layout layout = layout_of(table_, is_csv);
        unused_columns = table_.names_besides(layout.columns);
        for (std::size_t row = 0; row < photons_.size(); ++row) {
            std::array<double, 12> values{};
            for (std::size_t i = 0; i < values.size(); ++i) {
                if (layout.columns[i]) values[i] = layout.scales[i] * table_.number(row, *layout.columns[i]);
            }
            photons_[row] = photon_from(values.data());
            if (const char* fault = fault_of(photons_[row])) throw InputError("{}: {}", table_.place(row), fault);
        }
    }

    std::uint64_t size() const override { return photons_.size(); }
    void read(std::uint64_t first, std::span<InputPhoton> photons) const override {
        std::copy_n(photons_.data() + first, photons.size(), photons.data());
    }
    std::string place_of(std::uint64_t row) const override { return table_.place(row); }

private:
    NumberTable table_;
    std::vector<InputPhoton> photons_;
};

}  // namespace

InputPhoton photon_from(const double* numbers) {
    const auto vector = [&](int i) { return DVec3{numbers[i], numbers[i + 1], numbers[i + 2]}; };
    InputPhoton photon{to_wide(vector(0)), to_float(vector(4)), to_float(vector(8)), float(numbers[11])};
    photon.start_at(numbers[3]);
    return photon;
}

const char* fault_of(const InputPhoton& photon) {
    const float direction2 = dot(photon.direction, photon.direction),
                polarisation2 = dot(photon.polarisation, photon.polarisation);
    if (!std::isfinite(dot(photon.position.hi, photon.position.hi) + photon.early_start + float(photon.late_start) +
                       direction2 + polarisation2 + photon.wavelength)) {
        return "this photon holds NaN, infinity or a huge number; mend it or remove it";
    }
    if (direction2 < 1e-30f) return "this photon's direction is zero; give it one, or remove it";
    if (photon.wavelength < 1 || photon.wavelength > 1e6f)
        return "this photon's wavelength is no light's; give it in nm, such as 420";
    if (square(dot(photon.direction, photon.polarisation)) > 0.99999f * direction2 * polarisation2) {
        return "this photon's polarisation lies along its direction; put it across, or write 0 0 0 for unpolarised "
               "light";
    }
    return nullptr;
}

std::shared_ptr<const PhotonReader> open_photons(const fs::path& file, std::vector<std::string>& unused_columns) {
    const std::string extension = lower_case(file.extension().native());
    if (extension == ".npy" || extension == ".npz") return std::make_shared<NpyPhotons>(file);
    return std::make_shared<TablePhotons>(file, extension == ".csv", unused_columns);
}

}  // namespace lucerna
