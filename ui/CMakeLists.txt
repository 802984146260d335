find_package(PNG REQUIRED)
# ImGui's own package asks for the development files of every backend that it was built with.
find_library(IMGUI_LIBRARY imgui REQUIRED)
find_library(IMPLOT_LIBRARY implot REQUIRED)
find_path(IMGUI_INCLUDE imgui.h PATH_SUFFIXES imgui REQUIRED)

lucerna_layer(ui . USES lucerna_study ${IMPLOT_LIBRARY} ${IMGUI_LIBRARY} PRIVATE PNG::PNG)
target_include_directories(lucerna_ui SYSTEM PUBLIC ${IMGUI_INCLUDE})
target_compile_options(lucerna_ui PRIVATE -O1)  # panels do little work, and compile much sooner

# These files are small, and most of the time to compile one goes on the headers that they share.
set_target_properties(lucerna_ui PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(folder desk model panels views)
  file(GLOB group CONFIGURE_DEPENDS "${folder}/*.cpp")
  set_source_files_properties(${group} PROPERTIES UNITY_GROUP ${folder})
endforeach()
