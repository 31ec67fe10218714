# The out-of-tree MLIR entry. Go does the compiling, against the MLIR found here.
cmake_minimum_required(VERSION 3.20)
project(Graphfold LANGUAGES C CXX)

include(GNUInstallDirs)
include(cmake/PinnedLLVM.cmake)
find_program(GO_EXECUTABLE go REQUIRED)

# Each target always runs, since go build knows best what is stale.
# Further arguments go to go build.
function(add_go_target name package output)
  add_custom_target(${name} ALL
    COMMAND "${CMAKE_COMMAND}" -E env "GF_LLVM_PREFIX=${LLVM_INSTALL_PREFIX}" CGO_ENABLED=1
      bash -c ". llvmbuild/env.sh && exec \"$@\"" bash
      "${GO_EXECUTABLE}" build ${ARGN} -o "${PROJECT_BINARY_DIR}/${output}" ./cmd/${package}
    BYPRODUCTS "${PROJECT_BINARY_DIR}/${output}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Building ${output}"
    USES_TERMINAL VERBATIM)
endfunction()

add_go_target(gf gf bin/gf)
add_go_target(gf-opt gf-opt bin/gf-opt)
add_go_target(GraphfoldPlugin plugin lib/GraphfoldPlugin.so -buildmode=c-shared)
add_go_target(GraphfoldRuntime libgraphfold_rt lib/libgraphfold_rt.a -buildmode=c-archive)

install(PROGRAMS "${PROJECT_BINARY_DIR}/bin/gf" "${PROJECT_BINARY_DIR}/bin/gf-opt" TYPE BIN)
install(PROGRAMS "${PROJECT_BINARY_DIR}/lib/GraphfoldPlugin.so" TYPE LIB)
# gf looks for it in ../lib, whatever the system calls its folder of libraries.
install(FILES "${PROJECT_BINARY_DIR}/lib/libgraphfold_rt.a" DESTINATION lib)
install(FILES LICENSE TYPE DOC)

find_program(LLVM_EXTERNAL_LIT NAMES lit llvm-lit HINTS "${LLVM_TOOLS_BINARY_DIR}" NAMES_PER_DIR)
add_custom_target(check-graphfold
  COMMAND "${LLVM_EXTERNAL_LIT}" --succinct --verbose
    --param "build=${PROJECT_BINARY_DIR}" --param "llvm_tools=${LLVM_TOOLS_BINARY_DIR}"
    "${PROJECT_SOURCE_DIR}/test/lit"
  COMMENT "Running the lit tests"
  USES_TERMINAL VERBATIM)
add_dependencies(check-graphfold gf gf-opt GraphfoldPlugin GraphfoldRuntime)
