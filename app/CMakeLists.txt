find_package(CLI11 REQUIRED)
find_package(glfw3 REQUIRED)
find_package(indicators REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(EPOXY_LIBRARY epoxy REQUIRED)

add_executable(lucerna)
lucerna_sources(lucerna . mpi)
lucerna_unity(lucerna)
set_target_properties(lucerna PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(lucerna PRIVATE lucerna_ui CLI11::CLI11 indicators::indicators nlohmann_json::nlohmann_json glfw
                      ${EPOXY_LIBRARY})
set_source_files_properties(command.cpp PROPERTIES COMPILE_OPTIONS -O0)  # CLI11 is slow to optimise, and runs once

# The program loads this only under a launcher.
find_path(MPI_INCLUDE mpi.h PATH_SUFFIXES openmpi REQUIRED)
find_library(MPI_LIBRARY mpi REQUIRED)
add_library(lucerna_mpi MODULE mpi/module.cpp)
target_include_directories(lucerna_mpi PRIVATE .. ../engine ../engine/include)
target_include_directories(lucerna_mpi SYSTEM PRIVATE ${MPI_INCLUDE})
target_compile_definitions(lucerna_mpi PRIVATE OMPI_SKIP_MPICXX)
target_link_libraries(lucerna_mpi PRIVATE ${MPI_LIBRARY})
set_target_properties(lucerna_mpi PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(lucerna lucerna_mpi)
