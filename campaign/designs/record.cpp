#include "campaign/designs/record.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "campaign/sealed.hpp"

namespace fieldcast::campaign {
namespace {

constexpr int design_version = 1;

/// What must be the same for one design to grow out of another.
Json family_of(const DesignRecord& record) {
  auto inputs = Json::array();
  for (const auto& input : record.inputs) inputs.push_back({input.name, input.integer});
  return {{"seed", record.design.seed}, {"inputs", inputs}};
}

Json domain_of(const DesignRecord& record) {
  Json domain{{"ranges", Json::array()}, {"constraints", Json::array()}};
  for (const auto& input : record.inputs)
    domain["ranges"].push_back({input.low, input.high, input.logarithmic});
  for (const auto& constraint : record.design.constraints)
    domain["constraints"].push_back(constraint.text());
  return domain;
}

/// Adds points where `space` reaches beyond an earlier domain: its share of `count`.
void cover_new_ground(const Space& space, const Json& earlier, double count, std::uint64_t seed,
                      std::vector<Point>& points) {
  std::vector<Input> inputs(space.inputs.begin(), space.inputs.end());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    inputs[i].low = earlier.at("ranges").at(i).at(0);
    inputs[i].high = earlier.at("ranges").at(i).at(1);
  }
  std::vector<Constraint> constraints;
  for (const auto& text : earlier.at("constraints"))
    constraints.emplace_back(text.get<std::string>(), inputs, Place());
  const Space old_ground{inputs, constraints};
  const Space new_ground{space.inputs, space.constraints, &old_ground};

  const auto probes = space.sample(4096, seed);
  const auto hits = std::count_if(probes.begin(), probes.end(),
                                  [&](const Point& probe) { return new_ground.contains(probe); });
  if (hits == 0) return;
  const double needed = count * static_cast<double>(hits) / static_cast<double>(probes.size());
  new_ground.fill(points, points.size() + static_cast<std::size_t>(std::ceil(needed)), seed);
}

DesignLayout with_saved_audit(const std::vector<Point>& points, std::size_t settled,
                              const Json& saved) {
  DesignLayout layout{points, settled};
  const auto audit = saved.value("audit", std::set<Point>());
  for (std::size_t i = 0; i < settled; ++i)
    if (audit.contains(points[i])) layout.audit.push_back(i);
  return layout;
}

}  // namespace

DesignLayout DesignRecord::layout(const Notify& notify) const {
  const auto saved = design.is_spread() ? read_sealed(file, design_version, notify) : Json();
  const bool adaptive = design.type == "adaptive";
  if (saved.is_null() || saved.at("family") != family_of(*this) ||
      (saved.at("type") != design.type && !adaptive))
    return {design_points(design, inputs)};

  auto kept = saved.at("points").get<std::vector<Point>>();
  const std::size_t earlier_count = saved.at("count");
  const auto count = design.high_fidelity_count();
  const bool same_domain = saved.at("domain") == domain_of(*this);
  const bool same_model = saved.at("model_digest") == model_digest;
  if (same_domain && count == earlier_count && !adaptive)
    return with_saved_audit(kept, same_model ? kept.size() : 0, saved);
  if (!same_model || (count < earlier_count && !adaptive)) return {design_points(design, inputs)};
  if (count < earlier_count) kept.resize(std::min(kept.size(), count));
  if (same_domain && adaptive) return with_saved_audit(kept, kept.size(), saved);

  const Space space{inputs, design.constraints};
  const auto earlier_size = kept.size();
  std::erase_if(kept, [&](const Point& point) { return !space.contains(point); });
  const auto reused = kept.size();
  const auto stated = adaptive ? earlier_size : count;
  if (!same_domain) {
    // New ground gets its share of the points even if the budget is spent. Where a raised budget
    // pays for half of that share, it is kept to.
    const bool raised = count > earlier_count && count > reused && !adaptive;
    cover_new_ground(space, saved.at("domain"), static_cast<double>(stated), design.seed, kept);
    if (raised && kept.size() > count) kept.resize(std::max(count, (reused + kept.size()) / 2));
  }
  kept = extended_points(design, inputs, std::move(kept), stated);
  notify(fmt::format("The design keeps {} of this folder's points, and adds {}.", reused,
                     kept.size() - reused));
  return with_saved_audit(kept, reused, saved);
}

void DesignRecord::save(std::span<const Point> points, std::span<const std::size_t> audit) const {
  std::vector<Point> audited;
  audited.reserve(audit.size());
  for (const auto index : audit) audited.push_back(points[index]);
  if (design.is_spread())
    write_sealed(file, {{"version", design_version},
                        {"type", design.type},
                        {"count", design.high_fidelity_count()},
                        {"family", family_of(*this)},
                        {"domain", domain_of(*this)},
                        {"model_digest", model_digest},
                        {"points", std::vector(points.begin(), points.end())},
                        {"audit", audited}});
}

}  // namespace fieldcast::campaign
