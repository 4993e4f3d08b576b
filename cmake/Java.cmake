# The parts for Java programs are built where there are a JDK, 17 or later, ASM and Jar Jar Links. Then WEFT_JAVA is true.
option(WEFT_WITH_JAVA "Build the parts for Java programs if there is a JDK" ON)

# A glob, unlike find_program, makes the next build notice a JDK that was installed since.
string(REPLACE ":" "/javac;" candidates "$ENV{JAVA_HOME}/bin:$ENV{PATH}/javac")
file(GLOB compilers CONFIGURE_DEPENDS /usr/bin/javac)
set(WEFT_JAVA OFF)
foreach(candidate ${candidates} ${compilers})
  if(WEFT_WITH_JAVA AND NOT WEFT_JAVA AND EXISTS ${candidate})
    execute_process(COMMAND ${candidate} --release 17 --version RESULT_VARIABLE failed OUTPUT_VARIABLE version ERROR_QUIET)
    if(NOT failed AND version MATCHES "javac ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 17)
      file(REAL_PATH ${candidate} WEFT_JAVAC)
      cmake_path(GET WEFT_JAVAC PARENT_PATH WEFT_JAVA_HOME)
      cmake_path(GET WEFT_JAVA_HOME PARENT_PATH WEFT_JAVA_HOME)
      set(WEFT_JAVA ON)
    endif()
  endif()
endforeach()
set(WEFT_JAVA_LIBRARIES /usr/share/java CACHE PATH "The folder of asm.jar and jarjar.jar")
file(GLOB asm CONFIGURE_DEPENDS ${WEFT_JAVA_LIBRARIES}/asm.jar)
file(GLOB jarjar CONFIGURE_DEPENDS ${WEFT_JAVA_LIBRARIES}/jarjar.jar)
if(NOT (WEFT_JAVA AND asm AND jarjar))
  set(WEFT_JAVA OFF)
  message(STATUS "weft will weave only C and C++: 'make java' installs a JDK, ASM and Jar Jar Links")
  return()
endif()

set(WEFT_JAR_FOLDER ${PROJECT_BINARY_DIR}/share/weft/java)
set(WEFT_JAVAC_FLAGS --release 17 -encoding UTF-8 -Xlint:all -Werror -proc:none -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC)
# Compiles all of the project's Java, and nothing else.
add_custom_target(weft_java_lint)

# Makes the target NAME-compiled, which compiles the sources below SOURCES_DIR into the folder NAME-classes.
function(weft_classes name)
  cmake_parse_arguments(PARSE_ARGV 1 JAR "" "SOURCES_DIR" "CLASSPATH")
  cmake_path(ABSOLUTE_PATH JAR_SOURCES_DIR)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${JAR_SOURCES_DIR}/*.java)
  set(classes ${CMAKE_CURRENT_BINARY_DIR}/${name}-classes)
  string(JOIN ":" classpath ${classes} ${JAR_CLASSPATH})
  add_custom_command(OUTPUT ${classes}.stamp
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${classes}
    # The first use of the usual string concatenation takes a JVM tens of milliseconds.
    COMMAND ${WEFT_JAVAC} ${WEFT_JAVAC_FLAGS} -XDstringConcat=inline -cp ${classpath} -d ${classes} ${sources}
    COMMAND ${CMAKE_COMMAND} -E touch ${classes}.stamp
    DEPENDS ${sources} COMMENT "Compiling ${name}" VERBATIM)
  add_custom_target(${name}-compiled DEPENDS ${classes}.stamp)
  add_dependencies(weft_java_lint ${name}-compiled)
endfunction()

# Makes the target NAME, which builds share/weft/java/NAME.jar from the sources below SOURCES_DIR.
# RESOURCES go to the jar's root. CLASSPATH names jars to compile against, DEPENDS targets or files.
function(weft_jar name)
  cmake_parse_arguments(PARSE_ARGV 1 JAR "" "SOURCES_DIR;MANIFEST" "RESOURCES;CLASSPATH;DEPENDS")
  weft_classes(${name} SOURCES_DIR ${JAR_SOURCES_DIR} CLASSPATH ${JAR_CLASSPATH})
  set(classes ${CMAKE_CURRENT_BINARY_DIR}/${name}-classes)
  set(jar ${WEFT_JAR_FOLDER}/${name}.jar)
  set(contents -C ${classes} .)
  foreach(resource ${JAR_RESOURCES})
    list(APPEND contents -C $<PATH:GET_PARENT_PATH,${resource}> $<PATH:GET_FILENAME,${resource}>)
  endforeach()
  if(JAR_MANIFEST)
    cmake_path(ABSOLUTE_PATH JAR_MANIFEST)
    list(PREPEND contents --manifest ${JAR_MANIFEST})
  endif()
  add_custom_command(OUTPUT ${jar}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${WEFT_JAR_FOLDER}
    COMMAND ${WEFT_JAVA_HOME}/bin/jar --create --file ${jar} ${contents}
    DEPENDS ${name}-compiled ${classes}.stamp ${JAR_RESOURCES} ${JAR_MANIFEST} ${JAR_DEPENDS}
    COMMENT "Packing ${name}.jar" VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${jar})
endfunction()
