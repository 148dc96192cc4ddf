# find_package(regtrim) gives the program as regtrim::regtrim, and
#
#   regtrim_add_check(target [NAME test] [BASELINE file] [OPTIONS argument...])
#
# which adds a CTest test that runs `regtrim check` on the target's CUDA sources,
# and a target <test>-update that writes its baseline.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(regtrim_FOUND FALSE)
  set(regtrim_NOT_FOUND_MESSAGE "regtrim needs CMake 3.20 or later")
  return()
endif()
cmake_policy(VERSION 3.20...3.31)

if(NOT TARGET regtrim::regtrim)
  get_filename_component(_regtrim_program "${CMAKE_CURRENT_LIST_DIR}/../../../bin/regtrim" ABSOLUTE)
  add_executable(regtrim::regtrim IMPORTED GLOBAL)
  set_target_properties(regtrim::regtrim PROPERTIES IMPORTED_LOCATION "${_regtrim_program}")
  unset(_regtrim_program)
endif()

# Any target may launch a kernel, so the database has to hold them all.
function(_regtrim_export_commands directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  set_property(TARGET ${targets} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _regtrim_export_commands("${child}")
  endforeach()
endfunction()

# Runs last, so that sources added after regtrim_add_check count too.
function(_regtrim_finish)
  _regtrim_export_commands("${CMAKE_SOURCE_DIR}")
  get_property(targets GLOBAL PROPERTY REGTRIM_CHECKED_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    get_target_property(directory ${target} SOURCE_DIR)
    get_target_property(binary_directory ${target} BINARY_DIR)
    set(found "")
    foreach(source IN LISTS sources)
      if(NOT source MATCHES "\\$<")
        get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${directory}")
        if(NOT EXISTS "${path}")
          get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${binary_directory}")
        endif()
        get_property(language SOURCE "${path}" TARGET_DIRECTORY ${target} PROPERTY LANGUAGE)
        if(language STREQUAL "CUDA" OR (NOT language AND path MATCHES "\\.cu$"))
          list(APPEND found "${path}")
        endif()
      elseif(source MATCHES "\\.cu>+$")
        list(APPEND found "${source}")
      endif()
    endforeach()
    if(NOT found)
      message(FATAL_ERROR "regtrim_add_check: ${target} has no CUDA sources")
    endif()
    set_property(TARGET ${target} PROPERTY REGTRIM_SOURCES ${found})
  endforeach()
endfunction()

function(regtrim_add_check target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "NAME;BASELINE" "OPTIONS")
  if(ARG_UNPARSED_ARGUMENTS OR ARG_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "regtrim_add_check takes a target, then NAME, BASELINE and OPTIONS with values")
  elseif(NOT TARGET ${target})
    message(FATAL_ERROR "regtrim_add_check: there is no target ${target}")
  elseif(NOT CMAKE_GENERATOR MATCHES "^(Ninja|.*Makefiles)$")
    message(FATAL_ERROR "regtrim_add_check needs the Ninja or a Makefile generator")
  endif()
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(aliased)
    set(target ${aliased})
  endif()
  if(NOT ARG_NAME)
    set(ARG_NAME regtrim-${target})
  endif()
  if(NOT ARG_BASELINE)
    set(ARG_BASELINE regtrim-baseline.json)
  endif()
  get_filename_component(baseline "${ARG_BASELINE}" ABSOLUTE)

  get_property(checked GLOBAL PROPERTY REGTRIM_CHECKED_TARGETS)
  if(NOT checked)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _regtrim_finish)
  endif()
  set_property(GLOBAL APPEND PROPERTY REGTRIM_CHECKED_TARGETS ${target})

  get_target_property(directory ${target} SOURCE_DIR)
  set(arguments -p "${CMAKE_BINARY_DIR}" --baseline "${baseline}"
    "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},REGTRIM_SOURCES>>")
  add_test(NAME ${ARG_NAME} COMMAND regtrim::regtrim check ${arguments} ${ARG_OPTIONS}
    WORKING_DIRECTORY "${directory}" COMMAND_EXPAND_LISTS)
  set_tests_properties(${ARG_NAME} PROPERTIES LABELS regtrim)

  # The options that judge make no sense when the baseline is written.
  string(REGEX REPLACE ";--(suggest|fixable|(max-regs|min-blocks|format|output)[;=][^;]*)" ""
    measuring ";${ARG_OPTIONS}")
  add_custom_target(${ARG_NAME}-update
    COMMAND regtrim::regtrim check --update-baseline ${arguments} ${measuring}
    WORKING_DIRECTORY "${directory}" COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
