#pragma once

#include <mpi.h>

#include <optional>
#include <string>
#include <vector>

#include "core/model.hpp"
#include "core/stopwatch.hpp"

namespace fieldcast::fem {

/// A checkpoint's bytes: `header`, a line with the digest of `body`, and `body`.
[[nodiscard]] std::string seal(const std::string& header, std::string_view body);
/// The body within `bytes`, unless they have another header or are damaged.
[[nodiscard]] std::optional<std::string_view> unseal(std::string_view bytes,
                                                     std::string_view header);

/// The saved state of one long run, in Request::checkpoint. All calls are collective, and do
/// nothing if the request has no checkpoint. Keep the state whole, so that any number of ranks can
/// resume it.
class Checkpoint {
 public:
  using State = std::vector<std::vector<double>>;

  /// `model` is text that differs between any two models that could give different results.
  Checkpoint(MPI_Comm comm, const Request& request, const std::string& model);

  /// The state last saved. A file from another run, or a damaged one, counts as none.
  [[nodiscard]] std::optional<State> load() const;

  /// Whether it is time to save: seldom enough that saving costs about a hundredth of the run.
  [[nodiscard]] bool due() const;
  /// Saves the first rank's `state`.
  void save(const State& state);

 private:
  MPI_Comm comm_;
  std::filesystem::path path_;
  std::string header_;
  Stopwatch since_saved_;
  double interval_ = 1;
};

}  // namespace fieldcast::fem
