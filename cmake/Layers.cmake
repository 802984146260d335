# A layer is a folder of sources built as one static library, lucerna_NAME.

# lucerna_layer(NAME FOLDER [USES public libraries...] [PRIVATE private libraries...])
function(lucerna_layer name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "USES;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp" "${folder}/*.cu")
  if(NOT LUCERNA_CUDA)
    list(FILTER sources EXCLUDE REGEX "\\.cu$")
  endif()
  add_library(lucerna_${name} STATIC ${sources})
  target_include_directories(lucerna_${name} PUBLIC "${PROJECT_SOURCE_DIR}/engine" "${PROJECT_SOURCE_DIR}")
  target_link_libraries(lucerna_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()
