# Doxygen's view of a header: its opening comment describes the file, and every comment is text.
FNR == 1 && /^\/\// { print "/// @file" }
match($0, /^ *\/\/\/? |\/\/\/< /) {
  marker = substr($0, 1, RSTART + RLENGTH - 1)
  text = substr($0, RSTART + RLENGTH)
  sub(/^\/\/ /, "/// ", marker)
  $0 = marker with_code_spans(text)
}
{ print }
