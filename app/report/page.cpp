#include "app/report/page.hpp"

#include <kainjow/mustache.hpp>
#include <nlohmann/json.hpp>

#include "app/report/wording.hpp"

namespace fieldcast::report {
namespace {

namespace mustache = kainjow::mustache;

constexpr const char* style_sheet =
#include "style.inc"
    ;

/// Null hides a section, like false.
mustache::data template_data(const Json& value) {
  if (value.is_object()) {
    mustache::data object;
    for (const auto& item : value.items()) object.set(item.key(), template_data(item.value()));
    return object;
  }
  if (value.is_array()) {
    mustache::data list(mustache::data::type::list);
    for (const auto& item : value) list.push_back(template_data(item));
    return list;
  }
  if (value.is_boolean() || value.is_null()) return {value == true};
  return {value.is_string() ? value.get<std::string>() : value.dump()};
}

}  // namespace

std::string fill_page(const std::string& page, const Json& view) {
  auto data = template_data(view);
  data.set("style", style_sheet);
  return mustache::mustache(page).render(data);
}

std::string digits(double value, int count) {
  return std::isfinite(value) ? rounded(value, count) : "–";
}

std::string percent(double share) {
  if (!std::isfinite(share)) return "–";
  return share >= 0.1 ? fmt::format("{:.0f}%", 100 * share) : digits(100 * share, 2) + "%";
}

}  // namespace fieldcast::report
