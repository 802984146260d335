find_package(glm REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_library(EPOXY_LIBRARY epoxy REQUIRED)
# ImGui's own package asks for the development files of every backend that it was built with.
find_library(IMGUI_LIBRARY imgui REQUIRED)
find_library(IMPLOT_LIBRARY implot REQUIRED)
find_path(IMGUI_INCLUDE imgui.h PATH_SUFFIXES imgui REQUIRED)

lucerna_library(ui . USES lucerna_engine ${IMPLOT_LIBRARY} ${IMGUI_LIBRARY} PRIVATE glm::glm-header-only PNG::PNG ZLIB::ZLIB
                ${EPOXY_LIBRARY})
target_include_directories(lucerna_ui SYSTEM PUBLIC ${IMGUI_INCLUDE})
target_compile_options(lucerna_ui PRIVATE -O1)  # panels do little work, and compile much sooner
