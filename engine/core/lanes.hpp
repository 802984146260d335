// Records laid out so that the host's compiler can work on several at once, with the code that is written for one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace lucerna {

inline constexpr std::size_t kLaneCount = 64;

inline bool has_avx2() { return __builtin_cpu_supports("avx2") != 0; }

/// A record for each lane, stored word by word. Its members must all be of four bytes.
template <class Record>
class Lanes {
public:
    Record operator[](std::size_t lane) const {
        Record record;
        for_each_word([&](std::size_t i) { std::memcpy(word_of(&record, i), &words_[i][lane], kWord); });
        return record;
    }

    void set(std::size_t lane, Record record) {
        for_each_word([&](std::size_t i) { std::memcpy(&words_[i][lane], word_of(&record, i), kWord); });
    }

    /// With no branch round the stores.
    void set_if(bool wanted, std::size_t lane, Record record) {
        const std::uint32_t mask = wanted ? ~0U : 0U;
        for_each_word([&](std::size_t i) {
            std::uint32_t word = 0;
            std::memcpy(&word, word_of(&record, i), kWord);
            words_[i][lane] ^= (words_[i][lane] ^ word) & mask;
        });
    }

    /// One word of every lane's record.
    std::uint32_t* words(std::size_t i) { return words_[i]; }

private:
    static constexpr std::size_t kWord = sizeof(std::uint32_t), kWords = sizeof(Record) / kWord;

    static std::byte* word_of(Record* record, std::size_t i) {
        return reinterpret_cast<std::byte*>(record) + kWord * i;
    }

    /// Not a loop, which would keep the record in memory.
    template <class Work>
    static void for_each_word(Work work) {
        [&]<std::size_t... I>(std::index_sequence<I...>) { (work(I), ...); }(std::make_index_sequence<kWords>{});
    }

    alignas(64) std::uint32_t words_[kWords][kLaneCount]{};
};

}  // namespace lucerna
