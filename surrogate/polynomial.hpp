#pragma once

#include "surrogate/samples.hpp"

namespace fieldcast {

struct FitOptions;

/// A least-squares polynomial, of the degree that predicts left-out samples best unless one is set.
[[nodiscard]] ResponseFit fit_polynomial(const Samples& samples, const FitOptions& options);

}  // namespace fieldcast
