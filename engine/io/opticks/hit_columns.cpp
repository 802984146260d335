#include "io/opticks/hit_columns.hpp"

#include <array>
#include <cstring>
#include <unordered_map>

namespace lucerna {
namespace {

struct FloatColumn {
    const char *name, *unit;
    std::size_t word;  ///< of a Photon
};
constexpr auto kFloats = std::to_array<FloatColumn>({{"hit/x", "mm", 0},
                                                     {"hit/y", "mm", 1},
                                                     {"hit/z", "mm", 2},
                                                     {"hit/dx", "", 4},
                                                     {"hit/dy", "", 5},
                                                     {"hit/dz", "", 6},
                                                     {"hit/px", "", 8},
                                                     {"hit/py", "", 9},
                                                     {"hit/pz", "", 10},
                                                     {"hit/wavelength", "nm", 11}});

struct BitColumn {
    const char* name;
    std::uint32_t Photon::* word;
    int shift, width;
};
constexpr auto kBits = std::to_array<BitColumn>({{"hit/hit_count", &Photon::count_instance, 16, 16},
                                                 {"hit/flag_mask", &Photon::flag_mask, 0, 16},
                                                 {"hit/boundary", &Photon::boundary_flag, 16, 15},
                                                 {"hit/inward", &Photon::boundary_flag, 31, 1},
                                                 {"hit/instance", &Photon::count_instance, 0, 16}});

/// A photon has one flag of birth, one of its end, and six between, each of two letters.
using FlagsText = std::array<char, 8 * 3 - 1>;
using FlagText = std::array<char, 2>;

template <class Text>
Text text_of(std::uint32_t mask) {
    Text text{};
    flag_names(mask, "|").copy(text.data(), text.size());
    return text;
}

template <class Value>
std::unique_ptr<Value[]> uninitialised(std::size_t count) {
    return std::make_unique_for_overwrite<Value[]>(count);
}

}  // namespace

void append_hit_columns(Hdf5Writer& file, std::span<const Photon> hits, Backend& threads) {
    const std::size_t count = hits.size();
    const auto photons = uninitialised<std::uint64_t>(count);
    const auto floats = uninitialised<float>(kFloats.size() * count);
    const auto ids = uninitialised<std::int32_t>(count);
    const auto identities = uninitialised<std::uint32_t>(count);
    const auto bits = uninitialised<std::uint16_t>(kBits.size() * count);
    const auto masks = uninitialised<FlagsText>(count);
    const auto flags = uninitialised<FlagText>(count);
    constexpr std::size_t kBlock = 8192;
    threads.for_ranges((count + kBlock - 1) / kBlock, [&](std::size_t first_block, std::size_t end_block) {
        std::unordered_map<std::uint32_t, std::pair<FlagsText, FlagText>> texts;
        for (std::size_t begin = first_block * kBlock; begin < min(end_block * kBlock, count); begin += kBlock) {
            const std::size_t end = min(begin + kBlock, count);
            for (std::size_t k = 0; k < kFloats.size(); ++k) {
                for (std::size_t i = begin; i < end; ++i)
                    std::memcpy(&floats[k * count + i], reinterpret_cast<const float*>(&hits[i]) + kFloats[k].word,
                                sizeof(float));
            }
            for (std::size_t k = 0; k < kBits.size(); ++k) {
                for (std::size_t i = begin; i < end; ++i)
                    bits[k * count + i] = hits[i].*kBits[k].word >> kBits[k].shift & ((1U << kBits[k].width) - 1);
            }
            for (std::size_t i = begin; i < end; ++i) {
                const Photon& hit = hits[i];
                photons[i] = hit.index();
                identities[i] = hit.identity();
                ids[i] = std::int32_t(hit.identity()) - 1;
                const auto [known, is_new] = texts.try_emplace(hit.flag_mask << 16 | bit(hit.flag()));
                if (is_new) known->second = {text_of<FlagsText>(hit.flag_mask), text_of<FlagText>(bit(hit.flag()))};
                std::tie(masks[i], flags[i]) = known->second;
            }
        }
    });

    const auto append = [&]<class Number>(const char* name, const Number* values, const char* unit = "") {
        file.append_rows(name, std::span(values, count), {}, unit);
    };
    const auto append_text = [&](const char* name, const auto* texts) {
        file.append_rows(name, {'S', sizeof *texts, std::as_bytes(std::span(texts, count))});
    };
    append("hit/photon", photons.get());
    for (std::size_t k = 0; k < kFloats.size(); ++k) append(kFloats[k].name, floats.get() + k * count, kFloats[k].unit);
    append("hit/sensor_id", ids.get());
    append("hit/identity", identities.get());
    for (std::size_t k = 0; k < kBits.size(); ++k) append(kBits[k].name, bits.get() + k * count);
    append_text("hit/flags", masks.get());
    append_text("hit/flag", flags.get());
}

void read_hit_columns(const Hdf5Reader& file, std::uint64_t first, std::span<Photon> hits) {
    const auto each = [&]<class Value>(const char* name, Value /*kind*/, const auto& take) {
        std::vector<Value> values(hits.size());
        file.read_layers(name, first, std::span(values));
        for (std::size_t i = 0; i < hits.size(); ++i) take(hits[i], values[i]);
    };
    each("hit/photon", std::uint64_t{}, [](Photon& hit, std::uint64_t index) {
        hit = {.index_identity = std::uint32_t(index >> 32) << 24, .index_low = std::uint32_t(index)};
    });
    each("hit/time", 0.0, [](Photon& hit, double time) { hit.time = float(time); });
    each("hit/identity", 0U, [](Photon& hit, std::uint32_t identity) { hit.index_identity |= identity; });
    for (const FloatColumn& column : kFloats)
        each(column.name, 0.0f, [&](Photon& hit, float value) {
            std::memcpy(reinterpret_cast<float*>(&hit) + column.word, &value, sizeof value);
        });
    for (const BitColumn& column : kBits)
        each(column.name, std::uint16_t{},
             [&](Photon& hit, std::uint32_t value) { hit.*column.word |= value << column.shift; });

    std::vector<FlagText> flags(hits.size());
    file.read_rows("hit/flag", first, {'S', sizeof(FlagText), std::as_bytes(std::span(flags))}, flags.data());
    std::array<FlagText, 16> names{};
    for (std::size_t k = 0; k < names.size(); ++k) names[k] = text_of<FlagText>(1U << k);
    for (std::size_t i = 0; i < hits.size(); ++i)
        hits[i].boundary_flag |= 1U << (std::ranges::find(names, flags[i]) - names.begin()) & 0xffff;
}

}  // namespace lucerna
