foreach(part archives chains decoding encoding files flags huge padding permissions vectors)
  set(command ${CMAKE_CURRENT_SOURCE_DIR}/run-tests $<TARGET_FILE:cudec_tool>)
  add_test(NAME "the tool: ${part}" COMMAND ${command} host ${part})
  add_test(NAME "GPU: the tool: ${part}" COMMAND ${command} gpu ${part})
  set_tests_properties("the tool: ${part}" "GPU: the tool: ${part}"
                       PROPERTIES ${properties} SKIP_RETURN_CODE ${skipped})
  set_tests_properties("GPU: the tool: ${part}" PROPERTIES LABELS gpu)
endforeach()
