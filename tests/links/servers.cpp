#include "tests/links/servers.hpp"

#include <netinet/in.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <sstream>

namespace fieldcast::test {
namespace {

int free_port() {
  const Descriptor probe(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0)
    throw WorkError("there is no free port");
  return ntohs(address.sin_port);
}

}  // namespace

std::string output_of(const std::string& command, const std::string& input) {
  const Scratch folder;
  folder.write("in", input);
  Child child({{"sh", "-ec", fmt::format("exec < in > out 2> errors; {}", command)},
               current_environment(),
               folder.path()});
  if (const auto ending = child.wait(120); !ending || !ending->ok())
    throw WorkError("{} failed: {}", command, read_file(folder.path() / "errors"));
  return read_file(folder.path() / "out");
}

Server::Server() : port(free_port()) {
  if (geteuid() == 0) output_of("chown nobody " + folder.path().string());
}

Server::~Server() {
  if (!child_) return;
  child_->signal(SIGINT);
  child_->wait(20);
}

std::string Server::unprivileged(const std::string& command) const {
  return fmt::format("cd {}; exec {} {}", folder.path().string(),
                     geteuid() == 0 ? "setpriv --reuid=nobody --regid=nogroup --clear-groups" : "",
                     command);
}

void Server::start() {
  const auto log = folder.write("log", "");
  child_ = std::make_unique<Child>(
      Launch{{"sh", "-c", unprivileged(command_ + " >> log 2>&1")}, current_environment()});
  if (!eventually([&] { return read_file(log).find(ready_) != std::string::npos; }))
    throw WorkError("{} did not start: {}", command_, read_file(log));
}

void Server::stop(int signal) {
  child_->signal(signal);
  if (!child_->wait(60)) throw WorkError("{} did not stop", command_);
  child_.reset();
}

Mosquitto::Mosquitto(const std::string& settings) {
  folder.write("topics", "user twin\ntopic readwrite plant/#\n");
  folder.write("settings", fmt::format("listener {} 127.0.0.1\npassword_file users\n"
                                       "acl_file topics\nallow_anonymous false\n{}\n",
                                       port, settings));
  output_of(unprivileged(fmt::format("mosquitto_passwd -c -b users twin '{}'", server_password)));
  command_ = MOSQUITTO_PROGRAM " -c settings";
  ready_ = " running";
  start();
}

std::string Mosquitto::address() const {
  return fmt::format("mqtt://twin:s3cret%2Fp%40ss@127.0.0.1:{}", port);
}

std::string Mosquitto::client(const std::string& program, const std::string& topic) const {
  return fmt::format("{} -h 127.0.0.1 -p {} -u twin -P '{}' -q 2 -t '{}'", program, port,
                     server_password, topic);
}

void Mosquitto::publish(const std::string& topic, const std::string& lines, bool retain) const {
  output_of(client("mosquitto_pub", topic) + (retain ? " -l -r" : " -l"), lines);
}

Postgres::Postgres() {
  folder.write("password", server_password);
  output_of(unprivileged(POSTGRES_FOLDER
                         "/initdb --no-sync --encoding=UTF8 --locale=C --auth=scram-sha-256 "
                         "--username=twin --pwfile=password data"));
  // Its clock is not UTC's, which must change no time.
  command_ = fmt::format(POSTGRES_FOLDER
                         "/postgres -D data -h 127.0.0.1 -p {} -k '' -F -c timezone=Asia/Kolkata",
                         port);
  ready_ = "ready to accept connections";
  start();
}

std::string Postgres::address() const {
  return fmt::format(
      "Driver={{PostgreSQL Unicode}};Server=127.0.0.1;Port={};Database=postgres;CommLog=0;"
      "Uid=twin;Pwd={}",
      port, server_password);
}

std::string Postgres::sql(const std::string& statements) const {
  return output_of(fmt::format("PGPASSWORD='{}' PGCLIENTENCODING=UTF8 " POSTGRES_FOLDER
                               "/psql -XqAt -v ON_ERROR_STOP=1 -h 127.0.0.1 -p {} -U twin postgres",
                               server_password, port),
                   statements);
}

LinkTest::~LinkTest() {
  for (const auto& name : variables_) unsetenv(name.c_str());
}

void LinkTest::set_variable(const std::string& name, const std::string& value) {
  setenv(variables_.emplace_back(name).c_str(), value.c_str(), 1);
}

void LinkTest::write_tank(const std::string& more) {
  scratch.write("tank.toml", R"(parameters.inflow = 0
states.level = { initial = 0, rate = "inflow - level" }
)" + more);
}

bool LinkTest::has_said(const std::string& words, int times) const {
  return eventually([&] {
    const auto said = text_of("stderr");
    int count = 0;
    for (auto at = said.find(words); at != std::string::npos; at = said.find(words, at + 1))
      ++count;
    return count >= times;
  });
}

std::vector<Json> LinkTest::json_lines(const std::string& file) const {
  std::vector<Json> objects;
  std::istringstream lines(text_of(file));
  for (std::string line; std::getline(lines, line);) objects.push_back(Json::parse(line));
  return objects;
}

double tank_level(double from, double inflow, double time) {
  return inflow + (from - inflow) * std::exp(-time);
}

}  // namespace fieldcast::test
