#pragma once

#include <cstring>

#include "core/portability.hpp"

namespace lucerna {

#ifdef __CUDA_ARCH__
/// A record of a table in the GPU's main memory, which no kernel changes. It is read 16 bytes at a time, where the
/// compiler would read each member when it came to it, and wait each time. Parts that go unused are not read.
template <class Record>
LUCERNA_HD Record fetched(const Record& record) {
    static_assert(alignof(Record) >= sizeof(float4));
    float4 parts[sizeof(Record) / sizeof(float4)];
#pragma unroll
    for (unsigned i = 0; i < sizeof(Record) / sizeof(float4); ++i) {
        parts[i] = __ldg(reinterpret_cast<const float4*>(&record) + i);
    }
    Record copy;
    memcpy(&copy, parts, sizeof copy);
    return copy;
}
#else
template <class Record>
LUCERNA_HD const Record& fetched(const Record& record) {
    return record;  // NOLINT(bugprone-return-const-ref-from-parameter): tables outlive their readers
}
#endif

}  // namespace lucerna
