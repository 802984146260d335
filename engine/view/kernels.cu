#include "core/cuda.cuh"
#include "view/paint_kernels.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(view::GatherOutcomes);
LUCERNA_CUDA_KERNEL(view::FlagPassing);
LUCERNA_CUDA_KERNEL(view::CountOutcomes);
LUCERNA_CUDA_KERNEL(view::ResolveTexels);
LUCERNA_CUDA_KERNEL(view::PaintPhotons);
LUCERNA_CUDA_KERNEL(view::PaintSteps);
LUCERNA_CUDA_KERNEL(view::PaintEnds);
LUCERNA_CUDA_KERNEL(view::PaintMarks);
LUCERNA_CUDA_KERNEL(view::FindNearestPhoton);
LUCERNA_CUDA_KERNEL(view::ComposePicture);

}  // namespace lucerna
