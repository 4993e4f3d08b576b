# The tuner under ThreadSanitizer, whatever the rest is built with. One unit compiles far quicker than many.
if(WEFT_SANITIZERS MATCHES "address")
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/tune/*.cpp ${PROJECT_SOURCE_DIR}/runtime/mpi/*.cpp
  ${PROJECT_SOURCE_DIR}/runtime/trial/*.cpp
  ${PROJECT_SOURCE_DIR}/runtime/memo/*.cpp ${PROJECT_SOURCE_DIR}/runtime/trace/*.cpp)
add_executable(tuner_races EXCLUDE_FROM_ALL TunerRaces.cpp ${sources})
set_target_properties(tuner_races PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(tuner_races PRIVATE ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_options(tuner_races PRIVATE -O0 -g1 -fsanitize=thread)
target_link_options(tuner_races PRIVATE -fsanitize=thread)
target_link_libraries(tuner_races PRIVATE nlohmann_json::nlohmann_json ${XXHASH_ARCHIVE} Threads::Threads)
add_dependencies(tests tuner_races)

# ThreadSanitizer can't map its memory under some kernels' address randomization.
add_test(NAME races COMMAND setarch -R $<TARGET_FILE:tuner_races>)
set_tests_properties(races PROPERTIES
  ENVIRONMENT "WEFT_CACHE=cache;WEFT_REPORT=report.json;TSAN_OPTIONS=halt_on_error=1")
