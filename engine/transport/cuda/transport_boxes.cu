// The transport kernel again, for arrays of crystals and other detectors of unturned boxes.
#define LUCERNA_ONLY_BOXES
#include "transport/cuda/transport_kernel.cuh"

namespace lucerna {

FlyKernel fly_among_boxes(Features features) {
    return features == Features::common ? fly<Features::common> : fly<Features::rare_physics>;
}

}  // namespace lucerna
