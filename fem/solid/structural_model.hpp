#pragma once

#include "fem/field_model.hpp"
#include "fem/solid/errors/estimator.hpp"
#include "fem/solid/reduced/reduced_basis.hpp"

namespace fieldcast::fem {

class StiffnessCache;

/// What the structural analyses have in common.
class StructuralModel : public FieldModel {
 public:
  /// Checks the analyses of one study, once they have read all its keys. Then refines their mesh
  /// adaptively, if the study sets no cell size.
  static void prepare(std::span<StructuralModel* const> models, const Analysis::Commons& commons);

  /// The quantities, and then the yield ratio if a material has a yield strength.
  [[nodiscard]] std::vector<Output> outputs() const override;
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
  StructuralModel(const Analysis& analysis, MPI_Comm comm, Structure::Time time,
                  std::initializer_list<Quantity::Kind> kinds, bool takes_preload = false);

  /// Checks all that can be checked without solving, on the `nominal` solid.
  virtual void check(const Solid& nominal) const;
  /// Where adaptive refinement stops.
  [[nodiscard]] virtual int most_nodes() const { return 150'000; }
  [[nodiscard]] virtual Result solve_alone(const Request& request) = 0;
  /// Drops any results cached for a mesh that has been replaced.
  virtual void forget_mesh() {}

  /// A solid in equilibrium with its loads, and the matrices that those change.
  struct Prestressed {
    std::shared_ptr<const Solid> solid;
    Vectors displacements;  ///< Nodal. Empty if there are no loads.
    std::shared_ptr<System> system;
  };
  [[nodiscard]] Prestressed prestressed(std::shared_ptr<const Solid> solid,
                                        const System::Needs& needs) const;
  /// The structure under its preload, for a request. Null if it has none.
  [[nodiscard]] std::shared_ptr<const Solid> preloaded_solid(const Request& request) const;
  /// Keeps the `fields` in the result, and writes them for ParaView, as far as that is requested.
  static void hand_over(const Request& request, const Solid& solid,
                        const std::function<std::vector<Field>()>& fields, Result& result);

  /// Copies the leading `errors`, one for each quantity, into `result`. All of them guide
  /// refinement.
  void state_errors(std::vector<OutputError> errors, Result& result);
  /// Widens the stated errors by a `share` of their outputs, for an effect that the model omits.
  /// The `note` is added if that matters.
  void widen(double share, std::string note, Result& result) const;
  /// Solves on the reduced basis, to the solver's tolerance. Returns nothing if it would not help.
  [[nodiscard]] virtual std::optional<Result> solve_reduced(const Request& /*request*/) {
    return std::nullopt;
  }
  /// The reduced basis for a mesh level, which is built on the first call.
  [[nodiscard]] ReducedBasis& reduced_basis(const ReducedBasis::Needs& needs);

  MPI_Comm comm_;
  Structure structure_;
  std::vector<Quantity> quantities_;
  std::shared_ptr<StiffnessCache> stiffness_;

 private:
  static void adapt_mesh(std::span<StructuralModel* const> models);
  void refine_heat();
  /// Allows for a modulus that varies across a member's section.
  void add_section_errors(const Request& request, Result& result) const;
  /// Adds the error of the heat study to the bands of a `result`. Returns the largest ratio of that
  /// error to a tolerance.
  double add_heat_errors(const Request& request, Result& result);

  Structure preloaded_;
  mutable std::shared_ptr<const Solid> last_solid_;
  mutable int last_level_ = 0;
  std::map<int, ReducedBasis> subspaces_;  ///< By mesh level.
  std::map<int, std::string> obstacles_;   ///< Why a level has no reduced basis.
  ErrorEstimates estimates_;               ///< From the last solve that estimated errors.
  std::optional<Result> nominal_;          ///< The result on the final adapted mesh.
};

/// Each reads one type of analysis. StructuralModel::prepare() must follow.
using AnalysisReader = std::unique_ptr<StructuralModel>(const Analysis&, MPI_Comm);
AnalysisReader read_static, read_modal, read_dynamic, read_buckling, read_harmonic, read_random;

}  // namespace fieldcast::fem
