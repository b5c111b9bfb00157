#pragma once

#include <string>
#include <string_view>

namespace fieldcast {

/// The SHA-256 of `bytes`, in hexadecimal.
[[nodiscard]] std::string digest(std::string_view bytes);

}  // namespace fieldcast
