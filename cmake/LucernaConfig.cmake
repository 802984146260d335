# For find_package(Lucerna). It gives the target Lucerna::Lucerna.
include("${CMAKE_CURRENT_LIST_DIR}/LucernaTargets.cmake")

# The library may need a newer C++ runtime than the compiler of the program has, and then comes with its own.
get_filename_component(_lucerna_runtime "${CMAKE_CURRENT_LIST_DIR}/../../lucerna/libstdc++.so.6" ABSOLUTE)
if(EXISTS "${_lucerna_runtime}")
  set_property(TARGET Lucerna::Lucerna APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${_lucerna_runtime}")
endif()
unset(_lucerna_runtime)

if(Geant4_FOUND)
  include("${CMAKE_CURRENT_LIST_DIR}/../../../share/lucerna/geant4/LucernaGeant4.cmake")
endif()
