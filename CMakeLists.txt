cmake_minimum_required(VERSION 3.25)
project(tapline VERSION 0.2.0 DESCRIPTION "A simulator of sequence memories as hardware" LANGUAGES CXX)

option(TAPLINE_TESTS "Build the tests" ON)
option(TAPLINE_PYTHON "Build the Python module" OFF)
option(TAPLINE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# At -O2 alone, GCC would leave loops over pixels scalar.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -ftree-vectorize -fno-plt -DNDEBUG")
# The Python module is a shared library. Nothing replaces our functions as it loads, so calls stay direct.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# Fused multiply-adds would make results depend on the CPU.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers $<$<BOOL:${TAPLINE_WERROR}>:-Werror>)

include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Folders.cmake)

add_library(tapline_modules STATIC)
tapline_add_unit(tapline_modules modules)
tapline_add_unit(tapline_modules modules/core modules/kernel modules/frames modules/parts)
tapline_add_unit(tapline_modules modules/comparators)
tapline_add_unit(tapline_modules modules/tally modules/detectors modules/sound)
tapline_embed(tapline_modules shipped_verilog modules/*/*.v modules/*/*.vh modules/*/*/*.v)
target_include_directories(tapline_modules PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                                  $<INSTALL_INTERFACE:include/tapline>)
target_compile_features(tapline_modules PUBLIC cxx_std_20)
# Our kernels keep vectors in arrays, which Arm's scalable vectors (SVE) do not allow. Those CPUs use NEON.
target_compile_definitions(tapline_modules PRIVATE "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
# Highway's vector popcount. Without traps, which nothing enables, GCC can vectorise loops that compare reals.
target_compile_definitions(tapline_modules PRIVATE HWY_WANT_AVX3_DL)
target_compile_options(tapline_modules PRIVATE -fno-trapping-math)
target_link_libraries(tapline_modules PUBLIC tapline::systemc fmt::fmt Boost::headers
                                      PRIVATE hwy::hwy PkgConfig::xxHash $<BUILD_INTERFACE:Eigen3::Eigen>)
set_source_files_properties(modules/core/version.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_DEFINITIONS TAPLINE_VERSION="${PROJECT_VERSION}")

add_library(tapline_topologies STATIC)
tapline_add_unit(tapline_topologies topologies)
tapline_embed(tapline_topologies shipped_topologies topologies/library/*.yaml)
target_link_libraries(tapline_topologies PUBLIC tapline_modules PRIVATE PkgConfig::yaml PkgConfig::xxHash
                                                                PkgConfig::utf8proc)

add_library(tapline_sim STATIC)
tapline_add_unit(tapline_sim sim/patterns sim/io sim/text)
tapline_add_unit(tapline_sim sim/run sim/experiment sim/memory sim/targets sim/session sim/tlm sim/emulator)
tapline_add_unit(tapline_sim sim/output sim/trace sim/analysis sim/report)
tapline_embed(tapline_sim shipped_configs configs/*.yaml)
tapline_embed(tapline_sim shipped_targets sim/targets/*.yaml)
tapline_embed(tapline_sim shipped_boards sim/board/boards/*.yaml)
tapline_embed(tapline_sim shipped_assets sim/*/assets/* "${TAPLINE_CHART_JS}")
target_link_libraries(tapline_sim PUBLIC tapline_topologies
  PRIVATE Boost::filesystem Freetype::Freetype PNG::PNG PkgConfig::divsufsort PkgConfig::xxHash
          PkgConfig::isal PkgConfig::cbor Threads::Threads ${TAPLINE_LIBCSV}
          ${CMAKE_DL_LIBS} $<BUILD_INTERFACE:Eigen3::Eigen>
          $<BUILD_INTERFACE:PkgConfig::RapidJSON>
          $<BUILD_INTERFACE:CLI11::CLI11>)

# These spend their time in the simulation and in outside tools, so optimising them fully would only slow the build.
add_library(tapline_commands OBJECT)
tapline_add_unit(tapline_commands sim/rtl sim/board sim/cost)
tapline_add_unit(tapline_commands sim/cli sim/sweep sim/inspect)
target_compile_options(tapline_commands PRIVATE -Og)
get_target_property(sim_libraries tapline_sim LINK_LIBRARIES)
target_link_libraries(tapline_commands PRIVATE ${sim_libraries})
target_sources(tapline_sim PRIVATE $<TARGET_OBJECTS:tapline_commands>)

add_executable(tapline sim/cli/sc_main.cpp)
target_link_libraries(tapline PRIVATE tapline_sim)

include(cmake/Install.cmake)

if(TAPLINE_PYTHON)
  include(python/Python.cmake)
endif()

if(TAPLINE_TESTS)
  enable_testing()
  include(tests/Tests.cmake)
endif()
