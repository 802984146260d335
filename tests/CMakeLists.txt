find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(ZLIB REQUIRED)

lucerna_layer(test_support support USES lucerna_core GTest::gtest_main rapidcheck)

# One test program for each layer, from the folder of that name.
function(lucerna_tests layer)
  file(GLOB sources CONFIGURE_DEPENDS "${layer}/*.cpp" "${layer}/*.cu")
  if(NOT LUCERNA_CUDA)
    list(FILTER sources EXCLUDE REGEX "\\.cu$")
  endif()
  add_executable(${layer}_tests ${sources})
  target_link_libraries(${layer}_tests PRIVATE lucerna_${layer} lucerna_test_support ${ARGN})
  target_compile_options(${layer}_tests PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O1>")
  add_test(NAME ${layer} COMMAND ${layer}_tests)
endfunction()

lucerna_tests(core)
lucerna_tests(gdml ZLIB::ZLIB)
lucerna_tests(optics)
