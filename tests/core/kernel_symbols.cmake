# The linker keeps one copy of an inline function. So a kernel's object must define none that
# another instruction set could share, or an old processor might be given the wide one.
execute_process(COMMAND ${NM} --defined-only --extern-only ${OBJECT} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] [^\n]+" functions "${symbols}")
if(NOT functions)
  message(FATAL_ERROR "${OBJECT} has no function")
endif()
list(FILTER functions EXCLUDE REGEX "avx(512)?_registers|__clang_call_terminate")
if(functions)
  message(FATAL_ERROR "These are not inlined: ${functions}")
endif()
