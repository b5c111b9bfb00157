#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/json.hpp"

namespace fieldcast::twin {

/// The classes of the library, beside "Frame".
inline const std::vector<std::string> library_classes{
    "Source", "Buffer", "Router", "Machine", "Assembly", "Conveyor", "Resource", "Monitor", "Sink"};

/// A plant's document with all inheritance and nesting worked out. It has no "classes" and no
/// frames; objects, parameters and variables go by their full names, such as "cell.press"; each
/// object's class is the library's; and "links" is a list of pairs. Throws InputError, naming
/// `file` and the object, for a class, model or link that is not there.
[[nodiscard]] Json flatten_plant(const Json& document, const std::string& file);

}  // namespace fieldcast::twin
