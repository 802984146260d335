// HDF5 files of numbers with units. HighFive stays behind this header, since it is slow to compile.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace lucerna {

/// A borrowed run of numbers of one type, or of text padded with zeros to one width.
struct Hdf5Values {
    char kind;  ///< 'f', 'i', 'u', or 'S' for text
    std::size_t value_bytes;
    std::span<const std::byte> bytes;

    Hdf5Values(char its_kind, std::size_t size, std::span<const std::byte> all)
        : kind(its_kind), value_bytes(size), bytes(all) {}
    template <class Number>
    Hdf5Values(std::span<const Number> values)
        : Hdf5Values(std::floating_point<Number>    ? 'f'
                     : std::signed_integral<Number> ? 'i'
                                                    : 'u',
                     sizeof(Number), std::as_bytes(values)) {
        static_assert(std::is_arithmetic_v<Number>);
    }
    template <class Number>
    Hdf5Values(const std::vector<Number>& values) : Hdf5Values(std::span(values)) {}

    std::size_t size() const { return bytes.size() / value_bytes; }
};

/// A file that replaces its target on commit(), and leaves nothing behind otherwise. Names are paths such as
/// "hit/time", whose groups are made as needed. A unit becomes the attribute `units`. Failures throw Error.
class Hdf5Writer {
public:
    using Attribute = std::variant<std::string, double, std::uint64_t, std::vector<double>>;

    explicit Hdf5Writer(const std::filesystem::path& target);
    Hdf5Writer(const Hdf5Writer&) = delete;
    Hdf5Writer& operator=(const Hdf5Writer&) = delete;
    ~Hdf5Writer();

    /// A whole dataset, in C order. With no shape it has one dimension.
    void write(const std::string& name, const Hdf5Values& values, std::vector<std::size_t> shape = {},
               const std::string& unit = "");
    /// Adds to a dataset of one dimension, which the first call makes.
    void append(const std::string& name, const Hdf5Values& values, const std::string& unit = "");
    /// A large dataset, compressed, made a layer of its first dimension at a time: `fill(layer, std::span<Number>)`,
    /// which is called from several threads at once.
    template <class Number, class Fill>
    void write_layers(const std::string& name, const std::vector<std::size_t>& shape, const std::string& unit,
                      const Fill& fill) {
        write_layers(name, std::span<const Number>(), shape, unit, [&](std::size_t layer, std::span<std::byte> out) {
            fill(layer, std::span(reinterpret_cast<Number*>(out.data()), out.size() / sizeof(Number)));
        });
    }
    /// `owner` is a dataset, a group, or "/" for the file.
    void set_attribute(const std::string& owner, const std::string& name, const Attribute& value);

    void commit();

private:
    void write_layers(const std::string& name, const Hdf5Values& like, const std::vector<std::size_t>& shape,
                      const std::string& unit, const std::function<void(std::size_t, std::span<std::byte>)>& fill);

    struct State;
    std::unique_ptr<State> state_;
};

/// Failures throw InputError.
class Hdf5Reader {
public:
    explicit Hdf5Reader(const std::filesystem::path& file);
    Hdf5Reader(const Hdf5Reader&) = delete;
    Hdf5Reader& operator=(const Hdf5Reader&) = delete;
    ~Hdf5Reader();

    bool has(const std::string& name) const;
    std::vector<std::size_t> shape(const std::string& name) const;
    /// A whole dataset, converted to `Number`.
    template <class Number>
    std::vector<Number> read(const std::string& name) const {
        std::size_t count = 1;
        for (const std::size_t extent : shape(name)) count *= extent;
        std::vector<Number> values(count);
        read_into(name, values, values.data());
        return values;
    }

    /// Fills `out` with whole layers of the first dimension, from `first` on.
    template <class Number>
    void read_layers(const std::string& name, std::size_t first, std::span<Number> out) const {
        read_into(name, std::span<const Number>(out), out.data(), first);
    }

    /// Attributes of the file itself.
    bool has_attribute(const std::string& name) const;
    Hdf5Writer::Attribute attribute(const std::string& name) const;

private:
    void read_into(const std::string& name, const Hdf5Values& like, void* out, std::size_t first = 0) const;

    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace lucerna
