#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/artifact.hpp"

namespace fieldcast {

/// The array as a NumPy file: version 1.0, little-endian doubles, row-major.
[[nodiscard]] std::string encode_npy(const Array& array);

/// Nothing unless `bytes` are such a file.
[[nodiscard]] std::optional<Array> decode_npy(std::string_view bytes);

}  // namespace fieldcast
