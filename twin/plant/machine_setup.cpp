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

ObjectView Machine::view() const {
  ObjectView view{activity_names[servers_[0]->activity]};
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
