cmake_minimum_required(VERSION 3.25)
project(weft VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Makes an unedited program tune itself while it runs")

option(WEFT_TESTS "Configure the tests and benchmarks" ON)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)
include(cmake/Java.cmake)

add_subdirectory(src)
add_subdirectory(runtime)
include(cmake/Install.cmake)
if(WEFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
