find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
pkg_check_modules(JavaScriptCore REQUIRED IMPORTED_TARGET javascriptcoregtk-4.1)

# LLVM's package file accepts only a version with its minor part.
find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
add_library(weft_llvm INTERFACE)
target_include_directories(weft_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(weft_llvm INTERFACE LLVM)

find_library(CLANG_CPP_LIBRARY clang-cpp PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH REQUIRED)
add_library(weft_clang INTERFACE)
target_link_libraries(weft_clang INTERFACE ${CLANG_CPP_LIBRARY} weft_llvm)

# libLLVM exports its own copy of isl, so ours is linked statically, first, and kept private.
add_library(weft_isl INTERFACE)
target_link_options(weft_isl INTERFACE
  "LINKER:--whole-archive,-l:libisl.a,--no-whole-archive,--exclude-libs,libisl.a")
target_link_libraries(weft_isl INTERFACE gmp)
