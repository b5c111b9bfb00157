#pragma once

#include <string_view>

namespace fieldcast {

[[nodiscard]] std::string_view version();

}  // namespace fieldcast
