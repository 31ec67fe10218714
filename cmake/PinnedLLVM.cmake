# Finds MLIR, and checks it against llvmbuild/pin.env.

file(STRINGS "${PROJECT_SOURCE_DIR}/llvmbuild/pin.env" pin_lines REGEX "^[A-Z_]+=")
foreach(line IN LISTS pin_lines)
  string(REGEX MATCH "^([A-Z_]+)=\"?([^\"]*)" _ "${line}")
  set(PIN_${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
endforeach()

set(advice "run `apt-get install ${PIN_LLVM_DEBIAN_PACKAGES}`, or pass -DMLIR_DIR=PREFIX/lib/cmake/mlir")
find_package(MLIR CONFIG QUIET HINTS ENV GF_LLVM_PREFIX HINTS "${PIN_LLVM_DEBIAN_PREFIX}")
if(NOT MLIR_FOUND)
  message(FATAL_ERROR "LLVM and MLIR ${PIN_LLVM_VERSION} are needed, but were not found: ${advice}")
endif()
if(NOT "${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}" STREQUAL PIN_LLVM_VERSION)
  message(FATAL_ERROR
    "LLVM and MLIR ${PIN_LLVM_VERSION} are needed, but ${MLIR_DIR} has ${LLVM_PACKAGE_VERSION}: ${advice}")
endif()
message(STATUS "Using MLIR ${LLVM_PACKAGE_VERSION} in ${LLVM_INSTALL_PREFIX}")
