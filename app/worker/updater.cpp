#include "app/worker/updater.hpp"

#include <cstdio>
#include <nlohmann/json.hpp>

#include "updating/field/structure_modes.hpp"
#include "updating/modes/mode_update.hpp"

namespace fieldcast::app {

Json update_modes(const Model& model, const Study& study, const Json& order, MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  const Notify notify = [rank](const std::string& text) {
    if (rank == 0) fmt::print(stderr, "{}\n", text);
  };
  updating::Options options(study);
  options.samples = order.at("samples");
  options.seed = order.at("seed");
  const updating::Parameters parameters(study.inputs, options);
  const auto measured = updating::read_modes(order.at("measured").get<std::string>(), options);
  const auto source = updating::structure_modes(model, measured, comm, notify);
  auto record = updating::update_from_modes(*source, parameters, measured, options, notify);
  return rank == 0 ? record : Json::object();
}

}  // namespace fieldcast::app
