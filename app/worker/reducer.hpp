#pragma once

#include "app/worker/reductions.hpp"

namespace fieldcast::app {

/// A study's reduction, behind the JSON orders that build_reduced() gives.
class Reducer {
 public:
  Reducer(Study study, MPI_Comm comm);

  /// {provenance, outline, needs_design}
  [[nodiscard]] Json describe() const;

  /// For {folder, design, artifact, results}: builds the model, and writes those two files.
  [[nodiscard]] Json build(const Json& order);

 private:
  Study study_;
  int rank_ = 0;
  std::unique_ptr<rom::Reduction> reduction_;
};

}  // namespace fieldcast::app
