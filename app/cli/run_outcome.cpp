#include "app/cli/run_outcome.hpp"

#include <cmath>
#include <map>

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "app/report/wording.hpp"

namespace fieldcast::cli {
namespace {

void print_fit(const Manifest& manifest) {
  const std::map<std::string, std::string> stops{{"target", "reached its target accuracy"},
                                                 {"points", "spent its budget of points"},
                                                 {"core_hours", "spent its budget of core-hours"},
                                                 {"exhausted", "found no more points to run"}};
  if (const auto stop = stops.find(manifest.provenance.stopped_by); stop != stops.end())
    fmt::print("The adaptive design {}.\n", stop->second);
  for (const auto& output : manifest.outputs)
    fmt::print("  {}: held-out error at most {}%, {} rms\n", output.name,
               report::rounded(100 * output.accuracy.max_relative_error.value_or(NAN), 2),
               with_unit(output.accuracy.rmse.value_or(NAN), output.unit, 2));
  for (const auto& field : manifest.fields)
    fmt::print("  {}, in {} modes: held-out error at most {}, {} rms\n", field.name,
               field.modes.value_or(0), with_unit(field.accuracy.max_error.value_or(NAN), "", 2),
               with_unit(field.accuracy.rmse.value_or(NAN), "", 2));
}

void print_outcome(const app::RunOutcome& outcome) {
  const auto& manifest = outcome.manifest;
  const auto& points = manifest.provenance.points;
  const bool is_fit = manifest.kind == "surrogate";
  fmt::print("{}@{} {}{}.\n", manifest.name, outcome.published.version,
             outcome.published.is_new ? "is published" : "was published already",
             is_fit ? fmt::format(", from {} points ({} failed)", points.ok, points.failed) : "");
  if (is_fit) print_fit(manifest);
  for (const auto& line : manifest.summary) fmt::print("  {}\n", line);
  for (const auto& output : manifest.outputs)
    if (const auto& error = output.mesh_error)
      fmt::print("  {}: the mesh's error is at most {}\n", output.name,
                 with_unit(error->max_half_width, output.unit, 2));
  fmt::print("artifact: {}\nresults:  {}\n", outcome.published.file.string(),
             outcome.results.string());
  if (!outcome.report.empty()) fmt::print("report:   {}\n", outcome.report.string());
}

Json outcome_record(const app::RunOutcome& outcome) {
  const auto stored = outcome.manifest.json();
  const auto& provenance = stored.at("provenance");
  Json record{{"name", outcome.manifest.name},
              {"kind", outcome.manifest.kind},
              {"version", outcome.published.version},
              {"new", outcome.published.is_new},
              {"artifact", outcome.published.file.string()},
              {"results", outcome.results.string()}};
  if (!outcome.report.empty()) record["report"] = outcome.report.string();
  record["points"] = provenance.at("points");
  record["stopped_by"] = provenance.value("stopped_by", Json());
  for (const auto* key : {"accuracy", "mesh_error"}) {
    auto& by_output = record[key] = Json::object();
    for (const auto& output : stored.at("outputs"))
      if (output.contains(key)) by_output[output.at("name").get<std::string>()] = output[key];
  }
  for (const auto* key : {"audit", "quality"}) record[key] = stored.at(key);
  return record;
}

/// Says where answers will not be `ok`, though the version may have passed.
void warn_of_doubts(const Manifest& manifest) {
  if (manifest.mesh_study() == MeshStudy::not_studied)
    note("warning: the mesh's error could not be estimated, so the intervals leave it out.");
  for (const auto& output : manifest.outputs) {
    const auto& error = output.mesh_error;
    if (!error || error->ok) continue;
    note(error->singular
             ? fmt::format("warning: {} is singular, so every answer is uncertain. Round the "
                           "corner, or read it further away.",
                           output.name)
             : fmt::format(
                   "warning: the mesh's error in {} is up to {:.3g} times its tolerance, "
                   "and answers are uncertain where it is above. Use a finer mesh or time step.",
                   output.name, error->max_over_tolerance));
  }
  if (const auto misses = manifest.audit.value_or(AuditRecord()).misses; misses > 0)
    note(fmt::format(
        "After the audit, answers in {} regions have wider intervals or are marked uncertain.",
        misses));
}

}  // namespace

Exit report_outcome(const app::RunOutcome& outcome, bool json) {
  const auto& manifest = outcome.manifest;
  if (manifest.kind != "surrogate")
    for (const auto& line : manifest.notes) note(line);
  warn_of_doubts(manifest);
  if (json)
    print_json(outcome_record(outcome));
  else
    print_outcome(outcome);

  const auto& quality = manifest.quality;
  if (!quality || quality->passed) return Exit::done;
  for (const auto& check : quality->checks)
    if (!check.passed)
      note(fmt::format("{}: {} is {:.3g}, and the study's limit is {:g}.", check.output,
                       check.measure, check.measured.value_or(NAN), check.limit));
  const bool is_fit = manifest.kind == "surrogate";
  note(fmt::format("error: version {} {} not made current. {}", outcome.published.version,
                   is_fit ? "fails the quality gate, so it is" : "is", quality->reason));
  return Exit::failed;
}

}  // namespace fieldcast::cli
