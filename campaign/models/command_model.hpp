#pragma once

#include <memory>

#include "core/model.hpp"
#include "core/study.hpp"

namespace fieldcast::campaign {

/// Someone else's program as a model. Each point runs in a fresh folder that holds its inputs,
/// and must leave its outputs there: see Exchange.
[[nodiscard]] std::unique_ptr<Model> make_command_model(const Study& study);

}  // namespace fieldcast::campaign
