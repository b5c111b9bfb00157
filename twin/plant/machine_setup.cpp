#include <cmath>

#include "twin/plant/machine.hpp"

namespace fieldcast::twin {

Machine::Machine(Floor& floor, const std::string& full_name, const Place& where)
    : Object(floor, full_name, where),
      shift_change_(
          floor.engine.add_timer<&Machine::change_shift>(*this, full_name, "shift", stopping)) {
  overtakes_ = true;
  add_flow_statistics();
  for (std::size_t i = 0; i < activity_names.size(); ++i)
    add_statistic(activity_names[i], [this, i] {
      const double time = time_spent(static_cast<Activity>(i));
      return time > 0 ? time / (time_on_shift() + time_spent(off_shift)) : 0;
    });
  add_statistic("utilisation",
                [this] { return share_on_shift(time_spent(working) + time_spent(setup)); });
  add_statistic("failures", [this] { return failures_; });
}

void Machine::read(const Section& section) {
  Object::read(section);
  const auto within = namespace_of(name);
  const auto servers = section.find("servers");
  size_ = servers ? &floor_.size(*servers, within, {1, 1e6, true}, true) : &floor_.size(1);
  if (const auto artifact = section.find("artifact")) read_artifact(artifact->section());
  if (section.find("time") || !section.find("behaviour"))
    time_ = formula(section.at("time"), "time");
  else
    time_ = Formula([this]() -> double {
      throw InputError(place, R"(its behaviour gave no time for a part. Add a "time".)");
    });
  if (const auto change = section.find("setup")) {
    setup_ = formula(*change, "setup");
    type_attribute_ = floor_.attribute_to_read("type");
  }
  if (const auto failures = section.find("failures")) read_failures(failures->section());
  needs_.read(section, floor_, within, *this);
  if (const auto priority = section.find("priority")) priority_ = priority->integer(-1000, 1000);
  shifts_.read(section, floor_, within);
}

void Machine::read_failures(const Section& section) {
  between_failures_ = formula(section.at("between"), "failures");
  repair_time_ = formula(section.at("repair"), "repairs");
  const auto clock = section.find("clock");
  ages_at_work_only_ = !clock || clock->choice({"working", "always"}) == "working";
  repair_needs_.read(section, floor_, namespace_of(name), *this);
}

void Machine::read_artifact(const Section& section) {
  artifact_.emplace(section, floor_.sources, floor_.scope,
                    Site{namespace_of(name), name + ".artifact"});
  if (!artifact_->state.empty()) artifact_time_ = formula(section.at("seconds"));
  for (const auto& output : artifact_->outputs())
    artifact_outputs_.push_back(floor_.attribute(output.name));
  if (const auto rule = section.find("on_refusal");
      rule && rule->choice({"stop", "mark"}) == "mark")
    refusal_attribute_ = floor_.attribute("refused");
}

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

void Machine::visit(Snapshot& snapshot) {
  Object::visit(snapshot);
  snapshot.numbers("times", times_);
  snapshot.whole("failures", failures_);
  snapshot.whole("finishes", finishes_);
  snapshot.whole("on_duty", on_duty_);
  floor_.visit(snapshot, shift_change_, "shift");
  if (snapshot.is_loading()) shifts_.revise(floor_.engine, shift_change_, on_duty_);
  snapshot.list("servers", servers_.size(), [&](Snapshot& inner, std::size_t i) {
    if (i >= servers_.size())
      throw InputError(inner.place(),
                       "the machine has only {} servers now. Keep its size, and "
                       "take servers off duty with its shifts.",
                       servers_.size());
    visit(inner, *servers_[i]);
  });
  if (!snapshot.is_loading()) return;

  // Finished parts leave in the order in which they were finished.
  auto finished = servers_;
  std::ranges::stable_sort(finished, {}, &Server::finished_at);
  for (const Server* server : finished)
    if (server->part != nullptr && server->phase == Server::Phase::done)
      ready_.push_back(*server->part);
  room_ = std::ranges::count(servers_, starved, &Server::activity);
  restore_count(std::ranges::count_if(servers_, &Server::part));
}

void Machine::visit(Snapshot& snapshot, Server& server) {
  if (snapshot.is_loading() || server.part != nullptr)
    snapshot.child("part", [&](Snapshot& inner) {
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

double Machine::time_spent(Activity activity) const {
  double time = times_[activity];
  for (const Server* server : servers_)
    if (server->activity == activity) time += floor_.now() - server->since;
  return time;
}

double Machine::time_on_shift() const {
  double time = 0;
  for (const auto activity : {starved, working, setup, blocked, failed, waiting})
    time += time_spent(activity);
  return time;
}

double Machine::share_on_shift(double time) const { return time > 0 ? time / time_on_shift() : 0; }

double Machine::load() const {
  return share_on_shift(time_spent(working) + time_spent(setup) + time_spent(failed));
}

View Machine::view() const {
  View view{activity_names[servers_[0]->activity]};
  for (const Server* server : servers_) {
    if (server->activity == working) view.activity = activity_names[working];
    if (server->part == nullptr) continue;
    const double left =
        server->is_running ? server->finish->due() - floor_.now() : server->remaining;
    const double done = server->phase == Server::Phase::setup ? 0 : 1 - left / server->duration;
    view.parts.emplace_back(server->part->id, std::isfinite(done) ? std::clamp(done, 0.0, 1.0) : 1);
  }
  return view;
}

}  // namespace fieldcast::twin
