#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/field.hpp"
#include "core/inputs.hpp"
#include "core/json.hpp"

namespace fieldcast {

/// How finely a model is resolved. Zero is what the study states, and each higher level is finer.
struct Fidelity {
  int mesh = 0;
  int time = 0;

  friend bool operator==(const Fidelity&, const Fidelity&) = default;
};

/// One run of a model.
struct Request {
  std::vector<double> inputs;  ///< In the study's order.
  Fidelity fidelity;
  std::uint64_t seed = 0;
  std::filesystem::path paraview;  ///< If set, where to write the fields for ParaView.
  /// If set, a long run saves its state here and resumes from it.
  std::filesystem::path checkpoint;
  bool keep_fields = false;      ///< Whether the result is to hold the fields.
  bool estimate_errors = false;  ///< Whether the result is to hold the outputs' errors.
};

/// The error that the mesh and the time step leave in an output, in the output's unit.
struct Band {
  double half_width = 0;  ///< Half the width of the 95% interval for the converged value.
  double tolerance = 0;   ///< The widest half-width at which the output is `ok`.
  bool singular = false;  ///< Whether the output grows without bound as the mesh is refined.

  [[nodiscard]] bool ok() const { return !singular && half_width <= tolerance; }
};

struct Result {
  std::string failure;          ///< Why the run failed; empty if it did not.
  std::vector<double> outputs;  ///< In the order of Model::outputs().
  double seconds = 0;           ///< Wall time, as set by Model::run().
  std::int64_t unknowns = 0;
  double cell_size = 0;  ///< The cube root of the mean cell volume; zero without a mesh.
  double time_step = 0;  ///< The mean step; zero without time.
  /// Further figures to report by name, such as "frequencies" or "energy_imbalance".
  std::map<std::string, std::vector<double>> lists;
  std::map<std::string, double> figures;
  std::vector<std::string> notes;  ///< What the user should know about this run.
  /// Set if requested. The first field is "position", the nodes' coordinates.
  std::vector<Field> fields;
  std::vector<Band> errors;  ///< If asked for, one for each output. A model with no mesh has none.

  [[nodiscard]] bool ok() const { return failure.empty(); }
};

/// Anything that turns a study's inputs into its outputs. A result depends on its request alone:
/// not on what ran before it, nor on the requests beside it.
///
/// A constructor reads its sections of the study and throws InputError for whatever is wrong with
/// them, so that nothing is solved for a bad study. A field model's calls are collective on the
/// communicator that it was made with.
class Model {
 public:
  virtual ~Model() = default;

  [[nodiscard]] virtual std::vector<Output> outputs() const = 0;

  /// Everything that determines the results, except the study's text and the request: the digests
  /// of the files read and of the mesh, and the solver's name, revision, settings and libraries.
  [[nodiscard]] virtual Json provenance() const = 0;

  /// Throws InputError or WorkError if the run fails.
  [[nodiscard]] virtual Result solve(const Request& request) = 0;

  /// How many requests run() should be given at once to be at its fastest.
  [[nodiscard]] virtual std::size_t batch_size() const { return 1; }

  /// A timed result for each request. A run that fails gives a result that says why.
  [[nodiscard]] virtual std::vector<Result> run(std::span<const Request> requests);

 protected:
  /// What run() calls. An override may return a failed result, which can carry a log, or throw.
  [[nodiscard]] virtual Result solve_or_fail(const Request& request) { return solve(request); }
};

}  // namespace fieldcast
