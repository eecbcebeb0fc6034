cmake_minimum_required(VERSION 3.25)
project(embedded LANGUAGES CXX)

find_package(tapline 0.1 REQUIRED)

add_executable(embedded main.cpp)
target_link_libraries(embedded PRIVATE tapline::tapline)
