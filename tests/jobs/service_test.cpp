// The HTTP service, through a real server on loopback.

#include <httplib.h>

#include <csignal>

#include "core/digest.hpp"
#include "runtime/artifact.hpp"
#include "runtime/store.hpp"
#include "tests/jobs/fixture.hpp"

namespace fieldcast::test {
namespace {

constexpr const char* offer = R"(max_jobs = 1
max_request_bytes = 4096
events = ["storm"]

[studies.cheap]
file = "s.toml"
ranks = 1
overrides = { "design.points" = [5, 20], "inputs.a.range[2]" = [-1, 2] }
)";

class Service : public JobTest {
 protected:
  void start_server(const std::string& options = "", const std::string& token = "sesame",
                    const std::string& settings = offer) {
    scratch.write("offer.toml", settings);
    scratch.write("ready", "");
    Launch launch{
        {"sh", "-c",
         R"(exec "$0" serve --port 0 --store store --config offer.toml --json > ready )" + options,
         FIELDCAST_PROGRAM},
        current_environment(),
        scratch.path()};
    launch.environment["FIELDCAST_TOKEN"] = token;
    server = std::make_unique<Child>(launch);
    ASSERT_TRUE(eventually([&] { return lines_in("ready") == 1; }));
    const auto ready = Json::parse(text_of("ready"));
    url = ready["url"];
    client = std::make_unique<httplib::Client>(url);
    client->set_bearer_token_auth(ready.value("token", token));
    client->set_keep_alive(true);
    client->set_read_timeout(60);
  }

  struct Answer {
    int status = 0;
    std::string body;

    [[nodiscard]] Json json() const { return Json::parse(body); }
  };
  static Answer answer(const httplib::Result& result) {
    return result ? Answer{result->status, result->body} : Answer{};
  }
  Answer get(const std::string& path) { return answer(client->Get(path)); }
  Answer post(const std::string& path, const std::string& body = "") {
    return answer(client->Post(path, body, "application/json"));
  }

