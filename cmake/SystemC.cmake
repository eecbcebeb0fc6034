# Defines tapline::systemc. Set SYSTEMC_HOME or CMAKE_PREFIX_PATH for a SystemC that is not in a standard place.
if(TARGET tapline::systemc)
  return()
endif()

find_path(SYSTEMC_INCLUDE_DIR systemc.h HINTS ENV SYSTEMC_HOME PATH_SUFFIXES include REQUIRED)
find_library(SYSTEMC_LIBRARY systemc HINTS ENV SYSTEMC_HOME PATH_SUFFIXES lib lib64 lib-linux64 lib-linuxaarch64 REQUIRED)
add_library(tapline::systemc UNKNOWN IMPORTED)
set_target_properties(tapline::systemc PROPERTIES IMPORTED_LOCATION "${SYSTEMC_LIBRARY}"
                                                  INTERFACE_INCLUDE_DIRECTORIES "${SYSTEMC_INCLUDE_DIR}")

# SystemC links only with code that names the C++ standard it was built as, which one of its symbols spells out.
file(STRINGS "${SYSTEMC_LIBRARY}" tapline_systemc_symbol REGEX "sc_api_version_[0-9_]+cxx[0-9]+L" LIMIT_COUNT 1)
if(NOT tapline_systemc_symbol MATCHES "cxx([0-9]+)L")
  message(FATAL_ERROR "${SYSTEMC_LIBRARY} does not say which C++ standard it has; tapline needs SystemC 2.3.4 or later")
endif()
target_compile_definitions(tapline::systemc INTERFACE SC_CPLUSPLUS=${CMAKE_MATCH_1}L)
if(CMAKE_MATCH_1 GREATER 202002)
  target_compile_features(tapline::systemc INTERFACE cxx_std_23)
endif()
