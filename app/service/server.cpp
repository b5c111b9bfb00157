#include "app/service/server.hpp"

#include <netdb.h>
#include <openssl/rand.h>
#include <sys/socket.h>

#include <array>
#include <cstdio>
#include <thread>

#include "app/service/http.hpp"
#include "core/digest.hpp"
#include "core/error.hpp"

namespace fieldcast::service {
namespace {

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

bool is_loopback(const sockaddr* address) {
  if (address->sa_family == AF_INET6)
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr);
  return ntohl(reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr) >> 24 ==
         IN_LOOPBACKNET;
}

Descriptor open_listener(const ServerOptions& options, bool has_tls) {
  const addrinfo wanted{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(options.host.empty() ? nullptr : options.host.c_str(),
                                    std::to_string(options.port).c_str(), &wanted, &found))
    throw WorkError("cannot listen on {}: {}. Check --host.", options.host, gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    if (!has_tls && !is_loopback(address->ai_addr))
      throw InputError({.key = "--host"},
                       "'{}' is open to the network, where the token could be overheard. Add "
                       "--certificate and --private-key.",
                       options.host);
    Descriptor listener(socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const int yes = 1;
    setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    if (bind(listener.get(), address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listener.get(), SOMAXCONN) == 0)
      return listener;
    if (errno == EADDRINUSE) break;  // Another address would hide a second server.
  }
  throw WorkError(
      "cannot listen on {} port {}. It may be in use: choose another --port, or check --host.",
      options.host, options.port);
}

std::string url_of(const Descriptor& listener, const std::string& host, bool has_tls) {
  sockaddr_in6 address{};  // The port has the same place in both families.
  socklen_t size = sizeof address;
  getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return fmt::format("http{}://{}:{}", has_tls ? "s" : "",
                     host.find(':') == std::string::npos ? host : '[' + host + ']',
                     ntohs(address.sin6_port));
}

}  // namespace

std::string new_token() {
  std::array<unsigned char, 32> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1)
    throw WorkError("no token can be made. Set FIELDCAST_TOKEN.");
  return digest({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

void serve(const Router& router, const ServerOptions& options,
           const std::function<void(const std::string&)>& ready) {
  const auto tls = make_tls(options);
  const auto listener = open_listener(options, tls != nullptr);
  const Http http(router, options.token, options.max_request_bytes);
  Connections connections;
  const auto attend = [&](Connections::Handle entry) {
    try {
      Channel channel(entry->socket.get(), tls.get());
      http.serve_client(channel, entry->priority);
    } catch (const std::exception& error) {
      fmt::print(stderr, "error: a reply was cut short: {}\n", error.what());
    }
    connections.remove(entry);
  };
  ready(url_of(listener, options.host, tls != nullptr));
  while (true) {
    Descriptor socket(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (socket.get() < 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));  // Perhaps out of descriptors.
      continue;
    }
    const auto entry = connections.add(std::move(socket));
    try {
      std::thread(attend, entry).detach();
    } catch (const std::system_error&) {
      connections.remove(entry);  // Out of threads; the client must retry.
    }
  }
}

}  // namespace fieldcast::service
