#pragma once

#include <span>

#include "core/grid.hpp"
#include "runtime/artifact.hpp"
#include "runtime/predictor.hpp"

// What the artifacts of all reduced models have in common.
namespace fieldcast {

/// An artifact whose manifest also holds these "inputs" and "outputs", and no "notes" yet.
[[nodiscard]] Artifact new_artifact(std::string_view kind, std::span<const Input> inputs,
                                    std::span<const Output> outputs);

/// Adds the arrays "grid/...".
void add_grid(Artifact& artifact, const Grid& grid);

/// Takes the parts out of an artifact. Each call throws InputError if its part is damaged, or a
/// Json::exception if the manifest lacks it.
class ArtifactReader {
 public:
  /// Throws InputError if the artifact is of another kind. It must outlive this.
  ArtifactReader(const Artifact& artifact, std::string_view kind);

  [[nodiscard]] std::vector<Input> inputs() const;
  [[nodiscard]] std::vector<Output> outputs() const;
  [[nodiscard]] Grid grid() const;

  /// Finite numbers.
  [[nodiscard]] const std::vector<double>& array(const std::string& name) const;
  /// Exactly `size` finite numbers.
  [[nodiscard]] const std::vector<double>& array(const std::string& name, std::size_t size) const;

  /// A size or an index in the manifest, from 0 to `most`.
  [[nodiscard]] std::size_t count(const Json& value, double most) const;

  /// `parts` is a plural, such as "modes".
  void require(bool condition, std::string_view parts) const;

 private:
  const Artifact& artifact_;
};

/// In words, why Box::check() refused a point.
[[nodiscard]] std::string input_fault(std::span<const Input> inputs, const Verdict& verdict);

}  // namespace fieldcast
