#include "app/worker/service.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "app/worker/catalogue.hpp"
#include "campaign/records.hpp"
#include "core/stopwatch.hpp"

namespace fieldcast::app {
namespace {

Json reply_with(std::vector<Result> results, const std::vector<Output>& outputs) {
  auto records = Json::array();
  for (auto& result : results) {
    for (std::size_t i = 0; result.ok() && i < outputs.size(); ++i)
      if (!std::isfinite(result.outputs.at(i)))
        result.failure = fmt::format("'{}' came out as {}.", outputs[i].name, result.outputs[i]);
    records.push_back(campaign::to_record(result));
  }
  return {{"results", records}};
}

Study study_from(const Json& study) {
  Study parsed(
      Section::parse(study.at("text").get<std::string>(), study.at("file").get<std::string>()));
  for (std::size_t i = 0; i < parsed.inputs.size(); ++i)
    parsed.inputs[i].nominal = study.at("reference").at(i);
  return parsed;
}

}  // namespace

std::string Service::answer(const std::string& order) {
  Json reply;
  try {
    const auto parsed = Json::parse(order);
    reply = parsed.contains("open")             ? open(parsed["open"])
            : parsed.contains("open_reduction") ? open_reduction(parsed["open_reduction"])
            : parsed.contains("reduce")         ? reducer_->build(parsed["reduce"])
            : parsed.contains("solve")          ? solve(parsed["solve"])
                                                : run(parsed.at("run"));
  } catch (const InputError& error) {
    reply = {{"error", error.what()}, {"bad_input", true}};
  } catch (const std::bad_alloc&) {
    reply = {{"error", "out of memory. Use a coarser mesh, or fewer workers on each machine."}};
  } catch (const std::exception& error) {
    reply = {{"error", error.what()}};
  }
  return campaign::one_line(reply);
}

Json Service::open(const Json& study) {
  model_ = make_model(study_from(study), comm_);

  auto outputs = Json::array();
  for (const auto& output : model_->outputs())
    outputs.push_back({{"name", output.name}, {"unit", output.unit}});
  return {{"outputs", outputs},
          {"provenance", model_->provenance()},
          {"batch_size", model_->batch_size()}};
}

Json Service::open_reduction(const Json& study) {
  reducer_ = std::make_unique<Reducer>(study_from(study), comm_);
  return reducer_->describe();
}

Json Service::solve(const Json& request) {
  const Stopwatch stopwatch;
  auto result = model_->solve(campaign::request_from(request));
  result.seconds = stopwatch.seconds();
  return reply_with({result}, model_->outputs());
}

Json Service::run(const Json& requests) {
  std::vector<Request> batch;
  for (const auto& request : requests) batch.push_back(campaign::request_from(request));
  return reply_with(model_->run(batch), model_->outputs());
}

}  // namespace fieldcast::app
