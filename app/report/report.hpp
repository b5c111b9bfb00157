#pragma once

#include <span>
#include <string>

#include "campaign/convergence/convergence.hpp"
#include "core/model.hpp"
#include "surrogate/fit.hpp"

namespace fieldcast::report {

/// A finished run.
struct Contents {
  std::span<const Input> inputs;
  std::span<const Request> requests;
  std::span<const Result> results;
  const Fit& fit;                            ///< With the manifest as it was published.
  const campaign::Convergence* convergence;  ///< Null if none was studied.
  std::span<const std::string> notes;
};

/// One HTML page that needs no other file, no network and no script.
[[nodiscard]] std::string render(const Contents& run);

/// Whether `page` is the report of the artifact with this key and version.
[[nodiscard]] bool describes(std::string_view page, std::string_view key, int version);

}  // namespace fieldcast::report
