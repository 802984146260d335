find_package(fmt REQUIRED)
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(ZLIB REQUIRED)

lucerna_library(test_support support USES lucerna_engine GTest::gtest_main rapidcheck)

# Makes the program NAME_tests of a folder named NAME. Further arguments are libraries.
function(lucerna_tests folder)
  cmake_path(GET folder FILENAME name)
  add_executable(${name}_tests)
  lucerna_sources(${name}_tests ${folder})
  target_link_libraries(${name}_tests PRIVATE lucerna_test_support ${ARGN})
  target_compile_options(${name}_tests PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O1>")
  add_test(NAME ${name} COMMAND ${name}_tests)
  set_property(GLOBAL APPEND PROPERTY LUCERNA_TEST_PROGRAMS ${name}_tests)
endfunction()

foreach(layer core geometry pmt scene source transport readout setup run study)
  lucerna_tests(engine/${layer})
endforeach()
lucerna_tests(engine/gdml ZLIB::ZLIB)
lucerna_tests(engine/optics ZLIB::ZLIB)
lucerna_tests(engine/view lucerna_ui)
lucerna_tests(ui lucerna_ui)
get_property(programs GLOBAL PROPERTY LUCERNA_TEST_PROGRAMS)
add_custom_target(test_programs DEPENDS ${programs})

# The job queue once more, under the thread sanitizer, which cannot be combined with the others.
add_executable(jobs_tests EXCLUDE_FROM_ALL ui/jobs_test.cpp ../ui/model/jobs.cpp)
target_include_directories(jobs_tests PRIVATE ../engine ../engine/include ..)
target_compile_options(jobs_tests PRIVATE -fsanitize=thread -g1)
target_link_options(jobs_tests PRIVATE -fsanitize=thread)
target_link_libraries(jobs_tests PRIVATE fmt::fmt GTest::gtest_main)

# Only the preset `fuzz` can link this; see fuzz/run.
find_package(HighFive REQUIRED)
add_executable(fuzz_readers EXCLUDE_FROM_ALL)
lucerna_sources(fuzz_readers fuzz)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_readers PRIVATE lucerna_engine HighFive::HighFive ZLIB::ZLIB)
