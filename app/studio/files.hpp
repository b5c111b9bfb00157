#pragma once

#include <string_view>

// The studio's three files, as the build bundled them. They hold nothing of the user's.
namespace fieldcast::studio {

extern const std::string_view page;
extern const std::string_view script;
extern const std::string_view style;

}  // namespace fieldcast::studio
