set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Designated initializers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror)
add_link_options(-fuse-ld=lld)

set(WEFT_SANITIZERS "" CACHE STRING "The value of -fsanitize=, if any")
if(WEFT_SANITIZERS)
  add_compile_options(-fsanitize=${WEFT_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WEFT_SANITIZERS})
endif()

# The build tree is laid out like an installation, so weft finds its parts the same way in both.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/weft)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/library ${PROJECT_BINARY_DIR}/share/weft/library SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/report/page ${PROJECT_BINARY_DIR}/share/weft/page SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runtime/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
