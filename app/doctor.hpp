// What this program was built with, and what it finds on the machine.
#pragma once

#include <string>

namespace lucerna {

/// What `--version` prints. It leaves the display alone, which may be slow to answer.
void report_version();

/// Such as "CUDA 12.9 for sm_80, sm_90". Only a build with CUDA defines it.
std::string describe_cuda_build();

}  // namespace lucerna
