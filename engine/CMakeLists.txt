# The engine. Each of its folders uses only those before it in .ci/layers.py.

find_package(Eigen3 REQUIRED)
find_package(fmt REQUIRED)
find_package(HighFive REQUIRED)
find_package(muparser REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(LibXml2 2.14 REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)

lucerna_library(engine . USES fmt::fmt
  PRIVATE Eigen3::Eigen HighFive::HighFive muparser::muparser nlohmann_json::nlohmann_json LibXml2::LibXml2 TBB::tbb
          tomlplusplus::tomlplusplus ZLIB::ZLIB ${CMAKE_DL_LIBS} $<TARGET_NAME_IF_EXISTS:CUDA::cudart_static>)

# Only headers of Boost are used.
find_path(BOOST_INCLUDE boost/math/special_functions/gamma.hpp REQUIRED)
target_include_directories(lucerna_engine SYSTEM PRIVATE ${BOOST_INCLUDE})
# The same objects go into the program and into the shared library.
set_target_properties(lucerna_engine PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(lucerna_engine PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>")

# These keep a photon's small vectors in registers. Packed for SIMD, or copied as blocks, they go through memory.
set(in_registers -fno-tree-slp-vectorize "$<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=256>")
set(vectorised transport/cpu/packet.cpp transport/cpu/containment.cpp)
set_property(SOURCE transport/cpu/worker.cpp ${vectorised} PROPERTY COMPILE_OPTIONS ${in_registers})
# These let GCC turn every branch of a loop over lanes into a selection, and so vectorise it.
set_property(SOURCE ${vectorised} APPEND PROPERTY COMPILE_OPTIONS -fopenmp-simd -fno-trapping-math
             "$<$<CONFIG:Release>:-O3>" "$<$<CXX_COMPILER_ID:GNU>:-fstack-reuse=none>")

# A fit's matrices are small, and Eigen is slow to optimise.
set_property(SOURCE study/fit/linear_step.cpp PROPERTY COMPILE_OPTIONS -O1)

include(Embed)
find_file(LUCERNA_FONT Ubuntu-R.ttf PATH_SUFFIXES fonts share/fonts/truetype/ubuntu REQUIRED DOC "The window's font")
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     "${PROJECT_SOURCE_DIR}/assets/*" "${PROJECT_SOURCE_DIR}/shaders/*")
list(TRANSFORM embedded REPLACE "^.+$" "\\0=${PROJECT_SOURCE_DIR}/\\0")
lucerna_embed(lucerna_engine ${embedded} "font.ttf=${LUCERNA_FONT}")

# The library that other programs link, as Lucerna::Lucerna. It exports none of its dependencies.
add_library(lucerna_library SHARED $<TARGET_OBJECTS:lucerna_engine>)
target_link_libraries(lucerna_library PRIVATE lucerna_engine)
target_link_options(lucerna_library PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                    LINKER:-Bsymbolic-functions LINKER:--no-undefined)
target_compile_features(lucerna_library INTERFACE cxx_std_20)
target_include_directories(lucerna_library INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
                           $<INSTALL_INTERFACE:include>)
set_target_properties(lucerna_library PROPERTIES OUTPUT_NAME lucerna EXPORT_NAME Lucerna LINKER_LANGUAGE CXX
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
