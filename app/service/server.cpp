#include "app/service/server.hpp"

#include <atomic>
#include <optional>

#include "app/service/channel.hpp"
#include "core/digest.hpp"
#include "core/error.hpp"

namespace fieldcast::service {
namespace {

constexpr int most_connections = 64;
constexpr std::size_t most_header_bytes = 8192;

using Tls = std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)>;

Tls make_tls(const ServerOptions& options) {
  if (options.certificate.empty() != options.private_key.empty())
    throw InputError({}, "TLS needs both --certificate and --private-key.");
  Tls tls(options.certificate.empty() ? nullptr : SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (!tls) return tls;
  SSL_CTX_set_min_proto_version(tls.get(), TLS1_2_VERSION);
  if (SSL_CTX_use_certificate_chain_file(tls.get(), options.certificate.c_str()) != 1)
    throw InputError({options.certificate}, "cannot be read as a certificate. Give a PEM file.");
  if (SSL_CTX_use_PrivateKey_file(tls.get(), options.private_key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(tls.get()) != 1)
    throw InputError({options.private_key},
                     "is not the certificate's key. Give that, as a PEM file.");
  return tls;
}

bool is_loopback(int socket) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  if (address.ss_family == AF_INET6)
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6&>(address).sin6_addr);
  return ntohl(reinterpret_cast<const sockaddr_in&>(address).sin_addr.s_addr) >> 24 ==
         IN_LOOPBACKNET;
}

void send_reply(Reply reply, httplib::Response& response) {
  response.status = reply.status;
  response.body = std::move(reply.body);
  response.headers.insert(reply.headers.begin(), reply.headers.end());
  response.set_header("Content-Type", reply.type);
  response.set_header("X-Content-Type-Options", "nosniff");
  response.set_header("Cross-Origin-Resource-Policy", "same-origin");
  response.set_header("Cache-Control", "no-store");
}

class Server final : public httplib::Server {
 public:
  Server(const Router& router, const ServerOptions& options)
      : options_(options), token_digest_(digest(options.token)), tls_(make_tls(options)) {
    new_task_queue = [] { return new httplib::ThreadPool(most_connections); };
    // The default, SO_REUSEPORT, would let a second server take half of the calls unnoticed.
    set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    set_keep_alive_max_count(1'000'000);

    set_pre_routing_handler(
        [this, &router](const httplib::Request& request, httplib::Response& response) {
          const bool is_public = request.method == "GET" && router.is_public(request.path);
          const auto refusal = is_public ? std::nullopt : screen(request);
          if (!refusal) return HandlerResponse::Unhandled;
          send_reply(*refusal, response);
          return HandlerResponse::Handled;
        });
    const Handler answer = [this, &router](const httplib::Request& request,
                                           httplib::Response& response) {
      exchange.in_step = request.method == "POST" || !has_body(request);
      send_reply(request.body.size() > options_.max_request_bytes
                     ? too_large()
                     : router.answer({request.method, request.path, request.body}),
                 response);
    };
    Get(any_path, answer).Post(any_path, answer);
    set_error_handler(
        HandlerWithResponse([this](const httplib::Request&, httplib::Response& response) {
          if (!response.body.empty()) return HandlerResponse::Unhandled;
          send_reply(exchange.channel->is_spent()
                         ? too_large()
                         : error_reply(response.status,
                                       "the request is not sound HTTP, or came too slowly."),
                     response);
          return HandlerResponse::Handled;
        }));
    set_post_routing_handler([](const httplib::Request&, httplib::Response& response) {
      if (exchange.in_step) return;
      response.headers.erase("Keep-Alive");
      if (!response.has_header("Connection")) response.set_header("Connection", "close");
    });
  }

