cmake_minimum_required(VERSION 3.25)
project(Tile LANGUAGES CXX)

find_package(Geant4 11.4 REQUIRED gdml)
find_package(Lucerna REQUIRED)
add_executable(tile main.cpp)
target_compile_features(tile PRIVATE cxx_std_20)
target_link_libraries(tile PRIVATE ${Geant4_LIBRARIES} Lucerna::Geant4)
