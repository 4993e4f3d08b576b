find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_custom_target(tests)

# Builds unit/<name> into the test program <name>_test. The other arguments are what it links.
function(weft_unit_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/${name}/*.cpp)
  add_executable(${name}_test EXCLUDE_FROM_ALL ${sources})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(${name}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  # Optimizing test code doubles its build time and gains nothing.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock_main)
  add_dependencies(tests ${name}_test)
  add_test(NAME unit/${name} COMMAND ${name}_test WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(weft_test_support STATIC EXCLUDE_FROM_ALL ${support})
target_include_directories(weft_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(weft_test_support PRIVATE -O0)
target_link_libraries(weft_test_support PUBLIC weft_frontend weft_program)

weft_unit_test(base weft_base)
weft_unit_test(lara weft_lara)
add_subdirectory(fuzz)
weft_unit_test(text weft_text)
weft_unit_test(tune weft_runtime_objects)
add_subdirectory(races)
add_executable(job_simulation EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/mpi/simulation.cpp)
set_target_properties(job_simulation PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(job_simulation PRIVATE weft_runtime_objects)
add_dependencies(tests job_simulation)
weft_unit_test(frontend weft_test_support)
weft_unit_test(program weft_test_support)

# Each folder of commands/ is a lit suite of whole commands.
find_file(LIT lit.py PATHS ${LLVM_INSTALL_PREFIX}/build/utils/lit NO_DEFAULT_PATH REQUIRED)
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} commands/*)
foreach(suite ${suites})
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${suite} AND NOT suite MATCHES "Inputs|__pycache__")
    add_test(NAME ${suite}
      COMMAND Python3::Interpreter ${LIT} -sv -j1 -Dbuild=${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${suite})
  endif()
endforeach()

# It clones what is committed, and sanitizers would add nothing to what it shows.
if(EXISTS ${PROJECT_SOURCE_DIR}/.git AND NOT WEFT_SANITIZERS)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/from-clone ${PROJECT_SOURCE_DIR}
    -DCMAKE_CXX_FLAGS_RELEASE=-O0)
endif()
