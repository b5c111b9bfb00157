#include "twin/definition/snapshot.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace fieldcast::twin {
namespace {

// JSON has no numbers that are not finite, so those are text.
Json to_snapshot(double value) {
  return std::isfinite(value) ? Json(value) : Json(fmt::format("{}", value));
}

double from_snapshot(const Setting& setting) {
  if (!setting.is_text()) return setting.number();
  return std::stod(setting.choice({"inf", "-inf", "nan", "-nan"}));
}

}  // namespace

std::string Snapshot::save(const Visit& visit) {
  auto json = Json::object();
  Snapshot snapshot(&json);
  visit(snapshot);
  return json.empty() ? "" : json.dump();
}

void Snapshot::load(const std::string& text, const Visit& visit) {
  if (text.empty()) return;
  const auto root = Section::parse(text, "state.json");
  Snapshot snapshot(nullptr, root);
  visit(snapshot);
  root.reject_unknown_keys();
}

Place Snapshot::place() const { return source_ ? source_->place() : Place{"state.json"}; }

std::optional<Setting> Snapshot::find(const std::string& key) const {
  return source_ ? source_->find(key) : std::nullopt;
}

void Snapshot::number(const std::string& key, double& value, bool any) {
  if (!is_loading())
    (*target_)[key] = to_snapshot(value);
  else if (const auto setting = find(key))
    value = any ? from_snapshot(*setting) : setting->number();
}

double Snapshot::whole_number(const std::string& key, double value, double most) {
  if (!is_loading())
    (*target_)[key] = static_cast<std::int64_t>(value);
  else if (const auto setting = find(key))
    return static_cast<double>(setting->integer(0, static_cast<std::int64_t>(most)));
  return value;
}

void Snapshot::numbers(const std::string& key, std::span<double> values) {
  if (!is_loading()) {
    for (const double value : values) (*target_)[key].push_back(to_snapshot(value));
  } else if (const auto setting = find(key)) {
    std::ranges::transform(setting->list(values.size()), values.begin(), from_snapshot);
  }
}

void Snapshot::child(const std::string& key, const Visit& visit) {
  if (!is_loading()) {
    auto json = Json::object();
    Snapshot snapshot(&json);
    visit(snapshot);
    if (!json.empty()) (*target_)[key] = std::move(json);
  } else if (const auto setting = find(key)) {
    Snapshot snapshot(nullptr, setting->section());
    visit(snapshot);
  }
}

void Snapshot::list(const std::string& key, std::size_t count,
                    const std::function<void(Snapshot&, std::size_t)>& visit) {
  if (!is_loading()) {
    for (std::size_t i = 0; i < count; ++i) {
      Snapshot snapshot(&(*target_)[key].emplace_back(Json::object()));
      visit(snapshot, i);
    }
  } else if (const auto setting = find(key)) {
    const auto items = setting->is_list() ? setting->list() : std::vector<Setting>();
    count = setting->is_list() ? items.size() : setting->integer(0, 1'000'000);
    for (std::size_t i = 0; i < count; ++i) {
      Snapshot snapshot(nullptr, items.empty() ? std::nullopt : std::optional(items[i].section()));
      visit(snapshot, i);
    }
  }
}

void Snapshot::streams(Scope& scope) {
  child("streams", [&](Snapshot& snapshot) {
    for (auto& [name, stream] : scope.streams) {
      auto position = stream.position();
      snapshot.whole(name, position);
      if (is_loading()) stream.seek(position);
    }
  });
}

}  // namespace fieldcast::twin
