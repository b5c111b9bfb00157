#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "runtime/artifact.hpp"
#include "runtime/validity/domain.hpp"

namespace fieldcast {

/// Whether an artifact's answers cover the error of its full model's mesh and time step.
enum class MeshStudy { no_mesh, studied, not_studied };
[[nodiscard]] std::string_view to_string(MeshStudy study);
[[nodiscard]] MeshStudy mesh_study_of(const Json& manifest);

[[nodiscard]] bool failed_its_gate(const Json& manifest);

/// The half-width of one output's band, anywhere in the domain. With r = |answer - base|, it is the
/// greater of level * (constant + slope * r) and least_share * r.
struct MeshError {
  double base = 0;
  double constant = 0;
  double slope = 1;
  double least_share = 0;
  /// At each site where the band was estimated. Their squares are interpolated between the sites.
  std::vector<double> levels;
  std::vector<double> ratios;  ///< Likewise: the half-width over its tolerance.
  /// Of a structure in motion: the share of both that is left once it has stopped ringing.
  double at_rest = 1;
  bool singular = false;
  bool positive = false;  ///< Whether the quantity can never be negative.
  /// Of a stepping model, else empty: the share of both that holds at each whole age_of() a state.
  std::vector<double> by_age;

  /// What counts against the tolerance when a `share` of the band holds. On any mesh a swing drifts
  /// out of phase, so it is allowed four times as much as the structure at rest.
  [[nodiscard]] double judged_share(double share) const {
    return std::min(share, std::max(at_rest, share / 4));
  }
};

/// A part of the domain where the audit found the model wrong, or could not vouch for it.
struct Miss {
  std::vector<double> low, high;  ///< A box.
  double fade = 0;                ///< The distance from it at which `sd` has fallen to nothing.
  std::vector<double> sd;         ///< For each output: what its model part gains.
  bool uncertain = false;         ///< Whether answers in the box are.
};

/// What is known of a model's errors beside its own estimate. Places are in budget_box().
struct Allowances {
  static constexpr std::size_t most_sites = 32;

  MeshStudy mesh = MeshStudy::no_mesh;
  std::vector<std::vector<double>> sites;
  std::vector<MeshError> outputs;  ///< Empty unless the mesh was studied.
  std::vector<Miss> misses;
  /// Of a structure in motion, else zero: its speed_of() while it rang in the runs with bands.
  double ringing_speed = 0;
  /// Of a stepping model, else empty: as NetworkStepper::change_slots() gives them.
  std::vector<std::size_t> change_slots;
};

inline constexpr std::size_t oldest_age = 4;
/// How long ago a stepping model was disturbed: the decades by which its newest changes fall short
/// of its lasting ones. The mesh errs the most just after a jump, while the skin is thin.
[[nodiscard]] double age_of(std::span<const double> state, std::span<const std::size_t> slots);

/// The length of the velocities, which are the second half of a structure's state.
[[nodiscard]] double speed_of(std::span<const double> state);

/// Of an artifact's inputs, or of the first hundred.
[[nodiscard]] Box budget_box(std::span<const Input> inputs);

void add_allowances(Artifact& artifact, const Allowances& allowances);

/// Turns what any kind of model says of itself into the whole answer: it adds the mesh's part and
/// the audit's misses, and withholds `ok` where they or the quality gate say so. It allocates
/// nothing, and serves any number of threads.
class ErrorBudget {
 public:
  /// Throws InputError if the artifact is damaged.
  ErrorBudget(const Artifact& artifact, std::span<const Input> inputs,
              std::span<const Output> outputs);

  /// `estimates` are the model's own, which this widens; or empty, for the verdict alone.
  [[nodiscard]] Verdict complete(const Verdict& own, const double* point,
                                 std::span<Estimate> estimates,
                                 std::span<const double> state = {}) const;

  /// For a call that gives no spread: `own`, unless that answers for a version that failed its
  /// gate.
  [[nodiscard]] Verdict gated(const Verdict& own) const {
    return failed_gate_ && own.status != Status::refused
               ? Verdict{Status::uncertain, Cause::failed_gate}
               : own;
  }

  /// Empty unless the verdict is one of the budget's.
  [[nodiscard]] std::string reason(const Verdict& verdict) const;

 private:
  [[nodiscard]] Verdict add_misses(const double* site, std::span<Estimate> estimates) const;
  [[nodiscard]] Verdict add_mesh(const double* site, std::span<const double> state,
                                 std::span<Estimate> estimates) const;

  Box box_;
  std::vector<Output> outputs_;
  Allowances allowances_;
  bool failed_gate_;
};

}  // namespace fieldcast
