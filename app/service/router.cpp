#include "app/service/router.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/digest.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/input_file.hpp"

namespace fieldcast::service {
namespace {

/// Deep nesting would overflow the stack of any code that copies the value, and each key costs a
/// search through its object. The parser's own callback takes quadratic time on a list of objects.
void check_shape(std::string_view json) {
  constexpr std::size_t deepest = 8;
  constexpr int most_keys = 1000;
  std::vector<int> keys;  // In each open bracket.
  bool in_text = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char mark = json[at];
    if (mark == '\\') ++at;
    if (mark == '"') in_text = !in_text;
    if (in_text) continue;
    if (mark == '{' || mark == '[') keys.push_back(0);
    if (keys.empty()) continue;
    if (keys.size() > deepest || (mark == ':' && ++keys.back() > most_keys))
      throw Rejection(
          400, "the body is nested more than {} deep, or has an object of more than {} keys.",
          deepest, most_keys);
    if (mark == '}' || mark == ']') keys.pop_back();
  }
}

}  // namespace

Json Call::json(const std::vector<std::string>& known) const {
  if (body.empty()) return Json::object();
  check_shape(body);
  Json parsed;
  try {
    parsed = Json::parse(body);
  } catch (const Json::exception& error) {
    throw Rejection(400, "the body is not JSON: {}", std::string_view(error.what()).substr(0, 300));
  }
  if (!parsed.is_object()) throw Rejection(400, "the body must be a JSON object.");
  for (const auto& item : parsed.items())
    if (std::ranges::count(known, item.key()) == 0)
      throw Rejection(400, "'{:.100}' is not a known key. {}", item.key(),
                      suggest(item.key().substr(0, 100), known));
  return parsed;
}

Reply json_reply(const Json& json, int status) {
  return {.status = status, .body = json.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

Reply error_reply(int status, const std::string& message) {
  return json_reply({{"error", message}}, status);
}

// The file is hashed first and then streamed, so that slow clients do not each hold it in memory.
Reply file_reply(const std::filesystem::path& file, std::string type) {
  const auto source = std::make_shared<InputFile>(file);
  const auto bytes = read_file(file);
  return {.type = std::move(type),
          .headers = {{"ETag", '"' + digest(bytes) + '"'}},
          .more = [source] { return std::string(source->read_block()); },
          .length = bytes.size()};
}

void Router::add(std::string method, const std::string& pattern, Handler handler, Weight weight) {
  const auto open = pattern.find('{');
  const bool has_part = open != std::string::npos;
  routes_.push_back({std::move(method), pattern.substr(0, open),
                     has_part ? pattern.substr(pattern.find('}') + 1) : "", has_part,
                     std::move(handler), weight});
}

void Router::add_public(const std::string& path, Reply reply) {
  public_.insert(path);
  add("GET", path, [reply = std::move(reply)](const Call&) { return reply; });
}

Reply Router::answer(Call call) const {
  std::string allowed;
  for (const auto& route : routes_) {
    const auto fixed = route.before.size() + route.after.size();
    if (call.path.size() < fixed || !call.path.starts_with(route.before) ||
        !call.path.ends_with(route.after))
      continue;
    call.part = call.path.substr(route.before.size(), call.path.size() - fixed);
    if (call.part.empty() == route.has_part ||
        std::ranges::any_of(call.part, [](unsigned char c) { return c == '/' || c < ' '; }))
      continue;
    if (route.method != call.method) {
      allowed += (allowed.empty() ? "" : ", ") + route.method;
      continue;
    }
    std::unique_lock slot(heavy_slots_, std::defer_lock);
    if (route.weight == Weight::heavy || call.body.size() > small_body_bytes) slot.lock();
    try {
      return route.handler(call);
    } catch (const Rejection& rejection) {
      return error_reply(rejection.status, rejection.what());
    } catch (const InputError& error) {
      return error_reply(400, error.what());
    } catch (const std::exception& error) {
      fmt::print(stderr, "error: {} {}: {}\n", call.method, call.path, error.what());
      return error_reply(500, "the service failed. Its log says why.");
    }
  }
  if (allowed.empty()) return error_reply(404, "there is no such path. /openapi.json lists them.");
  auto reply = error_reply(405, fmt::format("this path takes {}.", allowed));
  reply.headers["Allow"] = allowed;
  return reply;
}

}  // namespace fieldcast::service
