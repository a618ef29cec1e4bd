# Copies the C++ entries of CMake's compile_commands.json, with one for each source of a unity file in
# place of that file's own. Writes "SOURCE<tab>GROUP" lines to the file `targets`. A group is a target,
# or all the tests that are compiled alike.

function emit(source) {
  printf "%s{\n%s\n%s -c \\\"%s\\\"\",\n  \"file\": \"%s\"\n}", (entries++ ? ",\n" : ""), directory,
         command, source, source
  print source "\t" (source ~ /\/tests\// ? flags : target) > targets
}

function last_quoted(line, parts) { return parts[split(line, parts, "\"") - 1] }

BEGIN { print "["; printf "" > targets }
$1 == "\"directory\":" { directory = $0 }
$1 == "\"command\":" {
  match($0, /[^ \/]+\.dir\//)
  target = substr($0, RSTART, RLENGTH)
  match($0, /.*\.o(\\")? -c /)
  command = substr($0, 1, RLENGTH - length(" -c "))
  flags = command
  gsub(/ -O[0-9]| -Wno-[a-z-]+| -o .*/, "", flags)
}
$1 == "\"file\":" {
  file = last_quoted($0)
  if (file ~ /\.cu$/) next
  if (file !~ /\/Unity\/unity_[^\/]*$/) emit(file)
  else while ((getline line < file) > 0) if (line ~ /^#include/) emit(last_quoted(line))
}
END { print "\n]" }
