#pragma once

#include <string_view>
#include <vector>

namespace fieldcast {

/// The raw bytes of the items.
template <typename T>
[[nodiscard]] std::string_view bytes_of(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

}  // namespace fieldcast
