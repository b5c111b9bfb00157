#include "twin/detail.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/json.hpp"
#include "core/section.hpp"

namespace fieldcast::twin {
namespace {

void flatten(const std::string& key, const Setting& setting, std::vector<Detail::Node>& nodes) {
  const auto index = nodes.size();
  nodes.push_back({key});
  if (setting.is_section()) {
    nodes[index].kind = Detail::Kind::object;
    for (const auto& [name, member] : setting.section().entries()) flatten(name, member, nodes);
  } else if (setting.is_list()) {
    nodes[index].kind = Detail::Kind::list;
    for (const auto& item : setting.list()) flatten("", item, nodes);
  } else {
    nodes[index].value = setting.is_text()
                             ? std::stod(setting.choice({"inf", "-inf", "nan", "-nan"}))
                             : setting.number();
  }
  nodes[index].descendants = static_cast<std::uint32_t>(nodes.size() - index - 1);
}

Json number_as_json(double value) {
  // JSON has no numbers that are not finite, so those are text.
  if (!std::isfinite(value)) return fmt::format("{}", value);
  if (value == std::floor(value) && std::abs(value) < 0x1p53)
    return static_cast<std::int64_t>(value);
  return value;
}

Json nodes_as_json(Detail::Kind kind, const Detail::Node* node, const Detail::Node* end) {
  Json::object_t members;
  Json::array_t items;
  for (; node != end; node = node->next()) {
    auto json = node->kind == Detail::Kind::number
                    ? number_as_json(node->value)
                    : nodes_as_json(node->kind, node + 1, node->next());
    if (kind == Detail::Kind::list)
      items.push_back(std::move(json));
    else
      members.emplace_back(node->key, std::move(json));
  }
  return kind == Detail::Kind::list ? Json(std::move(items)) : Json(std::move(members));
}

}  // namespace

Detail Detail::parse(std::string_view json) {
  std::vector<Node> nodes;
  if (!json.empty())
    for (const auto& [name, member] : Section::parse(json, "state.json").entries())
      flatten(name, member, nodes);
  return Detail(std::move(nodes));
}

std::string Detail::json() const {
  return nodes_as_json(Kind::object, nodes().data(), nodes().data() + nodes().size()).dump();
}

}  // namespace fieldcast::twin
