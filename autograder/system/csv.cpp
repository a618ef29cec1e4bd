#include "autograder/system/csv.hpp"

#include "autograder/system/text.hpp"

namespace gpulab {

std::vector<CsvRow> parse_csv(std::string_view text, char separator) {
  std::vector<CsvRow> rows;
  int line = 1;
  std::size_t at = text.size() - without_bom(text).size();
  while (at < text.size()) {
    CsvRow& row = rows.emplace_back(CsvRow{line, {{"", at, at}}});
    bool quoted = false;
    for (; at < text.size() && (quoted || (text[at] != '\n' && text[at] != '\r')); ++at) {
      CsvCell& cell = row.cells.back();
      if (text[at] == separator && !quoted) {
        row.cells.push_back({"", at + 1, at + 1});
        continue;
      }
      if (quoted && text.substr(at, 2) == "\"\"") {
        cell.text += text[at++];
      } else if (text[at] == '"' && (quoted || trim(cell.text).empty())) {
        quoted = !quoted;
      } else {
        cell.text += text[at];
        if (text[at] == '\n') ++line;
      }
      cell.end = at + 1;
    }
    row.is_cut_short = quoted;
    at += text.substr(at).starts_with("\r\n") ? 2 : 1;
    ++line;
  }
  return rows;
}

std::string csv_cell(std::string_view text, char separator) {
  const bool is_plain = text.find_first_of(std::string("\"\r\n") + separator) == text.npos;
  return is_plain ? std::string(text) : '"' + replace_all(std::string(text), "\"", "\"\"") + '"';
}

std::string inert_csv_cell(const std::string& text) {
  return csv_cell(text.find_first_of("=+-@\t\r") == 0 ? '\'' + text : text);
}

}  // namespace gpulab
