#include "core/cuda.cuh"
#include "readout/derive_kernels.hpp"
#include "readout/merge_kernels.hpp"
#include "readout/tally_kernels.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(MarkHits);
LUCERNA_CUDA_KERNEL(GatherPhotons);
LUCERNA_CUDA_KERNEL(MakeLite);
LUCERNA_CUDA_KERNEL(PackRecord);
LUCERNA_CUDA_KERNEL(FindGensteps);
LUCERNA_CUDA_KERNEL(CountNibbles);

LUCERNA_CUDA_KERNEL(MakeMergeKeys<Photon>);
LUCERNA_CUDA_KERNEL(MakeMergeKeys<LitePhoton>);
LUCERNA_CUDA_KERNEL(MarkRuns);
LUCERNA_CUDA_KERNEL(MakeEventKeys);
LUCERNA_CUDA_KERNEL(CollapseRuns<Photon>);
LUCERNA_CUDA_KERNEL(CollapseRuns<LitePhoton>);

LUCERNA_CUDA_KERNEL(StampHits);
LUCERNA_CUDA_KERNEL(CompleteTimes);
LUCERNA_CUDA_KERNEL(CompleteEndTimes);

LUCERNA_CUDA_KERNEL(TallyEvents);
LUCERNA_CUDA_KERNEL(TallyHits);
LUCERNA_CUDA_KERNEL(TallyTrackEnds);
LUCERNA_CUDA_KERNEL(MeasureRuns);
LUCERNA_CUDA_KERNEL(CountValues);

}  // namespace lucerna
