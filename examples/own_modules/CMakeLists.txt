cmake_minimum_required(VERSION 3.25)
project(own_modules LANGUAGES CXX)

find_package(tapline 0.1 REQUIRED)

add_executable(my_tapline main.cpp hamming_network.cpp long_wire.cpp)
tapline_embed(my_tapline own_verilog *.v)
target_link_libraries(my_tapline PRIVATE tapline::tapline)
