#include "twin/plant/object.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fieldcast::twin {

Object::Object(Floor& floor, const std::string& full_name, Place where)
    : name(full_name), place(std::move(where)), floor_(floor) {}

void Object::add_statistic(const std::string& key, std::function<double()> value) {
  floor_.scope.define(name + "." + key, place,
                      Symbol{.function = [value](auto /*arguments*/) { return value(); }});
  statistics.emplace_back(key, std::move(value));
}

void Object::add_flow_statistics() {
  const auto for_each_exit = [this](double total) {
    return exited_ > 0 ? total / static_cast<double>(exited_) : NAN;
  };
  add_statistic("count", [this] { return count_; });
  add_statistic("mean_count", [this] { return mean_count(); });
  add_statistic("max_count", [this] { return most_; });
  add_statistic("entered", [this] { return entered_; });
  add_statistic("exited", [this] { return exited_; });
  add_statistic("throughput", [this] { return floor_.per_time(static_cast<double>(exited_)); });
  add_statistic("mean_stay", [=, this] { return for_each_exit(total_stay_); });
  add_statistic("waited", [=, this] { return for_each_exit(static_cast<double>(waited_)); });
}

double Object::mean_count() const {
  return floor_.per_time(area_ + static_cast<double>(count_) * floor_.now());
}

Formula Object::formula(const Setting& setting, const std::string& stream) const {
  return {setting, floor_.scope, {namespace_of(name), stream.empty() ? "" : name + "." + stream}};
}

const double& Object::whole_size(const Section& section, const std::string& key, double least,
                                 double otherwise) const {
  const auto setting = section.find(key);
  return setting ? floor_.size(*setting, namespace_of(name), {least, 1e15, true}, true)
                 : floor_.size(otherwise);
}

Visit Object::visit_of(Part& part) const {
  floor_.current = &part;
  return {floor_, *this};
}

void Object::read(const Section& section) {
  const std::array<std::pair<Moment, std::string>, 3> moments{
      {{Moment::entry, "on_entry"}, {Moment::done, "on_done"}, {Moment::exit, "on_exit"}}};
  for (const auto& [moment, key] : moments)
    if (const auto actions = section.find(key))
      for (const auto& [target, value] : actions->section().entries())
        actions_.push_back({moment, floor_.setter(target, namespace_of(name), value.place()),
                            formula(value, fmt::format("{}.{}", key, target))});
  if (!successors.empty()) read_route(section);

  if (const auto setting = section.find("behaviour")) {
    const auto found = floor_.behaviours.find(setting->text());
    if (found == floor_.behaviours.end())
      throw InputError(setting->place(),
                       "no behaviour '{}' was supplied. Open the model from the C++ or Python "
                       "program that defines it.",
                       setting->text());
    make_behaviour_ = found->second;
    floor_.scope.streams.try_emplace(name + ".behaviour");
  }
  has_actions_ = !actions_.empty() || make_behaviour_;
  if (predecessors.size() == 1) supplier_ = predecessors[0];
  if (successors.size() == 1 && rule_ == Routing::first && !make_behaviour_)
    receiver_ = successors[0];
}

void Object::read_route(const Section& section) {
  const auto route = section.find("route");
  if (!route) return;
  const auto word = route->is_text() ? route->text() : "";
  if (route->is_list()) {
    rule_ = Routing::random;
    for (const auto& weight : route->list(successors.size())) route_.push_back(formula(weight));
    route_stream_ = &floor_.scope.streams[name + ".route"];
  } else if (word == "shortest" || word == "cyclic") {
    rule_ = word == "cyclic" ? Routing::cyclic : Routing::shortest;
  } else if (word != "first") {
    rule_ = Routing::formula;
    route_.push_back(formula(*route));
  }
}

bool Object::acts_before_routing() const {
  return !route_.empty() && std::ranges::any_of(actions_, [](const Action& action) {
    return action.moment != Moment::exit;
  });
}

void Object::clear() {
  ready_ = {};
  count_ = 0;
  turn_ = 0;
  route_draw_ = blocked_since_ = 0;
  is_blocked_ = is_pushing_ = false;
  is_watched_ = floor_.on_move || rule_ == Routing::cyclic || rule_ == Routing::random;
  if (make_behaviour_) behaviour_ = make_behaviour_();
}

void Object::reset_statistics() {
  entered_ = exited_ = waited_ = 0;
  total_stay_ = 0;
  most_ = count_;
  area_ = -static_cast<double>(count_) * floor_.now();
}

