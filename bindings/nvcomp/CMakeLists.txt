# nvCOMP's interface, in three forms. They have a folder of their own, so that none shadows nvCOMP.
cudec_add_part(cudec_nvcomp_calls OBJECT calls.cu)
target_link_libraries(cudec_nvcomp_calls PRIVATE cudec::cudec)
cudec_add_part(cudec_nvcomp_5 OBJECT version_5.cpp)
target_link_libraries(cudec_nvcomp_5 PRIVATE cudec::cudec)
target_include_directories(cudec_nvcomp_5 SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
if(NOT CUDEC_BUILD_C_API AND NOT CUDEC_BUILD_PYTHON)
  return()
endif()

set(folder cudec-nvcomp)
set(objects $<TARGET_OBJECTS:cudec_nvcomp_calls> $<TARGET_OBJECTS:cudec_nvcomp_5>)
foreach(form replacing preloaded)
  add_library(cudec_nvcomp_${form} SHARED ${objects})
  target_link_libraries(cudec_nvcomp_${form} PRIVATE cudec::c)
  target_link_options(cudec_nvcomp_${form} PRIVATE
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${form}.map)
  set_target_properties(cudec_nvcomp_${form} PROPERTIES INSTALL_RPATH $ORIGIN/..
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endforeach()
# Each is one file with no links, as a wheel needs.
set_target_properties(cudec_nvcomp_replacing PROPERTIES OUTPUT_NAME nvcomp SUFFIX .so.5)
set_target_properties(cudec_nvcomp_preloaded PROPERTIES OUTPUT_NAME cudec_nvcomp)

if(SKBUILD)
  install(TARGETS cudec_nvcomp_replacing cudec_nvcomp_preloaded DESTINATION cudec/lib/${folder} COMPONENT python)
elseif(CUDEC_BUILD_C_API)
  add_library(cudec_nvcomp_static STATIC ${objects} $<TARGET_OBJECTS:cudec_c_objects>
                                         $<TARGET_OBJECTS:cudec_kernels>)
  set_target_properties(cudec_nvcomp_static PROPERTIES OUTPUT_NAME nvcomp_static
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  install(TARGETS cudec_nvcomp_replacing cudec_nvcomp_preloaded cudec_nvcomp_static
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/${folder})
endif()
