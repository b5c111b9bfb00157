#pragma once

#include <span>
#include <string>
#include <vector>

#include "surrogate/fit.hpp"
#include "surrogate/preparation.hpp"

namespace fieldcast {

/// The outputs of a study whose `quantity` cannot be negative. It leaves their other keys unread.
[[nodiscard]] std::vector<std::string> positive_outputs(const Section& study);

/// The smallest finite result of an output, or infinity if there is none.
[[nodiscard]] double least_result(std::span<const Run> runs, std::size_t output);

/// The same runs, with the logarithm of that output, which must be positive.
[[nodiscard]] std::vector<Run> in_logarithms(std::span<const Run> runs, std::size_t output);

/// Whether an output is better fitted in its logarithm. A quick fit on each scale decides.
[[nodiscard]] bool suits_logarithm(const Prepared& plain, const Prepared& logarithmic,
                                   const FitOptions& options);

/// Whether the whole 95% interval is negative somewhere in the unit box.
[[nodiscard]] bool turns_negative(const Response& response, std::size_t axes);

}  // namespace fieldcast
