#include <CLI/CLI.hpp>

#include "core/version.hpp"

int main(int argc, char** argv) {
  CLI::App app("Fast, guarded surrogates of finite-element models.", "fieldcast");
  app.set_version_flag("--version", std::string(fieldcast::version()));
  CLI11_PARSE(app, argc, argv);
}
