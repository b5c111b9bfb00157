#include "core/json_text.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <vector>

#include "core/error.hpp"

namespace fieldcast {

Json parse_json(std::string_view text, const std::string& file) {
  std::vector<std::set<std::string>> keys;  // Of each object that is open.
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > 100) throw InputError({file}, "is nested more than 100 deep. Flatten it.");
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(value.get<std::string>()).second)
      throw InputError({file}, "{} stands twice in one object. Rename or remove one.",
                       value.dump());
    return true;
  };
  try {
    return Json::parse(text, watch);
  } catch (const Json::parse_error& error) {
    const auto read = text.substr(0, error.byte);
    const std::string_view message = error.what();
    throw InputError({file, static_cast<int>(std::ranges::count(read, '\n')) + 1},
                     "{}. Correct this line: the file is JSON, saved as UTF-8.",
                     message.substr(message.find(": ") + 2));
  } catch (const Json::out_of_range&) {
    throw InputError({file}, "holds a number too large to represent. Correct it.");
  }
}

}  // namespace fieldcast
