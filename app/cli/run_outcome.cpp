#include "app/cli/run_outcome.hpp"

#include <map>

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "app/report/wording.hpp"

namespace fieldcast::cli {
namespace {

void print_fit(const Json& manifest) {
  const std::map<std::string, std::string> stops{{"target", "reached its target accuracy"},
                                                 {"points", "spent its budget of points"},
                                                 {"core_hours", "spent its budget of core-hours"},
                                                 {"exhausted", "found no more points to run"}};
  if (const auto stop = stops.find(manifest.at("provenance").value("stopped_by", ""));
      stop != stops.end())
    fmt::print("The adaptive design {}.\n", stop->second);
  for (const auto& output : manifest.at("outputs")) {
    const auto& accuracy = output.at("accuracy");
    fmt::print("  {}: held-out error at most {}%, {} rms\n", output.at("name").get<std::string>(),
               report::rounded(100 * accuracy.at("max_relative_error").get<double>(), 2),
               with_unit(accuracy.at("rmse"), output.value("unit", ""), 2));
  }
  for (const auto& field : manifest.value("fields", Json::array()))
    fmt::print("  {}, in {} modes: held-out error at most {}, {} rms\n",
               field.at("name").get<std::string>(), field.at("modes").get<int>(),
               with_unit(field.at("accuracy").at("max_error"), "", 2),
               with_unit(field.at("accuracy").at("rmse"), "", 2));
}

void print_mesh_errors(const Json& manifest) {
  for (const auto& output : manifest.at("outputs")) {
    if (!output.contains("mesh_error")) continue;
    const auto& error = output["mesh_error"];
    fmt::print("  {}: the mesh's error is at most {}\n", output.at("name").get<std::string>(),
               with_unit(error.at("max_half_width"), output.value("unit", ""), 2));
  }
}

void print_outcome(const app::RunOutcome& outcome) {
  const auto& manifest = outcome.manifest;
  const auto& points = manifest.at("provenance").at("points");
  const bool is_fit = manifest.at("kind") == "surrogate";
  fmt::print("{}@{} {}{}.\n", manifest.at("name").get<std::string>(), outcome.published.version,
             outcome.published.is_new ? "is published" : "was published already",
             is_fit ? fmt::format(", from {} points ({} failed)", points.at("ok").get<int>(),
                                  points.at("failed").get<int>())
                    : "");
  if (is_fit) print_fit(manifest);
  for (const auto& line : manifest.value("summary", Json::array()))
    fmt::print("  {}\n", line.get<std::string>());
  print_mesh_errors(manifest);
  fmt::print("artifact: {}\nresults:  {}\n", outcome.published.file.string(),
             outcome.results.string());
  if (!outcome.report.empty()) fmt::print("report:   {}\n", outcome.report.string());
}

Json outcome_record(const app::RunOutcome& outcome) {
  const auto& manifest = outcome.manifest;
  const auto& provenance = manifest.at("provenance");
  Json record{{"name", manifest.at("name")},
              {"kind", manifest.at("kind")},
              {"version", outcome.published.version},
              {"new", outcome.published.is_new},
              {"artifact", outcome.published.file.string()},
              {"results", outcome.results.string()}};
  if (!outcome.report.empty()) record["report"] = outcome.report.string();
  record["points"] = provenance.at("points");
  record["stopped_by"] = provenance.value("stopped_by", Json());
  for (const auto* key : {"accuracy", "mesh_error"}) {
    auto& by_output = record[key] = Json::object();
    for (const auto& output : manifest.at("outputs"))
      if (output.contains(key)) by_output[output.at("name").get<std::string>()] = output[key];
  }
  for (const auto* key : {"audit", "quality"}) record[key] = manifest.at(key);
  return record;
}

/// Says where answers will not be `ok`, though the version may have passed.
void warn_of_doubts(const Json& manifest) {
  if (manifest.at("mesh_error") == "not studied")
    note("warning: the mesh's error could not be estimated, so the intervals leave it out.");
  for (const auto& output : manifest.at("outputs")) {
    if (!output.contains("mesh_error") || output["mesh_error"].at("ok") == true) continue;
    const auto& error = output["mesh_error"];
    const std::string name = output.at("name");
    note(error.at("singular") == true
             ? fmt::format("warning: {} is singular, so every answer is uncertain. Round the "
                           "corner, or read it further away.",
                           name)
             : fmt::format("warning: the mesh's error in {} is up to {:.3g} times its tolerance, "
                           "and answers are uncertain where it is above. Use a finer mesh.",
                           name, error.at("max_over_tolerance").get<double>()));
  }
  if (const int misses = manifest.at("audit").at("misses"); misses > 0)
    note(fmt::format("The audit has widened or doubted the answers in {} places.", misses));
}

}  // namespace

Exit report_outcome(const app::RunOutcome& outcome, bool json) {
  const auto& manifest = outcome.manifest;
  if (manifest.at("kind") != "surrogate")
    for (const auto& line : manifest.value("notes", Json::array())) note(line);
  warn_of_doubts(manifest);
  if (json)
    print_json(outcome_record(outcome));
  else
    print_outcome(outcome);

  const auto& quality = manifest.at("quality");
  if (quality.at("passed") == true) return Exit::done;
  for (const auto& check : quality.at("checks"))
    if (check.at("passed") == false)
      note(fmt::format("{}: {} is {:.3g}, and the study's limit is {:g}.",
                       check.at("output").get<std::string>(),
                       check.at("measure").get<std::string>(),
                       check.at("measured").is_number() ? check["measured"].get<double>() : NAN,
                       check.at("limit").get<double>()));
  const bool is_fit = manifest.at("kind") == "surrogate";
  note(fmt::format("error: version {} {} not made current. {}", outcome.published.version,
                   is_fit ? "fails the quality gate, so it is" : "is",
                   quality.value("reason", "")));
  return Exit::failed;
}

}  // namespace fieldcast::cli
