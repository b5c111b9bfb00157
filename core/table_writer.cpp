#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/table.hpp"

namespace fieldcast {

void TableWriter::start_cell() {
  if (std::exchange(in_row_, true)) csv_ += ',';
}

TableWriter& TableWriter::text(std::string_view cell) {
  start_cell();
  if (cell.empty()) return *this;
  const bool quoted = std::ranges::any_of(cell, [](char c) {
    return c == ',' || c == ';' || c == '"' || c == '\t' || c == '\r' || c == '\n';
  });
  if (quoted) csv_ += '"';
  if (std::ranges::count(std::string_view("=+-@\t\r"), cell[0]) > 0) csv_ += '\'';
  if (!quoted) {
    csv_ += cell;
    return *this;
  }
  for (const char letter : cell) csv_.append(letter == '"' ? 2 : 1, letter);
  csv_ += '"';
  return *this;
}

TableWriter& TableWriter::number(double cell) {
  start_cell();
  std::array<char, 32> digits;
  if (!std::isnan(cell))
    csv_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), cell).ptr);
  return *this;
}

void TableWriter::end_row() {
  csv_ += '\n';
  in_row_ = false;
}

std::string TableWriter::take() { return std::exchange(csv_, {}); }

}  // namespace fieldcast
