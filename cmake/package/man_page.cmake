# Writes `page`.gz from sbcformer.1.in and the --help of `command`, so that the options are listed
# in one place.
function(read_help variable)
  execute_process(COMMAND ${command} ${ARGN} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${help}" PARENT_SCOPE)
endfunction()

read_help(overview)
string(REGEX MATCHALL "\n  [a-z]+" names "${overview}")
list(TRANSFORM names STRIP)
set(subcommands "")
foreach(name IN LISTS names)
  read_help(text ${name})
  string(REPLACE "\\" "\\e" text "${text}")
  string(REGEX REPLACE "^([^\n]*)\nUsage: ([^\n]*)" ".SS \\2\n\\1." text "${text}")
  string(REGEX REPLACE "\n(\nPositionals:|\nOptions:|  -h,--help[^\n]*)" "" text "${text}")
  # An entry is a name, perhaps a value, and then a description, which may start on the next line.
  string(REGEX REPLACE "\n  ([^ \n]+)(( [^ \n]+)*)[ \n] +" "\n.TP\n\\\\fB\\1\\\\fR\\2\n\\\\&"
    text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(STRIP "${text}" text)
  string(APPEND subcommands "\n${text}")
endforeach()

configure_file("${CMAKE_CURRENT_LIST_DIR}/sbcformer.1.in" "${page}" @ONLY)
execute_process(COMMAND gzip -9 --no-name --force "${page}" COMMAND_ERROR_IS_FATAL ANY)
