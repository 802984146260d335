# Builds files into the program, for engine/io/assets.hpp. The assembler includes their bytes directly.

# lucerna_embed(TARGET name=path ...)
function(lucerna_embed target)
  set(blocks "")
  set(entries "")
  set(files "")
  set(index 0)
  foreach(item IN LISTS ARGN)
    string(REGEX MATCH "^([^=]+)=(.+)$" item "${item}")
    list(APPEND files "${CMAKE_MATCH_2}")
    set(symbol "lucerna_asset_${index}")
    string(APPEND blocks
      "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${CMAKE_MATCH_2}\"\n${symbol}_end: .byte 0\n.popsection)\");\n"
      "extern \"C\" __attribute__((visibility(\"hidden\"))) const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "        {\"${CMAKE_MATCH_1}\", {&${symbol}[0], &${symbol}_end[0]}},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include "io/assets.hpp"

@blocks@
std::span<const lucerna::Asset> lucerna::assets() {
    static const Asset all[] = {
@entries@    };
    return all;
}
]])
  target_sources(${target} PRIVATE "${source}")
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${files}")
endfunction()
