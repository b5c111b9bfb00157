#include "decks/model_writer.hpp"

namespace fieldcast::decks {

std::string section_group(int section) { return fmt::format("##section {}", section); }

std::string place_group(int place) { return fmt::format("##{}", place); }

Json ModelWriter::value(const Value& value) const {
  bool bound = false;
  auto text = value.formula([&](int index) {
    const auto found = bindings_.find(index);
    if (found == bindings_.end())
      return fmt::format("({})", deck.sources.parameters()[index].nominal);
    bound = true;
    return "(" + found->second + ")";
  });
  if (bound) return text;
  if (!std::isfinite(value.number()))
    throw InputError({deck.sources.files()[0].path.string()},
                     "has a property that comes out as {}. Check for sizes or moduli of zero.",
                     value.number());
  return value.number();
}

std::string ModelWriter::formula(const Value& value) const {
  const Json own = this->value(value);
  return fmt::format("({})", own.is_string() ? own.get<std::string>() : own.dump());
}

Json ModelWriter::along(const Element& line, const Value& first, const Value& second) const {
  if (first == second) return value(first);
  const Triple& start = deck.nodes[deck.nodes_of(line)[0]].place;
  const Triple span = deck.nodes[deck.nodes_of(line)[1]].place - start;
  const Triple slope = 1 / dot(span, span) * span;
  // Offsets may put a section's centre beyond the ends.
  const auto share =
      fmt::format("min(1, max(0, (x - ({})) * ({}) + (y - ({})) * ({}) + (z - ({})) * ({})))",
                  start[0], slope[0], start[1], slope[1], start[2], slope[2]);
  return fmt::format("{0} + ({1} - {0}) * {2}", formula(first), formula(second), share);
}

void ModelWriter::set_axes(Json& entry, const Axes& axes) {
  if (axes != global_axes) entry["axes"] = {vector(axes[0]), vector(axes[1])};
}

std::string ModelWriter::names_of(Motions motions) {
  std::string names;
  for (int i = 0; i < 6; ++i)
    if (motions[i])
      names += fmt::format("{}{}{}", names.empty() ? "" : " ", i < 3 ? "" : "r", "xyz"[i % 3]);
  return names;
}

std::string ModelWriter::place(const char* kind, Json items) {
  places_.emplace_back()[kind] = std::move(items);
  return place_group(static_cast<int>(places_.size()) - 1);
}

std::string ModelWriter::node(int index) {
  auto& name = nodes_[index];
  return name.empty() ? name = place("nodes", Json::array({index})) : name;
}

Json ModelWriter::translation() && {
  Json all{{"free_nodes", freedoms.free_nodes()}, {"reference_nodes", freedoms.reference_nodes()}};
  all["places"] = std::move(places_);
  return all;
}

}  // namespace fieldcast::decks
