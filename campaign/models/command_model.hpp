#pragma once

#include <memory>

#include "core/model.hpp"
#include "core/study.hpp"

namespace fieldcast::campaign {

/// An external program as a model. Each point runs in a new folder that holds its inputs, and must
/// write its outputs there: see ExchangeFiles.
[[nodiscard]] std::unique_ptr<Model> make_command_model(const Study& study);

}  // namespace fieldcast::campaign
