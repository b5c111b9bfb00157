#pragma once

#include <fmt/core.h>

#include <functional>
#include <initializer_list>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.hpp"

namespace fieldcast::service {

/// A request whose token has been checked.
struct Call {
  std::string method;
  std::string path;
  std::string_view body;
  std::string part;  ///< What stood for the "{name}" in the route's pattern.

  /// The body, which must be empty or a JSON object with none but the `known` keys.
  [[nodiscard]] Json json(const std::vector<std::string>& known) const;
};

struct Reply {
  int status = 200;
  std::string type = "application/json";
  std::string body;
  std::map<std::string, std::string> headers;
};

[[nodiscard]] Reply json_reply(const Json& json, int status = 200);
[[nodiscard]] Reply error_reply(int status, const std::string& message);

/// Ends a call with this status. An InputError gives 400, and any other exception 500.
class Rejection : public std::runtime_error {
 public:
  template <typename... Args>
  Rejection(int code, fmt::format_string<Args...> format, Args&&... args)
      : runtime_error(fmt::format(format, std::forward<Args>(args)...)), status(code) {}

  int status;
};

class Router {
 public:
  /// Called from many threads at once.
  using Handler = std::function<Reply(const Call&)>;

  /// `pattern` may have one "{name}", which stands for any text without a '/'.
  void add(std::string method, const std::string& pattern, Handler handler);
  /// A fixed reply to GET, which needs no token.
  void add_public(const std::string& path, Reply reply);
  [[nodiscard]] bool is_public(const std::string& path) const { return public_.contains(path); }
  [[nodiscard]] Reply answer(Call call) const;

 private:
  struct Route {
    std::string method;
    std::string before;
    std::string after;
    bool has_part;
    Handler handler;
  };
  std::vector<Route> routes_;
  std::set<std::string> public_;
};

}  // namespace fieldcast::service
