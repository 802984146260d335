# The engine. Each of its folders uses only those before it in .ci/layers.py.

find_package(fmt REQUIRED)
find_package(HighFive REQUIRED)
find_package(muparser REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)

lucerna_library(engine . USES fmt::fmt
  PRIVATE HighFive::HighFive muparser::muparser nlohmann_json::nlohmann_json pugixml::pugixml TBB::tbb
          tomlplusplus::tomlplusplus ZLIB::ZLIB ${CMAKE_DL_LIBS} $<TARGET_NAME_IF_EXISTS:CUDA::cudart_static>)

# These keep a photon's small vectors in registers. Packed for SIMD, or copied as blocks, they go through memory.
set(in_registers -fno-tree-slp-vectorize --param=sra-max-scalarization-size-Ospeed=256)
set(vectorised transport/cpu/packet.cpp transport/cpu/containment.cpp)
set_property(SOURCE transport/cpu/worker.cpp ${vectorised} PROPERTY COMPILE_OPTIONS ${in_registers})
# These let GCC turn every branch of a loop over lanes into a selection, and so vectorise it.
set_property(SOURCE ${vectorised} APPEND PROPERTY COMPILE_OPTIONS -fopenmp-simd -fno-trapping-math
             "$<$<CONFIG:Release>:-O3>" "$<$<CXX_COMPILER_ID:GNU>:-fstack-reuse=none>")

include(Embed)
find_file(LUCERNA_FONT Ubuntu-R.ttf PATH_SUFFIXES fonts share/fonts/truetype/ubuntu REQUIRED DOC "The window's font")
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     "${PROJECT_SOURCE_DIR}/assets/*")
list(TRANSFORM embedded REPLACE "^.+$" "\\0=${PROJECT_SOURCE_DIR}/\\0")
lucerna_embed(lucerna_engine ${embedded} "font.ttf=${LUCERNA_FONT}")
