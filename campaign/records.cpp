#include "campaign/records.hpp"

#include <limits>
#include <nlohmann/json.hpp>

namespace fieldcast::campaign {
namespace {

/// JSON holds null for what is not finite.
double number_from(const Json& value) {
  return value.is_null() ? std::numeric_limits<double>::quiet_NaN() : value.get<double>();
}

std::vector<double> numbers_from(const Json& values) {
  std::vector<double> numbers;
  for (const auto& value : values) numbers.push_back(number_from(value));
  return numbers;
}

}  // namespace

Json to_record(const Request& request) {
  Json record{{"inputs", request.inputs},
              {"mesh_level", request.fidelity.mesh},
              {"time_level", request.fidelity.time},
              {"seed", request.seed}};
  if (!request.paraview.empty()) record["fields"] = request.paraview.string();
  if (!request.checkpoint.empty()) record["checkpoint"] = request.checkpoint.string();
  if (request.keep_fields) record["keep_fields"] = true;
  if (request.estimate_errors) record["estimate_errors"] = true;
  return record;
}

Json to_record(const std::vector<FieldEntry>& entries) {
  auto record = Json::array();
  for (const auto& [name, components, offset, count, sum] : entries)
    record.push_back({{"name", name},
                      {"components", components},
                      {"offset", offset},
                      {"count", count},
                      {"checksum", sum}});
  return record;
}

Json to_record(const Result& result) {
  Json record{{"failure", result.failure},     {"outputs", result.outputs},
              {"seconds", result.seconds},     {"unknowns", result.unknowns},
              {"cell_size", result.cell_size}, {"time_step", result.time_step},
              {"lists", result.lists},         {"figures", result.figures},
              {"notes", result.notes}};
  for (const auto& [half_width, tolerance, singular] : result.errors)
    record["errors"].push_back(
        {{"half_width", half_width}, {"tolerance", tolerance}, {"singular", singular}});
  return record;
}

Request request_from(const Json& record) {
  return {.inputs = numbers_from(record.at("inputs")),
          .fidelity = {record.at("mesh_level"), record.at("time_level")},
          .seed = record.at("seed"),
          .paraview = record.value("fields", ""),
          .checkpoint = record.value("checkpoint", ""),
          .keep_fields = record.value("keep_fields", false),
          .estimate_errors = record.value("estimate_errors", false)};
}

std::vector<Request> requests_from(const Json& records) {
  std::vector<Request> requests;
  requests.reserve(records.size());
  for (const auto& record : records) requests.push_back(request_from(record));
  return requests;
}

Result result_from(const Json& record) {
  Result result{.failure = record.at("failure"),
                .outputs = numbers_from(record.at("outputs")),
                .seconds = record.at("seconds"),
                .unknowns = record.at("unknowns"),
                .cell_size = number_from(record.at("cell_size")),
                .time_step = number_from(record.at("time_step")),
                .notes = record.at("notes")};
  for (const auto& list : record.at("lists").items())
    result.lists[list.key()] = numbers_from(list.value());
  for (const auto& figure : record.at("figures").items())
    result.figures[figure.key()] = number_from(figure.value());
  for (const auto& band : record.value("errors", Json::array()))
    result.errors.push_back({number_from(band.at("half_width")), number_from(band.at("tolerance")),
                             band.at("singular")});
  return result;
}

std::vector<FieldEntry> field_entries_from(const Json& record) {
  std::vector<FieldEntry> entries;
  for (const auto& entry : record)
    entries.push_back({entry.at("name"), entry.at("components"), entry.at("offset"),
                       entry.at("count"), entry.at("checksum")});
  return entries;
}

std::string one_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace fieldcast::campaign
