# Given what a command printed and then what a page shows of it: prints each shown line that was not
# printed, and then fails. Spacing and `...` lines are free, and a number may be off by a quarter or
# by 1, as modelled times are from one nvcc to the next.

function same_word(a, b,    difference) {
  if (a == b) return 1
  if (a !~ /^[0-9.]+[%,]?$/ || b !~ /^[0-9.]+[%,]?$/) return 0
  difference = a - b
  if (difference < 0) difference = -difference
  return difference <= 1 || difference <= (a + 0) / 4
}

function was_printed(    line, words, i) {
  for (line = 1; line <= printed_count; line++) {
    if (split(printed[line], words) != NF) continue
    for (i = 1; i <= NF && same_word($i, words[i]); i++) {}
    if (i > NF) return 1
  }
  return 0
}

FILENAME == ARGV[1] { printed[++printed_count] = $0; next }
NF && $1 != "..." && !was_printed() { print "not printed: " $0; has_failed = 1 }
END { exit has_failed }