  /// Returns the URL.
  std::string open() {
    const auto& host = options_.host;
    const int port = options_.port == 0                  ? bind_to_any_port(host)
                     : bind_to_port(host, options_.port) ? options_.port
                                                         : -1;
    if (port < 0)
      throw WorkError(
          "cannot listen on {} port {}. It may be in use: choose another --port, or check --host.",
          host, options_.port);
    if (!tls_ && !is_loopback(svr_sock_))
      throw InputError({.key = "--host"},
                       "'{}' is open to the network, where the token could be overheard. Add "
                       "--certificate and --private-key.",
                       host);
    ::listen(svr_sock_, SOMAXCONN);  // httplib's backlog is five.
    return fmt::format("http{}://{}:{}", tls_ ? "s" : "",
                       host.find(':') == std::string::npos ? host : '[' + host + ']', port);
  }

 private:
  static constexpr const char* any_path = "[^]*";

  /// The request that this thread is answering.
  struct Exchange {
    Channel* channel;
    bool in_step;  ///< Whether all of it has been read, so that another can follow.
  };
  static inline thread_local Exchange exchange;

  static bool has_body(const httplib::Request& request) {
    return request.has_header("Transfer-Encoding") ||
           request.get_header_value<std::uint64_t>("Content-Length") > 0;
  }

  [[nodiscard]] Reply too_large() const {
    return error_reply(413, fmt::format("the limit is {} bytes of body and {} of headers.",
                                        options_.max_request_bytes, most_header_bytes));
  }

  /// The refusal, if the request earns one before its body is read.
  [[nodiscard]] std::optional<Reply> screen(const httplib::Request& request) const {
    constexpr std::string_view scheme = "Bearer ";
    const auto credentials = request.get_header_value("Authorization");
    // Comparing digests keeps the time taken from telling anything of the token.
    if (strncasecmp(credentials.c_str(), scheme.data(), scheme.size()) != 0 ||
        digest(std::string_view(credentials).substr(scheme.size())) != token_digest_) {
      auto reply = error_reply(401, "send the service's token, as 'Authorization: Bearer TOKEN'.");
      reply.headers["WWW-Authenticate"] = "Bearer";
      return reply;
    }
    if (request.method != "GET" && request.method != "POST") {
      auto reply = error_reply(405, "the service takes GET and POST.");
      reply.headers["Allow"] = "GET, POST";
      return reply;
    }
    if (request.get_header_value<std::uint64_t>("Content-Length") > options_.max_request_bytes)
      return too_large();
    if (request.has_header("Content-Encoding"))
      return error_reply(415, "send the body uncompressed.");
    return std::nullopt;
  }

  /// Keeps httplib from forms, ranges and compression, and from waiting for a body that has no
  /// length.
  void simplify(httplib::Request& request) const {
    request.ranges.clear();
    for (const char* header : {"Content-Type", "Accept-Encoding"}) request.headers.erase(header);
    if (!request.has_header("Content-Length")) request.set_header("Content-Length", "0");
    exchange.channel->allow(options_.max_request_bytes +
                            most_header_bytes);  // Chunks have framing.
  }

  bool process_and_close_socket(socket_t socket) override {
    ++connections_;
    Channel channel(socket, tls_.get());
    const std::function<void(httplib::Request&)> prepare = [this](auto& request) {
      simplify(request);
    };
    for (bool last = false; !last && channel.await_request();) {
      exchange = {&channel, false};
      channel.allow(most_header_bytes);
      last = connections_ >= most_connections;  // Others may be waiting for a thread.
      bool closed = false;
      const bool answered = process_request(channel, last, closed, prepare);
      last = !channel.flush() || !answered || closed || last || !exchange.in_step;
    }
    --connections_;
    return true;
  }

  const ServerOptions& options_;
  std::string token_digest_;
  Tls tls_;
  std::atomic<int> connections_ = 0;
};

}  // namespace

void serve(const Router& router, const ServerOptions& options,
           const std::function<void(const std::string&)>& ready) {
  Server server(router, options);
  ready(server.open());
  server.listen_after_bind();
  throw WorkError("the service can accept no more connections.");
}

}  // namespace fieldcast::service
