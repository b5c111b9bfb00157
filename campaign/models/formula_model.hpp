#pragma once

#include <memory>

#include "core/model.hpp"
#include "core/study.hpp"

namespace fieldcast::campaign {

/// A model whose outputs are formulas of the inputs, with optional Gaussian noise. It serves to try
/// out a design, a cluster or a twin before the real model exists.
[[nodiscard]] std::unique_ptr<Model> make_formula_model(const Study& study);

}  // namespace fieldcast::campaign
