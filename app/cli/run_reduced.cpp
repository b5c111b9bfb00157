#include "app/cli/run_reduced.hpp"

#include "app/cli/console.hpp"
#include "app/pipeline/reduce.hpp"
#include "app/pipeline/stop.hpp"

namespace fieldcast::cli {

Exit outline_reduced(const app::Plan& plan, const app::RunOptions& options, bool json) {
  const auto outline = app::outline_reduced(plan, options);
  if (json) {
    print_json(outline);
    return Exit::done;
  }
  fmt::print("The study is sound.\n");
  for (const auto& item : outline.items())
    fmt::print("{}: {}\n", item.key(),
               (item.value().contains("total") ? item.value()["total"] : item.value()).dump());
  return Exit::done;
}

Exit publish_reduced(const app::Plan& plan, const app::RunOptions& options, bool json) {
  app::stop_on_signals();
  const auto outcome = app::build_reduced(plan, options);
  const auto& [version, file, is_new] = outcome.published;
  const auto& manifest = outcome.manifest;
  const auto& quality = manifest.at("quality");
  for (const auto& line : manifest.value("notes", Json::array())) note(line);
  if (json) {
    auto accuracy = Json::object();
    for (const auto& output : manifest.value("outputs", Json::array()))
      if (output.contains("accuracy"))
        accuracy[output.at("name").get<std::string>()] = output["accuracy"];
    print_json({{"name", plan.study.name},
                {"kind", manifest.at("kind")},
                {"version", version},
                {"new", is_new},
                {"artifact", file.string()},
                {"results", outcome.results.string()},
                {"points", manifest.at("provenance").at("points")},
                {"accuracy", accuracy},
                {"quality", quality}});
  } else {
    fmt::print("{}@{} {}.\n", plan.study.name, version,
               is_new ? "is published" : "was published already");
    for (const auto& line : manifest.value("summary", Json::array()))
      fmt::print("  {}\n", line.get<std::string>());
    fmt::print("artifact: {}\nresults:  {}\n", file.string(), outcome.results.string());
  }
  if (quality.at("passed") == true) return Exit::done;
  note(fmt::format("error: version {} is not made current. {}", version,
                   quality.value("reason", "It misses its tolerance.")));
  return Exit::failed;
}

}  // namespace fieldcast::cli
