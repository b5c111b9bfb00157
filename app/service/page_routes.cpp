#include "app/service/routes.hpp"
#include "app/studio/files.hpp"

namespace fieldcast::service {

void add_page_routes(Router& router) {
  // Only the studio's own script runs, it talks to this server alone, and no other site may frame
  // it or keep a hold on its window. A job's report is a sandboxed frame with styles of its own.
  const std::map<std::string, std::string> headers{
      {"Content-Security-Policy",
       "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' "
       "'unsafe-inline'; img-src data:; frame-src blob:; base-uri 'none'; form-action 'none'; "
       "frame-ancestors 'none'"},
      {"Cross-Origin-Opener-Policy", "same-origin"},
      {"Referrer-Policy", "no-referrer"}};
  const auto add = [&](const char* path, const std::string& type, std::string_view text) {
    router.add_public(
        path, {.type = type + "; charset=utf-8", .body = std::string(text), .headers = headers});
  };
  add("/", "text/html", studio::page);
  add("/studio.js", "text/javascript", studio::script);
  add("/studio.css", "text/css", studio::style);
}

}  // namespace fieldcast::service
