// What libFuzzer calls. The argument --reader=NAME chooses the reader.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <span>
#include <string>

#include "mutate_text.hpp"
#include "readers.hpp"

namespace {

const lucerna::fuzz::Reader* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
    for (const lucerna::fuzz::Reader& reader : lucerna::fuzz::readers()) {
        if (std::ranges::count(std::span(*words, *count), "--reader=" + std::string(reader.name)) > 0) chosen = &reader;
    }
    if (chosen != nullptr) return 0;
    std::cerr << "Name a reader with --reader=NAME, or use tests/fuzz/run\n";
    std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosen->read({reinterpret_cast<const char*>(data), size});
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
    if (!chosen->takes_text || seed % 3 == 0) return LLVMFuzzerMutate(data, size, most);
    const std::string text = lucerna::fuzz::mutate_text({data, data + size}, seed);
    return text.copy(reinterpret_cast<char*>(data), most);
}
// NOLINTEND(readability-identifier-naming)
