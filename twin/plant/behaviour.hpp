#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace fieldcast::twin {

class Floor;
class Object;

/// What custom code sees when a part is at its object. It lasts for that one call.
class Visit {
 public:
  Visit(Floor& floor, const Object& object) : floor_(floor), object_(object) {}

  [[nodiscard]] const std::string& object() const;
  /// Whatever a formula could name here: "t", "part.type", a parameter, a variable, "Queue.count".
  [[nodiscard]] double get(const std::string& name) const;
  /// Sets a variable or an attribute of the part.
  void set(const std::string& name, double value) const;
  /// In (0, 1), from the object's own stream.
  [[nodiscard]] double uniform() const;

 private:
  Floor& floor_;
  const Object& object_;
};

/// Custom code for the objects that name it as their "behaviour". Each gets its own, anew for every
/// run. What must survive a copy or a saved state belongs in the model's variables.
class Behaviour {
 public:
  virtual ~Behaviour() = default;

  virtual void on_entry(const Visit& /*visit*/) {}
  /// The part is ready to leave, and its route has not been chosen yet.
  virtual void on_done(const Visit& /*visit*/) {}
  virtual void on_exit(const Visit& /*visit*/) {}
  /// A machine's time for the part, in place of its "time".
  virtual std::optional<double> time(const Visit& /*visit*/) { return std::nullopt; }
  /// The link to take, counting from 1, in place of "route". It is asked again while the part is
  /// blocked, so it should change nothing and draw nothing.
  virtual std::optional<int> route(const Visit& /*visit*/) { return std::nullopt; }
};

using Behaviours = std::map<std::string, std::function<std::shared_ptr<Behaviour>()>>;

}  // namespace fieldcast::twin
