#include "twin/retraining/monitor.hpp"

#include <cmath>
#include <ctime>

#include "core/digest.hpp"
#include "core/files.hpp"
#include "core/sharing.hpp"
#include "core/table.hpp"
#include "runtime/artifact.hpp"
#include "runtime/pins.hpp"
#include "runtime/staleness.hpp"

namespace fieldcast::twin {
namespace {

namespace fs = std::filesystem;

constexpr int order_format = 1;
constexpr std::size_t most_logged = 1'000'000;

fs::path order_file(const fs::path& folder, int number) {
  return folder / fmt::format("order-{}.json", number);
}
fs::path outcome_file(fs::path order) { return order.replace_extension("outcome"); }

std::string order_text(const Order& order, const std::string& cause, int version) {
  auto ranges = Json::object();
  for (const auto& range : order.ranges) ranges[range.name] = {range.low, range.high};
  return Json{{"format_version", order_format},
              {"time", std::time(nullptr)},
              {"cause", cause},
              {"replaces", version},
              {"ranges", ranges},
              {"points", order.points}}
      .dump(2, ' ', false, Json::error_handler_t::replace);
}

Json read_order(const fs::path& file) {
  auto order = Json::parse(read_file(file), nullptr, false);
  if (!order.is_object() || order["format_version"] != order_format)
    throw InputError({file}, "is damaged, or of a newer release. Upgrade fieldcast, or remove it.");
  return order;
}

int runs_behind(const Manifest& manifest) {
  return static_cast<int>(manifest.provenance.points.ok + manifest.provenance.points.failed);
}

}  // namespace

Monitor::Monitor(const Description& model, const fs::path& store, std::string_view run,
                 const Services& services)
    : services_(services),
      policy_(services.retraining, model),
      store_(store),
      folder_(store_.folder() / "retraining" / model.name),
      log_file_(folder_ / fmt::format("queries-{}.csv", run)),
      evidence_{model} {
  if (!services.trainer) throw InputError({services.retraining}, "needs a way to submit a job.");
  make_store_folder(folder_);
  background_.emplace([this] { act(); }, services.notify);
}

void Monitor::observe(const Description& model, double instant, std::span<const double> query,
                      Status verdict) {
  const bool is_allowed = verdict != Status::ok && policy_.allows(model, query);
  {
    const std::lock_guard lock(mutex_);
    if (model.digest != evidence_.model.digest) evidence_ = {model, evidence_.change};
    auto& window = evidence_.window;
    window.emplace_back(query.begin(), is_allowed ? query.end() : query.begin());
    evidence_.doubtful += is_allowed ? 1 : 0;
    if (window.size() > policy_.window) {
      evidence_.doubtful -= window.front().empty() ? 0 : 1;
      window.pop_front();
    }
    // Kept, since a burst may have left the window before the monitor's thread looks.
    if (evidence_.doubtful >= policy_.share * static_cast<double>(policy_.window) &&
        evidence_.queries.empty())
      for (const auto& each : window)
        evidence_.queries.insert(evidence_.queries.end(), each.begin(), each.end());
    else if (is_allowed && !evidence_.queries.empty() && evidence_.queries.size() < most_logged)
      evidence_.queries.insert(evidence_.queries.end(), query.begin(), query.end());
  }
  if (verdict == Status::ok) return;
  if (!is_allowed && beyond_limits_++ == 0 && services_.notify)
    services_.notify("warning: a query lies beyond the limits of retraining, or is incomplete.");
  if (logged_++ < most_logged) record(model, instant, query, verdict);
}

void Monitor::record(const Description& model, double instant, std::span<const double> query,
                     Status verdict) {
  TableWriter csv;
  if (logged_ == 1) {
    log_.open(log_file_);
    csv.text("time");
    for (const auto& input : model.inputs) csv.text(input.name);
    csv.text("status").text("version").end_row();
  }
  csv.number(instant);
  for (const double value : query) csv.number(value);
  csv.text(to_string(verdict)).number(model.version).end_row();
  if (log_ && !(log_ << csv.take() << std::flush) && services_.notify)
    services_.notify(fmt::format("warning: {} cannot be written.", log_file_.string()));
}

void Monitor::declare_change(const std::string& change) {
  const std::lock_guard lock(mutex_);
  evidence_.change = change;
}

void Monitor::act() {
  while (exists(order_file(folder_, latest_ + 1))) ++latest_;
  if (latest_ > 0 && !exists(outcome_file(order_file(folder_, latest_)))) return track();

  std::unique_lock lock(mutex_);
  const auto model = evidence_.model;
  const auto queries = evidence_.queries;
  const auto change = evidence_.change;
  lock.unlock();
  // A version that is pinned was chosen, and one that is no longer current is on its way out.
  if (pinned_version(store_, model.name) || store_.current(model.name) != model.version) return;
  if (manifest_.kind.empty() || manifest_.version != model.version)
    manifest_ = load_manifest(model.reference);
  // Only a steady model is given every input with each reading.
  const auto stale = staleness(manifest_, model.reference, store_.folder(),
                               [&](const std::string&) { return !model.is_steady; });
  const auto cause = !change.empty() ? "the asset has changed: " + change
                     : stale         ? "the field model is now " + stale->current
                     : !queries.empty()
                         ? fmt::format("{:.3g}% or more of {} queries were refused or uncertain",
                                       100 * policy_.share, policy_.window)
                         : "";
  if (cause.empty()) return;
  if (orders_today() >= policy_.campaigns_per_day)
    return tell(fmt::format("warning: {}, but campaigns_per_day allows no more.", cause));
  const auto order = policy_.order(model, runs_behind(manifest_), queries);
  if (change.empty() && !stale && order.points <= runs_behind(manifest_))
    return tell(fmt::format("warning: {}, but most_points allows no more runs.", cause));

  if (!write_new_file(order_file(folder_, ++latest_), order_text(order, cause, model.version)))
    return;
  share_with_group(order_file(folder_, latest_));
  lock.lock();
  if (evidence_.change == change) evidence_.change.clear();
  lock.unlock();
  track();
}

void Monitor::track() {
  const auto file = order_file(folder_, latest_);
  auto campaign = read_order(file);
  auto order = policy_.base;
  for (const auto& range : campaign.at("ranges").items())
    order.ranges.push_back({range.key(), range.value().at(0), range.value().at(1)});
  order.points = campaign.at("points");
  order.key = "retrain-" + digest(file.string() + campaign.dump()).substr(0, 16);

  Delivery delivery;
  try {
    delivery = services_.trainer(order);
  } catch (const InputError& error) {
    delivery = {.ended = true, .failure = error.what()};
  }
  campaign["job"] = delivery.job;
  campaign["state"] = !delivery.ended            ? "running"
                      : delivery.failure.empty() ? "succeeded"
                                                 : "failed";
  if (!delivery.ended) {
    tell(fmt::format("Job {} retrains, as {}.", delivery.job, campaign.value("cause", "")));
  } else {
    campaign["artifact"] = delivery.artifact.string();
    campaign["reason"] = delivery.failure;
    write_file(outcome_file(file), campaign.dump(2, ' ', false, Json::error_handler_t::replace));
    tell(delivery.failure.empty()
             ? fmt::format("Job {} is collected: {}", delivery.job, delivery.artifact.string())
             : fmt::format("warning: retraining failed: {}", delivery.failure));
    const std::lock_guard lock(mutex_);
    if (evidence_.model.version == campaign["replaces"])
      evidence_ = {evidence_.model, evidence_.change};
  }
  campaigns_[latest_] = std::move(campaign);
}

int Monitor::orders_today() const {
  constexpr std::time_t day = 86400;
  int number = latest_;
  while (number > 0 &&
         read_order(order_file(folder_, number)).at("time") > std::time(nullptr) - day)
    --number;
  return latest_ - number;
}

void Monitor::tell(const std::string& message) {
  if (message != last_message_ && services_.notify) services_.notify(message);
  last_message_ = message;
}

Json Monitor::finish() {
  background_.reset();
  try {
    act();
  } catch (const std::runtime_error& error) {
    tell(fmt::format("warning: {}", error.what()));
  }
  Json report{
      {"queries", logged_}, {"beyond_limits", beyond_limits_}, {"campaigns", Json::array()}};
  if (logged_ > 0) report["log"] = log_file_.string();
  for (const auto& entry : campaigns_) report["campaigns"].push_back(entry.second);
  return report;
}

}  // namespace fieldcast::twin
