// What lets one source be compiled for the host and for CUDA.
#pragma once

#include <cassert>

#ifdef __CUDACC__
#define LUCERNA_HD __host__ __device__ __forceinline__
/// For large or rarely used device code, which would bloat its callers.
#define LUCERNA_HD_COLD __host__ __device__ __noinline__ inline
#else
#define LUCERNA_HD inline
#define LUCERNA_HD_COLD __attribute__((noinline)) inline
#endif

/// Keeps the next loop from being unrolled on a GPU, where transport is short of instruction cache.
#ifdef __CUDA_ARCH__
#define LUCERNA_ROLLED _Pragma("unroll 1")
#else
#define LUCERNA_ROLLED
#endif

/// Unrolls the next loop on the host, as the GPU's compiler does unasked.
#ifdef __CUDACC__
#define LUCERNA_UNROLLED
#else
#define LUCERNA_UNROLLED _Pragma("GCC unroll 64")
#endif

/// A condition that seldom holds. Its code is put out of the way, and does not share lines of the instruction cache.
#define LUCERNA_SELDOM(condition) (__builtin_expect(static_cast<long>(condition), 0) != 0)

/// A programmer's contract, checked in debug builds. Never used on input.
#define LUCERNA_EXPECT(condition) assert(condition)
