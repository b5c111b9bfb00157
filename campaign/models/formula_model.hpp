#pragma once

#include <memory>

#include "core/model.hpp"
#include "core/study.hpp"

namespace fieldcast::campaign {

/// Outputs that are formulas of the inputs, with normal noise if asked: for rehearsing a design, a
/// cluster or a twin before the real model is there.
[[nodiscard]] std::unique_ptr<Model> make_formula_model(const Study& study);

}  // namespace fieldcast::campaign
