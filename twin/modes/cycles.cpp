#include "twin/modes/cycles.hpp"

#include <algorithm>
#include <cmath>

#include "twin/catalogue.hpp"
#include "twin/modes/forecast.hpp"

namespace fieldcast::twin {
namespace {

constexpr std::size_t longest_history = 1 << 24;

void move_clock(Simulator& simulator, double instant) {
  auto state = simulator.state();
  state.instant = instant;
  simulator.set_state(state);
}

}  // namespace

Cycles::Cycles(std::unique_ptr<Simulator> simulator, Timetable timetable, const RunRequest& request,
               const Services& services, Recorder& recorder, const Json* recorded)
    : simulator_(std::move(simulator)),
      timetable_(std::move(timetable)),
      request_(request),
      notify_(services.notify),
      recorder_(recorder),
      recorded_(recorded) {
  const auto& model = simulator_->description();
  residuals_.resize(model.outputs.size());
  if (model.is_steady && !request.readings.is_null()) {
    unmeasured_.emplace(model, request.scenario);
    for (std::size_t i = 0; i < model.inputs.size(); ++i)
      if (!has_series(request.scenario, model.inputs[i]))
        unmeasured_->set(i, NAN, Origin::measured);
  }
  if (request.pace > 0 && recorded == nullptr)
    pacer_.emplace(model.seconds_per_unit / request.pace,
                   services.clock != nullptr ? *services.clock : wall_clock_, services.notify);
  if (request.overrun == Overrun::coarsen && !(request.ahead > 0 && request.every > 0) &&
      !simulator_->copy()->coarsen())
    throw InputError({.key = "overrun"}, "{} cannot be coarsened. Choose another policy.",
                     model.name);
  if (request.mode == RunMode::shadow && model.version > 0 && !model.is_steady &&
      !request.state.contains("values"))
    history_ = {timetable_, simulator_->instant()};
}

Decision Cycles::decide(double instant, bool is_live, bool may_drop) {
  if (!pacer_) return decision_;
  const bool overdue = pacer_->begin(instant, is_live);
  const auto policy = request_.overrun;
  const Decision decision{
      policy == Overrun::shorten || policy == Overrun::coarsen ? pacer_->relief() : 0,
      policy == Overrun::drop && overdue && may_drop};
  if (decision != decision_)
    decisions_.push_back(
        {{"cycle", cycle_}, {"relief", decision.relief}, {"dropped", decision.dropped}});
  return decision;
}

void Cycles::follow_recorded() {
  for (; next_recorded_ < recorded_->size(); ++next_recorded_) {
    const auto& entry = recorded_->at(next_recorded_);
    if (entry.at("cycle") != cycle_) return;
    if (entry.contains("reference"))
      take_up(open_artifact(entry["reference"].get<std::string>()));
    else
      decision_ = {entry.at("relief"), entry.at("dropped")};
  }
}

void Cycles::run(const Reading& reading, bool is_live, bool may_drop) {
  if (recorded_ != nullptr) follow_recorded();
  decision_ = decide(reading.instant, is_live, may_drop);
  const auto& model = simulator_->description();
  if (!reading.change.empty())
    keep_worse(doubt_, {Status::uncertain, "the asset has changed: " + reading.change});

  if (decision_.dropped) {
    ++dropped_;
    verdict_.reset();
    answer_.take(*simulator_, timetable_, {Status::refused, "the cycle was dropped to keep pace"});
    answer_.instant = reading.instant;
    recorder_.write(model, answer_, reading.instant);
  } else {
    // Without a forecast it is the model itself that must give way, and it cannot go back.
    while (request_.ahead == 0 && coarseness_ < decision_.relief && simulator_->coarsen())
      ++coarseness_;
    auto way = advance(reading.instant);
    take_inputs(reading);
    answer_.take(*simulator_, timetable_, std::move(way));
    verdict_ = answer_.quality.blames_full_model ? Status::ok : answer_.quality.status;
    if (doubt_.status > answer_.quality.status) answer_.quality = doubt_;
    if (coarseness_ > 0 && answer_.quality.reason.empty())
      answer_.quality.reason = "coarsened to keep pace";
    if (reading.values.empty()) stop_ = reason_to_stop(model, answer_, request_.widths);
    ++answers_[static_cast<int>(answer_.quality.status)];
    recorder_.write(model, answer_, answer_.instant);
    compare(reading);
    if (!reading.state.empty() && !model.is_steady) take_state(reading.state);

    if (request_.ahead > 0 && (model.is_steady || verdict_ != Status::refused)) {
      const bool shortens = request_.overrun == Overrun::shorten;
      const Forecast forecast{std::ldexp(request_.ahead, shortens ? -decision_.relief : 0),
                              request_.every, shortens ? 0 : decision_.relief};
      other_steps_ +=
          look_ahead(*simulator_, timetable_, answer_, forecast, request_.widths, recorder_);
    }
  }
  if (is_live || pacer_) recorder_.flush();
  if (pacer_) pacer_->end();
  ++cycle_;
}

Quality Cycles::advance(double instant) {
  auto way = timetable_.advance(*simulator_, instant);
  if (way.status == Status::uncertain) keep_worse(doubt_, way);
  // A prediction ends at a refusal, but a twin must keep pace with its asset.
  if (way.status == Status::refused && !request_.readings.is_null()) {
    keep_worse(doubt_, {Status::uncertain, fmt::format("the state missed the time from {:.10g}: {}",
                                                       simulator_->instant(), way.reason)});
    move_clock(*simulator_, instant);
    timetable_.move_to(instant);
  }
  return way;
}

void Cycles::take_inputs(const Reading& reading) {
  if (reading.values.empty()) return;
  const auto& model = simulator_->description();
  const auto values = std::span(reading.values).first(model.inputs.size());
  if (unmeasured_) {
    unmeasured_->move_to(reading.instant);
    timetable_ = *unmeasured_;
  }
  timetable_.hold(values);

  if (!history_) return;
  auto& rows = history_->readings;
  rows.push_back(reading.instant);
  rows.insert(rows.end(), values.begin(), values.end());
  if (rows.size() > longest_history) history_.reset();
}

void Cycles::compare(const Reading& reading) {
  const auto& model = simulator_->description();
  for (auto channel = model.inputs.size(); channel < reading.values.size(); ++channel) {
    const double measured = reading.values[channel];
    if (std::isnan(measured)) continue;
    const auto output = channel - model.inputs.size();
    auto record = recorder_.record_of(model, answer_);
    record.name = model.outputs[output].name;
    record.unit = model.outputs[output].unit;
    auto measurement = record;
    measurement.value = {measured, NAN, NAN, NAN};
    measurement.quality = Status::ok;
    measurement.reason = "";
    measurement.provenance = "measured";
    measurement.inputs = Origin::measured;
    recorder_.write(measurement);

    const auto& [mean, sd, low, high, model_sd, mesh_sd] = answer_.estimates[output];
    const double residual = measured - mean;
    if (std::isnan(residual)) continue;
    record.value = {residual, sd, measured - high, measured - low};
    record.provenance = "residual";
    recorder_.write(record);
    auto& sums = residuals_[output];
    sums = {sums.count + 1, sums.sum + residual, sums.squares + residual * residual,
            std::max(sums.worst, std::abs(residual))};
  }
}

void Cycles::take_state(const std::string& seen) {
  const auto changes = Json::parse(seen);
  const auto before = simulator_->state();
  try {
    auto state = changed_state(before, changes, simulator_->description());
    state.instant = before.instant;
    // What is pending belongs to the mode that is left.
    if (state.mode != before.mode && !changes.contains("detail")) state.detail = {};
    simulator_->set_state(state);
    history_.reset();
  } catch (const InputError& error) {
    if (request_.mode == RunMode::replay)
      throw InputError({}, "The state read at {:.15g}: {}", before.instant, error.what());
    simulator_->set_state(before);
    if (++unfit_states_ <= most_reading_warnings && notify_)
      notify_(fmt::format("warning: the state read at {:.15g} is skipped: {}", before.instant,
                          error.what()));
  }
}

bool Cycles::take_up(std::unique_ptr<Simulator> successor) {
  const auto& model = successor->description();
  if (!model.is_steady && !history_) return false;
  successor->start(inputs(), {request_.scenario.seed}, {});
  doubt_ = {};
  other_steps_ += simulator_->steps();
  const double now = simulator_->instant();
  simulator_ = std::move(successor);

  if (history_) {
    // Two versions' states mean different things, so the new one lives through the same inputs.
    timetable_ = history_->timetable;
    move_clock(*simulator_, history_->start);
    const std::span<const double> rows = history_->readings;
    for (std::size_t at = 0; at < rows.size(); at += 1 + inputs().size()) {
      advance(rows[at]);
      timetable_.hold(rows.subspan(at + 1, inputs().size()));
    }
  } else {
    move_clock(*simulator_, now);
  }
  decisions_.push_back({{"cycle", cycle_},
                        {"version", model.version},
                        {"reference", model.reference},
                        {"digest", model.digest}});
  return true;
}

void Cycles::report(Json& result) const {
  if (cycle_ > 1)
    result["cycles"] = {{"ok", answers_[0]},
                        {"uncertain", answers_[1]},
                        {"refused", answers_[2]},
                        {"dropped", dropped_}};
  if (unfit_states_ > 0) result["states_skipped"] = unfit_states_;
  const auto& outputs = simulator_->description().outputs;
  for (std::size_t i = 0; i < outputs.size(); ++i)
    if (const auto& sums = residuals_[i]; sums.count > 0)
      result["residuals"][outputs[i].name] = {{"count", sums.count},
                                              {"bias", sums.sum / sums.count},
                                              {"rms", std::sqrt(sums.squares / sums.count)},
                                              {"worst", sums.worst}};
  if (pacer_) result["timing"] = pacer_->report();
}

}  // namespace fieldcast::twin
