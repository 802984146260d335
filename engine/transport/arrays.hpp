// The arrays of an event, by their Opticks names, and where their rows go.
#pragma once

#include <bitset>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lucerna {

enum class Array {
    genstep,
    seed,
    inphoton,
    photon,
    photonlite,
    photonlocal,
    hit,
    hitlite,
    hitlocal,
    hitmerged,
    hitlitemerged,
    record,
    rec,
    domain,
    seq,
    seqnib,
    seqnib_table,
    prd,
    tag,
    flat,
    simtrace,
    // Lucerna's own: the response of the sensors,
    pulse,
    digit,
    waveform,
    // and the times of other arrays, in double.
    inphoton_time,
    photon_time,
    hit_time,
    hitmerged_time,
    record_time,
};
inline constexpr std::size_t kArrayCount = std::size_t(Array::record_time) + 1;

/// The array that holds this one's times in double, if it has any.
std::optional<Array> times_of(Array array);
inline bool holds_times(Array array) { return array >= Array::inphoton_time; }

std::string_view name_of(Array array);
/// Throws InputError, with a suggestion.
Array parse_array(std::string_view name);

struct ArrayFormat {
    std::string_view dtype;  ///< as NumPy writes it, such as "<f4"
    std::vector<std::size_t> row_shape;
    std::size_t row_bytes;
};

/// `points` are those in a row of record, rec or prd, or the numbers in one of waveform.
ArrayFormat format_of(Array array, std::size_t points);

class ArraySet {
public:
    ArraySet(std::initializer_list<Array> arrays = {}) {
        for (const Array array : arrays) add(array);
    }

    void add(Array array) { bits_.set(std::size_t(array)); }
    void remove(Array array) { bits_.reset(std::size_t(array)); }
    bool has(Array array) const { return bits_[std::size_t(array)]; }
    bool has_any(const ArraySet& others) const { return (bits_ & others.bits_).any(); }
    std::vector<Array> list() const;

    bool operator==(const ArraySet&) const = default;

private:
    std::bitset<kArrayCount> bits_;
};

inline const ArraySet kResponseArrays{Array::pulse, Array::digit, Array::waveform};

/// With the times of those that have any.
ArraySet with_times(ArraySet arrays);

/// Receives the saved arrays of one or more events, a run of whole rows at a time, in order. Calls may come from
/// another thread, but never two at once. An array with no rows gets no call.
class ArraySink {
public:
    ArraySink() = default;
    ArraySink(const ArraySink&) = delete;
    ArraySink& operator=(const ArraySink&) = delete;
    virtual ~ArraySink() = default;

    /// If not, the rows of a launch are not brought to the host.
    virtual bool takes_rows() const { return true; }
    virtual void write(Array array, std::span<const std::byte> rows) = 0;
};

/// Drops the rows.
class NullSink final : public ArraySink {
public:
    void write(Array /*array*/, std::span<const std::byte> /*rows*/) override {}
};

}  // namespace lucerna
