#pragma once

#include <vector>

#include "core/inputs.hpp"
#include "runtime/response.hpp"
#include "runtime/validity/constraint.hpp"
#include "runtime/validity/domain.hpp"

namespace fieldcast {

struct Artifact;

/// What an artifact of the kind "surrogate" holds, ready to evaluate.
struct Surrogate {
  Box box;
  DataSupport support;
  FailureRegion failures;
  std::vector<Output> outputs;
  std::vector<Response> responses;
  std::vector<Constraint> constraints;

  [[nodiscard]] Extents extents() const;
};

[[nodiscard]] Artifact to_artifact(const Surrogate& surrogate);

/// Checks every size and index, and throws InputError if one is wrong.
[[nodiscard]] Surrogate from_artifact(const Artifact& artifact);

}  // namespace fieldcast
