#include "app/worker/reducer.hpp"

#include <algorithm>
#include <cstdio>

#include "campaign/designs/design.hpp"
#include "campaign/records.hpp"
#include "core/files.hpp"

namespace fieldcast::app {

Reducer::Reducer(Study study, MPI_Comm comm)
    : study_(std::move(study)), reduction_(make_reduction(study_, comm)) {
  MPI_Comm_rank(comm, &rank_);
}

Json Reducer::describe() const {
  return {{"provenance", reduction_->provenance()},
          {"outline", reduction_->outline()},
          {"needs_design", reduction_->needs_design()}};
}

Json Reducer::build(const Json& order) {
  rom::BuildContext context{.folder = order.at("folder").get<std::string>()};
  for (const auto& request : order.at("design"))
    context.design.push_back(campaign::request_from(request));
  if (rank_ == 0)
    context.notify = [](const std::string& text) { fmt::print(stderr, "{}\n", text); };

  const auto reduced = reduction_->build(context);
  if (rank_ != 0) return Json::object();
  save_artifact(reduced.artifact, order.at("artifact").get<std::string>());
  write_file(
      order.at("results").get<std::string>(),
      campaign::design_table(study_.inputs, reduced.requests, reduced.outputs, reduced.results));
  const auto ok = std::ranges::count_if(reduced.results, &Result::ok);
  return {{"points", {{"ok", ok}, {"failed", std::ssize(reduced.results) - ok}}}};
}

}  // namespace fieldcast::app
