#pragma once

#include "tests/app/program.hpp"

namespace fieldcast::test {

/// What a shell command prints. Throws if it fails.
std::string output_of(const std::string& command, const std::string& input = "");

/// A server on a free port of the loopback interface, with its files in a folder of its own. Under
/// root it runs as nobody.
class Server {
 public:
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// Returns once it serves.
  void start();
  void stop(int signal);

  const int port;
  Scratch folder;

 protected:
  Server();
  [[nodiscard]] std::string unprivileged(const std::string& command) const;

  std::string command_;
  std::string ready_;  ///< What its log says when it serves.

 private:
  std::unique_ptr<Child> child_;
};

/// Holds characters that an address must escape.
inline const std::string server_password = "s3cret/p@ss";

/// The user "twin" may use the topics under plant/ and no others.
class Mosquitto : public Server {
 public:
  /// `settings` are further lines of its configuration.
  explicit Mosquitto(const std::string& settings = "persistence true");

  [[nodiscard]] std::string address() const;
  /// The command that runs one of its own clients, on that topic.
  [[nodiscard]] std::string client(const std::string& program, const std::string& topic) const;
  /// Each line as a message.
  void publish(const std::string& topic, const std::string& lines, bool retain = false) const;
};

class Postgres : public Server {
 public:
  Postgres();
  [[nodiscard]] std::string address() const;
  /// Through its own client. Gives a line for each row, with | between the cells.
  std::string sql(const std::string& statements) const;
};

/// Runs `fieldcast` on models with links, whose connections last for the test.
class LinkTest : public ProgramTest {
 protected:
  ~LinkTest() override;
  void set_variable(const std::string& name, const std::string& value);
  /// Writes tank.toml, in which level' = inflow - level from zero, with these further lines.
  void write_tank(const std::string& more);
  [[nodiscard]] bool has_said(const std::string& words, int times = 1) const;
  [[nodiscard]] std::vector<Json> json_lines(const std::string& file) const;

 private:
  std::vector<std::string> variables_;
};

/// The tank's exact level.
[[nodiscard]] double tank_level(double from, double inflow, double time);

}  // namespace fieldcast::test
