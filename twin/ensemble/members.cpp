#include "twin/ensemble/members.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/table.hpp"
#include "runtime/parallel/threads.hpp"
#include "twin/definition/file_model.hpp"

namespace fieldcast::twin {
namespace {

constexpr std::size_t reporting_members = 100;

Json merged(const std::vector<const Json*>& reports) {
  const Json& first = *reports[0];
  if (first.is_object()) {
    auto all = Json::object();
    for (const auto& entry : first.items()) {
      std::vector<const Json*> inner;
      for (const Json* report : reports)
        if (const auto found = report->find(entry.key()); found != report->end())
          inner.push_back(&*found);
      if (!entry.value().is_array() || reports.size() == 1) all[entry.key()] = merged(inner);
    }
    return all;
  }
  if (first.is_number() && reports.size() > 1) {
    double sum = 0;
    for (const Json* report : reports) sum += report->get<double>();
    return sum / static_cast<double>(reports.size());
  }
  return **std::ranges::max_element(reports, {}, [&](const Json* one) {
    return std::ranges::count_if(reports, [&](const Json* other) { return *other == *one; });
  });
}

}  // namespace

/// What one thread runs members with.
struct EnsembleMembers::Worker {
  std::unique_ptr<Simulator> simulator;
  FileModel* file_model = nullptr;
  Scope scope;  ///< For the inputs that the ensemble draws.
  std::vector<std::pair<std::size_t, Formula>> draws;
  std::vector<Estimate> estimates;
  std::size_t worst_member = 0;
  Quality worst;
  std::size_t failed_member = 0;
  std::exception_ptr error;
};

EnsembleMembers::EnsembleMembers(const Simulator& model, const Scenario& scenario,
                                 const EnsembleOptions& options)
    : model_(model),
      options_(options),
      timetable_(model.description(), scenario),
      values_(model.description().outputs.size()) {
  restart(scenario);
  if (!options.posterior.empty()) read_posterior();
}

EnsembleMembers::EnsembleMembers(EnsembleMembers&&) noexcept = default;
EnsembleMembers::~EnsembleMembers() = default;

void EnsembleMembers::restart(const Scenario& scenario) {
  const auto& model = model_.description();
  timetable_ = Timetable(model, scenario);
  seed_ = scenario.seed;
  end_ = end_of(model, scenario);
  is_given_.assign(model.inputs.size(), false);
  for (const auto& series : scenario.inputs)
    is_given_[index_named(model.inputs, series.name, {})] = true;
  weights_.clear();
  findings_.clear();
  for (const auto& worker : workers_) {
    worker->worst = {};
    worker->error = nullptr;
  }
}

void EnsembleMembers::read_posterior() {
  const auto& inputs = model_.description().inputs;
  std::vector<std::string> names(inputs.size());
  std::ranges::transform(inputs, names.begin(), &Input::name);
  TableReader table(options_.posterior, names);
  std::vector<std::size_t> columns;
  for (std::size_t input = 0; input < inputs.size(); ++input)
    if (const auto column = table.find(names[input])) {
      columns.push_back(*column);
      posterior_.push_back({input, {}});
    }
  while (table.next())
    for (std::size_t i = 0; i < columns.size(); ++i)
      if (!std::isfinite(posterior_[i].second.emplace_back(table.number(columns[i]))))
        throw table.not_a_number(columns[i]);
  if (posterior_.empty() || posterior_[0].second.empty())
    throw InputError({options_.posterior.string()},
                     "has no rows, or no column that is named for an input of the model. {}",
                     suggest("", names));
}

void EnsembleMembers::add_worker() {
  auto& worker = *workers_.emplace_back(std::make_unique<Worker>());
  worker.simulator = model_.copy();
  worker.file_model = dynamic_cast<FileModel*>(worker.simulator.get());
  worker.estimates.resize(values_.size());
  for (const auto& [name, text] : options_.draws) {
    const Place place{.key = "draw." + name};
    const auto input = index_named(model_.description().inputs, name, place);
    worker.draws.emplace_back(input, Formula(text, place, worker.scope, {"", name}));
  }
  if (!posterior_.empty()) worker.scope.streams.try_emplace("posterior");
  for (const auto& [name, by] : options_.shifts) {
    if (worker.scope.streams.contains(name))
      worker.scope.streams[name].shift = by;
    else if (worker.file_model != nullptr)
      worker.file_model->shift(name, by);
    else
      throw InputError({.key = "importance"}, "'{}' is not drawn. Draw it, or remove it.", name);
  }
}

void EnsembleMembers::run(Worker& worker, std::size_t member) {
  const auto pair = options_.antithetic ? member / 2 : member;
  const Randomness randomness{seed_, pair, options_.antithetic && member % 2 == 1};
  auto timetable = timetable_;
  for (auto& [name, stream] : worker.scope.streams) stream.start(randomness, name);
  if (!posterior_.empty()) {
    const auto rows = static_cast<double>(posterior_[0].second.size());
    const auto row = static_cast<std::size_t>(worker.scope.streams["posterior"].uniform() * rows);
    for (const auto& [input, column] : posterior_)
      if (!is_given_[input]) timetable.set(input, column[row], Origin::assumed);
  }
  for (const auto& [input, formula] : worker.draws)
    if (!is_given_[input]) timetable.set(input, formula.within({}), Origin::assumed);

  auto& simulator = *worker.simulator;
  timetable.start(simulator, pair, randomness.antithetic);
  const double first = simulator.instant();
  auto quality = timetable.advance(simulator, end_);
  if (quality.status != Status::refused)
    keep_worse(quality, simulator.read(timetable.values(), worker.estimates));
  for (std::size_t k = 0; k < values_.size(); ++k)
    values_[k][member] = quality.status == Status::refused ? NAN : worker.estimates[k].mean;

  const auto* file_model = worker.file_model;
  double log_weight = file_model != nullptr ? file_model->log_weight() : 0;
  for (const auto& entry : worker.scope.streams) log_weight += entry.second.log_weight;
  weights_[member] = std::exp(log_weight);
  outcomes_[member] = {
      simulator.steps(), simulator.instant() - first, quality.status,
      file_model != nullptr && file_model->is_meant_to_finish() && !simulator.finished()};
  if (member < findings_.size()) simulator.report(findings_[member]);
  if (quality.status > worker.worst.status) {
    worker.worst = std::move(quality);
    worker.worst_member = member;
  }
}

void EnsembleMembers::grow(std::size_t count, int threads) {
  if (options_.antithetic) count += count % 2;
  if (count <= size()) return;
  std::atomic<std::size_t> next = size();
  const auto crew = std::min<std::size_t>(thread_count(threads), count - size());
  const auto share = std::clamp<std::size_t>((count - size()) / (16 * crew), 1, 256);
  for (auto& column : values_) column.resize(count);
  weights_.resize(count);
  outcomes_.resize(count);
  if (wants_findings) findings_.resize(std::min(count, reporting_members), Json::object());
  while (workers_.size() < crew) add_worker();

  // Members are claimed in order, and a claim is always worked off, so the first to fail is found
  // however many threads there are.
  parallel_for(crew, static_cast<int>(crew), [&](std::size_t index) {
    auto& worker = *workers_[index];
    for (auto first = next.fetch_add(share); first < count; first = next.fetch_add(share))
      for (auto member = first; member < std::min(first + share, count); ++member) {
        try {
          run(worker, member);
        } catch (...) {
          worker.error = std::current_exception();
          worker.failed_member = member;
          next = count;
          return;
        }
      }
  });
  const auto& failed = *std::ranges::min_element(workers_, {}, [](const auto& worker) {
    return std::pair(!worker->error, worker->failed_member);
  });
  if (!failed->error) return;
  try {
    std::rethrow_exception(failed->error);
  } catch (const WorkError& error) {
    if (count == 1) throw;
    throw WorkError("replication {}: {}", failed->failed_member + 1, error.what());
  }
}

OutputSample EnsembleMembers::sample(std::size_t output) const {
  return {values_[output], options_.shifts.empty() ? std::span<const double>() : weights_,
          options_.antithetic ? 2U : 1U};
}

std::pair<double, double> EnsembleMembers::difference_from(const EnsembleMembers& base,
                                                           std::size_t output) const {
  std::vector<double> gaps(size());
  for (std::size_t i = 0; i < gaps.size(); ++i)
    gaps[i] = weights_[i] * values_[output][i] - base.weights_[i] * base.values_[output][i];
  return OutputSample{gaps, {}, sample(output).group}.mean();
}

Quality EnsembleMembers::quality() const {
  const auto& worker = *std::ranges::min_element(workers_, {}, [](const auto& each) {
    return std::pair(-static_cast<int>(each->worst.status), each->worst_member);
  });
  auto quality = worker->worst;
  if (quality.status != Status::ok && size() > 1)
    quality.reason =
        fmt::format("in {} of {} replications; in the first of them, {}",
                    std::ranges::count(outcomes_, quality.status, &MemberOutcome::status), size(),
                    quality.reason);
  return quality;
}

std::uint64_t EnsembleMembers::steps() const {
  std::uint64_t steps = 0;
  for (const auto& outcome : outcomes_) steps += outcome.steps;
  return steps;
}

double EnsembleMembers::simulated_seconds() const {
  double time = 0;
  for (const auto& outcome : outcomes_) time += outcome.time;
  return time * model_.description().seconds_per_unit;
}

std::size_t EnsembleMembers::cut_short() const {
  return std::ranges::count_if(outcomes_, &MemberOutcome::is_cut_short);
}

Json EnsembleMembers::findings() const {
  std::vector<const Json*> reports(findings_.size());
  std::ranges::transform(findings_, reports.begin(), [](const Json& report) { return &report; });
  return reports.empty() ? Json::object() : merged(reports);
}

}  // namespace fieldcast::twin
