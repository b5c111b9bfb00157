#include "plugin/rank_checkpoint.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

namespace fieldcast::plugin {

RankCheckpoint::RankCheckpoint(const fem::Communicator& ranks, const Request& request,
                               std::string_view model, double interval)
    : ranks_(ranks),
      file_(ranks, request, fmt::format("{} on {} ranks", model, ranks.ranks()), interval) {
  const auto state = file_.load();
  if (!state) return;
  const auto starts = state->at("starts").get<std::vector<int>>();
  saved_ = SavedState{.time = state->at("time").get<double>()};
  const auto& values = state->at("values");
  saved_->values.assign(values.begin() + starts[ranks.rank()],
                        values.begin() + starts[ranks.rank() + 1]);
}

void RankCheckpoint::save(const SavedState& state) {
  const int count = static_cast<int>(state.values.size());
  std::vector<int> counts(ranks_.ranks());
  MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, ranks_.comm());
  std::vector<int> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  std::vector<double> values(ranks_.rank() == 0 ? starts.back() : 0);
  MPI_Gatherv(state.values.data(), count, MPI_DOUBLE, values.data(), counts.data(), starts.data(),
              MPI_DOUBLE, 0, ranks_.comm());
  file_.save(state.time, [&] {
    return nlohmann::json{{"time", state.time}, {"starts", starts}, {"values", values}};
  });
}

}  // namespace fieldcast::plugin
