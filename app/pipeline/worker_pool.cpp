#include "app/pipeline/worker_pool.hpp"

#include <unistd.h>

#include "app/pipeline/stop.hpp"
#include "campaign/envelope.hpp"
#include "campaign/records.hpp"
#include "core/stopwatch.hpp"

namespace fieldcast::app {

using campaign::Envelope;

WorkerPool::WorkerPool(const Plan& plan, Ranks ranks, Notify notify, const std::string& opening)
    : ranks_(ranks), notify_(std::move(notify)) {
  {
    Connection input;
    Connection output;
    auto launch = worker_launch(ranks);
    launch.input = input.far.get();
    launch.output = output.far.get();
    launch.errors = STDERR_FILENO;
    child_.emplace(launch);
    orders_ = std::move(input.near);
    replies_.emplace(std::move(output.near));
  }
  const Json study{{"file", plan.file.string()},
                   {"text", plan.text},
                   {"reference", nominal_values(plan.study.inputs)}};
  description_ = ask_all({{opening, study}});
}

Json WorkerPool::ask_all(const Json& order) { return ask(Envelope::every_rank, order); }

WorkerPool::~WorkerPool() {
  // Idle workers leave when their orders end, and tidy up. Busy ones are ended by the Child.
  if (replies_due_ > 0) return;
  orders_ = Descriptor();
  child_->wait(std::uncaught_exceptions() > 0 ? 1 : 10);
}

std::vector<Output> WorkerPool::outputs() const {
  std::vector<Output> outputs;
  for (const auto& output : description_.at("outputs"))
    outputs.push_back({output.at("name"), output.at("unit")});
  return outputs;
}

Result WorkerPool::solve(const Request& request) {
  const auto reply =
      ask(ranks_.together ? Envelope::every_rank : 0, {{"solve", campaign::to_record(request)}});
  auto result = campaign::result_from(reply.at("results").at(0));
  if (!result.ok()) throw WorkError("{}", result.failure);
  return result;
}

void WorkerPool::deal(int worker, std::span<const Request> batch) {
  if (ranks_.together && ranks_.count > 1) throw std::logic_error("these ranks share one run");
  auto records = Json::array();
  for (const auto& request : batch) records.push_back(campaign::to_record(request));
  send(worker, {{"run", records}});
}

std::optional<campaign::Workforce::Delivery> WorkerPool::collect() {
  const auto reply = receive();
  if (!reply) return std::nullopt;
  Delivery delivery{.worker = reply->rank};
  for (const auto& record : reply->body.at("results"))
    delivery.results.push_back(campaign::result_from(record));
  return delivery;
}

void WorkerPool::send(int rank, const Json& order) {
  replies_due_ += rank == Envelope::every_rank ? ranks_.count : 1;
  if (!orders_.write(Envelope{rank, order.dump()}.line())) report_death();
}

std::optional<WorkerPool::Reply> WorkerPool::receive() {
  const auto line = replies_->next(200);
  throw_if_stopped();
  if (!line && replies_->ended()) report_death();
  if (!line) return std::nullopt;
  const auto envelope = Envelope::from(*line);
  if (!envelope) {
    notify_(*line);
    return std::nullopt;
  }
  --replies_due_;
  auto body = Json::parse(envelope->message);
  if (!body.contains("error")) return Reply{envelope->rank, std::move(body)};

  // An error that struck every rank leaves them fit for more. One that struck some may leave the
  // rest waiting for ever, so these get only a moment to reply.
  for (const Stopwatch stopwatch; replies_due_ > 0 && stopwatch.seconds() < 1;)
    if (Envelope::from(replies_->next(50).value_or(""))) --replies_due_;
  const std::string message = body["error"];
  if (body.value("bad_input", false)) throw InputError({}, "{}", message);
  throw WorkError("{}", message);
}

Json WorkerPool::ask(int rank, const Json& order) {
  if (replies_due_ > 0) throw WorkError("the workers are stuck after an earlier error.");
  send(rank, order);
  Json answer;
  while (replies_due_ > 0)
    if (auto reply = receive(); reply && reply->rank == 0) answer = std::move(reply->body);
  return answer;
}

void WorkerPool::report_death() {
  const auto ending = child_->wait(5);
  throw_if_stopped();
  const auto how = ending ? ending->describe() : "stopped answering";
  if (!ending || !ending->killed()) throw WorkError("the worker program {}.", how);
  const auto message = fmt::format(
      "the worker program {}. If nobody killed it, memory ran out: use a coarser mesh, or fewer "
      "workers on each machine.",
      how);
  if (resumable()) throw Stopped("Stopped: " + message + " The same command resumes.");
  throw WorkError("{}", message);
}

}  // namespace fieldcast::app