  /// Connections that have each sent this much of a request.
  [[nodiscard]] std::vector<Descriptor> stalled_clients(int count, const std::string& start) const {
    sockaddr_in address{
        AF_INET, htons(std::stoi(url.substr(url.rfind(':') + 1))), {htonl(INADDR_LOOPBACK)}};
    std::vector<Descriptor> clients(count);
    for (auto& each : clients) {
      each = Descriptor(socket(AF_INET, SOCK_STREAM, 0));
      EXPECT_EQ(connect(each.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
      EXPECT_TRUE(each.write(start));
    }
    return clients;
  }

  void fit_line(int slope) {
    std::string table = "x,y\n";
    for (int x = 0; x <= 10; ++x) table += fmt::format("{},{}\n", x, slope * x);
    scratch.write("line.csv", table);
    json_of("fit line.csv --output y --to line.fcast");
    Store(library().store())
        .publish("line", std::to_string(slope), load_artifact(scratch.path() / "line.fcast"));
  }

  std::string url;
  std::unique_ptr<Child> server;
  std::unique_ptr<httplib::Client> client;
};

TEST_F(Service, EveryDescribedPathExistsAndNeedsTheToken) {
  start_server("", "");
  EXPECT_THAT(url, testing::StartsWith("http://127.0.0.1:"));
  const auto paths = get("/openapi.json").json()["paths"];
  EXPECT_GE(paths.size(), 10);
  httplib::Client stranger(url);
  for (const auto& path : paths.items()) {
    for (const auto& method : path.value().items()) {
      if (method.key() == "parameters") continue;
      const bool gets = method.key() == "get";
      const auto reply = gets ? get(path.key()) : post(path.key());
      EXPECT_THAT(reply.status, testing::AnyOf(200, 400, 404)) << path.key();
      EXPECT_THAT(reply.body, testing::Not(HasSubstr("no such path")));
      for (const auto* header : {"", "Bearer", "Bearer ", "Bearer wrong"}) {
#ifdef CPPHTTPLIB_VERSION_NUM  // These versions do not send a header that ends in a space.
        if (std::string_view(header).ends_with(' ')) continue;
#endif
        stranger.set_default_headers({{"Authorization", header}});
        EXPECT_EQ(answer(gets ? stranger.Get(path.key()) : stranger.Post(path.key())).status, 401);
      }
    }
  }
  EXPECT_EQ(fieldcast("serve --port " + url.substr(url.rfind(':') + 1)).status, 1);
}

TEST_F(Service, AJobOutlivesAKilledServerAndItsKeyStillFindsIt) {
  hold();
  start_server();
  const auto* request = R"({"study": "cheap", "key": "q1", "overrides": {"design.points": 8}})";
  const auto submitted = post("/jobs", request);
  ASSERT_EQ(submitted.status, 201) << submitted.body;
  const std::string id = submitted.json()["job"];
  ASSERT_TRUE(gets_stuck());
  server->signal(SIGKILL);
  start_server();

  const auto again = post("/jobs", request);
  EXPECT_EQ(again.status, 200);
  EXPECT_EQ(again.json()["job"], id);
  EXPECT_EQ(get("/jobs/" + id).json()["state"], "running");
  EXPECT_EQ(get("/jobs/" + id + "/artifact").status, 409);
  EXPECT_EQ(post("/jobs", R"({"study": "cheap", "key": "q1"})").status, 409);
  EXPECT_EQ(post("/jobs", R"({"study": "cheap"})").status, 429);

  release();
  ASSERT_EQ(ending_of(id).state, jobs::State::succeeded);
  const auto result = get("/jobs/" + id + "/result").json();
  EXPECT_EQ(result["points"]["ok"], 8);
  EXPECT_EQ(result["sha256"], digest(get("/jobs/" + id + "/artifact").body));
  EXPECT_EQ(get("/artifacts/cheap").body, text_of("store/artifacts/cheap/1.fcast"));
  EXPECT_THAT(get("/jobs/" + id + "/log").body, HasSubstr("Fitting"));
  EXPECT_THAT(get("/jobs/" + id + "/report").body, HasSubstr("<h1>cheap "));
  EXPECT_EQ(get("/jobs").json()["jobs"].size(), 1);
  EXPECT_EQ(text_of("calls"), std::string(8, '\n'))
      << "The model ran once for each point, and never saw the token.";
}

TEST_F(Service, AClientGetsOnlyWhatIsOnOffer) {
  fit_line(1);
  json_of("schedule s.toml --on storm --on inspection --ranks 1");
  start_server();
  for (const auto* study : {"s.toml", "../s.toml", ""})
    EXPECT_EQ(post("/jobs", Json{{"study", study}}.dump()).status, 404);
  for (const auto* rest :
       {R"("overrides": {"design.points": 21})", R"("overrides": {"design.points": "9"})",
        R"("overrides": {"design.points": 6.5})", R"("overrides": {"inputs.a.range[1]": 0})",
        R"("overrides": {"inputs.a.range[2]": -1})", R"("dir": "elsewhere")", R"("key": 1)",
        R"("key": [[[[[[[[[[[]]]]]]]]]]])", "oops"})
    EXPECT_EQ(post("/jobs", fmt::format(R"({{"study": "cheap", {}}})", rest)).status, 400) << rest;
  // The first two lie in the server's own folder.
  for (const auto* path : {"/artifacts/line.fcast", "/artifacts/s.toml",
                           "/artifacts/..%2F..%2Fs.toml", "/artifacts/line@2", "/jobs/.."})
    EXPECT_EQ(get(path).status, 404) << path;
  EXPECT_EQ(post("/events/inspection").status, 404);
  EXPECT_TRUE(library().list().empty());

  hold();
  const std::string id = post("/events/storm", R"({"key": "x"})").json()["jobs"].at(0)["job"];
  EXPECT_EQ(post("/events/storm", R"({"key": "x"})").json()["jobs"].at(0)["job"], id);
  EXPECT_EQ(post("/events/storm").status, 429);
  EXPECT_EQ(post("/jobs/" + id + "/cancel").json()["state"], "cancelled");
}

TEST_F(Service, RequestsPastTheLimitAreRefusedHoweverTheyAreSent) {
  start_server();
  const std::string large(100'000, ' ');
  EXPECT_EQ(post("/jobs", large).status, 413);
  const auto chunks = [&](std::size_t /*offset*/, httplib::DataSink& sink) {
    sink.write(large.data(), large.size());
    sink.done();
    return true;
  };
  EXPECT_EQ(answer(client->Post("/jobs", chunks, "application/json")).status, 413);
  EXPECT_EQ(answer(client->Get("/jobs", {{"A", "a" + large.substr(0, 6000) + "a"},
                                         {"B", "b" + large.substr(0, 6000) + "b"}}))
                .status,
            413);
  EXPECT_EQ(answer(client->Post("/jobs", {{"Content-Encoding", "gzip"}}, "{}", "application/json"))
                .status,
            415);
  EXPECT_EQ(get("/jobs").status, 200);
}

TEST_F(Service, PredictsAsTheCommandDoesAndFollowsTheCurrentVersion) {
  fit_line(2);
  start_server();
  const auto predict = [&](const std::string& body) {
    return post("/artifacts/line/predict", body);
  };
  const auto one = predict(R"({"inputs": {"x": 2.5}})").json();
  EXPECT_EQ(one["outputs"], json_of("predict line --set x=2.5")["outputs"]);
  EXPECT_NEAR(one["outputs"]["y"]["mean"].get<double>(), 5, 1e-6);
  const auto many =
      predict(R"({"points": [{"x": 2.5}, {"x": 11}, {"x": null}]})").json()["results"];
  EXPECT_EQ(many[0]["outputs"], one["outputs"]);
  for (const auto& refused : {many[1], many[2]}) {
    EXPECT_EQ(refused["status"], "refused");
    EXPECT_TRUE(refused["outputs"].empty());
  }
  for (const auto* body : {"", R"({"inputs": {}})", R"({"inputs": {"x": 1, "z": 1}})",
                           R"({"inputs": {"x": "1"}})", R"({"inputs": {"x": 1}, "state": [1]})"})
    EXPECT_EQ(predict(body).status, 400) << body;

  fit_line(3);
  EXPECT_TRUE(
      eventually([&] { return predict(R"({"inputs": {"x": 1}})").json()["version"] == 2; }));
  EXPECT_NEAR(predict(R"({"inputs": {"x": 1}})").json()["outputs"]["y"]["mean"].get<double>(), 3,
              1e-6);
  EXPECT_EQ(post("/artifacts/line@1/predict", R"({"inputs": {"x": 2.5}})").json(), one);
}

TEST_F(Service, AnswersAtOnceHoweverManyClientsAreSlow) {
  start_server();
  auto slow = stalled_clients(500, "POST /jobs HTTP/1.1\r\nHost: ");
  EXPECT_EQ(get("/studies").status, 200);
  // It has not waited for any to run out of time: the last can still finish its request.
  ASSERT_TRUE(slow.back().write("here\r\n\r\n"));
  EXPECT_THAT(LineReader(std::move(slow.back())).next(60'000).value_or(""), HasSubstr(" 401 "));
}

TEST_F(Service, ASmallChunkedRequestDoesNotWaitForLargeOnes) {
  fit_line(2);
  start_server("", "sesame", replaced(offer, "4096", "1000000"));
  const std::string head =
      "POST /artifacts/line/predict HTTP/1.1\r\nAuthorization: Bearer sesame\r\n";
  const std::string body = R"({"inputs": {"x": 2.5}})";
  auto large = stalled_clients(64, head + "Content-Length: 20000\r\n\r\n");
  EXPECT_EQ(get("/studies").status, 200);
  auto small =
      stalled_clients(1, fmt::format("{}Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{}\r\n0\r\n\r\n",
                                     head, body.size(), body));
  EXPECT_THAT(LineReader(std::move(small[0])).next(60'000).value_or(""), HasSubstr(" 200 "));
  // None has run out of time to make room for it.
  ASSERT_TRUE(large[0].write(fmt::format("{:20000}", body)));
  EXPECT_THAT(LineReader(std::move(large[0])).next(60'000).value_or(""), HasSubstr(" 200 "));
}

TEST_F(Service, ALongAnswerComesInPiecesAndABadLastPointIsStillRefused) {
  fit_line(2);
  start_server("", "sesame", replaced(offer, "4096", "1000000"));
  auto points = Json::array();
  for (int i = 0; i < 3000; ++i) points.push_back({{"x", i / 300.0}});
  const auto ask = [&] {
    return client->Post("/artifacts/line/predict", Json{{"points", points}}.dump(), "text/plain");
  };
  const auto reply = ask();
  EXPECT_EQ(reply->get_header_value("Transfer-Encoding"), "chunked");
  const auto all = Json::parse(reply->body);
  EXPECT_EQ(all["version"], 1);
  ASSERT_EQ(all["results"].size(), points.size());
  for (std::size_t i = 0; i < points.size(); ++i)
    EXPECT_NEAR(all["results"][i]["outputs"]["y"]["mean"].get<double>(), i / 150.0, 1e-6);
  points.push_back({{"z", 1}});
  EXPECT_EQ(ask()->status, 400);
}

TEST_F(Service, SpeaksTlsWithTheOperatorsCertificate) {
  shell(
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out "
      "cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1");
  start_server("--certificate cert.pem --private-key key.pem");
  client->set_ca_cert_path((scratch.path() / "cert.pem").c_str());
  client->enable_server_certificate_verification(true);
  EXPECT_EQ(get("/studies").json()["max_jobs"], 1);
  EXPECT_EQ(get("/openapi.json").json()["openapi"], "3.0.3");
  EXPECT_EQ(answer(httplib::Client(replaced(url, "https", "http")).Get("/studies")).status, 0);
  EXPECT_EQ(fieldcast("serve --certificate cert.pem --private-key s.toml").status, 2);
}

}  // namespace
}  // namespace fieldcast::test
