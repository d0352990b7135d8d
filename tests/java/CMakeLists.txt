foreach(name junit-platform-console-standalone junit-jupiter-api junit-jupiter-params lz4-java snappy-java zstd-jni)
  find_file(CUDEC_JAR_${name} ${name}.jar PATH_SUFFIXES share/java REQUIRED)
  list(APPEND jars ${CUDEC_JAR_${name}})
endforeach()
list(JOIN jars : path)
set(path ${PROJECT_BINARY_DIR}/cudec.jar:${path})

# The benchmark is with them, since it needs the same libraries.
file(GLOB sources CONFIGURE_DEPENDS *.java ${PROJECT_SOURCE_DIR}/bench/java/*.java)
set(jar ${PROJECT_BINARY_DIR}/cudec-tests.jar)
add_custom_command(OUTPUT ${jar} DEPENDS ${sources} cudec_jar ${PROJECT_BINARY_DIR}/cudec.jar
  COMMAND ${CMAKE_COMMAND} -E rm -rf classes
  COMMAND ${Java_JAVAC_EXECUTABLE} -cp ${path} -d classes ${sources}
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${jar} -C classes .)
add_custom_target(cudec_java_tests ALL DEPENDS ${jar})

# Those that need a GPU skip themselves where there is none.
add_test(NAME Java COMMAND ${Java_JAVA_EXECUTABLE} -Xcheck:jni -cp ${jar}:${path}
         org.junit.platform.console.ConsoleLauncher --scan-classpath ${jar} --fail-if-no-tests
         --disable-ansi-colors)
set_tests_properties(Java PROPERTIES TIMEOUT 900 FAIL_REGULAR_EXPRESSION "WARNING.*\tat cudec\\.Native")
