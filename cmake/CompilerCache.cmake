# The installation test builds a fresh clone. Sharing a cache with this build spares it a second full compile.
set(default_cache ${PROJECT_BINARY_DIR}/ccache)
if(DEFINED ENV{CCACHE_DIR})
  set(default_cache $ENV{CCACHE_DIR})
endif()
set(WEFT_COMPILER_CACHE ${default_cache} CACHE PATH "The folder of ccache, if that is installed")

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # In depend mode a miss costs no extra run of the preprocessor.
  set(CMAKE_CXX_COMPILER_LAUNCHER
    env CCACHE_DIR=${WEFT_COMPILER_CACHE} CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1 ${CCACHE})
endif()
