#include "core/cuda.cuh"
#include "study/map/map_kernels.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(FillVoxels<false>);
LUCERNA_CUDA_KERNEL(FillVoxels<true>);
LUCERNA_CUDA_KERNEL(CountEmitted);
LUCERNA_CUDA_KERNEL(TallyArrivals);

}  // namespace lucerna
