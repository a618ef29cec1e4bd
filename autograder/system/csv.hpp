// CSV as spreadsheets read and write it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpulab {

struct CsvCell {
  std::string text;       ///< Without its quotes.
  std::size_t begin = 0;  ///< Where it stands in the file, with its quotes.
  std::size_t end = 0;
};

struct CsvRow {
  int line = 0;
  std::vector<CsvCell> cells;  ///< At least one.
  bool is_cut_short = false;   ///< The file ends inside its last cell's quotes.
};

/// Lines may end in LF, CRLF or CR.
std::vector<CsvRow> parse_csv(std::string_view text, char separator);

/// Quoted where it must be.
std::string csv_cell(std::string_view text, char separator = ',');
/// For text that a user chose: a spreadsheet will not run it as a formula.
std::string inert_csv_cell(const std::string& text);

}  // namespace gpulab
