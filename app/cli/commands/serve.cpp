#include <unistd.h>

#include <cstring>

#include "app/cli/command.hpp"
#include "app/pipeline/worker_launch.hpp"

namespace fieldcast::cli {
namespace {

/// The server is a program of its own, so that no other command pays for loading its libraries.
class Serve final : public Command {
 public:
  Usage usage() override {
    return {
        "serve",
        "Serve the studio, jobs and predictions over HTTP",
        {{"--port", &port_, "0 for any free one (default: 8750)"},
         {"--host", &host_, "The address to listen on (default: 127.0.0.1)"},
         {"--config", &config_, "The studies on offer, and limits (default: STORE/service.toml)"},
         {"--workspace", &workspace_, "The folder of the studio's models (default: STORE/models)"},
         {"--profile", &profile_, "As for submit"},
         {"--certificate", &certificate_, "For TLS: the certificate and its chain, as PEM"},
         {"--private-key", &private_key_, "For TLS: its key, as PEM"},
         store_option(store_),
         json_option(json_)}};
  }

  Exit run() override {
    within("--port", port_, 0, 65535);
    const auto server = app::companion_program("fieldcast-server");
    execl(server.c_str(), server.c_str(), host_.c_str(), std::to_string(port_).c_str(),
          certificate_.c_str(), private_key_.c_str(), store_.c_str(), config_.c_str(),
          profile_.c_str(), workspace_.c_str(), json_ ? "json" : "text", nullptr);
    throw WorkError("{} cannot be started: {}.", server.string(), std::strerror(errno));
  }

 private:
  int port_ = 8750;
  std::string host_ = "127.0.0.1";
  std::filesystem::path config_;
  std::filesystem::path workspace_;
  std::filesystem::path profile_;
  std::filesystem::path certificate_;
  std::filesystem::path private_key_;
};

}  // namespace

std::unique_ptr<Command> make_serve() { return std::make_unique<Serve>(); }

}  // namespace fieldcast::cli
