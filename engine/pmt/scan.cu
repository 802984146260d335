#include "core/cuda.cuh"
#include "pmt/scan_kernels.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(ScanProperties);
LUCERNA_CUDA_KERNEL(ScanPowers);
LUCERNA_CUDA_KERNEL(ScanMatrices);
LUCERNA_CUDA_KERNEL(ScanFilm);

}  // namespace lucerna
