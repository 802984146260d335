find_package(fmt REQUIRED)
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(ZLIB REQUIRED)

lucerna_layer(test_support support USES lucerna_core GTest::gtest_main rapidcheck)

# One test program for each layer, from the folder of that name.
function(lucerna_tests layer)
  add_executable(${layer}_tests)
  lucerna_sources(${layer}_tests ${layer})
  target_link_libraries(${layer}_tests PRIVATE lucerna_${layer} lucerna_test_support ${ARGN})
  target_compile_options(${layer}_tests PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O1>")
  add_test(NAME ${layer} COMMAND ${layer}_tests)
endfunction()

lucerna_tests(core)
lucerna_tests(gdml ZLIB::ZLIB)
lucerna_tests(geometry)
lucerna_tests(optics)
lucerna_tests(pmt)
lucerna_tests(event lucerna_io)
lucerna_tests(io)
lucerna_tests(study)
lucerna_tests(ui)

# The job queue once more, under the thread sanitizer, which cannot be combined with the others.
add_executable(jobs_tests EXCLUDE_FROM_ALL ui/jobs_test.cpp ../ui/model/jobs.cpp)
target_include_directories(jobs_tests PRIVATE "${PROJECT_SOURCE_DIR}/engine" "${PROJECT_SOURCE_DIR}")
target_compile_options(jobs_tests PRIVATE -fsanitize=thread -g1)
target_link_options(jobs_tests PRIVATE -fsanitize=thread)
target_link_libraries(jobs_tests PRIVATE fmt::fmt GTest::gtest_main)
