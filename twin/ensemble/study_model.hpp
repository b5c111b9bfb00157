#pragma once

#include <memory>

#include "core/model.hpp"
#include "core/study.hpp"

namespace fieldcast::twin {

/// A model file as a campaign's model. The study's inputs set the parameters of the same names, and
/// each of its outputs is the mean over `replications` members.
[[nodiscard]] std::unique_ptr<Model> make_study_model(const Study& study);

}  // namespace fieldcast::twin
