# Each layer uses only those above it.

find_package(fmt REQUIRED)
find_package(HighFive REQUIRED)
find_package(muparser REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)

lucerna_layer(core core USES fmt::fmt PRIVATE TBB::tbb ZLIB::ZLIB ${CMAKE_DL_LIBS} $<TARGET_NAME_IF_EXISTS:CUDA::cudart_static>)
lucerna_layer(gdml gdml USES lucerna_core PRIVATE pugixml::pugixml muparser::muparser)
lucerna_layer(optics optics USES lucerna_gdml)
lucerna_layer(geometry geometry USES lucerna_gdml)
lucerna_layer(pmt pmt USES lucerna_optics)
lucerna_layer(event event USES lucerna_geometry lucerna_pmt)
lucerna_layer(io io USES lucerna_event PRIVATE nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus HighFive::HighFive ZLIB::ZLIB)
lucerna_layer(study study USES lucerna_io PRIVATE nlohmann_json::nlohmann_json HighFive::HighFive)

# These keep a photon's small vectors in registers. Packed for SIMD, or copied as blocks, they go through memory.
set(in_registers -fno-tree-slp-vectorize --param=sra-max-scalarization-size-Ospeed=256)
set(vectorised event/packet/packet.cpp event/packet/fences.cpp)
set_property(SOURCE event/transport_cpu.cpp ${vectorised} PROPERTY COMPILE_OPTIONS ${in_registers})
# These let GCC turn every branch of a loop over lanes into a selection, and so vectorise it.
set_property(SOURCE ${vectorised} APPEND PROPERTY COMPILE_OPTIONS -fopenmp-simd -fno-trapping-math
             "$<$<CONFIG:Release>:-O3>" "$<$<CXX_COMPILER_ID:GNU>:-fstack-reuse=none>")

include(Embed)
find_file(LUCERNA_FONT Ubuntu-R.ttf PATH_SUFFIXES fonts share/fonts/truetype/ubuntu REQUIRED DOC "The window's font")
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     "${PROJECT_SOURCE_DIR}/assets/*")
list(TRANSFORM embedded REPLACE "^.+$" "\\0=${PROJECT_SOURCE_DIR}/\\0")
lucerna_embed(lucerna_io ${embedded} "font.ttf=${LUCERNA_FONT}")
