#include "core/version.hpp"

namespace fieldcast {

std::string_view version() { return FIELDCAST_VERSION; }

}  // namespace fieldcast
