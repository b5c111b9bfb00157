#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/inputs.hpp"

namespace fieldcast {
struct Artifact;
}

namespace fieldcast::rom {

/// Arrays by name.
using Numbers = std::map<std::string, std::vector<double>>;

/// Stores each array that `numbers_at` gives as an InputArray: a polynomial of the inputs that
/// change it, of the least degree that follows it over their ranges. Returns the names of the
/// arrays that no polynomial follows to a hundredth.
std::vector<std::string> fit_to_inputs(
    Artifact& artifact, std::span<const Input> inputs,
    const std::function<Numbers(const std::vector<double>&)>& numbers_at);

}  // namespace fieldcast::rom
