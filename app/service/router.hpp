#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "app/service/semaphore.hpp"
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
  /// If set, gives the rest of the body piece by piece, and then an empty piece. It is called on
  /// the handler's thread. So a long reply is never held whole.
  std::function<std::string()> more;
  std::optional<std::size_t> length;  ///< Total size of a streamed body, if known.
};

/// The size of each piece of a streamed body.
inline constexpr std::size_t piece_bytes = 1 << 16;
/// A request with more than this may take much memory to read and to answer.
inline constexpr std::size_t small_body_bytes = 1 << 14;

[[nodiscard]] Reply json_reply(const Json& json, int status = 200);
[[nodiscard]] Reply error_reply(int status, const std::string& message);
/// A file's bytes, with their SHA-256 as the ETag.
[[nodiscard]] Reply file_reply(const std::filesystem::path& file, std::string type);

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

  /// A heavy handler may take much memory, as may any with a large body. Only a few of those run at
  /// once, and the rest wait.
  enum class Weight { light, heavy };

  /// `pattern` may have one "{name}", which stands for any text without a '/'.
  void add(std::string method, const std::string& pattern, Handler handler,
           Weight weight = Weight::light);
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
    Weight weight;
  };
  std::vector<Route> routes_;
  std::set<std::string> public_;
  mutable Semaphore heavy_slots_{4};
};

}  // namespace fieldcast::service
