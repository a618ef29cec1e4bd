# Joins the four files that `record` makes. Each kernel is launched once and prints one checksum,
# so checksums and ncu's rows come in the same order.

FILENAME == "metrics" { key[++metrics] = $1; metric[metrics] = $2; next }
FILENAME == "checksums" && $1 == "#" { library = $2; argument = $3; next }
FILENAME == "checksums" {
  kernel[++kernels] = $1
  checksum[kernels] = $2
  program[kernels] = substr(library, 3, length(library) - 5)
  scale[kernels] = argument
  next
}

/^"/ {
  cells = split(substr($0, 2, length($0) - 2), cell, "\",\"")
  if (cell[1] == "") next
  if (cell[1] == "ID") {
    for (c = 1; c <= cells; c++) heading[c] = cell[c]
    next
  }
  row = ++rows[FILENAME]
  for (c = 1; c <= cells; c++) {
    gsub(",", "", cell[c])
    value[FILENAME, row, heading[c]] = cell[c]
  }
}

function microseconds(row) { return value["times", row, "gpu__time_duration.sum"] / 1000 }

function median(a, b, c) { return (a - b) * (a - c) <= 0 ? a : (b - a) * (b - c) <= 0 ? b : c }

END {
  for (k = 1; k <= kernels; k++) {
    if (index(value["counts", k, "Kernel Name"] "(", kernel[k] "(") != 1) {
      print "record: launch " k " is not of " kernel[k] ", whose checksum came then" > "/dev/stderr"
      exit 1
    }
  }
  printf "{\n \"device\": \"%s\",\n \"nvcc\": \"%s\",\n \"metrics\": {", device, nvcc
  for (m = 1; m <= metrics; m++) printf "%s\n  \"%s\": \"%s\"", (m > 1 ? "," : ""), key[m], metric[m]
  printf "\n },\n \"programs\": {"
  for (k = 1; k <= kernels; k++) {
    if (program[k] != program[k - 1]) {
      printf "%s\n  \"%s\": {\n   \"%s\": {", (k > 1 ? "\n   }\n  }," : ""), program[k], scale[k]
    } else if (scale[k] != scale[k - 1]) {
      printf "\n   },\n   \"%s\": {", scale[k]
    } else {
      printf ","
    }
    time = median(microseconds(k), microseconds(kernels + k), microseconds(2 * kernels + k))
    printf "\n    \"%s\": {\n     \"checksum\": %s,\n     \"time_us\": %.2f", kernel[k], checksum[k], time
    for (m = 1; m <= metrics; m++) printf ",\n     \"%s\": %s", key[m], value["counts", k, metric[m]]
    printf "\n    }"
  }
  print "\n   }\n  }\n }\n}"
}
