# Builds a folder of sources, with its subfolders, as one static library named lucerna_NAME.

# Adds every source under FOLDER to TARGET, but for those in subfolders with the names that follow.
function(lucerna_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp" "${folder}/*.cu")
  foreach(left_out IN LISTS ARGN)
    list(FILTER sources EXCLUDE REGEX "/${left_out}/[^/]+$")
  endforeach()
  if(NOT LUCERNA_CUDA)
    list(FILTER sources EXCLUDE REGEX "\\.cu$")
  endif()
  target_sources(${target} PRIVATE ${sources})
endfunction()

# Compiles the C++ files of each folder of TARGET as one, since most of a small file's time goes on its headers.
function(lucerna_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LUCERNA_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(NORMAL_PATH folder)
    string(REGEX MATCH "([^/]+)/?$" folder "${folder}")
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${CMAKE_MATCH_1})
  endforeach()
endfunction()

# lucerna_library(NAME FOLDER [USES public libraries...] [PRIVATE private libraries...])
function(lucerna_library name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "USES;PRIVATE")
  add_library(lucerna_${name} STATIC)
  lucerna_sources(lucerna_${name} "${folder}")
  lucerna_unity(lucerna_${name})
  target_include_directories(lucerna_${name} PUBLIC "${PROJECT_SOURCE_DIR}/engine" "${PROJECT_SOURCE_DIR}/engine/include"
                              "${PROJECT_SOURCE_DIR}")
  target_link_libraries(lucerna_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()
