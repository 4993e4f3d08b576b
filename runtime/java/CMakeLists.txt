# weft-runtime.jar: the classes that woven Java uses, with libweft inside it as a JNI library.
find_file(ASM_JAR asm.jar PATHS ${WEFT_JAVA_LIBRARIES} REQUIRED)
find_file(ASM_TREE_JAR asm-tree.jar PATHS ${WEFT_JAVA_LIBRARIES} REQUIRED)
find_file(ASM_ANALYSIS_JAR asm-analysis.jar PATHS ${WEFT_JAVA_LIBRARIES} REQUIRED)
find_file(ASM_COMMONS_JAR asm-commons.jar PATHS ${WEFT_JAVA_LIBRARIES} REQUIRED)
find_file(ASM_LICENSE libasm-java/copyright PATHS /usr/share/doc REQUIRED)
find_file(JARJAR_JAR jarjar.jar PATHS ${WEFT_JAVA_LIBRARIES} REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
add_library(weft_jni MODULE ${sources})
set_target_properties(weft_jni PROPERTIES OUTPUT_NAME weft-java CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/library/weft)
target_include_directories(weft_jni SYSTEM PRIVATE ${WEFT_JAVA_HOME}/include ${WEFT_JAVA_HOME}/include/linux)
target_compile_options(weft_jni PRIVATE -O2)
target_link_libraries(weft_jni PRIVATE weft_runtime_objects)
# Each program unpacks it, so it is stripped.
target_link_options(weft_jni PRIVATE
  "LINKER:-s,-z,nodelete,-z,now,--gc-sections,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map")
if(NOT WEFT_SANITIZERS)
  target_link_options(weft_jni PRIVATE -static-libstdc++ "LINKER:--no-undefined")
endif()

# ASM moves into weft's own package, so that it can't clash with the program's.
set(joined ${CMAKE_CURRENT_BINARY_DIR}/joined)
set(jar ${WEFT_JAR_FOLDER}/weft-runtime.jar)
weft_classes(weft-runtime SOURCES_DIR src CLASSPATH ${ASM_JAR} ${ASM_TREE_JAR} ${ASM_ANALYSIS_JAR})
add_custom_command(OUTPUT ${jar}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${joined}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${WEFT_JAR_FOLDER}
  COMMAND ${CMAKE_COMMAND} -E copy_directory weft-runtime-classes library ${joined}
  COMMAND ${CMAKE_COMMAND} -E copy ${ASM_LICENSE} ${joined}/weft/asm/copyright
  COMMAND ${CMAKE_COMMAND} -E chdir ${joined} ${CMAKE_COMMAND} -E tar xf ${ASM_JAR} org
  COMMAND ${CMAKE_COMMAND} -E chdir ${joined} ${CMAKE_COMMAND} -E tar xf ${ASM_TREE_JAR} org
  COMMAND ${CMAKE_COMMAND} -E chdir ${joined} ${CMAKE_COMMAND} -E tar xf ${ASM_ANALYSIS_JAR} org
  COMMAND ${CMAKE_COMMAND} -E chdir ${joined} ${CMAKE_COMMAND} -E tar cf ${joined}.jar --format=zip org weft
  COMMAND ${WEFT_JAVA_HOME}/bin/java -XX:TieredStopAtLevel=1 -cp ${JARJAR_JAR}:${ASM_JAR}:${ASM_COMMONS_JAR}
    com.tonicsystems.jarjar.Main process ${CMAKE_CURRENT_SOURCE_DIR}/relocation.rules ${joined}.jar ${jar}
  DEPENDS weft_jni weft-runtime-compiled ${CMAKE_CURRENT_BINARY_DIR}/weft-runtime-classes.stamp relocation.rules
  COMMENT "Packing weft-runtime.jar" VERBATIM)
add_custom_target(weft-runtime ALL DEPENDS ${jar})
