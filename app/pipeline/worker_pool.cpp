#include "app/pipeline/worker_pool.hpp"

#include <utility>
#include "app/pipeline/stop.hpp"
#include "campaign/records.hpp"

namespace fieldcast::app {
namespace {

/// Fields are too large for the standard streams, so they come in a file, which this removes.
Result result_with_fields(const Json& record) {
  auto result = campaign::result_from(record);
  if (!record.contains("fields")) return result;
  const std::filesystem::path file = record.at("fields_file").get<std::string>();
  auto fields = campaign::read_fields(file, campaign::field_entries_from(record.at("fields")));
  std::error_code ignored;
  remove(file, ignored);
  if (!fields)
    throw WorkError(
        "{}: the fields that a worker left here cannot be read. Put the run folder on a "
        "file system that every node shares.",
        file.string());
  result.fields = std::move(*fields);
  return result;
}

}  // namespace

using campaign::Envelope;
using campaign::WorkerDeath;

WorkerPool::WorkerPool(const Plan& plan, Ranks ranks, Notify notify, const std::string& opening)
    : ranks_(std::move(ranks)), notify_(std::move(notify)) {
  check_ranks(ranks_.count, ranks_.per_point);
  // A command starts its own ranks.
  if (plan.is_command())
    ranks_.for_command = std::exchange(ranks_.together ? ranks_.count : ranks_.per_point, 1);
  auto ranges = Json::array();
  for (const auto& input : plan.study.inputs) ranges.push_back({input.low, input.high});
  opening_[opening] = {{"file", plan.file.string()},
                       {"text", plan.text},
                       {"reference", nominal_values(plan.study.inputs)},
                       {"ranges", ranges}};
  program_.emplace(ranks_, notify_);
  description_ = ask_all(opening_);
}

void WorkerPool::restart() {
  partial_replies_.clear();
  program_.emplace(ranks_, notify_);
  if (ask_all(opening_).at("provenance") != provenance())
    throw WorkError("the model's files have changed since this run began. Run it again.");
}

Json WorkerPool::ask_all(const Json& order) { return ask(order, true); }

std::vector<Output> WorkerPool::outputs() const {
  std::vector<Output> outputs;
  for (const auto& output : description_.at("outputs"))
    outputs.push_back({output.at("name"), output.at("unit")});
  return outputs;
}

Result WorkerPool::solve(const Request& request) {
  auto result =
      result_with_fields(ask({{"solve", campaign::to_record(request)}}, false).at("results").at(0));
  if (!result.ok()) throw WorkError("{}", result.failure);
  return result;
}

void WorkerPool::deal(int worker, std::span<const Request> batch) {
  if (std::exchange(needs_restart_, false)) restart();
  auto records = Json::array();
  for (const auto& request : batch) records.push_back(campaign::to_record(request));
  send(worker, {{"run", records}});
}

std::optional<campaign::Workers::FinishedBatch> WorkerPool::collect() {
  constexpr double seconds_for_stragglers = 120;
  const auto reply = program_->receive();
  if (!reply) {
    for (const auto& partial : partial_replies_)
      if (partial.second.since_first.seconds() > seconds_for_stragglers)
        throw WorkerDeath(
            "some ranks of a worker finished a run, but the others are still blocked in it.", true);
    return std::nullopt;
  }
  FinishedBatch delivery{.worker = reply->rank / ranks_.group()};
  auto& partial = partial_replies_[delivery.worker];
  try {
    if (auto body = reply_body(*reply); reply->rank % ranks_.group() == 0)
      partial.leader = std::move(body);
  } catch (const WorkerDeath&) {
    partial_replies_.erase(delivery.worker);
    throw;
  } catch (const WorkError& error) {
    throw WorkerDeath(error.what(), true);
  }
  if (++partial.count < ranks_.group()) return std::nullopt;
  for (const auto& record : partial.leader.at("results"))
    delivery.results.push_back(result_with_fields(record));
  partial_replies_.erase(delivery.worker);
  return delivery;
}

void WorkerPool::send(int worker, const Json& order) {
  const auto text = order.dump();
  for (int rank = 0; rank < ranks_.group(); ++rank)
    program_->send({worker * ranks_.group() + rank, text});
}

Json WorkerPool::reply_body(const Envelope& reply) {
  auto body = Json::parse(reply.message);
  if (!body.contains("error")) return body;
  const std::string message = body["error"];
  if (body.contains("death")) {
    WorkerDeath death(message, body["death"].at("crashed"), program_->last_errors(),
                      body["death"].at("killed"));
    death.worker = reply.rank;
    throw death;
  }

  // After an error on every rank, the workers can go on. After an error on only some, the others
  // may block for ever, so they get one second to reply.
  for (const Stopwatch stopwatch; program_->replies_due() > 0 && stopwatch.seconds() < 1;)
    static_cast<void>(program_->receive());
  if (body.value("bad_input", false)) throw InputError({}, "{}", message);
  throw WorkError("{}", message);
}

Json WorkerPool::ask(const Json& order, bool all) {
  if (std::exchange(needs_restart_, false)) restart();
  Json answer;
  try {
    if (all)
      program_->send({Envelope::every_rank, order.dump()});
    else
      send(0, order);
    while (program_->replies_due() > 0)
      if (const auto reply = program_->receive())
        if (auto body = reply_body(*reply); reply->rank == 0) answer = std::move(body);
  } catch (const WorkerDeath& death) {
    if (death.killed && resumable())
      throw Stopped(fmt::format("Stopped: {} The same command resumes.", death.what()));
    needs_restart_ = true;
    throw WorkError("{}", death.what());
  } catch (const std::runtime_error&) {
    needs_restart_ = program_->replies_due() > 0;
    throw;
  }
  return answer;
}

}  // namespace fieldcast::app
