#pragma once

#include <string>

namespace fieldcast::service {

/// 256 bits that nobody can guess, in hexadecimal.
[[nodiscard]] std::string new_token();

}  // namespace fieldcast::service
