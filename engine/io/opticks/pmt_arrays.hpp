// What the readers of Opticks' two PMT layouts share.
#pragma once

#include <filesystem>
#include <initializer_list>

#include "io/lab_table.hpp"

namespace lucerna::opticks {

/// A whole array, of any type.
struct NumberArray {
    /// A size of 0 in `expected` allows any; with no sizes, so is any shape. Throws InputError.
    explicit NumberArray(const std::filesystem::path& path, std::initializer_list<std::size_t> expected = {});

    /// An element's bits as an integer, as packed curves store their lengths; or as a float, as lcqs stores its scales.
    std::uint64_t bits(std::size_t i) const;

    std::filesystem::path file;
    std::vector<std::size_t> shape;
    std::vector<double> values;

private:
    std::vector<std::byte> bytes_;
};

/// `count` pairs of x and y from element `first` on, with x multiplied by `scale`. Throws InputError.
PmtCurve curve_in(const NumberArray& array, std::size_t first, std::size_t count, double scale, LabQuantity quantity);

/// Such as "NNVT" for "QEshape_NNVT.npy".
std::string category_name(std::string_view qe_file);

/// The ids of the rows of the per-tube arrays.
struct TubeIds {
    std::vector<std::uint32_t> large, small;
};

/// For arrays with this many large tubes, as a source folder numbers them.
TubeIds source_ids(const std::filesystem::path& jpmt, std::size_t large_rows);

PmtSettings read_source(const std::filesystem::path& jpmt);
PmtSettings read_derived(const std::filesystem::path& folder);

}  // namespace lucerna::opticks
