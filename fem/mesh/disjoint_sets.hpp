#pragma once

#include <numeric>
#include <vector>

namespace fieldcast::fem {

/// A union-find structure.
class DisjointSets {
 public:
  explicit DisjointSets(int size) : parent_(size) { std::iota(parent_.begin(), parent_.end(), 0); }

  /// The lowest item in the set of `item`.
  int root(int item) {
    while (parent_[item] != item) item = parent_[item] = parent_[parent_[item]];
    return item;
  }
  void join(int a, int b) {
    a = root(a);
    b = root(b);
    parent_[std::max(a, b)] = std::min(a, b);
  }
  /// Numbers the sets from zero, and gives each item the number of its set.
  std::vector<int> labels() {
    std::vector<int> label(parent_.size());
    for (int item = 0, count = 0; item < std::ssize(label); ++item)
      label[item] = root(item) == item ? count++ : label[root(item)];
    return label;
  }

 private:
  std::vector<int> parent_;
};

}  // namespace fieldcast::fem
