#include "core/cuda.cuh"
#include "transport/slot_kernels.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(MakeKeys);
LUCERNA_CUDA_KERNEL(MakeFamilyKeys);
LUCERNA_CUDA_KERNEL(GatherRows<std::uint8_t>);
LUCERNA_CUDA_KERNEL(GatherRows<std::uint32_t>);

}  // namespace lucerna
