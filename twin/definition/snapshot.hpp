#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/json.hpp"
#include "twin/definition/formula.hpp"

namespace fieldcast::twin {

/// State::detail, being saved or loaded. One function describes an object's state for both. On
/// loading, a key that is absent leaves its value alone, and an unknown one is an InputError.
class Snapshot {
 public:
  using Visit = std::function<void(Snapshot&)>;

  [[nodiscard]] static std::string save(const Visit& visit);
  static void load(const std::string& text, const Visit& visit);

  [[nodiscard]] bool is_loading() const { return target_ == nullptr; }
  [[nodiscard]] Place place() const;
  /// On loading, what stands under `key`.
  [[nodiscard]] std::optional<Setting> find(const std::string& key) const;

  /// Only a value that may be infinite or NaN takes `any`.
  void number(const std::string& key, double& value, bool any = false);
  template <class Whole>
  void whole(const std::string& key, Whole& value, double most = 0x1p53) {
    value = static_cast<Whole>(whole_number(key, static_cast<double>(value), most));
  }
  /// A list that must keep its size.
  void numbers(const std::string& key, std::span<double> values);
  void child(const std::string& key, const Visit& visit);
  /// Saves `count` items, or loads as many as there are. A number stands for so many empty items.
  void list(const std::string& key, std::size_t count,
            const std::function<void(Snapshot&, std::size_t)>& visit);
  /// How far each stream has gone. Its numbers still follow from the seed of whoever loads this.
  void streams(Scope& scope);

 private:
  explicit Snapshot(Json* target, std::optional<Section> source = {})
      : target_(target), source_(std::move(source)) {}
  double whole_number(const std::string& key, double value, double most);

  Json* target_;
  std::optional<Section> source_;
};

}  // namespace fieldcast::twin
