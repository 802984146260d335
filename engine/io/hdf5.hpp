// HDF5 files of numbers with units. HighFive stays behind this header, since it is slow to compile.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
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

class Hdf5Reader;

/// By its first bytes.
bool is_hdf5(const std::filesystem::path& file);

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
    /// The same for rows of any shape, with no compression.
    void append_rows(const std::string& name, const Hdf5Values& values, const std::vector<std::size_t>& row_shape = {},
                     const std::string& unit = "");
    /// Appends all the rows of a dataset of another file, or of each in a group. It calls `now_and_then` between
    /// pieces.
    void append_from(const Hdf5Reader& other, const std::string& name, const std::function<void()>& now_and_then);
    /// Cuts such a dataset short, or each in a group.
    void keep_rows(const std::string& name, std::size_t rows);
    /// UTF-8 of any length: one, or a list.
    void write_text(const std::string& name, const std::string& text);
    void write_texts(const std::string& name, const std::vector<std::string>& texts);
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

    const std::filesystem::path& target() const;
    /// To another `place` on the same disk, if one is given.
    void commit(const std::filesystem::path& place = {});

private:
    void write_layers(const std::string& name, const Hdf5Values& like, const std::vector<std::size_t>& shape,
                      const std::string& unit, const std::function<void(std::size_t, std::span<std::byte>)>& fill);

    struct State;
    std::unique_ptr<State> state_;
};

/// Failures throw InputError.
class Hdf5Reader {
public:
    /// A file that is only inspected is no input, and so may be replaced.
    enum class Purpose { input, inspection };

    explicit Hdf5Reader(const std::filesystem::path& file, Purpose purpose = Purpose::input);
    Hdf5Reader(const Hdf5Reader&) = delete;
    Hdf5Reader& operator=(const Hdf5Reader&) = delete;
    ~Hdf5Reader();

    bool has(const std::string& name) const;
    /// Refuses a dataset that claims more than the file could hold.
    std::vector<std::size_t> shape(const std::string& name) const;
    /// The first extent; 1 for a single value.
    std::size_t rows(const std::string& name) const;
    /// A whole dataset, converted to `Number`.
    template <class Number>
    std::vector<Number> read(const std::string& name) const {
        std::size_t count = 1;
        for (const std::size_t extent : shape(name)) count *= extent;
        std::vector<Number> values(count);
        read_rows(name, 0, values, values.data());
        return values;
    }

    /// Fills `out` with whole layers of the first dimension, from `first` on.
    template <class Number>
    void read_layers(const std::string& name, std::size_t first, std::span<Number> out) const {
        read_rows(name, first, std::span<const Number>(out), out.data());
    }

    /// The same, into as many values as `like` has, of its type.
    void read_rows(const std::string& name, std::size_t first, const Hdf5Values& like, void* out) const;
    std::string read_text(const std::string& name) const;
    std::vector<std::string> read_texts(const std::string& name) const;

    /// One field of a compound dataset; absent if it has none of that name.
    std::optional<std::vector<double>> read_field(const std::string& name, const std::string& field) const;
    /// The names within a group; none for a dataset.
    std::vector<std::string> members(const std::string& name) const;
    /// The attribute `units` of a group or a dataset; empty if it has none.
    std::string unit(const std::string& name) const;

    /// Attributes of the file itself.
    bool has_attribute(const std::string& name) const;
    Hdf5Writer::Attribute attribute(const std::string& name) const;

private:
    friend class Hdf5Writer;

    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace lucerna