void Object::visit(StateSerializer& snapshot) {
  snapshot.whole("blocked", is_blocked_, 1);
  snapshot.number("blocked_since", blocked_since_);
  if (rule_ == Routing::cyclic) snapshot.whole("turn", turn_);
  if (rule_ == Routing::random) snapshot.number("route_draw", route_draw_);
  snapshot.whole("entered", entered_);
  snapshot.whole("exited", exited_);
  snapshot.whole("waited", waited_);
  snapshot.whole("most", most_);
  const bool has_area = snapshot.number("area", area_);
  if (snapshot.is_loading()) has_saved_area_ = has_area;
  snapshot.number("total_stay", total_stay_);
}

ObjectView Object::view() const {
  ObjectView view{is_blocked_ ? "blocked" : "idle"};
  for (const Part* part : ready_.all()) view.parts.emplace_back(part->id, 1);
  return view;
}

void Object::push() {
  if (is_passage_) {
    const auto before = std::pair(exited_, blocked_since_);
    const bool was_blocked = std::exchange(is_blocked_, false);
    wake_upstream();
    if (was_blocked && exited_ == before.first) blocked_since_ = before.second;
    return;
  }
  // Whatever wakes it in the midst of this is seen by the loop.
  if (is_pushing_) return;
  is_pushing_ = true;
  const bool was_blocked = std::exchange(is_blocked_, false);
  int moved = 0;
  for (Part *previous = nullptr, *part = ready_.front(); part != nullptr;) {
    if (Object* next = next_for(*part)) {
      hand_over(ready_.remove_after(previous), *next);
      wake_upstream();
      if (++moved > 2'000'000) [[unlikely]]
        throw WorkError(
            "the clock has stopped at time {:g}: parts leave '{}' without end. Give it an "
            "interval, or limit the room or add a delay on their way.",
            floor_.now(), name);
      previous = nullptr;
      part = ready_.front();
    } else {
      previous = part;
      part = overtakes_ ? part->next : nullptr;
    }
  }
  if (ready_.front() != nullptr) {
    is_blocked_ = true;
    if (moved > 0 || !was_blocked) blocked_since_ = floor_.now();
  }
  is_pushing_ = false;
}

void Object::refuse_passage() {
  if (!std::exchange(is_blocked_, true)) blocked_since_ = floor_.now();
}

void Object::wake_in_turn() {
  using Turn = std::pair<double, std::size_t>;
  constexpr Turn nobody{never, 0};
  for (Turn last{-never, 0}; room_ > 0;) {
    Turn next = nobody;
    for (std::size_t i = 0; i < predecessors.size(); ++i)
      if (const Turn turn{predecessors[i]->blocked_since_, i};
          predecessors[i]->is_blocked_ && turn > last)
        next = std::min(next, turn);
    if (next == nobody) return;
    predecessors[next.second]->push();
    last = next;
  }
}

Object* Object::chosen_for(Part& part) {
  floor_.current = &part;
  const auto links = static_cast<double>(successors.size());
  std::optional<double> link;
  if (behaviour_) link = behaviour_->route(visit_of(part));
  if (!link && rule_ == Routing::formula) link = route_[0]();
  if (link) {
    if (!(*link >= 1 && *link <= links) || *link != std::floor(*link))
      throw InputError(place, "routes a part to link {:g}, but its links are 1 to {}.", *link,
                       links);
    return successors[static_cast<std::size_t>(*link) - 1];
  }
  if (rule_ == Routing::cyclic) return successors[turn_ % successors.size()];
  if (rule_ != Routing::random) return nullptr;

  // The draw stands until a part has gone, or else blocking would bend the shares.
  if (route_draw_ == 0) route_draw_ = route_stream_->uniform();
  double total = 0;
  for (const auto& weight : route_) total += weight.within(non_negative);
  if (total == 0) throw InputError(place, "the weights of its route are all zero. Raise one.");
  std::size_t i = 0;
  for (double left = route_draw_ * total; i + 1 < route_.size() && (left -= route_[i]()) > 0;) ++i;
  return successors[i];
}

Object* Object::routed(Part& part) {
  if (Object* chosen = chosen_for(part)) return chosen->admits(part, *this) ? chosen : nullptr;
  Object* best = nullptr;
  for (Object* next : successors)
    if ((best == nullptr || (rule_ == Routing::shortest && next->count_ < best->count_)) &&
        next->admits(part, *this))
      best = next;
  return best;
}

void Object::note_move(const Part& part, const Object& to) {
  ++turn_;
  route_draw_ = 0;
  if (floor_.on_move) floor_.on_move(part, *this, to);
}

void Object::act(Part& part, Moment moment) {
  floor_.current = &part;
  for (const auto& action : actions_)
    if (action.moment == moment) action.set(action.value());
  if (!behaviour_) return;
  if (moment == Moment::entry) behaviour_->on_entry(visit_of(part));
  if (moment == Moment::done) behaviour_->on_done(visit_of(part));
  if (moment == Moment::exit) behaviour_->on_exit(visit_of(part));
}

}  // namespace fieldcast::twin
