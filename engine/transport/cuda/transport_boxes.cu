// The transport kernel again, for arrays of crystals and other detectors of unturned boxes.
#define LUCERNA_ONLY_BOXES
#include "transport/cuda/transport_kernel.cuh"

namespace lucerna {

TransportKernel fly_among_boxes(Features features) {
    return features == Features::common ? transport_kernel<Features::common> : transport_kernel<Features::full_physics>;
}

}  // namespace lucerna
