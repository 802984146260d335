find_package(CLI11 REQUIRED)
find_package(glfw3 REQUIRED)
find_package(indicators REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(EPOXY_LIBRARY epoxy REQUIRED)

add_executable(lucerna)
lucerna_sources(lucerna .)
lucerna_unity(lucerna)
set_target_properties(lucerna PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(lucerna PRIVATE lucerna_ui CLI11::CLI11 indicators::indicators nlohmann_json::nlohmann_json glfw
                      ${EPOXY_LIBRARY})
set_source_files_properties(command.cpp PROPERTIES COMPILE_OPTIONS -O0)  # CLI11 is slow to optimise, and runs once
