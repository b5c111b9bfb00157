#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/inputs.hpp"
#include "core/json.hpp"

// The parts of a manifest that all kinds of artifact share. docs/artifact-format.md describes
// each key. A member's name is its stored key, so renaming one changes the file format. An optional
// number is NaN where the file has null.
namespace fieldcast {

/// The newest layout of an artifact that this release reads.
inline constexpr int artifact_format = 2;

/// The error of an output or a field against the full model. Each kind states some of the figures.
struct AccuracyRecord {
  std::string kind;  ///< "estimate" for a model that was reduced by projection.
  std::optional<double> rmse, relative_rmse, max_error, max_relative_error, coverage;
  std::optional<std::size_t> held_out;  ///< The number of validation runs.
  std::string figure;                   ///< "estimate" for a stepping model.
};

/// A summary of an output's discretisation error, over the points where it was estimated.
struct MeshErrorRecord {
  bool ok = false;
  double max_half_width = 0;
  double max_over_tolerance = 0;
  double at_rest = 1;  ///< The fraction of both figures that remains once vibration has died away.
  bool singular = false;
  std::size_t points = 0;
};

struct OutputRecord : Output {
  std::optional<double> spread_limit;  ///< A greater standard deviation makes an answer uncertain.
  std::optional<double> least_size;    ///< Relative errors are taken over at least this magnitude.
  std::optional<double> limit;         ///< If the output may exceed this, the answer is uncertain.
  bool positive = false;
  std::string model;  ///< A surrogate's Gaussian processes, in words.
  AccuracyRecord accuracy;
  std::optional<double> discretisation_error;
  std::optional<bool> converged;
  std::optional<MeshErrorRecord> mesh_error;
};

struct FieldRecord {
  std::string name;
  std::size_t components = 1;
  std::optional<std::size_t> modes;  ///< The size of a field surrogate's POD basis.
  AccuracyRecord accuracy;
};

/// What limits the validity domain, beside the inputs' ranges.
struct DomainRecord {
  std::optional<std::array<double, 2>> band;   ///< A dynamic model's frequency range, in hertz.
  std::vector<std::string> whole_inputs;       ///< The integer inputs of a reduced model.
  std::map<std::string, double> fixed_inputs;  ///< The study's inputs that the model lacks.
  std::vector<std::string> constraints;
};

/// The parts of the provenance that decide what fieldcast does. The rest is free-form.
struct Provenance {
  struct FieldModel {
    std::string name;
    int version = 0;  ///< Zero for the study as it was written.
  };
  struct Points {
    std::size_t ok = 0, failed = 0;
  };

  std::string study;  ///< The study file's name. Empty for a fit to a table.
  std::string study_changes;
  FieldModel field_model;
  std::optional<std::map<std::string, double>> reference;  ///< The inputs' nominal values.
  Points points;
  std::string stopped_by;  ///< Why an adaptive design ended.
};

struct QualityCheck {
  std::string output;
  std::string measure;
  double limit = 0;
  std::optional<double> measured;
  bool passed = false;
};

/// The result of the quality gate.
struct QualityRecord {
  bool passed = true;
  std::optional<double> tolerance;  ///< Only a reduced model has one.
  std::string reason;               ///< Why the gate failed.
  std::vector<QualityCheck> checks;
};

struct AuditRecord {
  std::size_t runs = 0, failed_runs = 0, breakpoints = 0, misses = 0;
};

/// Whether an artifact's answers cover the error of its full model's mesh and time step.
enum class MeshStudy { no_mesh, studied, not_studied };
[[nodiscard]] constexpr std::array<std::string_view, 3> enum_names(MeshStudy /*study*/) {
  return {"no mesh", "studied", "not studied"};
}
[[nodiscard]] inline std::string_view to_string(MeshStudy study) {
  return enum_names(study).at(static_cast<std::size_t>(study));
}

/// The half-width of one output's discretisation error band, anywhere in the domain. With
/// r = |answer - base|, it is the greater of level * (constant + slope * r) and least_share * r.
struct MeshAllowance {
  double base = 0;
  double constant = 0;
  double slope = 1;
  double least_share = 0;
  std::vector<double> levels;  ///< One for each site. Their squares are interpolated in between.
  std::vector<double> ratios;  ///< The half-width over its tolerance, at each site.
  double at_rest = 1;  ///< The fraction of the band that remains once vibration has died away.
  bool singular = false;
  bool positive = false;       ///< Whether the quantity can never be negative.
  std::vector<double> by_age;  ///< A stepping model's fraction of the band at each whole age_of().

  /// The fraction of the band that counts against the tolerance, when the fraction `share` applies.
  /// Vibration drifts out of phase on any mesh, so it is allowed four times the error at rest.
  [[nodiscard]] double judged_share(double share) const {
    return std::min(share, std::max(at_rest, share / 4));
  }
};

/// A box in the domain where the audit found the model wrong, or could not confirm it.
struct AuditMiss {
  std::vector<double> low, high;
  double fade = 0;         ///< The distance from the box at which `sd` has fallen to zero.
  std::vector<double> sd;  ///< The least standard deviation of each output inside the box.
  bool uncertain = false;  ///< Whether answers inside the box are uncertain.
};

/// The errors that the runtime adds to a model's own estimate. Coordinates are in budget_box().
struct Allowances {
  static constexpr std::size_t most_sites = 32;

  std::vector<std::vector<double>> sites;  ///< The points where the mesh's error was estimated.
  std::vector<MeshAllowance> outputs;      ///< Empty unless the mesh was studied.
  std::vector<AuditMiss> misses;
  double ringing_speed = 0;  ///< A vibrating structure's speed_of() in the audit's runs, else zero.
  std::vector<std::size_t> change_slots;  ///< NetworkStepper::change_slots(), else empty.
};

struct Manifest {
  int format_version = artifact_format;
  std::string kind;
  std::string written_by;
  std::vector<Input> inputs;
  std::vector<OutputRecord> outputs;
  std::vector<FieldRecord> fields;
  DomainRecord domain;
  std::vector<std::string> notes, summary;
  Provenance provenance;
  std::optional<AuditRecord> audit;
  std::optional<MeshStudy> mesh_error;  ///< As stated. mesh_study() also covers its absence.
  std::optional<Allowances> allowances;
  std::optional<QualityRecord> quality;
  std::string name, key, published;  ///< Empty until a store publishes the artifact.
  int version = 0;

  /// The JSON as it was read or first written. It holds each kind's own keys, the free-form
  /// provenance, and keys that this release does not know. The members above override it.
  Json document;

  /// Throws InputError, naming `file`, if the JSON is damaged or of a newer format.
  [[nodiscard]] static Manifest read(Json json, const std::string& file);
  /// The whole manifest as it is stored: the document, overlaid with the members.
  [[nodiscard]] Json json() const;

  /// Merges the keys of a JSON object into the provenance.
  void add_provenance(const Json& facts);

  [[nodiscard]] bool failed_gate() const { return quality && !quality->passed; }
  [[nodiscard]] MeshStudy mesh_study() const {
    return mesh_error.value_or(format_version == 1 ? MeshStudy::not_studied : MeshStudy::no_mesh);
  }
};

}  // namespace fieldcast
