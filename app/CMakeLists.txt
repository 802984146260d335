find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
if(NOT LUCERNA_CUDA)
  list(FILTER sources EXCLUDE REGEX "\\.cu$")
endif()
add_executable(lucerna ${sources})
set_target_properties(lucerna PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(lucerna PRIVATE lucerna_ui CLI11::CLI11 indicators::indicators)
set_source_files_properties(command.cpp PROPERTIES COMPILE_OPTIONS -O0)  # CLI11 is slow to optimise, and runs once
