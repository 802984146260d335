# Lucerna::Geant4. It is compiled with the program that uses it, since it must match that program's Geant4.
if(NOT TARGET Lucerna::Geant4)
  file(GLOB lucerna_geant4_sources "${CMAKE_CURRENT_LIST_DIR}/source/*.cpp")
  add_library(lucerna_geant4 STATIC EXCLUDE_FROM_ALL ${lucerna_geant4_sources})
  add_library(Lucerna::Geant4 ALIAS lucerna_geant4)
  target_include_directories(lucerna_geant4 PUBLIC "${CMAKE_CURRENT_LIST_DIR}/include")
  target_link_libraries(lucerna_geant4 PUBLIC ${Geant4_LIBRARIES} PRIVATE Lucerna::Lucerna)
  set_target_properties(lucerna_geant4 PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON CXX_SCAN_FOR_MODULES OFF)
endif()
