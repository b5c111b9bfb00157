#include <algorithm>
#include <cmath>

#include "updating/modes/pairing.hpp"

namespace fieldcast::updating {

/// Shortest augmenting paths, one row at a time. The prices are the dual variables, which keep the
/// reduced costs non-negative.
std::vector<int> cheapest_assignment(const Matrix& costs) {
  const auto columns = static_cast<int>(costs.cols());
  std::vector<int> column_of(costs.rows(), unpaired);
  std::vector<int> row_of(columns, unpaired);
  std::vector<double> price(columns);
  for (int start = 0; start < costs.rows(); ++start) {
    std::vector<double> distance(columns, INFINITY);
    std::vector<int> reached_from(columns);
    std::vector<bool> done(columns);
    int end = 0;
    double base = 0;
    for (int row = start; row != unpaired;) {
      end = unpaired;
      for (int column = 0; column < columns; ++column) {
        if (done[column]) continue;
        if (const double length = base + costs(row, column) - price[column];
            length < distance[column]) {
          distance[column] = length;
          reached_from[column] = row;
        }
        if (end == unpaired || distance[column] < distance[end]) end = column;
      }
      done[end] = true;
      row = row_of[end];
      if (row != unpaired) base = distance[end] - costs(row, end) + price[end];
    }
    for (int column = 0; column < columns; ++column)
      if (done[column]) price[column] += distance[column] - distance[end];
    for (int column = end; column != unpaired;) {
      row_of[column] = reached_from[column];
      std::swap(column, column_of[row_of[column]]);
    }
  }
  return column_of;
}

}  // namespace fieldcast::updating
