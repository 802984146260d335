#include "core/cuda.cuh"
#include "event/view/paint_kernels.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(GatherOutcomes);
LUCERNA_CUDA_KERNEL(FlagPassing);
LUCERNA_CUDA_KERNEL(CountOutcomes);
LUCERNA_CUDA_KERNEL(ResolveTexels);
LUCERNA_CUDA_KERNEL(PaintPhotons);
LUCERNA_CUDA_KERNEL(PaintSteps);
LUCERNA_CUDA_KERNEL(PaintEnds);
LUCERNA_CUDA_KERNEL(PaintMarks);
LUCERNA_CUDA_KERNEL(FindNearestPhoton);
LUCERNA_CUDA_KERNEL(ComposePicture);

}  // namespace lucerna
