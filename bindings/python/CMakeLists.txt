# The Python module. It builds the program and the library as ./lucerna does, and a wheel carries both. With
# LUCERNA_INSTALLED, as in the conda package, it uses those that are installed.
cmake_minimum_required(VERSION 3.25)
option(LUCERNA_INSTALLED "Link to an installed Lucerna, and carry none" OFF)
if(NOT LUCERNA_INSTALLED)
  cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../..")
  execute_process(COMMAND "${root}/bindings/python/prepare" COMMAND_ERROR_IS_FATAL ANY)
  set(CMAKE_CXX_COMPILER "${root}/.env/bin/x86_64-conda-linux-gnu-g++")
endif()
project(LucernaPython LANGUAGES CXX)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS core.cpp)
target_compile_features(_core PRIVATE cxx_std_20)
target_compile_options(_core PRIVATE -Wall -Wextra -Werror -Wno-missing-field-initializers)
install(TARGETS _core LIBRARY DESTINATION .)

if(LUCERNA_INSTALLED)
  find_package(Lucerna REQUIRED)
  target_link_libraries(_core PRIVATE Lucerna::Lucerna)
  set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
else()
  target_include_directories(_core PRIVATE "${root}/engine/include")
  # Debian keeps a part of Python's headers where only its own compiler looks.
  target_compile_options(_core PRIVATE -idirafter /usr/include)
  target_compile_options(nanobind-static PRIVATE -idirafter /usr/include)
  target_link_libraries(_core PRIVATE "${root}/build/liblucerna.so")
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY lucerna BUILD_RPATH "${root}/.env/lib"
                        INSTALL_RPATH "$ORIGIN/lib/lucerna")
  install(CODE "set(root [[${root}]])")
  install(SCRIPT Wheel.cmake)
endif()
