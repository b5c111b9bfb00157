// Clearing, saving and loading what a machine holds.

#include <algorithm>
#include <cmath>

#include "twin/plant/machine.hpp"

namespace fieldcast::twin {

void Machine::clear() {
  Object::clear();
  const auto size = static_cast<std::size_t>(*size_);
  while (all_servers_.size() < size) {
    auto& added = all_servers_.emplace_back(Server{this, std::ssize(all_servers_)});
    const auto label = added.index == 0 ? name : fmt::format("{}#{}", name, added.index + 1);
    added.finish = &floor_.engine.add_timer<&Server::on_finish>(added, label, "finish", finishing);
    added.failure = &floor_.engine.add_timer<&Server::on_failure>(added, label, "fail", stopping);
    added.repair = &floor_.engine.add_timer<&Server::on_repair>(added, label, "repair", stopping);
  }
  servers_.clear();
  finishes_ = 0;
  for (std::size_t i = 0; i < size; ++i) {
    auto& server = all_servers_[i];
    server = {this, server.index, server.finish, server.failure, server.repair};
    servers_.push_back(&server);
  }
  room_ = on_duty_ = std::ssize(servers_);
  shifts_.clear(room_);
  needs_.check();
  repair_needs_.check();
}

void Machine::reset_statistics() {
  Object::reset_statistics();
  times_ = {};
  failures_ = 0;
  for (Server* server : servers_) server->since = floor_.now();
}

void Machine::visit(StateSerializer& snapshot) {
  Object::visit(snapshot);
  snapshot.numbers("times", times_);
  snapshot.whole("failures", failures_);
  snapshot.whole("finishes", finishes_);
  snapshot.whole("on_duty", on_duty_);
  snapshot.list("servers", servers_.size(), [&](StateSerializer& inner, std::size_t i) {
    if (i >= servers_.size())
      throw InputError(inner.place(),
                       "the machine has only {} servers now. Keep its size, and "
                       "take servers off duty with its shifts.",
                       servers_.size());
    visit(inner, *servers_[i]);
  });
  floor_.visit(snapshot, shift_change_, "shift");
  if (!snapshot.is_loading()) return;
  shifts_.revise(floor_.engine, shift_change_, on_duty_);

  // Finished parts leave in the order in which they were finished.
  std::vector<const Server*> finished;
  for (const Server* server : servers_)
    if (server->part != nullptr && server->phase == Server::Phase::done) finished.push_back(server);
  std::ranges::sort(finished, {}, [](const Server* server) {
    return std::pair(server->finished_at, server->index);
  });
  for (const Server* server : finished) ready_.push_back(*server->part);
  room_ = std::ranges::count(servers_, starved, &Server::activity);
  restore_count(std::ranges::count_if(servers_, &Server::part));
}

void Machine::visit(StateSerializer& snapshot, Server& server) {
  if (snapshot.is_loading() || server.part != nullptr)
    snapshot.child("part", [&](StateSerializer& inner) {
      if (snapshot.is_loading()) {
        server.part = &floor_.make_part();
        server.remaining = NAN;  // Unless the state says, it is drawn when the run goes on.
      }
      floor_.visit(inner, *server.part);
      if (snapshot.is_loading()) server.part->mark = static_cast<double>(server.index);
    });
  snapshot.whole("phase", server.phase, 2);
  snapshot.whole("activity", server.activity, off_shift);
  snapshot.whole("running", server.is_running, server.part != nullptr ? 1 : 0);
  snapshot.whole("down", server.is_down, 1);
  snapshot.number("since", server.since);
  snapshot.number("remaining", server.remaining, true);
  snapshot.number("duration", server.duration, true);
  snapshot.number("life", server.life, true);
  snapshot.number("asked", server.asked, true);
  snapshot.number("type", server.type);
  snapshot.whole("finished_at", server.finished_at);
  if (server.is_running) floor_.visit(snapshot, *server.finish, "finish");
  floor_.visit(snapshot, *server.failure, "fail");
  floor_.visit(snapshot, *server.repair, "repair");
  if (!snapshot.is_loading()) return;
  server.is_in_repair = server.repair->pending();
  server.is_down = server.is_down || server.is_in_repair;
  if (server.phase == Server::Phase::done && std::isnan(server.remaining)) server.remaining = 0;
  if (server.is_running) needs_.restore();
  if (server.is_in_repair) repair_needs_.restore();
}

}  // namespace fieldcast::twin
