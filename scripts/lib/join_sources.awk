# Prints the sources named as arguments as one, and the source of each line to the file `owners`.
# They are copied, not included, because some warnings are given only in the main file.
# With `isolate`, they are separate programs: each gets a namespace, with its own copy of the
# headers that lie near it, since those declare what it defines.

function put(text) {
  print text
  print source > owners
}

function folder_of(path) {
  sub(/\/[^\/]*$/, "", path)
  return path
}

function exists(path,    line, status) {
  if (path in copied) return 1
  status = (getline line < path)
  close(path)
  return status >= 0
}

function normal(path) {
  while (sub(/\/[^\/.][^\/]*\/\.\.\//, "/", path)) continue
  return path
}

# A header beside the includer, or in the lab's folder; empty for any other.
function own_header(name, includer,    lab) {
  if (name == "" || name ~ /(^|\/)common\//) return ""
  if (exists(normal(folder_of(includer) "/" name))) return normal(folder_of(includer) "/" name)
  if (name ~ /^(labs|solutions)\//) return root "/" name
  lab = folder_of(source)
  lab = root "/labs" substr(lab, length(folder_of(lab)) + 1)
  return exists(lab "/" name) ? lab "/" name : ""
}

function include(line, includer,    parts, header) {
  split(line, parts, "\"")
  header = own_header(parts[2], includer)
  if (header == "") {
    sub(/(\.\.\/)+common\//, "common/", line)
    put("}")
    put(line)
    put("namespace " space " {")
  } else if (!(header in copied)) {
    put("#pragma clang diagnostic push")
    put("#pragma clang diagnostic ignored \"-Wunused-const-variable\"")  # As in any header.
    copy(header)
    put("#pragma clang diagnostic pop")
  }
}

function copy(path,    line, words, in_main) {
  copied[path]
  while ((getline line < path) > 0) {
    if (line ~ /^#define /) {
      split(line, words, /[ (]+/)
      macros[words[2]]
    }
    sub(/^GPULAB_JUDGE\(/, "&" space "_", line)  # Its name has C linkage.
    # In a namespace, main is no longer the function that may end without a return.
    if (isolate && line ~ /^int main\(/) {
      put("#pragma clang diagnostic ignored \"-Wreturn-type\"")
      in_main = 1
    }
    if (isolate && line ~ /^#include /) include(line, path)
    else if (line !~ /^#pragma (once|GCC poison)/) put(line)
    if (in_main && line ~ /^(}|int main.*}$)/) {
      put("#pragma clang diagnostic warning \"-Wreturn-type\"")
      in_main = 0
    }
  }
  close(path)
}

BEGIN {
  for (i = 1; i < ARGC; i++) {
    source = ARGV[i]
    space = "source" i
    split("", copied)
    split("", macros)
    put("#pragma clang diagnostic push")
    if (isolate) put("namespace " space " {")
    copy(source)
    if (isolate) put("}")
    put("#pragma clang diagnostic pop")
    for (name in macros) put("#undef " name)
  }
}
