# The client is a part of libweft. The generator is a program of its own, and the only one that loads LLVM.
target_sources(weft_runtime_objects PRIVATE Request.cpp)

find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_library(LLD_ELF_ARCHIVE lldELF PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH REQUIRED)
find_library(LLD_COMMON_ARCHIVE lldCommon PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS generator/*.cpp)
add_executable(weft_jit ${sources} Request.cpp ../tune/CacheFolder.cpp)
set_target_properties(weft_jit PROPERTIES
  OUTPUT_NAME weft-jit RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/weft)
target_include_directories(weft_jit PRIVATE ..)
target_link_libraries(weft_jit PRIVATE
  ${LLD_ELF_ARCHIVE} ${LLD_COMMON_ARCHIVE} weft_llvm ZLIB::ZLIB ${ZSTD_LIBRARY} ${XXHASH_ARCHIVE})
add_dependencies(weft weft_jit)
