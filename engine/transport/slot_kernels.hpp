// Kernels that say which photon is in each slot, and that put a launch's rows in order.
#pragma once

#include "transport/launch_params.hpp"

namespace lucerna {

/// For each photon that the sources make. With several events, the batch counts their photons end to end.
struct MakeKeys {
    SourceView source;
    Batch batch;
    Span<PhotonKey> keys;
    Span<Ancestry> ancestries;  ///< may be empty

    LUCERNA_HD void operator()(std::size_t slot) const {
        PhotonKey key = source.events.empty() ? batch.key(slot) : source.key_at(batch.first + slot);
        key.genstep = source.genstep_of(key);
        keys[slot] = key;
        if (!ancestries.empty()) ancestries[slot] = {std::uint32_t(slot)};
    }
};

struct MakeFamilyKeys {
    Span<const Ancestry> ancestries;
    Span<std::uint64_t> keys;

    LUCERNA_HD void operator()(std::size_t slot) const {
        keys[slot] = std::uint64_t(ancestries[slot].primary) << 32 | ancestries[slot].lineage;
    }
};

/// For each word of the rows.
template <class Word>
struct GatherRows {
    const Word* from;
    Span<const std::uint32_t> order;
    std::size_t row_words;
    Word* to;

    LUCERNA_HD void operator()(std::size_t i) const { to[i] = from[order[i / row_words] * row_words + i % row_words]; }
};

/// Writes the rows of `from` to `to` in that order.
inline void gather_rows(Backend& backend, const void* from, Span<const std::uint32_t> order, std::size_t row_bytes,
                        void* to) {
    const auto gather = [&]<class Word>(Word /*kind*/) {
        const std::size_t words = row_bytes / sizeof(Word);
        backend.for_each(order.size * words,
                         GatherRows<Word>{static_cast<const Word*>(from), order, words, static_cast<Word*>(to)});
    };
    row_bytes % 4 == 0 ? gather(std::uint32_t{}) : gather(std::uint8_t{});
}

}  // namespace lucerna
