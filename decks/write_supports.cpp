#include <algorithm>

#include "decks/model_writer.hpp"

namespace fieldcast::decks {
namespace {

using HeldMotions = std::map<std::pair<int, int>, Value>;  ///< By node and motion.

/// Of two values for one motion, the later counts. Free vibration feels none of them.
HeldMotions held_in(const Case& step) {
  HeldMotions held;
  for (const auto& [node, motion, value] : step.supports)
    held[{node, motion}] = step.kind == Case::Kind::modes && step.preload.empty() ? 0 : value;
  return held;
}

Json support_of(Motions motions, const Axes& axes) {
  Json entry{{"fix", ModelWriter::names_of(motions)}};
  ModelWriter::set_axes(entry, axes);
  return entry;
}

/// Slack that lies along the global axes is held in those, which costs no equations.
Json support_of(const Freedoms::Slack& slack) {
  Motions global;
  for (int i = 0; i < 3; ++i) {
    double share = 0;
    for (int k = 0; k < slack.count; ++k) share += slack.axes[k][i] * slack.axes[k][i];
    global[i] = share > 1 - 1e-14;
  }
  const bool is_global = static_cast<int>(global.count()) == slack.count;
  return support_of((is_global ? global : Motions((1U << slack.count) - 1))
                        << (slack.of_rotation ? 3 : 0),
                    is_global ? global_axes : slack.axes);
}

/// Another program would drop such a load, and say so only in its log.
void refuse_idle_loads(const Deck& deck, const Case& step, std::span<const Freedoms::Slack> slack) {
  const auto slack_at = [&](int node) {
    return std::span(std::ranges::lower_bound(slack, node, {}, &Freedoms::Slack::node),
                     std::ranges::upper_bound(slack, node, {}, &Freedoms::Slack::node));
  };
  for (const auto* loads : {&step.loads, &step.preload})
    for (const auto& load : loads->nodal)
      for (const auto& [node, of_rotation, axes, count] : slack_at(load.node))
        for (int k = 0; k < count; ++k)
          if (const auto& size = of_rotation ? load.moment : load.force;
              std::abs(dot(size, axes[k])) > 1e-3 * norm(size))
            throw InputError(deck.sources.place(step.where),
                             "loads node {} in a direction in which nothing holds it. Connect that "
                             "node, or remove the load.",
                             deck.nodes[node].number);
}

}  // namespace

bool have_same_supports(const Case& a, const Case& b) {
  return std::ranges::equal(held_in(a), held_in(b), [](const auto& one, const auto& other) {
    return one.first == other.first && one.second.is_zero() == other.second.is_zero();
  });
}

std::vector<Json> write_supports(ModelWriter& writer, std::span<const Case* const> cases,
                                 Json& model) {
  const Deck& deck = writer.deck;
  const auto exists = [&](int node, int motion) {
    return writer.freedoms.is_used(node) && (motion < 3 || writer.freedoms.rotates(node));
  };
  std::map<int, Motions> fixed;
  std::vector<Json> moved(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    SharedEntries displacements;
    for (const auto& [key, value] : held_in(*cases[i])) {
      const auto [node, motion] = key;
      if (!exists(node, motion)) continue;
      fixed[node][motion] = value.is_zero();
      if (value.is_zero()) continue;
      Json entry{{ModelWriter::names_of(1U << motion), writer.value(value)}};
      ModelWriter::set_axes(entry, deck.axes_of(node));
      displacements.add(entry, "nodes", node);
    }
    std::move(displacements).append_to(moved[i], writer);
  }

  SharedEntries supports;
  for (const auto& [node, motions] : fixed)
    if (motions.any()) supports.add(support_of(motions, deck.axes_of(node)), "nodes", node);
  const auto slack = writer.freedoms.slack(cases[0]->supports);
  for (const auto& each : slack) supports.add(support_of(each), "nodes", each.node);
  for (const auto* step : cases) refuse_idle_loads(deck, *step, slack);
  Json list = Json::array();
  std::move(supports).append_to(list, writer);
  model["supports"] = std::move(list);
  return moved;
}

}  // namespace fieldcast::decks
