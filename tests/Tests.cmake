find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_library(TAPLINE_RAPIDCHECK rapidcheck REQUIRED)
include(GoogleTest)

add_executable(tapline_tests)
file(GLOB test_folders RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS tests/*/*.cpp)
list(TRANSFORM test_folders REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES test_folders)
list(REMOVE_ITEM test_folders tests/fuzz)
foreach(folder IN LISTS test_folders)
  tapline_add_unit(tapline_tests ${folder})
endforeach()
# Larger units build and lint faster.
tapline_add_unit(tapline_tests tests/aligner tests/detector tests/docs tests/frames tests/freeing)
tapline_add_unit(tapline_tests tests/cost tests/exact tests/inspect)
tapline_add_unit(tapline_tests tests/listening tests/memory tests/modules tests/tlm)
tapline_add_unit(tapline_tests tests/netlist tests/networks tests/session)
tapline_add_unit(tapline_tests tests/output tests/patterns tests/support)
tapline_add_unit(tapline_tests tests/package tests/tally)
tapline_add_unit(tapline_tests tests/recordings tests/rtl)
tapline_add_unit(tapline_tests tests/script tests/sweep)
# Tests spend their time in the libraries and the program; optimising them only slows the build.
target_compile_options(tapline_tests PRIVATE -O0)
target_link_libraries(tapline_tests PRIVATE tapline_sim GTest::gmock nlohmann_json::nlohmann_json hwy::hwy
                                            ZLIB::ZLIB PNG::PNG ${TAPLINE_RAPIDCHECK})
set_source_files_properties(tests/support/paths.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS
  "TAPLINE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";TAPLINE_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")
add_dependencies(tapline_tests tapline)
# Each test gets a process, since some use the default SystemC kernel, which cannot be restarted.
gtest_discover_tests(tapline_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                     PROPERTIES TIMEOUT 600)

# These are built by their own means, and named here only so that lint sees them.
file(GLOB linted_only CONFIGURE_DEPENDS examples/*/*.cpp tests/fuzz/*.cpp bench/*.cpp)
add_library(tapline_linted_only OBJECT EXCLUDE_FROM_ALL ${linted_only})
target_link_libraries(tapline_linted_only PRIVATE tapline_sim)
set_source_files_properties(bench/plain_scan.cpp bench/pruned_dtw.cpp PROPERTIES COMPILE_OPTIONS -march=native)
set_target_properties(tapline_linted_only PROPERTIES UNITY_BUILD OFF)
