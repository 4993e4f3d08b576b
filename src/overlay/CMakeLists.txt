# Loaded into the user's compiler, so it brings neither a C++ library nor a sanitizer with it.
add_library(weft_overlay MODULE Preload.cpp)
set_target_properties(weft_overlay PROPERTIES
  OUTPUT_NAME weft-overlay LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/weft)
target_compile_options(weft_overlay PRIVATE -fno-exceptions -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(weft_overlay PRIVATE -nostdlib++ -fno-sanitize=all LINKER:--as-needed,--no-undefined)
