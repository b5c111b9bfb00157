#include "app/service/http.hpp"

#include <strings.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/status.hpp>
#include <boost/beast/http/string_body.hpp>
#include <limits>
#include <utility>

#include "core/digest.hpp"
#include "core/percent_decoding.hpp"

namespace fieldcast::service {
namespace {

namespace http = boost::beast::http;
using Priority = Connections::Priority;

constexpr std::size_t most_header_bytes = 8192;
constexpr double idle_seconds = 5;
constexpr double request_seconds = 20;

std::string_view view_of(boost::beast::string_view text) { return {text.data(), text.size()}; }

}  // namespace

/// One request and its reply.
class Http::Exchange {
 public:
  /// `unread` is what has arrived and is not yet parsed.
  Exchange(const Http& server, Channel& channel, std::string& unread)
      : server_(server), channel_(channel), unread_(unread) {
    parser_.header_limit(most_header_bytes);
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());  // The token is checked first.
  }

  /// True if another request may follow.
  bool carry_out(std::atomic<Priority>& priority) {
    channel_.allow(request_seconds);
    if (const auto fault = read_until(&Parser::is_header_done)) return send(*fault);
    const auto target = view_of(request().target());
    const auto path = percent_decoded(target.substr(0, target.find('?')));
    const bool is_trusted = has_valid_token();
    if (const auto refusal = screen(path, is_trusted)) return send(*refusal);
    if (is_trusted) priority = Priority::busy;

    std::unique_lock slot(server_.large_bodies_, std::defer_lock);
    const auto await_slot = [&] {
      slot.lock();
      channel_.allow(request_seconds);
    };
    if (length() > small_body_bytes) await_slot();
    if (!parser_.is_done() &&
        boost::beast::iequals(request()[http::field::expect], "100-continue") &&
        !channel_.write("HTTP/1.1 100 Continue\r\n\r\n"))
      return false;
    parser_.body_limit(server_.max_request_bytes_);
    if (parser_.chunked()) {
      // Its length shows only as it arrives.
      if (const auto fault = read_until([](const Parser& parser) {
            return parser.is_done() || parser.get().body().size() > small_body_bytes;
          }))
        return send(*fault);
      if (request().body().size() > small_body_bytes) await_slot();
    }
    if (const auto fault = read_until(&Parser::is_done)) return send(*fault);

    const auto reply = server_.router_.answer({std::string(view_of(request().method_string())),
                                               path, std::exchange(request().body(), {})});
    const bool goes_on = send(reply);
    if (is_trusted) priority = Priority::idle;
    return goes_on;
  }

 private:
  using Parser = http::request_parser<http::string_body>;

  Parser::value_type& request() { return parser_.get(); }
  [[nodiscard]] std::uint64_t length() const { return parser_.content_length().value_or(0); }

  [[nodiscard]] Reply too_large() const {
    return error_reply(413, fmt::format("the limit is {} bytes of body and {} of headers.",
                                        server_.max_request_bytes_, most_header_bytes));
  }

  /// Reads until `is_reached` holds. Returns an error reply if the request is malformed or too
  /// large.
  std::optional<Reply> read_until(const std::function<bool(const Parser&)>& is_reached) {
    while (!is_reached(parser_)) {
      boost::beast::error_code error = http::error::need_more;
      if (!unread_.empty()) {
        error.clear();
        unread_.erase(0, parser_.put(boost::asio::buffer(unread_), error));
      }
      if (!error) continue;
      // The parser sets no limit to the line that begins a chunk.
      if (error == http::error::header_limit || error == http::error::body_limit ||
          (error == http::error::need_more && unread_.size() > most_header_bytes))
        return too_large();
      if (error != http::error::need_more || !channel_.read(unread_))
        return error_reply(400, "the request is not valid HTTP, or came too slowly.");
    }
    return std::nullopt;
  }

  bool has_valid_token() {
    constexpr std::string_view scheme = "Bearer ";
    const auto credentials = view_of(request()[http::field::authorization]);
    // Comparing digests prevents a timing attack on the token.
    return credentials.size() > scheme.size() &&
           strncasecmp(credentials.data(), scheme.data(), scheme.size()) == 0 &&
           digest(credentials.substr(scheme.size())) == server_.token_digest_;
  }

  /// An error reply, if the headers alone are enough to reject the request.
  std::optional<Reply> screen(const std::string& path, bool is_trusted) {
    const auto method = request().method();
    const bool is_public =
        method == http::verb::get && parser_.is_done() && server_.router_.is_public(path);
    if (!is_trusted && !is_public) {
      auto reply = error_reply(401, "send the service's token, as 'Authorization: Bearer TOKEN'.");
      reply.headers["WWW-Authenticate"] = "Bearer";
      return reply;
    }
    if (method != http::verb::get && method != http::verb::post) {
      auto reply = error_reply(405, "the service takes GET and POST.");
      reply.headers["Allow"] = "GET, POST";
      return reply;
    }
    if (length() > server_.max_request_bytes_) return too_large();
    if (request().count(http::field::content_encoding) > 0)
      return error_reply(415, "send the body uncompressed.");
    return std::nullopt;
  }

  /// True if another request may follow.
  bool send(const Reply& reply) {
    const bool is_open_ended = reply.more && !reply.length;
    const bool is_chunked = is_open_ended && request().version() >= 11;
    const bool goes_on = parser_.is_done() && parser_.keep_alive() && is_chunked == is_open_ended;
    auto text = fmt::format(
        "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nX-Content-Type-Options: nosniff\r\n"
        "Cross-Origin-Resource-Policy: same-origin\r\nCache-Control: no-store\r\n",
        reply.status, view_of(http::obsolete_reason(http::int_to_status(reply.status))),
        reply.type);
    for (const auto& [name, value] : reply.headers) text += fmt::format("{}: {}\r\n", name, value);
    if (is_chunked) text += "Transfer-Encoding: chunked\r\n";
    if (!is_open_ended)
      text += fmt::format("Content-Length: {}\r\n", reply.length.value_or(reply.body.size()));
    text += goes_on ? fmt::format("Connection: keep-alive\r\nKeep-Alive: timeout={}\r\n\r\n",
                                  idle_seconds)
                    : "Connection: close\r\n\r\n";
    if (request().method() == http::verb::head) return channel_.write(text) && goes_on;

    const auto framed = [&](const std::string& piece) {
      return is_chunked ? fmt::format("{:x}\r\n{}\r\n", piece.size(), piece) : piece;
    };
    if (!reply.body.empty()) text += framed(reply.body);
    if (!channel_.write(text)) return false;
    for (bool has_more = reply.more != nullptr; has_more;) {
      const auto piece = reply.more();
      has_more = !piece.empty();
      if (!channel_.write(framed(piece))) return false;
    }
    return goes_on;
  }

  const Http& server_;
  Channel& channel_;
  std::string& unread_;
  Parser parser_;
};

Http::Http(const Router& router, const std::string& token, std::size_t max_request_bytes)
    : router_(router), token_digest_(digest(token)), max_request_bytes_(max_request_bytes) {}

void Http::serve_client(Channel& channel, std::atomic<Priority>& priority) const {
  std::string unread;
  do channel.allow(idle_seconds);
  while ((!unread.empty() || channel.read(unread)) &&
         Exchange(*this, channel, unread).carry_out(priority));
}

}  // namespace fieldcast::service
