# Built only on request, from its own instrumented copy of the parser. docs/lara.md says how to run it.
file(GLOB parser CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/lara/*.cpp)
add_executable(lara_fuzzer EXCLUDE_FROM_ALL LaraFuzzer.cpp ${parser}
  ${PROJECT_SOURCE_DIR}/src/base/Diagnostic.cpp ${PROJECT_SOURCE_DIR}/src/base/Spelling.cpp)
target_include_directories(lara_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(lara_fuzzer PRIVATE -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_definitions(lara_fuzzer PRIVATE _GLIBCXX_ASSERTIONS)
target_link_options(lara_fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
target_link_libraries(lara_fuzzer PRIVATE fmt::fmt)
