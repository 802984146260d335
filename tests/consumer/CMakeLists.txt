cmake_minimum_required(VERSION 3.25)
project(Absorption LANGUAGES CXX)

find_package(Lucerna REQUIRED)
add_executable(absorption absorption.cpp)
target_link_libraries(absorption PRIVATE Lucerna::Lucerna)
