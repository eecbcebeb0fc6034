# Adds the sources of some folders to a target, to be compiled as one unit: most of a small file's time goes on the
# headers. A folder includes those below it, but a later call may take one of those into another unit.
function(tapline_add_unit target first_folder)
  string(MAKE_C_IDENTIFIER "${first_folder}" unit)
  foreach(folder IN ITEMS ${first_folder} ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
    list(FILTER sources EXCLUDE REGEX "/sim/cli/sc_main\\.cpp$")
    target_sources(${target} PRIVATE ${sources})
    # Highway includes a kernel file once for each instruction set, so it must stand alone.
    list(FILTER sources EXCLUDE REGEX "_kernels\\.cpp$")
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP "${unit}")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()
