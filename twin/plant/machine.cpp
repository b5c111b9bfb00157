#include "twin/plant/machine.hpp"

#include <cmath>
#include <utility>

#include "twin/modes/scenario.hpp"

// What a machine does as events happen. machine_setup.cpp reads, saves and measures it.
namespace fieldcast::twin {

using Phase = Machine::Server::Phase;

void Machine::set_activity(Server& server, Activity activity) {
  if (activity == server.activity) return;
  if (const double now = floor_.now(); now != server.since)
    times_[server.activity] += now - std::exchange(server.since, now);
  room_ += static_cast<int>(activity == starved) - static_cast<int>(server.activity == starved);
  server.activity = activity;
}

bool Machine::obtain(Server& server, const Needs& needs) const {
  if (needs.empty()) return true;
  const bool granted = needs.are_free();
  server.asked = granted ? never : std::min(server.asked, floor_.now());
  if (granted) needs.take();
  return granted;
}

void Machine::proceed(Server& server) {
  auto& engine = floor_.engine;
  if (server.is_down) [[unlikely]] {
    if (!server.is_in_repair && obtain(server, repair_needs_)) {
      server.is_in_repair = true;
      floor_.current = nullptr;
      engine.schedule(*server.repair, repair_time_.within(non_negative));
    }
    // Repairs go on between shifts, but cost no working time then.
    return set_activity(server, server.index < on_duty_ ? failed : off_shift);
  }
  if (server.index >= on_duty_) [[unlikely]] {
    server.asked = never;
    return set_activity(server, off_shift);
  }
  if (server.part == nullptr) return set_activity(server, starved);
  if (server.phase == Phase::done) return set_activity(server, blocked);
  if (!server.is_running) {
    if (!obtain(server, needs_)) return set_activity(server, waiting);
    server.is_running = true;
    engine.schedule(*server.finish, server.remaining);
    if (ages_at_work_only_) engine.schedule(*server.failure, server.life);
  }
  set_activity(server, server.phase == Phase::work ? working : setup);
}

void Machine::stop(Server& server) {
  if (!server.is_running) return;
  server.is_running = false;
  server.remaining = floor_.engine.time_left(*server.finish);
  floor_.engine.cancel(*server.finish);
  if (ages_at_work_only_) {
    server.life = floor_.engine.time_left(*server.failure);
    floor_.engine.cancel(*server.failure);
  }
  if (!needs_.empty()) needs_.give_back();
}

[[gnu::flatten]] void Machine::arrive(Part& part, Object& /*from*/) {
  auto found = servers_.begin();
  while ((*found)->activity != starved) ++found;
  Server& server = **found;
  server.part = &part;
  part.mark = static_cast<double>(server.index);
  floor_.current = &part;
  if (setup_ && part.attributes[type_attribute_] != server.type) {
    floor_.previous_type = std::exchange(server.type, part.attributes[type_attribute_]);
    server.phase = Phase::setup;
    server.remaining = server.duration = setup_->within(non_negative);
  } else {
    begin_work(server);
  }
  proceed(server);
}

void Machine::begin_work(Server& server) {
  server.phase = Phase::work;
  floor_.current = server.part;
  if (artifact_ && !consult_artifact(*server.part)) {
    server.remaining = server.duration = never;
    return;
  }
  const auto custom = behaviour_ ? behaviour_->time(visit_of(*server.part)) : std::nullopt;
  server.remaining = server.duration = custom ? *custom : time_.within(non_negative);
}

[[gnu::noinline]] bool Machine::consult_artifact(Part& part) {
  artifact_->restart();
  artifact_->sample();
  Quality quality;
  if (artifact_time_) quality = artifact_->step(artifact_time_->within(non_negative));
  keep_worse(quality, artifact_->read());
  const bool is_refused = quality.status == Status::refused;
  for (std::size_t i = 0; i < artifact_outputs_.size(); ++i)
    part.attributes[artifact_outputs_[i]] = is_refused ? NAN : artifact_->output(i);
  if (refusal_attribute_) {
    part.attributes[*refusal_attribute_] = is_refused ? 1 : 0;
    if (is_refused) return true;
  }
  if (quality.status > floor_.quality.status)
    floor_.quality = {quality.status, fmt::format("at time {:g}, for part {} at '{}', {}",
                                                  floor_.now(), part.id, name, quality.reason)};
  return !is_refused;
}

[[gnu::flatten]] void Machine::finish(Server& server) {
  if (server.phase == Phase::setup) {
    begin_work(server);
    floor_.engine.schedule(*server.finish, server.remaining);
    return proceed(server);
  }
  stop(server);
  server.phase = Phase::done;
  server.finished_at = ++finishes_;
  finish_with(*server.part);
  set_activity(server, blocked);
  if (!needs_.empty()) needs_.offer();
  // Most parts go straight on, and need not join the list.
  if (Object* next = is_blocked_ ? nullptr : next_for(*server.part)) {
    hand_over(*server.part, *next);
    return wake_upstream();
  }
  ready_.push_back(*server.part);
  push();
}

void Machine::departed(Part& part) {
  Server& server = *servers_[servers_.size() == 1 ? 0 : static_cast<int>(part.mark)];
  server.part = nullptr;
  if (server.activity == blocked) set_activity(server, starved);
}

void Machine::start_ageing(Server& server) {
  floor_.current = nullptr;
  server.life = between_failures_->within(non_negative);
  if (!ages_at_work_only_) floor_.engine.schedule(*server.failure, server.life);
}

void Machine::fail(Server& server) {
  stop(server);
  server.is_down = true;
  server.asked = never;
  ++failures_;
  proceed(server);
  needs_.offer();
}

void Machine::mend(Server& server) {
  server.is_down = server.is_in_repair = false;
  repair_needs_.give_back();
  repair_needs_.offer();
  if (between_failures_) start_ageing(server);
  proceed(server);
  wake_upstream();
}

void Machine::change_shift() {
  const auto [number, until] = shifts_.at(floor_.now());
  on_duty_ = number;
  floor_.engine.schedule_at(shift_change_, until);
  for (Server* server : servers_) {
    if (server->index >= on_duty_) stop(*server);
    proceed(*server);
  }
  needs_.offer();
  wake_upstream();
}

void Machine::begin() {
  if (!shift_change_.pending()) {
    const auto [number, until] = shifts_.at(floor_.now());
    on_duty_ = number;
    floor_.engine.schedule_at(shift_change_, until);
  }
  for (Server* server : servers_) {
    const bool is_ageing = ages_at_work_only_ ? server->life != never : server->failure->pending();
    if (between_failures_ && !server->is_down && !is_ageing) start_ageing(*server);
    if (server->part != nullptr && std::isnan(server->remaining)) begin_work(*server);
    if (server->index >= on_duty_) stop(*server);
    proceed(*server);
  }
}

bool Machine::is_jammed() const {
  return std::ranges::all_of(servers_, [](const Server* server) {
    return server->part != nullptr && server->phase == Phase::done;
  });
}

bool Machine::is_active() const {
  return std::ranges::any_of(servers_, [](const Server* server) {
    return server->part != nullptr ? server->phase != Phase::done : server->activity != starved;
  });
}

}  // namespace fieldcast::twin
