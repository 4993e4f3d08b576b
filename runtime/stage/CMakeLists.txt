# libweft-stage.so brings LLVM into the process, so only programs with staged generators link it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weft_stage SHARED ${sources})
set_target_properties(weft_stage PROPERTIES
  OUTPUT_NAME weft-stage SOVERSION 0 CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(weft_stage PRIVATE .. ../include)
# Its speed is what the quick tier is for, so it is optimized in every build.
target_compile_options(weft_stage PRIVATE -O2)
target_link_libraries(weft_stage PRIVATE weft_llvm ${CMAKE_DL_LIBS})
target_link_options(weft_stage PRIVATE "LINKER:-z,nodelete")
add_dependencies(weft weft_stage)
