#include "app/worker/service.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <random>

#include "campaign/designs/design.hpp"
#include "campaign/journal.hpp"
#include "campaign/records.hpp"
#include "core/digest.hpp"
#include "core/files.hpp"
#include "core/stopwatch.hpp"
#include "decks/deck_study.hpp"
#include "fem/field_model.hpp"
#include "fem/mesh/paraview.hpp"
#include "fem/solid/structural_model.hpp"
#include "fem/survey.hpp"
#include "rom/openfast/exports.hpp"
#include "updating/field/structure_modes.hpp"
#include "updating/modes/mode_update.hpp"

namespace fieldcast::app {
namespace {

/// Leaves a result's fields in a file for the WorkerPool, and says where in its record.
void hand_over_fields(const Request& request, const Result& result, Json& record) {
  const auto stem = request.checkpoint.empty()
                        ? std::filesystem::temp_directory_path() / "fieldcast"
                        : request.checkpoint;
  const auto file = fmt::format("{}-fields-{:x}{:x}", stem.string(), std::random_device()(),
                                std::random_device()());
  record["fields"] = campaign::to_record(campaign::FieldWriter(file, 0).append(result.fields));
  record["fields_file"] = file;
}

Json reply_with(std::span<const Request> requests, std::vector<Result> results,
                const std::vector<Output>& outputs, int rank) {
  auto records = Json::array();
  if (rank > 0) return {{"results", records}};
  for (auto& result : results) {
    const auto& request = requests[records.size()];
    for (std::size_t i = 0; result.ok() && i < outputs.size(); ++i)
      if (!std::isfinite(result.outputs.at(i)))
        result.failure = fmt::format("'{}' came out as {}.", outputs[i].name, result.outputs[i]);
    records.push_back(campaign::to_record(result));
    if (request.keep_fields && result.ok() && !result.fields.empty())
      hand_over_fields(request, result, records.back());
  }
  return {{"results", records}};
}

Study study_from(const Json& study) {
  Study parsed(decks::translate(
      Section::parse(study.at("text").get<std::string>(), study.at("file").get<std::string>())));
  for (std::size_t i = 0; i < parsed.inputs.size(); ++i) {
    parsed.inputs[i].nominal = study.at("reference").at(i);
    parsed.inputs[i].low = study.at("ranges").at(i).at(0);
    parsed.inputs[i].high = study.at("ranges").at(i).at(1);
  }
  return parsed;
}

}  // namespace

std::string Service::answer(const std::string& order) {
  Json reply;
  try {
    const auto parsed = Json::parse(order);
    reply = parsed.contains("open")             ? open(parsed["open"])
            : parsed.contains("open_reduction") ? open_reduction(parsed["open_reduction"])
            : parsed.contains("open_study")     ? open_study(parsed["open_study"])
            : parsed.contains("survey")
                ? fem::survey_mesh(*study_, parsed["survey"].get<std::string>())
            : parsed.contains("training") ? training(parsed["training"])
            : parsed.contains("reduce")   ? reduce(parsed["reduce"])
            : parsed.contains("update")   ? update(parsed["update"])
            : parsed.contains("grid")     ? grid(parsed["grid"])
            : parsed.contains("tower_modes")
                ? rom::tower_modes(modal_structure(), parsed["tower_modes"])
            : parsed.contains("superelement")
                ? rom::superelement(modal_structure(), parsed["superelement"])
            : parsed.contains("solve") ? solve(parsed["solve"])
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
  model_ = make_model(study_.emplace(study_from(study)), comm_);

  auto outputs = Json::array();
  for (const auto& output : model_->outputs())
    outputs.push_back({{"name", output.name}, {"unit", output.unit}});
  return {{"outputs", outputs},
          {"provenance", model_->provenance()},
          {"batch_size", model_->batch_size()}};
}

Json Service::open_study(const Json& study) {
  study_.emplace(study_from(study));
  return Json::object();
}

Json Service::open_reduction(const Json& study) {
  reduction_ = make_reduction(study_.emplace(study_from(study)), comm_);
  model_ = reduction_->training_model();
  return {{"provenance", reduction_->provenance()},
          {"batch_size", 1},
          {"outline", reduction_->outline()},
          {"needs_design", reduction_->needs_design()}};
}

Json Service::training(const Json& design) {
  auto records = Json::array();
  for (const auto& request : reduction_->training_requests(campaign::requests_from(design)))
    records.push_back(campaign::to_record(request));
  return {{"requests", records}, {"model_digest", digest(model_->provenance().dump())}};
}

Json Service::reduce(const Json& order) {
  rom::BuildContext context{.design = campaign::requests_from(order.at("design")),
                            .notify = notifier()};
  campaign::Recorded recorded;
  if (model_)
    recorded = campaign::read_journal(order.at("folder").get<std::string>(), [](const auto&) {});
  for (const auto& run : order.at("runs")) {
    const auto key = run.get<std::string>();
    if (!recorded.results.contains(key))
      throw WorkError("{} lacks a run. All ranks must share the folder.", recorded.folder.string());
    context.runs.push_back({recorded.results.at(key), [&recorded, key](std::size_t field) {
                              return recorded.values(key, field);
                            }});
  }

  const auto reduced = reduction_->build(context);
  if (rank_ != 0) return Json::object();
  save_artifact(reduced.artifact, order.at("artifact").get<std::string>());
  write_file(
      order.at("results").get<std::string>(),
      campaign::design_table(study_->inputs, reduced.requests, reduced.outputs, reduced.results));
  const auto ok = std::ranges::count_if(reduced.results, &Result::ok);
  return {{"points", {{"ok", ok}, {"failed", std::ssize(reduced.results) - ok}}}};
}

Json Service::update(const Json& order) {
  const auto notify = notifier();
  updating::Options options(*study_);
  options.samples = order.at("samples");
  options.seed = order.at("seed");
  const updating::Parameters parameters(study_->inputs, options);
  const auto measured = updating::read_modes(order.at("measured").get<std::string>(), options);
  const auto source = updating::structure_modes(*model_, measured, comm_, notify);
  auto record = updating::update_from_modes(*source, parameters, measured, options, notify);
  return rank_ == 0 ? record : Json::object();
}

const fem::Structure& Service::modal_structure() const {
  if (const auto type = study_->root.at("model").section().at("type"); type.text() != "modal")
    throw InputError(type.place(), "must be \"modal\" to give a model for OpenFAST. Change it.");
  return dynamic_cast<const fem::StructuralModel&>(*model_).structure();
}

Notify Service::notifier() const {
  return [rank = rank_](const std::string& text) {
    if (rank == 0) fmt::print(stderr, "{}\n", text);
  };
}

Json Service::grid(int level) const {
  const auto& geometry = dynamic_cast<const fem::FieldModel&>(*model_).geometry();
  const auto [points, connectivity, ends, types] = fem::grid_of(*geometry.reference(level).mesh);
  return {{"points", points}, {"connectivity", connectivity}, {"ends", ends}, {"types", types}};
}

Json Service::solve(const Json& request) {
  const Stopwatch stopwatch;
  const auto asked = campaign::request_from(request);
  auto result = model_->solve(asked);
  result.seconds = stopwatch.seconds();
  return reply_with({&asked, 1}, {result}, model_->outputs(), rank_);
}

Json Service::run(const Json& requests) {
  const auto batch = campaign::requests_from(requests);
  return reply_with(batch, model_->run(batch), model_->outputs(), rank_);
}

}  // namespace fieldcast::app
