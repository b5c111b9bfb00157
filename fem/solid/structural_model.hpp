#pragma once

#include "fem/field_model.hpp"
#include "fem/solid/errors/estimator.hpp"
#include "fem/solid/reduced/reduced_basis.hpp"

namespace fieldcast::fem {

/// What the static, modal and dynamic models have in common.
class StructuralModel : public FieldModel {
 public:
  [[nodiscard]] std::vector<Output> outputs() const override { return outputs_of(quantities_); }
  [[nodiscard]] Json provenance() const override;
  [[nodiscard]] const Geometry& geometry() const override { return structure_.geometry; }
  [[nodiscard]] const Structure& structure() const { return structure_; }
  [[nodiscard]] const std::vector<Quantity>& quantities() const { return quantities_; }
  [[nodiscard]] virtual Effects effects(std::size_t input) const {
    return effects_of(input, structure_, quantities_);
  }
  /// The solid of a request. The last one is kept, since the first request is often the one
  /// checked.
  [[nodiscard]] std::shared_ptr<const Solid> solid_for(const Request& request) const;

  [[nodiscard]] Result solve(const Request& request) final;
  /// The points share their work, and one that cannot is solved alone.
  [[nodiscard]] std::vector<Result> run(std::span<const Request> requests) override;

 protected:
  StructuralModel(const Study& study, MPI_Comm comm, Structure::Time time,
                  std::initializer_list<Quantity::Kind> kinds)
      : comm_(comm),
        structure_(study, time),
        quantities_(read_quantities(study, structure_, kinds)) {}

  /// Checks all that can be checked without solving, once every key has been read. If `restrained`
  /// is not empty, it names what needs the body held.
  void check(std::string_view restrained) const;

  /// Refines a mesh that the study leaves to the model. A constructor's last step.
  void adapt_mesh(int most_nodes = 150'000);

  [[nodiscard]] virtual Result solve_alone(const Request& request) = 0;
  /// Forgets what was kept of solves on a mesh that has been replaced.
  virtual void forget_mesh() {}
  /// Gives `result` the first of the `errors`, which are those of its outputs. All of them guide
  /// the refinement.
  void state_errors(std::vector<OutputError> errors, Result& result);

  /// The outputs of solve(), to the solver's tolerance, or nothing if sharing would not help.
  [[nodiscard]] virtual std::optional<Result> solve_shared(const Request& /*request*/) {
    return std::nullopt;
  }
  /// Made on the first call for a mesh level.
  [[nodiscard]] ReducedBasis& shared(const ReducedBasis::Needs& needs);

  MPI_Comm comm_;
  Structure structure_;
  std::vector<Quantity> quantities_;

 private:
  mutable std::shared_ptr<const Solid> last_solid_;
  mutable int last_level_ = 0;
  std::map<int, ReducedBasis> subspaces_;  ///< By mesh level.
  std::map<int, std::string> obstacles_;   ///< Why there is none for a level.
  ErrorEstimates estimates_;               ///< Of the last solve that estimated its errors.
  std::optional<Result> nominal_;          ///< What the refinement found on its last mesh.
};

}  // namespace fieldcast::fem
