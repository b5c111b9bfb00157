#pragma once

#include <string>
#include <vector>

namespace fieldcast {

/// Values at the nodes of a mesh, node by node.
struct Field {
  std::string name;
  int components = 1;
  std::vector<double> values;
};

}  // namespace fieldcast
