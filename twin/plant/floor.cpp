#include "twin/plant/floor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "twin/plant/object.hpp"

namespace fieldcast::twin {

Floor::Floor(Scope& names, Sources& files, Behaviours custom)
    : scope(names),
      sources(files),
      behaviours(std::move(custom)),
      arrival(scope.define("arrival", {})),
      previous_type(scope.define("previous_type", {})) {
  const auto define = [this](const std::string& name, auto value) {
    scope.define(name, {sources.file.string()},
                 Symbol{.function = [value](auto /*arguments*/) { return value(); }});
  };
  define("t", [this] { return now(); });
  define("part.id", [this] { return static_cast<double>(current_part().id); });
  define("part.age", [this] { return now() - current_part().born; });
  scope.on_unknown = [this, define](const std::string& name) {
    if (name.starts_with("part."))
      define(name, [this, i = attribute_to_read(name.substr(5))] {
        return current_part().attributes[i];
      });
  };
}

Floor::~Floor() = default;

Part& Floor::current_part() const {
  if (current == nullptr)
    throw InputError({sources.file.string()},
                     "a formula uses 'part' where there is none, such as in an output, an "
                     "interval or a repair time. Copy the value to a variable, and use that.");
  return *current;
}

void Floor::clear(double instant) {
  engine.reset(instant);
  spare_ = {};
  for (auto& part : parts_) scrap(part);
  current = nullptr;
  measured_from = instant;
  parts_made = 0;
  quality = {};
}

void Floor::add_spare_part() {
  if (parts_.size() >= 5'000'000) {
    const auto& fullest = *std::ranges::max_element(objects, {}, &Object::count);
    throw WorkError(
        "at time {:g} the plant holds {} parts, {} of them in '{}'. They arrive faster than they "
        "leave: add capacity, or let the source lose them.",
        now(), parts_.size(), fullest->count(), fullest->name);
  }
  scrap(parts_.emplace_back(Part{.attributes = std::vector<double>(attributes_.size())}));
}

std::size_t Floor::attribute_to_read(const std::string& name) {
  const auto index = std::ranges::find(attributes_, name) - attributes_.begin();
  if (index == std::ssize(attributes_)) {
    attributes_.push_back(name);
    for (auto& part : parts_) part.attributes.push_back(0);
  }
  return index;
}

std::size_t Floor::attribute(const std::string& name) {
  if (std::ranges::count(attributes_set_, name) == 0) attributes_set_.push_back(name);
  return attribute_to_read(name);
}

void Floor::check_attributes() const {
  for (std::size_t i = 0; i < attributes_.size(); ++i)
    if (const auto& name = attributes_[i]; std::ranges::count(attributes_set_, name) == 0)
      throw InputError(first_readers_[i], R"('part.{}' is used but never set. {})", name,
                       attributes_set_.empty() ? R"(Add it to a source's "attributes".)"
                                               : suggest(name, attributes_set_));
}

std::function<void(double)> Floor::setter(const std::string& name, const std::string& within,
                                          const Place& place) {
  if (name.starts_with("part.") && name != "part.id" && name != "part.age")
    return [this, i = attribute(name.substr(5))](double to) { current_part().attributes[i] = to; };
  const Symbol* symbol = scope.find(name, within);
  if (symbol == nullptr || !variables.contains(symbol->value))
    throw InputError(place,
                     R"('{}' cannot be set. Declare it under "variables", or set an )"
                     R"(attribute such as "part.grade".)",
                     name);
  return [value = symbol->value](double to) { *value = to; };
}

Object& Floor::find(const std::string& name, std::string within, const Place& place) const {
  for (;; within = namespace_of(within.substr(0, within.size() - 1))) {
    if (const auto found = by_name.find(within + name); found != by_name.end())
      return *found->second;
    if (within.empty()) break;
  }
  std::vector<std::string> names;
  names.reserve(objects.size());
  for (const auto& object : objects) names.push_back(object->name);
  throw InputError(place, "there is no object '{}'. {}", name, suggest(name, names));
}

const double& Floor::size(const Setting& setting, const std::string& within, const Bounds& bounds,
                          bool is_whole) {
  Formula formula(setting, scope, {within});
  if (!formula.is_fixed())
    throw InputError(setting.place(), "shapes the plant, so write it with parameters alone.");
  return sizes_.emplace_back(Size{std::move(formula), bounds, is_whole, 0}).value;
}

const double& Floor::size(double constant) {
  return sizes_.emplace_back(Size{Formula(constant), {}, false, constant}).value;
}

bool Floor::measure() {
  if (measured_epoch_ == scope.epoch) return false;
  bool changed = false;
  for (auto& size : sizes_) {
    const double value = size.formula.within(size.bounds);
    if (size.is_whole && value != std::floor(value))
      throw InputError(size.formula.place(), "is {:g}. Make it a whole number.", value);
    changed = changed || value != size.value;
    size.value = value;
  }
  measured_epoch_ = scope.epoch;
  return changed;
}

void Floor::visit(StateSerializer& snapshot, Part& part) {
  snapshot.whole("id", part.id);
  snapshot.number("born", part.born);
  snapshot.number("entered", part.entered);
  snapshot.number("mark", part.mark);
  snapshot.child("attributes", [&](StateSerializer& inner) {
    for (std::size_t i = 0; i < attributes_.size(); ++i)
      inner.number(attributes_[i], part.attributes[i], true);
  });
}

void Floor::visit(StateSerializer& snapshot, Timer& timer, std::string_view key) {
  if (!snapshot.is_loading() && !timer.pending()) return;
  snapshot.child(key, [&](StateSerializer& inner) {
    CompensatedTime due = snapshot.is_loading() ? CompensatedTime{NAN} : timer.fine_due();
    auto sequence = timer.sequence();
    inner.number("due", due.time);
    inner.whole("sequence", sequence);
    if (snapshot.is_loading() || due.residue != 0) inner.number("residue", due.residue);
    if (!snapshot.is_loading()) return;
    if (!(end_of_instant(due.time) >= now()))
      throw InputError(inner.place(), R"(needs a "due" time of {:g} or later.)", now());
    due.time = std::max(due.time, now());
    sequence > 0 ? engine.restore(timer, due, sequence) : engine.schedule_at(timer, due);
  });
}

void Floor::visit(StateSerializer& snapshot, PartList& parts, std::string_view key) {
  Part* held = parts.front();
  snapshot.list(key, parts.size(), [&](StateSerializer& inner, std::size_t /*index*/) {
    if (!snapshot.is_loading()) return visit(inner, *std::exchange(held, held->next));
    parts.push_back(make_part());
    parts.back()->mark = 0;
    visit(inner, *parts.back());
  });
}

const std::string& Visit::object() const { return object_.name; }

double Visit::get(const std::string& name) const {
  const Symbol* symbol = floor_.scope.find(name, namespace_of(object_.name));
  if (symbol == nullptr || symbol->arguments > 0)
    return Formula(name, object_.place, floor_.scope, {namespace_of(object_.name)})();
  return symbol->value != nullptr ? *symbol->value : symbol->function({});
}

void Visit::set(const std::string& name, double value) const {
  floor_.setter(name, namespace_of(object_.name), object_.place)(value);
}

double Visit::uniform() const {
  return floor_.scope.streams.at(object_.name + ".behaviour").uniform();
}

}  // namespace fieldcast::twin
