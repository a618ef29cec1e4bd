# Text that Doxygen must show as it is, though it takes many signs for commands.

function escaped(text,    out, i, c) {
  for (i = 1; i <= length(text); i++) {
    c = substr(text, i, 1)
    if (index("\\@&$#<>%\"", c)) c = "\\" c
    else if (c == ":" && substr(text, i + 1, 1) == ":") c = "\\:"
    else if (c == "-" && substr(text, i + 1, 1) == "-") {
      c = substr(text, i + 2, 1) == "-" ? "\\---" : "\\--"
      i += length(c) - 2
    }
    out = out c
  }
  return out
}

# Within code, Markdown's own signs are plain too.
function as_code(text) {
  text = escaped(text)
  gsub(/\\\\\|/, "|", text)
  gsub(/\|/, "\\|", text)
  gsub(/[*_[]/, "\\\\&", text)
  return "<code>" text "</code>"
}

function with_code_spans(text,    out) {
  while (match(text, /`[^`]+`/)) {
    out = out escaped(substr(text, 1, RSTART - 1)) as_code(substr(text, RSTART + 1, RLENGTH - 2))
    text = substr(text, RSTART + RLENGTH)
  }
  return out escaped(text)
}
