#include "core/cuda.cuh"
#include "readout/response/electronics_kernels.hpp"

namespace lucerna {

LUCERNA_CUDA_KERNEL(TakeHits);
LUCERNA_CUDA_KERNEL(MakePulses);
LUCERNA_CUDA_KERNEL(MakeOrderKeys<Pulse>);
LUCERNA_CUDA_KERNEL(MakeOrderKeys<RecordDigit>);
LUCERNA_CUDA_KERNEL(ComposeOrders);
LUCERNA_CUDA_KERNEL(RecoverCells);
LUCERNA_CUDA_KERNEL(MarkPulses);
LUCERNA_CUDA_KERNEL(WritePulses);
LUCERNA_CUDA_KERNEL(SampleWaveforms);
LUCERNA_CUDA_KERNEL(MakeDigits);
LUCERNA_CUDA_KERNEL(FindTriggers);
LUCERNA_CUDA_KERNEL(MarkDigits);
LUCERNA_CUDA_KERNEL(WriteDigits);
LUCERNA_CUDA_KERNEL(MarkWaveforms);
LUCERNA_CUDA_KERNEL(WriteWaveforms);

}  // namespace lucerna
