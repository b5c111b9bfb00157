#include "runtime/format/manifest.hpp"

#include "core/error.hpp"
#include "runtime/format/key_binder.hpp"

namespace fieldcast {

// Each of these defines bind_keys() for a struct whose keys are the names of its members. The
// functions are static, as argument-dependent lookup does not search an anonymous namespace.
#define REQUIRED_KEY(member) keys.required(#member, record.member);
#define OPTIONAL_KEY(member) keys.optional(#member, record.member);
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_KEYS(Record, KEY, ...) \
  static void bind_keys(KeyBinder& keys, Record& record) { NLOHMANN_JSON_PASTE(KEY, __VA_ARGS__) }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_KEYS(AccuracyRecord, OPTIONAL_KEY, kind, rmse, relative_rmse, max_error, max_relative_error,
            coverage, held_out, figure)
DEFINE_KEYS(MeshErrorRecord, REQUIRED_KEY, ok, max_half_width, max_over_tolerance, at_rest,
            singular, points)
DEFINE_KEYS(DomainRecord, OPTIONAL_KEY, band, whole_inputs, fixed_inputs, constraints)
DEFINE_KEYS(Provenance::FieldModel, REQUIRED_KEY, name, version)
DEFINE_KEYS(Provenance::Points, REQUIRED_KEY, ok, failed)
DEFINE_KEYS(Provenance, OPTIONAL_KEY, study, study_changes, field_model, reference, points,
            stopped_by)
DEFINE_KEYS(QualityCheck, REQUIRED_KEY, output, measure, limit, measured, passed)
DEFINE_KEYS(AuditRecord, REQUIRED_KEY, runs, failed_runs, breakpoints, misses)
DEFINE_KEYS(MeshAllowance, REQUIRED_KEY, at_rest, base, by_age, constant, least_share, levels,
            positive, ratios, singular, slope)
DEFINE_KEYS(AuditMiss, REQUIRED_KEY, fade, high, low, sd, uncertain)
DEFINE_KEYS(Allowances, REQUIRED_KEY, sites, outputs, misses, ringing_speed, change_slots)

static void bind_keys(KeyBinder& keys, Input& input) {
  std::array range{input.low, input.high};
  std::string scale = input.logarithmic ? "log" : "linear";
  keys.required("name", input.name);
  keys.required("unit", input.unit);
  keys.required("range", range);
  keys.required("nominal", input.nominal);
  keys.required("scale", scale);
  keys.optional("integer", input.integer);
  input.low = range[0];
  input.high = range[1];
  input.logarithmic = scale == "log";
  keys.require(input.logarithmic || scale == "linear", "scale");
  keys.require(input.low <= input.high && (!input.logarithmic || input.low > 0), "range");
}

static void bind_keys(KeyBinder& keys, OutputRecord& record) {
  NLOHMANN_JSON_PASTE(REQUIRED_KEY, name, unit)
  NLOHMANN_JSON_PASTE(OPTIONAL_KEY, least_size, spread_limit, limit, positive, model, accuracy,
                      discretisation_error, converged, mesh_error)
}

static void bind_keys(KeyBinder& keys, FieldRecord& field) {
  keys.required("name", field.name);
  keys.required("components", field.components);
  keys.optional("modes", field.modes);
  keys.optional("accuracy", field.accuracy);
  keys.require(field.components < 1'000'000, "components");
}

static void bind_keys(KeyBinder& keys, QualityRecord& quality) {
  keys.required("passed", quality.passed);
  keys.optional("tolerance", quality.tolerance);
  keys.optional("reason", quality.reason);
  keys.added_later("checks", quality.checks);
}

static void bind_document(Manifest& record, KeyBinder::Direction direction,
                          const std::string& file) {
  KeyBinder keys(record.document, direction, file);
  std::string format = "fieldcast";
  keys.required("format", format);
  keys.required("format_version", record.format_version);
  keys.require(format == "fieldcast" && record.format_version > 0, "format");
  if (direction == KeyBinder::Direction::read && record.format_version > artifact_format)
    throw InputError({file}, "has format {}, but this release reads up to {}. Upgrade fieldcast.",
                     record.format_version, artifact_format);
  keys.required("kind", record.kind);
  NLOHMANN_JSON_PASTE(OPTIONAL_KEY, written_by, inputs, outputs, domain, notes, fields, summary,
                      provenance, quality, audit, mesh_error, allowances, name, version, key,
                      published)
}

Manifest Manifest::read(Json json, const std::string& file) {
  if (!json.is_object()) reject_damaged(file, "its manifest cannot be read");
  Manifest manifest{.document = std::move(json)};
  bind_document(manifest, KeyBinder::Direction::read, file);
  return manifest;
}

Json Manifest::json() const {
  auto copy = *this;
  bind_document(copy, KeyBinder::Direction::write, "");
  return std::move(copy.document);
}

void Manifest::add_provenance(const Json& facts) {
  document = json();
  document["provenance"].update(facts);
  KeyBinder(document, KeyBinder::Direction::read).required("provenance", provenance);
}

}  // namespace fieldcast
