# The runtime uses nothing of src/.
find_library(XXHASH_ARCHIVE libxxhash.a REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS tune/*.cpp mpi/*.cpp trial/*.cpp memo/*.cpp trace/*.cpp jit/client/*.cpp opencl/*.cpp)
add_library(weft_runtime_objects OBJECT ${sources})
set_target_properties(weft_runtime_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(weft_runtime_objects PUBLIC include ${CMAKE_CURRENT_SOURCE_DIR})
# It runs inside the programs that it times, so it is optimized in every build.
target_compile_options(weft_runtime_objects PRIVATE -O2 -ffunction-sections -fdata-sections)
target_link_libraries(weft_runtime_objects PUBLIC nlohmann_json::nlohmann_json ${XXHASH_ARCHIVE} Threads::Threads)

# libweft.so is never unloaded, since its threads and exit handlers outlive a plugin that uses it. Its C++
# library is its own: a C program doesn't load one, and a C++ program's operator new never sees weft.
add_library(weft_runtime SHARED)
set_target_properties(weft_runtime PROPERTIES OUTPUT_NAME weft SOVERSION 0)
target_include_directories(weft_runtime PUBLIC include)
target_link_libraries(weft_runtime PRIVATE weft_runtime_objects)
target_link_options(weft_runtime PRIVATE
  "LINKER:-z,nodelete,-z,now,--gc-sections,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
if(NOT WEFT_SANITIZERS)
  target_link_options(weft_runtime PRIVATE -static-libstdc++ "LINKER:--no-undefined")
endif()
add_dependencies(weft weft_runtime)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/jit/CMakeLists.txt)
  add_subdirectory(jit)
endif()
add_subdirectory(stage)
if(WEFT_JAVA AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/java/CMakeLists.txt)
  add_subdirectory(java)
endif()
