#pragma once

#include <functional>
#include <set>

#include "core/inputs.hpp"
#include "core/json.hpp"

namespace fieldcast::fem {

/// The parts of a model that an input may change.
enum class Effect {
  shape,
  stiffness,
  mass,
  damping,
  support,  ///< The location of a support or an attachment.
  thermal_strain,
  conduction,
  heat_capacity,
  initial_state,
  load,
  load_place,
  timing,
  gauge,  ///< Where an output is read.
};

class Effects {
 public:
  void add_if(bool holds, Effect effect) {
    if (holds) effects_.insert(effect);
  }
  [[nodiscard]] bool within(const std::set<Effect>& allowed) const;
  [[nodiscard]] bool has(Effect effect) const { return effects_.contains(effect); }
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::set<Effect> effects_;
};

/// The names of each input's effects, by the input's name.
[[nodiscard]] Json list_effects(std::span<const Input> inputs,
                                const std::function<Effects(std::size_t input)>& effects_of);

}  // namespace fieldcast::fem
