cmake_minimum_required(VERSION 3.25)
project(platform LANGUAGES CXX)

find_package(tapline 0.1 REQUIRED)

add_executable(platform main.cpp)
target_link_libraries(platform PRIVATE tapline::tapline)
