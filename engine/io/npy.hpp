// NumPy's .npy files, read and written a run of rows at a time.
#pragma once

#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include "io/output_file.hpp"

namespace lucerna {

class NpyReader {
public:
    /// Takes either byte order and either memory order. Throws InputError for anything but a whole array of numbers.
    explicit NpyReader(const std::filesystem::path& file);

    const std::filesystem::path& file() const { return file_; }
    /// Without the byte order, such as "f4".
    const std::string& type() const { return type_; }
    const std::vector<std::uint64_t>& shape() const { return shape_; }
    std::uint64_t rows() const { return shape_.empty() ? 1 : shape_[0]; }
    std::size_t row_values() const { return row_values_; }
    std::size_t row_bytes() const { return row_values_ * value_bytes_; }
    /// For messages, such as "float64 (10, 4, 4)".
    std::string description() const;

    /// Fills `out` with whole rows from `first` on, little-endian and in C order.
    void read(std::uint64_t first, std::span<std::byte> out);

    /// The whole array, which must hold rows of `Element`s.
    template <class Element>
    std::vector<Element> read_all() {
        std::vector<Element> all(rows() * row_bytes() / sizeof(Element));
        read(0, std::as_writable_bytes(std::span(all)));
        return all;
    }

private:
    void parse_header(const std::string& header);
    void read_at(std::uint64_t offset, std::span<std::byte> out);
    void read_columns(std::uint64_t first, std::span<std::byte> out);

    std::filesystem::path file_;
    std::ifstream in_;
    std::string type_;
    std::vector<std::uint64_t> shape_;
    std::size_t value_bytes_ = 0, row_values_ = 1;
    std::uint64_t data_offset_ = 0;
    bool big_endian_ = false, fortran_order_ = false;
};

/// Learns the number of rows as they come. The file is valid only after close().
class NpyWriter {
public:
    /// `dtype` is as NumPy writes it, such as "<f4".
    NpyWriter(const std::filesystem::path& file, std::string_view dtype, std::vector<std::size_t> row_shape,
              const std::filesystem::path& shown = {});

    void write(std::span<const std::byte> rows);
    void close();

private:
    void write_header(std::uint64_t rows);

    File file_;
    std::string dtype_;
    std::vector<std::size_t> row_shape_;
    std::uint64_t bytes_ = 0;
};

}  // namespace lucerna
