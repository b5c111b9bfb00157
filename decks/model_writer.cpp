#include "decks/model_writer.hpp"

#include <algorithm>

#include "decks/polynomial.hpp"

namespace fieldcast::decks {
namespace {

std::string interpolation(char variable, const Curve& curve) {
  auto text = fmt::format("interp({}", variable);
  for (const auto& [abscissa, value] : curve) text += fmt::format(", {}, {}", abscissa, value);
  return text + ")";
}

}  // namespace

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

std::string ModelWriter::formula(const Value& value) const { return bracketed(this->value(value)); }

std::string ModelWriter::bracketed(const Json& term) {
  return fmt::format("({})", term.is_string() ? term.get<std::string>() : term.dump());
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

Json ModelWriter::scaled(const Json& size, Scale scale) const {
  if (scale.curve >= 0) {
    const auto& curve = deck.curves[scale.curve];
    if (!curve.empty() &&
        std::ranges::all_of(curve, [&](const auto& point) { return point[1] == curve[0][1]; }))
      scale = {curve[0][1] * scale.value};
  }
  if (size == 0 || (size.is_number() && scale.curve < 0))
    return value(size.get<double>() * scale.value);
  const auto text = bracketed(size) + " * " + formula(scale.value);
  return scale.curve < 0 ? text : text + " * " + interpolation('t', deck.curves[scale.curve]);
}

Json ModelWriter::property(const Material& material, const std::string& key,
                           const Value& constant) const {
  const auto table = material.tables.find(key);
  if (table == material.tables.end()) return value(constant);
  return formula(table->second.factor) + " * " + interpolation('T', table->second.rows);
}

std::optional<std::string> ModelWriter::polynomial_over_elements(
    std::span<const double> values) const {
  std::vector<Triple> places;
  std::vector<double> theirs;
  for (int node = 0; node < std::ssize(values); ++node) {
    if (!freedoms.is_in_element(node)) continue;
    places.push_back(deck.nodes[node].place);
    theirs.push_back(values[node]);
  }
  return theirs.empty() ? "0" : polynomial_through(places, theirs);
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
  if (numbers_nodes) all["node_numbers"] = true;
  return all;
}

void SharedEntries::add(const Json& entry, const char* kind, const Json& item) {
  auto text = entry.dump();
  auto key = item;
  if (key.is_array()) std::sort(key.begin(), key.end());
  text += std::to_string(repeats_[text + key.dump()]++);
  all.try_emplace(std::move(text), entry, kind).first->second.items.push_back(item);
}

void SharedEntries::append_to(Json& list, ModelWriter& writer, const char* key) && {
  for (auto& [text, shared] : all)
    list.emplace_back(std::move(shared.entry))[key] =
        writer.place(shared.kind, std::move(shared.items));
}

}  // namespace fieldcast::decks
