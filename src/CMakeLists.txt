# Each layer uses only those above it.
weft_layer(base base fmt::fmt Threads::Threads)
target_include_directories(weft_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
weft_layer(text text weft_base)
weft_layer(tree tree weft_text)
weft_layer(frontend frontend/clang weft_tree weft_clang)
target_compile_definitions(weft_frontend PRIVATE WEFT_CLANG_PROGRAM="${LLVM_TOOLS_BINARY_DIR}/clang")
weft_layer(program program weft_tree)
weft_layer(analysis analysis weft_program weft_isl)
weft_layer(transform transform weft_analysis)
weft_layer(model model weft_transform)
weft_layer(lara lara weft_base)
# A strategy that tries variants itself uses the tuner's searches.
add_library(weft_search STATIC ../runtime/tune/Search.cpp ../runtime/tune/ModelSearch.cpp)
target_include_directories(weft_search PUBLIC ${PROJECT_SOURCE_DIR}/runtime)
weft_layer(script script weft_model weft_lara weft_search PkgConfig::JavaScriptCore)
weft_layer(report report weft_base nlohmann_json::nlohmann_json pugixml::pugixml)
weft_layer(driver driver weft_script weft_frontend weft_report weft_llvm)
# These read what the runtime's tracer writes.
set_source_files_properties(driver/Recording.cpp driver/TraceCollection.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/runtime;${PROJECT_SOURCE_DIR}/runtime/include")
add_subdirectory(overlay)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_executable(weft ${commands})
target_link_libraries(weft PRIVATE weft_driver CLI11::CLI11)
target_compile_definitions(weft PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_options(weft PRIVATE LINKER:--gc-sections)
add_dependencies(weft weft_overlay)
