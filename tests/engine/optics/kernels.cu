#include "core/cuda.cuh"
#include "tests/engine/optics/kernels.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(test::MeetBoundary<false>);
LUCERNA_CUDA_KERNEL(test::MeetBoundary<true>);
LUCERNA_CUDA_KERNEL(test::EndFlight<false>);
LUCERNA_CUDA_KERNEL(test::EndFlight<true>);
LUCERNA_CUDA_KERNEL(test::LookUpMedia);
LUCERNA_CUDA_KERNEL(test::Scintillate);

}  // namespace lucerna
