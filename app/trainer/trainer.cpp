#include "app/trainer/trainer.hpp"

#include "jobs/jobs.hpp"

namespace fieldcast::app {
namespace {

jobs::Submission submission_of(const twin::Order& order, const std::filesystem::path& store) {
  jobs::Submission submission{.study = order.study,
                              .key = order.key,
                              .folder = order.folder,
                              .profile = jobs::read_profile(order.profile, store, order.backend)};
  auto& arguments = submission.arguments;
  for (const auto& range : order.ranges)
    arguments.insert(arguments.end(),
                     {"--range", fmt::format("{}={}:{}", range.name, range.low, range.high)});
  if (order.points > 0)
    arguments.insert(arguments.end(), {"--points", std::to_string(order.points)});
  return submission;
}

}  // namespace

twin::Trainer job_trainer(const std::filesystem::path& store,
                          const std::filesystem::path& program) {
  return [=](const twin::Order& order) {
    const jobs::Jobs jobs(store, program);
    auto status = jobs.find(order.key);
    if (!status) status = jobs.submit(submission_of(order, jobs.store()));
    twin::Delivery delivery{status->id, status->ended()};
    if (status->state == jobs::State::succeeded) {
      auto collected = jobs.collect(status->id);
      delivery.artifact = std::move(collected.artifact);
      delivery.result = std::move(collected.result);
    } else if (status->ended()) {
      delivery.failure = status->reason.empty() ? to_string(status->state) : status->reason;
    }
    return delivery;
  };
}

}  // namespace fieldcast::app
