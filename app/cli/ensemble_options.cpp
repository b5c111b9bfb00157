#include "app/cli/ensemble_options.hpp"

#include <nlohmann/json.hpp>

#include "app/cli/options.hpp"
#include "core/error.hpp"
#include "core/table.hpp"

namespace fieldcast::cli {
namespace {

std::pair<std::string, std::string> both_sides(const std::string& assignment,
                                               const std::string& option) {
  const auto sign = assignment.find('=');
  if (sign == std::string::npos)
    throw InputError({.key = option}, "'{}' has no '='. Write NAME=VALUE.", assignment);
  return {assignment.substr(0, sign), assignment.substr(sign + 1)};
}

std::string percentiles_text(const Json& outputs) {
  std::string text;
  for (const auto& output : outputs.items()) {
    std::string line;
    const auto points = output.value().value("percentiles", Json::object());
    for (const auto& point : points.items())
      if (point.value()["value"].is_number())
        line += fmt::format(", {}% {:.5g}", point.key(), point.value()["value"].get<double>());
    if (!line.empty())
      text +=
          fmt::format("  {}: sd {:.4g}{}\n", output.key(), output.value().value("sd", 0.0), line);
  }
  return text;
}

std::string switches_text(const Json& findings) {
  constexpr std::size_t most = 10;
  const auto& switches = findings["switches"];
  auto text = fmt::format("{} switches, {} of them found by a search\n",
                          findings["restarts"].dump(), findings["searches"].dump());
  for (std::size_t i = 0; i < std::min(most, switches.size()); ++i)
    text += fmt::format("  {:.8g}: {}\n", switches[i].value("time", 0.0),
                        switches[i].value("transition", ""));
  return switches.size() > most ? text + "  ...\n" : text;
}

std::string machines_text(const Json& objects) {
  static const std::array shares{"working", "setup",  "blocked",  "starved",
                                 "waiting", "failed", "off_shift"};
  std::string rows;
  for (const auto& object : objects.items()) {
    if (!object.value().contains("working")) continue;
    for (const char* share : shares)
      rows += fmt::format("{:9.1f}%", 100 * object.value().value(share, 0.0));
    rows += fmt::format("  {}\n", object.key());
  }
  std::string heading;
  for (const char* share : shares) heading += fmt::format("{:>10}", share);
  return rows.empty() ? "" : heading + "\n" + rows;
}

}  // namespace

std::vector<Option> EnsembleOptions::options() {
  return {
      {"--replications", &replications_, "Run an ensemble of so many members"},
      assignment_option("--half-width", half_widths_,
                        "Add members until an output's 95% interval is this narrow, as "
                        "NAME=VALUE, or NAME.p95=VALUE for a percentile"),
      assignment_option("--draw", draws_, "Draw an input for each member, as NAME=normal(1,0.1)"),
      {"--posterior", &posterior_, "Draw inputs from the rows of this table"},
      {"--antithetic", &antithetic_, "Run members in mirrored pairs"}};
}

Json EnsembleOptions::json() const {
  auto json = Json::object();
  if (replications_ && *replications_ < 1)
    throw InputError({.key = "--replications"}, "is {}. Give 1 or more.", *replications_);
  if (replications_) json["replications"] = *replications_;
  for (const auto& assignment : half_widths_) {
    const auto [name, text] = both_sides(assignment, "--half-width");
    const auto width = parse_number(text);
    if (!width || !(*width > 0))
      throw InputError({.key = "--half-width"}, "'{}' is not a number above zero.", text);
    json["half_width"][name] = *width;
  }
  for (const auto& assignment : draws_) {
    const auto [name, text] = both_sides(assignment, "--draw");
    json["draw"][name] = text;
  }
  if (!posterior_.empty()) json["posterior"] = std::filesystem::absolute(posterior_).string();
  if (antithetic_) json["antithetic"] = true;
  return json;
}

std::string describe_findings(const Json& result) {
  std::string text;
  if (const auto members = result.value("replications", 1); members > 1)

    text += fmt::format("Over {} replications\n{}", members, percentiles_text(result["outputs"]));
  if (!result.value("reached_half_width", true))
    text += "The target half-width was not reached. Raise most_replications, or the target.\n";

  if (result.contains("switches")) text += switches_text(result);
  if (result.contains("mode")) text += fmt::format("Final mode: {}\n", result.value("mode", ""));
  if (const auto stiffness = result.value("stiffness", Json::object());
      stiffness.contains("time_constants")) {
    const auto& times = stiffness["time_constants"];
    text += fmt::format("Time constants from {:.4g} to {:.4g}: a stiffness ratio of {:.3g}\n",
                        times.front().get<double>(), times.back().get<double>(),
                        stiffness.value("ratio", 1.0));
  }
  if (result.contains("objects")) text += machines_text(result["objects"]);
  if (result.contains("bottleneck"))
    text += fmt::format("Bottleneck: {}\n", result.value("bottleneck", ""));
  if (result.contains("unfinished"))
    text += fmt::format("Parts unfinished at the end: {:.4g}\n", result.value("unfinished", 0.0));
  return text;
}

}  // namespace fieldcast::cli
