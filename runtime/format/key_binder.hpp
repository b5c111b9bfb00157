#pragma once

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <type_traits>

#include "runtime/artifact.hpp"

namespace fieldcast {

class KeyBinder;

/// A struct whose keys are listed by a function bind_keys(KeyBinder&, Struct&).
template <typename T>
concept HasKeys = requires(KeyBinder& keys, T& record) {
  bind_keys(keys, record);
};

/// Copies the members of a struct from or to one object of a manifest, so that one list of keys
/// serves both directions. Writing leaves all other keys as they are, at any depth. Reading throws
/// an InputError that names the key at fault. An enum needs a function enum_names(Enum).
class KeyBinder {
 public:
  enum class Direction { read, write };

  KeyBinder(Json& object, Direction direction, std::string file = "", std::string path = "")
      : object_(object),
        direction_(direction),
        is_new_(object.is_null()),
        file_(std::move(file)),
        path_(std::move(path)) {}

  void required(const char* key, auto& member) {
    if (is_reading() && !object_.contains(key))
      reject_damaged(file_, fmt::format("its manifest lacks {}{}", path_, key));
    transfer(object_[key], member, key);
  }

  /// A key that is left out while the member has its default value.
  template <typename T>
  void optional(const char* key, T& member) {
    if (object_.contains(key) || (!is_reading() && written(member) != written(T())))
      required(key, member);
  }
  template <typename T>
  void optional(const char* key, std::optional<T>& member) {
    if (is_reading() ? object_.contains(key) : member.has_value())
      required(key, member);
    else if (object_.is_object())
      object_.erase(key);
  }

  /// A key that every new object gets, but that earlier releases did not write.
  void added_later(const char* key, auto& member) {
    if (is_new_) return required(key, member);
    optional(key, member);
  }

  /// Rejects the value of `key` unless `condition` holds. Nothing is checked while writing.
  void require(bool condition, std::string_view key) const {
    if (is_reading() && !condition)
      reject_damaged(file_, fmt::format("its manifest has an invalid {}{}", path_, key));
  }

 private:
  [[nodiscard]] bool is_reading() const { return direction_ == Direction::read; }

  Json written(auto value) {
    Json json;
    transfer(json, value, "");
    return json;
  }

  template <typename T>
  void transfer(Json& json, T& value, std::string_view key) {
    if constexpr (HasKeys<T>) {
      require(json.is_object(), key);
      KeyBinder keys(json, direction_, file_, fmt::format("{}{}.", path_, key));
      bind_keys(keys, value);
    } else if constexpr (std::is_enum_v<T>) {
      const auto names = enum_names(value);
      std::string name(names.at(static_cast<std::size_t>(value)));
      transfer(json, name, key);
      const auto found = std::find(names.begin(), names.end(), name);
      require(found != names.end(), key);
      value = static_cast<T>(found - names.begin());
    } else if (is_reading()) {
      if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>)
        require(json.is_number_integer() && json.get<double>() >= 0 &&
                    json.get<double>() <= std::numeric_limits<int>::max(),
                key);
      try {
        value = json.get<T>();
      } catch (const Json::exception&) {
        require(false, key);
      }
    } else if (Json own = value; own.is_object()) {
      json.update(own);  // A map keeps the order of its stored keys.
    } else {
      json = std::move(own);
    }
  }

  template <HasKeys T>
  void transfer(Json& json, std::vector<T>& values, std::string_view key) {
    require(json.is_array(), key);
    if (!json.is_array()) json = Json::array();
    values.resize(is_reading() ? json.size() : values.size());
    json.get_ref<Json::array_t&>().resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      transfer(json[i], values[i], fmt::format("{}[{}]", key, i));
  }

  template <typename T>
  void transfer(Json& json, std::optional<T>& value, std::string_view key) {
    transfer(json, value ? *value : value.emplace(), key);
  }

  /// JSON has null in place of a number that is not finite.
  void transfer(Json& json, std::optional<double>& value, std::string_view key) {
    double number = value.value_or(NAN);
    if (!is_reading())
      json = std::isfinite(number) ? Json(number) : Json();
    else if (!json.is_null())
      transfer(json, number, key);
    value = number;
  }

  Json& object_;
  Direction direction_;
  bool is_new_;
  std::string file_;
  std::string path_;  ///< Leads to the object, such as "outputs[2].accuracy.".
};

}  // namespace fieldcast
