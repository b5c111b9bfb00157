#include <algorithm>
#include <cctype>

#include "twin/definition/formula.hpp"

namespace fieldcast::twin {

std::string namespace_of(const std::string& name) { return name.substr(0, name.rfind('.') + 1); }

double& Scope::define(const std::string& name, const Place& place, bool is_parameter) {
  const auto last = name.substr(namespace_of(name).size());
  const auto fits = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  if (last.empty() || !std::isalpha(static_cast<unsigned char>(last[0])) ||
      !std::ranges::all_of(last, fits))
    throw InputError(place,
                     "'{}' cannot stand in a formula. Begin with a letter, and go on with letters, "
                     "digits and '_'.",
                     last);
  return define_any(name, place, is_parameter);
}

double& Scope::define_any(const std::string& name, const Place& place, bool is_parameter) {
  define(name, place, Symbol{.value = &values_.emplace_back(), .is_parameter = is_parameter});
  return values_.back();
}

void Scope::define(const std::string& name, const Place& place, Symbol symbol) {
  if (name == "pi" || !symbols_.emplace(name, std::move(symbol)).second)
    throw InputError(place, "the name '{}' is taken. Choose another.", name);
}

const Symbol* Scope::find(const std::string& name, std::string within) {
  for (; !within.empty(); within = namespace_of(within.substr(0, within.size() - 1)))
    if (const auto found = symbols_.find(within + name); found != symbols_.end())
      return &found->second;
  if (on_unknown && !symbols_.contains(name)) on_unknown(name);
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? nullptr : &found->second;
}

std::vector<std::string> Scope::names() const {
  std::vector<std::string> all;
  all.reserve(symbols_.size());
  for (const auto& entry : symbols_) all.push_back(entry.first);
  return all;
}

}  // namespace fieldcast::twin
