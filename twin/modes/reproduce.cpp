#include <cmath>
#include <nlohmann/json.hpp>

#include "twin/catalogue.hpp"
#include "twin/run.hpp"

namespace fieldcast::twin {
namespace {

void check_format(const Json& record) {
  if (!record.is_object() || record.value("format", Json()) != "fieldcast run")
    throw InputError({}, "This is no record of a run. Save one with `simulate --provenance FILE`.");
  if (record.at("format_version") > provenance_format)
    throw InputError(
        {}, "The record has format {}, but this release reads up to {}. Upgrade fieldcast.",
        record["format_version"].dump(), provenance_format);
}

std::vector<std::string> differences_between(const Json& before, const Json& now) {
  std::vector<std::string> found;
  if (before.at("model").at("digest") != now["model"]["digest"])
    found.emplace_back("the model has changed");
  if (before.value("readings_digest", "") != now.value("readings_digest", ""))
    found.emplace_back("the readings have changed");
  // Compares as text, so that NaN equals itself.
  for (const auto& output : before.at("outputs").items()) {
    const auto was = output.value().at("mean").dump();
    const auto is = now["outputs"].value(output.key(), Json::object()).value("mean", Json()).dump();
    if (is != was) found.push_back(fmt::format("{} was {}, and is {}", output.key(), was, is));
  }
  if (before.at("records_digest") != now["records_digest"])
    found.emplace_back("the records differ");
  if (found.empty()) return found;
  for (const auto& item : before.at("environment").items())
    if (const auto is = now["environment"].value(item.key(), Json());
        is != item.value() && item.key() != "threads")
      found.push_back(
          fmt::format("{} was {}, and is {}", item.key(), item.value().dump(), is.dump()));
  return found;
}

}  // namespace

Json reproduce(const Json& record, const Services& services, const std::string& model) {
  const auto& before = record.contains("provenance") ? record["provenance"] : record;
  try {
    check_format(before);
    const auto& request = before.at("request");
    const std::string reference = before.at("model").at("reference");
    const auto simulator =
        open_model(model.empty() ? reference : model, request.value("store", ""));
    auto result = run(*simulator, request, services, &before);
    const auto differences = differences_between(before, result["provenance"]);
    return {{"matched", differences.empty()},
            {"differences", differences},
            {"result", std::move(result)}};
  } catch (const Json::exception& error) {
    throw InputError({}, "The record of the run is incomplete ({}). Copy it again.", error.what());
  }
}

}  // namespace fieldcast::twin
