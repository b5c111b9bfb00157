#pragma once

#include <string>
#include <vector>

namespace fieldcast {

/// The `name` of each item.
template <typename Items>
[[nodiscard]] std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

}  // namespace fieldcast
