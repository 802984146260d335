// For .cu files: checked CUDA calls, and the launch behind Backend::for_each.
#pragma once

#include <cuda_runtime.h>

#include "core/backend.hpp"

namespace lucerna {

/// Throws OutOfMemory or Error unless `status` is success. `doing` completes "CUDA failed while ...".
void check_cuda(cudaError_t status, const char* doing);

template <class Kernel>
__global__ void run_for_each(std::size_t count, const __grid_constant__ Kernel kernel) {
    const std::size_t i = std::size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count) kernel(i);
}

template <class Kernel>
void launch_on_cuda(CUstream_st* stream, std::size_t count, const Kernel& kernel) {
    constexpr unsigned kThreads = 128;
    run_for_each<<<unsigned((count + kThreads - 1) / kThreads), kThreads, 0, stream>>>(count, kernel);
    check_cuda(cudaGetLastError(), "launching a kernel");
}

}  // namespace lucerna

/// Compiles a kernel for the device. Used within namespace lucerna.
#define LUCERNA_CUDA_KERNEL(...) template void launch_on_cuda(CUstream_st*, std::size_t, const __VA_ARGS__&)
