#include "io/opticks/pmt_folder.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "io/npy.hpp"
#include "io/opticks/pmt_arrays.hpp"
#include "source/photon.hpp"

namespace lucerna {
namespace {

namespace fs = std::filesystem;

template <class T>
std::vector<double> widened(const std::vector<std::byte>& bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
    return {values.begin(), values.end()};
}

bool is_derived(const fs::path& folder) {
    std::error_code failure;
    return fs::exists(folder / "lcqs.npy", failure) || fs::exists(folder / "rindex.npy", failure);
}

std::optional<fs::path> locate(const fs::path& folder) {
    std::error_code failure;
    for (const char* within : {"", "qpmt", "jpmt", "extra/jpmt", "SSim/extra/jpmt", "CSGFoundry/SSim/extra/jpmt"}) {
        fs::path place = folder / within;
        if (is_derived(place) || fs::is_directory(place / "PMTSimParamData", failure)) return place;
    }
    return std::nullopt;
}

}  // namespace

namespace opticks {

NumberArray::NumberArray(const fs::path& path, std::initializer_list<std::size_t> expected) : file(path) {
    NpyReader reader(path);
    shape.assign(reader.shape().begin(), reader.shape().end());
    const auto fits = [](std::size_t wanted, std::size_t size) { return wanted == 0 || wanted == size; };
    if (expected.size() > 0 && !std::ranges::equal(expected, shape, fits)) {
        std::vector<std::string> sizes;
        for (const std::size_t size : expected) sizes.push_back(size == 0 ? "any" : std::to_string(size));
        throw InputError("{}: it is {}, where Opticks has the shape ({}); save the folder again", path.native(),
                         reader.description(), fmt::join(sizes, ", "));
    }
    bytes_ = reader.read_all<std::byte>();
    const std::string& type = reader.type();
    if (type == "f4" || type == "f8") {
        values = type == "f4" ? widened<float>(bytes_) : widened<double>(bytes_);
    } else if (type == "i4" || type == "u4" || type == "i8") {
        values = type == "i8" ? widened<std::int64_t>(bytes_) : widened<std::int32_t>(bytes_);
    } else {
        throw InputError("{}: it is {}; save it with 32 or 64 bits", path.native(), reader.description());
    }
}

std::uint64_t NumberArray::bits(std::size_t i) const {
    const std::size_t size = bytes_.size() / values.size();
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes_[i * size], size);
    return word;
}

PmtCurve curve_in(const NumberArray& array, std::size_t first, std::size_t count, double scale, LabQuantity quantity) {
    if (count == 0) throw InputError("{}: a curve in it has no points; save the folder again", array.file.native());
    const ValueLimits limits = limits_of(quantity);
    std::vector<DVec2> points;
    for (std::size_t i = first; i < first + 2 * count; i += 2) {
        const DVec2 point{array.values[i] * scale, array.values[i + 1]};
        const bool placed =
            quantity == LabQuantity::ce ? point.x >= -1.001 && point.x <= 180.001 : point.x >= 1e-3 && point.x <= 100;
        if (!placed || !(point.y >= limits.least && point.y <= limits.most)) {
            throw InputError("{}: it has the point ({}, {}), which such a curve cannot have; check its units",
                             array.file.native(), array.values[i], point.y);
        }
        points.push_back(point);
    }
    std::ranges::stable_sort(points, {}, &DVec2::x);
    PmtCurve curve;
    for (const DVec2 point : points) {
        curve.x.push_back(point.x);
        curve.y.push_back(point.y);
    }
    return curve;
}

std::string category_name(std::string_view qe_file) {
    if (qe_file.starts_with("QEshape_")) qe_file.remove_prefix(qe_file.find('_') + 1);
    if (qe_file.ends_with(".npy")) qe_file = qe_file.substr(0, qe_file.rfind('.'));
    return std::string(qe_file);
}

}  // namespace opticks

bool holds_opticks_pmts(const fs::path& folder) { return locate(folder).has_value(); }

PmtSettings read_opticks_pmts(const fs::path& folder) {
    const std::optional<fs::path> place = locate(folder);
    if (!place) {
        throw InputError(
            "{}: no PMT properties of Opticks are here; give a folder with rindex.npy and lcqs.npy, a jpmt folder, or "
            "a saved geometry",
            folder.native());
    }
    PmtSettings model = is_derived(*place) ? opticks::read_derived(*place) : opticks::read_source(*place);
    std::ranges::sort(model.table, {}, &PmtEntry::id);
    for (std::size_t i = 0; i < model.table.size(); ++i) {
        const PmtEntry& entry = model.table[i];
        if (entry.id >= kSensorIdLimit || (i > 0 && entry.id == model.table[i - 1].id))
            throw InputError("{}: the id {} is repeated or out of range; check the ids", place->native(), entry.id);
        if (!(entry.qe_scale >= 0 && entry.qe_scale < 1e3)) {
            throw InputError("{}: PMT {} has the QE scale {}; give a factor near 1", place->native(), entry.id,
                             entry.qe_scale);
        }
    }
    for (const PmtCategory& category : model.categories) {
        for (const PmtLayer& layer : category.layers) {
            if (layer.thickness >= 0 && layer.thickness <= kThickestFilm) continue;
            throw InputError("{}: a film of category '{}' is {} nm thick; check its unit", place->native(),
                             category.name, layer.thickness);
        }
    }
    model.opticks = folder;
    return model;
}

}  // namespace lucerna
