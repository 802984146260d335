# Language standards, flags and the choice of GPU architectures.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Float pairs (core/wide.hpp) need every sum rounded as written, hence no contraction on the host.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-ffp-contract=off;-fno-math-errno>")

if(LUCERNA_CUDA)
  # With no card here, the program may run anywhere: machine code for Ampere, Ada and Hopper, and PTX for the rest.
  set(any_card "70-virtual;80")
  # A choice that is given to CMake itself stands. Otherwise each configuration looks at the machine afresh.
  if(NOT DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES} OR DEFINED CACHE{LUCERNA_GPUS_SEEN})
    execute_process(COMMAND "${PROJECT_SOURCE_DIR}/cmake/gpu-architectures" OUTPUT_VARIABLE seen
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(chosen "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
    if(NOT DEFINED CACHE{LUCERNA_GPUS_SEEN} OR chosen STREQUAL "$CACHE{LUCERNA_GPUS_BUILT}")
      if(seen)
        set(chosen "${seen}")
      elseif(NOT chosen)
        set(chosen "${any_card}")
      endif()
      set(CMAKE_CUDA_ARCHITECTURES "${chosen}" CACHE STRING "GPU architectures" FORCE)
      set(LUCERNA_GPUS_BUILT "${chosen}" CACHE INTERNAL "")
    endif()
    set(LUCERNA_GPUS_SEEN "${seen}" CACHE INTERNAL "")
  endif()
  enable_language(CUDA)
  # Ampere's PTX gives Hopper the same machine code as its own would, and spares a pass of the compiler.
  if(CMAKE_CUDA_ARCHITECTURES STREQUAL any_card)
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--generate-code=arch=compute_80,code=sm_90;-DLUCERNA_ALSO_SM_90>")
  endif()
  find_package(CUDAToolkit REQUIRED)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_STANDARD_REQUIRED ON)
  add_compile_definitions(LUCERNA_CUDA)
  # Division and square roots within 2 ulp are inside the navigator's error bounds.
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--ftz=true;--prec-div=false;--prec-sqrt=false;-lineinfo>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers,-ffp-contract=off>")
endif()
