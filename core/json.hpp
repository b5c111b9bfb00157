#pragma once

#include <nlohmann/json_fwd.hpp>

namespace fieldcast {

/// Keeps keys in the order written. Include <nlohmann/json.hpp> where values are used.
using Json = nlohmann::ordered_json;

}  // namespace fieldcast
