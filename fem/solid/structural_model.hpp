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
  /// The discretised structure for a request. The last one is cached, since the first request is
  /// often at the nominal inputs that check() used.
  [[nodiscard]] std::shared_ptr<const Solid> solid_for(const Request& request) const;

  [[nodiscard]] Result solve(const Request& request) final;
  /// Solves the points on a shared reduced basis, and falls back on a full solve where that fails.
  [[nodiscard]] std::vector<Result> run(std::span<const Request> requests) override;

 protected:
  StructuralModel(const Study& study, MPI_Comm comm, Structure::Time time,
                  std::initializer_list<Quantity::Kind> kinds)
      : comm_(comm),
        structure_(study, time),
        quantities_(read_quantities(study, structure_, kinds)) {}

  /// Checks all that can be checked without solving, once every key has been read. If `restrained`
  /// is not empty, the body must be restrained, and it names what requires that.
  void check(std::string_view restrained) const;

  /// Refines the mesh adaptively, if the study sets no cell size. Call it last in a constructor.
  void adapt_mesh(int most_nodes = 150'000);

  [[nodiscard]] virtual Result solve_alone(const Request& request) = 0;
  /// Drops any results cached for a mesh that has been replaced.
  virtual void forget_mesh() {}
  /// Copies the leading `errors`, one for each output, into `result`. All of them guide refinement.
  void state_errors(std::vector<OutputError> errors, Result& result);

  /// Solves on the reduced basis, to the solver's tolerance. Returns nothing if it would not help.
  [[nodiscard]] virtual std::optional<Result> solve_reduced(const Request& /*request*/) {
    return std::nullopt;
  }
  /// The reduced basis for a mesh level, which is built on the first call.
  [[nodiscard]] ReducedBasis& reduced_basis(const ReducedBasis::Needs& needs);

  MPI_Comm comm_;
  Structure structure_;
  std::vector<Quantity> quantities_;

 private:
  mutable std::shared_ptr<const Solid> last_solid_;
  mutable int last_level_ = 0;
  std::map<int, ReducedBasis> subspaces_;  ///< By mesh level.
  std::map<int, std::string> obstacles_;   ///< Why a level has no reduced basis.
  ErrorEstimates estimates_;               ///< From the last solve that estimated errors.
  std::optional<Result> nominal_;          ///< The result on the final adapted mesh.
};

}  // namespace fieldcast::fem
