# cudec.jar, which holds one native library with all the kernels.
find_package(Java 17 REQUIRED COMPONENTS Development)
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
# FindJNI would want AWT, which a headless JDK lacks.
find_path(CUDEC_JNI_INCLUDE jni.h HINTS ${javac}/../../include NO_CMAKE_SYSTEM_PATH REQUIRED)

set(content ${CMAKE_CURRENT_BINARY_DIR}/content)
add_library(cudec_jni MODULE native/codecs.cpp native/jni.cpp native/memory.cpp native/nvcomp.cpp
                             native/protobuf.cpp)
target_include_directories(cudec_jni SYSTEM PRIVATE ${CUDEC_JNI_INCLUDE} ${CUDEC_JNI_INCLUDE}/linux
                                                    ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(cudec_jni PRIVATE cudec_c_objects cudec_nvcomp_calls)
target_link_options(cudec_jni PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map
                                      $<$<CONFIG:Release>:LINKER:--discard-all>)
# As the property os.arch names it.
string(REPLACE x86_64 amd64 architecture ${CMAKE_SYSTEM_PROCESSOR})
set_target_properties(cudec_jni PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${content}/cudec/linux-${architecture})

set(jar ${PROJECT_BINARY_DIR}/cudec.jar)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
file(GLOB sources CONFIGURE_DEPENDS src/cudec/*.java)
configure_file(pom.xml ${content}/META-INF/maven/cudec/cudec/pom.xml COPYONLY)
configure_file(${PROJECT_SOURCE_DIR}/LICENSE ${content}/META-INF/LICENSE COPYONLY)
add_custom_command(OUTPUT ${jar} DEPENDS ${sources} cudec_jni pom.xml
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
  COMMAND ${Java_JAVAC_EXECUTABLE} --release 17 -d ${classes} ${sources}
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${jar} -C ${classes} . -C ${content} .)
add_custom_target(cudec_jar ALL DEPENDS ${jar})
install(FILES ${jar} DESTINATION ${CMAKE_INSTALL_DATADIR}/java)
