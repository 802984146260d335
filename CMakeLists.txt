cmake_minimum_required(VERSION 3.25)
project(Lucerna VERSION 0.1.0 DESCRIPTION "Optical photon transport for detector physicists" LANGUAGES C CXX)

option(LUCERNA_CUDA "Build the CUDA backend" ON)
option(LUCERNA_UNITY "Compile each folder as one file: a quicker first build, and slower ones after an edit" ON)
option(LUCERNA_TESTS "Build the tests and benchmarks" ON)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Compilers)
include(Layers)

add_compile_definitions(LUCERNA_VERSION="${PROJECT_VERSION}")
add_subdirectory(engine)
add_subdirectory(ui)
add_subdirectory(app)
if(LUCERNA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
