# `cmake --install` and `cpack`: the program, the manual, and the library for users' own modules.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/tapline")
set_target_properties(tapline_modules PROPERTIES EXPORT_NAME modules)
set_target_properties(tapline_topologies PROPERTIES EXPORT_NAME topologies)
set_target_properties(tapline_sim PROPERTIES EXPORT_NAME tapline)
# A user's kind must not depend on the CPU either.
target_compile_options(tapline_modules INTERFACE $<INSTALL_INTERFACE:-ffp-contract=off>)

install(TARGETS tapline)
install(TARGETS tapline_modules tapline_topologies tapline_sim EXPORT tapline)
install(EXPORT tapline NAMESPACE tapline:: FILE taplineTargets.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(taplineConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/taplineConfig.cmake cmake/Embed.cmake cmake/SystemC.cmake cmake/resources.cpp.in
              "${PROJECT_BINARY_DIR}/taplineConfigVersion.cmake"
        DESTINATION "${package_folder}")
install(DIRECTORY modules topologies sim DESTINATION include/tapline
        FILES_MATCHING PATTERN "*.hpp" PATTERN assets EXCLUDE PATTERN library EXCLUDE)

install(DIRECTORY configs docs examples TYPE DOC OPTIONAL PATTERN build EXCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tapline project")
set(CPACK_PACKAGE_DESCRIPTION "Delay lines, associative networks and comparators, described in YAML and
simulated cycle by cycle in SystemC. Includes the library for users' own modules.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
string(REGEX MATCH "^[0-9]+" avformat_major "${avformat_VERSION}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "graphviz, libsndfile1, libavformat${avformat_major}")
# Only building against the library needs these: what taplineConfig.cmake looks for.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS
       g++ cmake make pkg-config libsystemc-dev libfmt-dev libyaml-cpp-dev libhwy-dev libxxhash-dev
       libboost-filesystem-dev libfreetype-dev libpng-dev libcsv-dev libdivsufsort-dev
       libisal-dev libcbor-dev libutf8proc-dev)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ffmpeg, gtkwave, verilator, yosys, slurm-client")
include(CPack)
