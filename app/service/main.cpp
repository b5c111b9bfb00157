// The HTTP service. `fieldcast serve` reads the options and becomes this program.

#include <malloc.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <thread>

#include "app/service/routes.hpp"
#include "app/service/server.hpp"
#include "jobs/schedules.hpp"

namespace {

using namespace fieldcast;

constexpr std::string_view openapi =
#include "openapi.inc"
    ;

void print_line(const std::string& message) { fmt::print(stderr, "{}\n", message); }

/// Once a minute, restarts jobs and schedules that a kill or a reboot has interrupted.
[[noreturn]] void resume_stalled_jobs(const jobs::Jobs& jobs) {
  while (true) {
    try {
      static_cast<void>(jobs.list());
      for (const auto& status : jobs::Schedules(jobs).list())
        if (!status.trouble.empty())
          print_line(fmt::format("warning: {}: {}", status.schedule.name, status.trouble));
    } catch (const std::exception& error) {
      print_line(fmt::format("warning: {}", error.what()));
    }
    std::this_thread::sleep_for(std::chrono::minutes(1));
  }
}

void run_service(const std::array<std::string, 9>& arguments) {
  const auto& [host, port, certificate, private_key, store, config, profile, workspace, format] =
      arguments;
  const jobs::Jobs jobs(store);
  const auto settings = service::read_settings(config, jobs.store(), profile);
  const char* variable = std::getenv("FIELDCAST_TOKEN");
  const bool generates = variable == nullptr || *variable == '\0';
  const service::ServerOptions options{host,
                                       std::stoi(port),
                                       certificate,
                                       private_key,
                                       generates ? service::new_token() : variable,
                                       static_cast<std::size_t>(settings.max_request_bytes)};

  service::Router router;
  add_artifact_routes(router, jobs.store());
  add_job_routes(router, jobs, settings);
  add_plant_routes(router, jobs, workspace);
  add_page_routes(router);
  router.add("GET", "/openapi.json",
             [](const service::Call&) { return service::Reply{.body = std::string(openapi)}; });

  serve(router, options, [&, json = format == "json"](const std::string& url) {
    const auto shown = generates ? options.token : "";
    if (json)
      fmt::print(R"({{"url": "{}"{}}})"
                 "\n",
                 url, generates ? fmt::format(R"(, "token": "{}")", shown) : "");
    else
      fmt::print("Listening on {0}\n{1}Studio: {0}/{2}\n", url,
                 generates ? fmt::format("Token: {}\n", shown) : "",
                 generates ? "#token=" + shown : "");
    std::fflush(stdout);
    std::thread(resume_stalled_jobs, jobs).detach();
  });
}

}  // namespace

int main(int argc, char** argv) {
  std::array<std::string, 9> arguments;
  if (argc != std::ssize(arguments) + 1) {
    std::fputs("This program is started by `fieldcast serve`. Run that instead.\n", stderr);
    return 2;
  }
  // All state is in the store and is safe at every instant, so there is nothing to finish.
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { _exit(0); });
  std::signal(SIGPIPE, SIG_IGN);  // A client may leave at any moment.
  // Each of the allocator's arenas keeps what its largest call needed, and by default a machine
  // with many cores has hundreds.
  mallopt(M_ARENA_MAX, 8);
  try {
    std::copy(argv + 1, argv + argc, arguments.begin());
    run_service(arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
  }
}
