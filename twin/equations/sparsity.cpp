#include "twin/equations/sparsity.hpp"

#include <algorithm>

namespace fieldcast::twin {

Sparsity::Sparsity(const std::vector<std::vector<int>>& reads) : starts{0} {
  const auto size = static_cast<int>(reads.size());
  std::vector<std::vector<int>> readers(size);
  for (int row = 0; row < size; ++row) {
    for (const int column : reads[row])
      if (column != row) readers[column].push_back(row);
    readers[row].push_back(row);
  }

  std::vector<std::vector<std::size_t>> groups_in_row(size);
  std::vector<int> barred_for(size, -1);
  for (int column = 0; column < size; ++column) {
    rows.insert(rows.end(), readers[column].begin(), readers[column].end());
    starts.push_back(std::ssize(rows));
    for (const int row : readers[column])
      for (const auto group : groups_in_row[row]) barred_for[group] = column;
    std::size_t group = 0;
    while (barred_for[group] == column) ++group;
    groups.resize(std::max(groups.size(), group + 1));
    groups[group].push_back(column);
    for (const int row : readers[column]) groups_in_row[row].push_back(group);
  }
}

}  // namespace fieldcast::twin
