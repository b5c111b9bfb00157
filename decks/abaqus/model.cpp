#include "decks/abaqus/model.hpp"

#include <unordered_set>

namespace fieldcast::decks::abaqus {
namespace {

std::vector<int> members_named(Model& model, const Scope& scope, std::string_view field,
                               Numbering Scope::*numbering, std::map<std::string, Members>& sets,
                               const std::string& kind) {
  const Scope* owner = &scope;
  auto number = parse_integer(field);
  if (!number && field.find('.') != std::string_view::npos) {
    auto name = name_of(field);
    if (name.starts_with(model.assembly)) name.erase(0, model.assembly.size());
    const auto dot = name.rfind('.');
    if (const auto instance = model.instances.find(name.substr(0, dot));
        instance != model.instances.end()) {
      owner = &model.scopes[instance->second];
      number = parse_integer(std::string_view(name).substr(dot + 1));
    }
  }
  if (number) {
    const int index = (owner->*numbering).find(*number);
    if (index < 0) model.fail(field, "there is no {} {}. Define it, or correct it.", kind, field);
    return {index};
  }
  const auto& members = model.entry_named(sets, scope, field, kind + " set").second.tidy();
  model.spend(members.size(), field);
  return members;
}

}  // namespace

void Numbering::set(std::int64_t number, int index) {
  const auto [page, is_new] = pages_.try_emplace(number >> page_bits, indices_.size());
  if (is_new) indices_.resize(indices_.size() + page_size, -1);
  indices_[page->second + (number & (page_size - 1))] = index;
  numbers_.push_back(number);
}

std::vector<const Card*> Scope::take(std::string_view keywords) const {
  std::vector<const Card*> taken;
  for (const auto* card : cards)
    if (is_among(card->keyword, keywords)) {
      card->used = true;
      taken.push_back(card);
    }
  return taken;
}

const std::vector<int>& Members::tidy() {
  if (tidied == indices.size()) return indices;
  if (keeps_order) {
    std::unordered_set<int> seen;
    std::erase_if(indices, [&](int index) { return !seen.insert(index).second; });
  } else {
    if (!std::ranges::is_sorted(indices)) std::ranges::sort(indices);
    indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  }
  tidied = indices.size();
  return indices;
}

void Model::refuse(const Card& card, std::string_view detail, std::string_view where) {
  const auto what = card.title().append(detail);
  if (where.data() == nullptr) where = card.where;
  if (card.step < 0) return deck.sources.refuse(what, where);
  const int end =
      step_is_isolated[card.step] ? card.step + 1 : static_cast<int>(step_is_isolated.size());
  spend(end - card.step, where);
  for (int step = card.step; step < end; ++step) deck.sources.refuse(what, where, step);
}

void Model::allow(const Card& card, std::string_view option, std::string_view values) {
  if (const auto* given = card.find(option); given && !is_among(name_of(given->value), values))
    refuse(card, ", " + capitals(given->text));
}

void Model::note(std::string_view text) {
  if (!text.empty() && std::ranges::count(deck.notes, text) == 0) deck.notes.emplace_back(text);
}

void Model::spend(std::size_t amount, std::string_view where) {
  if (amount > work_left)
    fail(where,
         "repeats its sets, instances or steps too often for a deck of this size. Use fewer, or "
         "write the mesh out in full.");
  work_left -= amount;
}

double Model::number(std::string_view field, std::optional<double> otherwise) const {
  const auto value = field.empty() ? otherwise : parse_number(field);
  if (value) return *value;
  if (field.empty()) fail(field, "lacks a number. Fill in the missing field.");
  fail(field, "'{}' is not a number. Correct it, and separate fields by commas.", field);
}

std::int64_t Model::integer(std::string_view field) const {
  if (const auto value = parse_integer(field); value && *value >= 0) return *value;
  // Some programs write every field with a decimal point.
  const double value = number(field);
  if (value < 0 || value > 1e15 || value != std::floor(value))
    fail(field, "'{}' is not a whole number of zero or more. Correct it.", field);
  return static_cast<std::int64_t>(value);
}

Triple Model::triple(const Row& row, std::size_t first) const {
  return {number(row[first], 0), number(row[first + 1], 0), number(row[first + 2], 0)};
}

int Model::motion(std::string_view field) const {
  const auto value = integer(field);
  if (value < 1 || value > 6)
    fail(field, "has the degree of freedom {}. Use one from 1 to 6.", value);
  return static_cast<int>(value) - 1;
}

double Model::option(const Card& card, std::string_view name, double otherwise) const {
  const auto* given = card.find(name);
  return given ? number(given->value) : otherwise;
}

std::string_view Model::required(const Card& card, std::string_view option) const {
  const auto* given = card.find(option);
  if (!given || given->value.empty())
    fail(card.where, "{} needs {}=. Add it.", card.title(), option);
  return given->value;
}

Value Model::parameter(const std::string& name, double nominal,
                       std::span<const std::string_view> fields) {
  std::vector<Token> tokens;
  for (const auto field : fields)
    if (!field.empty()) tokens.push_back({field, number(field)});
  if (tokens.empty()) return nominal;
  const auto [found, is_new] = parameters.try_emplace({tokens[0].text.data(), name});
  if (is_new) found->second = deck.sources.parameter(name, nominal, std::move(tokens));
  return found->second;
}

std::vector<int> Model::nodes_named(const Scope& scope, std::string_view field) {
  return members_named(*this, scope, field, &Scope::nodes, node_sets, "node");
}

std::vector<int> Model::items_named(const Scope& scope, std::string_view field) {
  return members_named(*this, scope, field, &Scope::items, item_sets, "element");
}

int Model::node_named(const Scope& scope, std::string_view field) {
  const auto nodes = nodes_named(scope, field);
  if (nodes.size() != 1)
    fail(field, "the set '{}' has {} nodes. Name just one here.", field, nodes.size());
  return nodes[0];
}

std::span<const int> Model::nodes_of(const Item& item) const {
  if (item.element >= 0) return deck.nodes_of(deck.elements[item.element]);
  return std::span(item.nodes).first(item.type->nodes);
}

std::vector<int> Model::nodes_on(const Side& side) const {
  const auto& type = *items[side.item].type;
  const auto all = nodes_of(items[side.item]);
  if (type.family == Family::shell) return {all.begin(), all.end()};
  const auto& face = faces_of(type.topology)[side.face];
  const auto has = [&](int corner) { return std::ranges::count(face, corner) > 0; };
  const int count = corner_count(type.topology);
  const auto edges = edges_of(type.topology);
  std::vector<int> nodes;
  for (int i = 0; i < type.nodes; ++i)
    if (i < count ? has(i) : has(edges[i - count][0]) && has(edges[i - count][1]))
      nodes.push_back(all[i]);
  return nodes;
}

Face Model::corners(const Side& side) const {
  const auto& item = items[side.item];
  const auto topology = item.type->topology;
  Face face = item.type->family == Family::solid
                  ? faces_of(topology)[side.face]
                  : Face{0, 1, 2, corner_count(topology) == 4 ? 3 : -1};
  for (int& corner : face)
    if (corner >= 0) corner = nodes_of(item)[corner];
  return face;
}

Freedom Model::freedom(int node, int motion) const {
  const auto found = deck.rotation_nodes.find(node);
  if (found == deck.rotation_nodes.end() || motion >= 3) return {node, motion};
  return {found->second, motion + 3};
}

Term Model::term(int node, int motion, const Axes& axes, double weight) const {
  const auto actual = freedom(node, motion);
  Term result{actual.node};
  (actual.motion < 3 ? result.translation : result.rotation) = weight * axes[motion % 3];
  return result;
}

}  // namespace fieldcast::decks::abaqus
