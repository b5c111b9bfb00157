#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/grid.hpp"
#include "runtime/predictor.hpp"

namespace fieldcast {

struct FieldLayout {
  std::string name;
  std::size_t components = 1;
};

/// Gives a published model's fields at the nodes of its mesh. It takes the state and the inputs of
/// the same artifact's Stepper, and serves one thread at a time.
class FieldReader {
 public:
  virtual ~FieldReader() = default;

  /// The mesh at the nominal inputs. Where inputs move the nodes, a field is named "position".
  [[nodiscard]] virtual const Grid& grid() const = 0;
  [[nodiscard]] virtual const std::vector<FieldLayout>& fields() const = 0;

  /// Fills `mean`, node by node, and likewise `sd` unless that is empty. A refusal gives NaN.
  /// Allocates nothing. Spans of the wrong size throw std::invalid_argument.
  virtual Verdict read_field(std::size_t field, std::span<const double> state,
                             std::span<const double> inputs, std::span<double> mean,
                             std::span<double> sd) = 0;

  [[nodiscard]] virtual std::string reason(const Verdict& verdict) const = 0;

  /// The length of a field's `mean`.
  [[nodiscard]] std::size_t size_of(std::size_t field) const {
    return grid().points.size() / 3 * fields().at(field).components;
  }

 protected:
  /// Checks the spans' sizes, and fills them with NaN if the verdict is a refusal.
  [[nodiscard]] bool can_fill(const Verdict& verdict, std::size_t field, std::span<double> mean,
                              std::span<double> sd) const;
};

/// Throws InputError if the artifact is damaged, or holds no fields.
[[nodiscard]] std::unique_ptr<FieldReader> make_field_reader(const Artifact& artifact);

}  // namespace fieldcast
