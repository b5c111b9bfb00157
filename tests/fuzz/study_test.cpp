// What a campaign and its jobs read.

#include <nlohmann/json.hpp>

#include "campaign/convergence/convergence.hpp"
#include "campaign/designs/design.hpp"
#include "campaign/models/exchange.hpp"
#include "campaign/models/input_template.hpp"
#include "core/files.hpp"
#include "core/table.hpp"
#include "jobs/calendar.hpp"
#include "jobs/profile.hpp"
#include "jobs/study_text.hpp"
#include "surrogate/distribution.hpp"
#include "surrogate/quality_gate.hpp"
#include "surrogate/table_data.hpp"
#include "tests/fuzz/fuzzer.hpp"
#include "updating/options.hpp"

namespace fieldcast::test {
namespace {

const std::vector<Input> two_inputs{{"a", 0, 1, 0.5}, {"b", 1, 2, 1.5}};

const std::string full_study = R"~(name = "full"
[inputs]
a = { range = [0, 1], nominal = 0.4, unit = "m" }
b = { range = [1, 100], scale = "log", integer = true }
[outputs]
y = {}
[design]
type = "factorial"
levels = { a = 3, b = 4 }
constraints = ["a * b < 90"]
replications = 2
[convergence]
tolerance = 0.01
[update]
parameters = ["a"]
priors.a = "normal(0.5, 0.1)"
sensors.top = { at = [1, 0, 2], direction = [1, 1, 0] }
)~";

TEST(Fuzzed, Study) {
  auto samples = example_texts({"tower.toml", "u-frame/u-frame.toml"});
  samples.push_back(full_study);
  fuzz_file("study.toml", samples, [](const auto& file) {
    const Study study(file);
    std::vector<std::string> names;
    std::vector<Output> outputs;
    if (const auto table = study.root.find("outputs"))
      for (const auto& entry : table->section().entries())
        outputs.push_back({names.emplace_back(entry.first)});
    static_cast<void>(campaign::read_design(study));
    static_cast<void>(campaign::read_convergence(study.root, names));
    static_cast<void>(read_fit_options(study.root, outputs));
    static_cast<void>(read_quality_gate(study.root, names));
    static_cast<void>(updating::Options(study));
    EXPECT_TRUE(Json::accept(study.root.canonical())) << study.root.canonical();
  });
}

TEST(Fuzzed, StudyAsAJobRewritesIt) {
  fuzz_file("study.toml", {full_study, "\xEF\xBB\xBF\"\xC3\xA9\" = ['''a\r\nb''', 1, \"c\"]"},
            [](const auto& file) {
              jobs::StudyText text(file);
              for (const auto& value : text.values())
                if (value.kind == jobs::StudyText::Value::Kind::text)
                  text.set_text(value, value.text);
              std::string rewritten;
              EXPECT_NO_THROW(rewritten = Section::parse(text.edited(), file).canonical());
              EXPECT_EQ(rewritten, Section::read(file).canonical()) << read_file(file);
            });
}

TEST(Fuzzed, Table) {
  fuzz_file(
      "table.csv",
      {"a,b,y\n1.5,2,3e-1\n2,4,5\n3,8,NaN\n", "# a b y\n1 2 3\n# remark\n4 5 6\n",
       "\xEF\xBB\xBFTitle;;\r\n\r\nnote;a;y\r\n\"x; \"\"y\"\"\";1,5;2\r\n;2,5;#N/A\r\n;;\r\n"},
      [](const auto& file) {
        for (TableReader table(file); table.next(TableReader::EmptyRows::keep);)
          for (std::size_t i = 0; i < table.columns().size(); ++i)
            static_cast<void>(table.try_number(i));
        static_cast<void>(read_training_data(file, {}, {{"y"}}, [](const auto&) {}));
      });
}

TEST(Fuzzed, Formula) {
  fuzz_text({"a < 0.5 ? interp(a, 0, 1, 1, 2) : max(b^2, -mod(a, 0.3), 1e-3)", "sqrt(a) / (b + 1)"},
            [](const std::string& text) {
              static_cast<void>(Expression(text, two_inputs, {})(nominal_values(two_inputs)));
            });
}

TEST(Fuzzed, Constraint) {
  fuzz_text({"(a < 0.5 || b < 5e-1) && max(a, b) >= -2^-sqrt(a)", "a + b <= pi"},
            [](const std::string& text) {
              static_cast<void>(
                  Constraint(text, two_inputs, {}).holds(nominal_values(two_inputs).data()));
            });
}

TEST(Fuzzed, Distribution) {
  fuzz_text(
      {"normal(1, 0.1)", "triangular(0, 1, 3)", "weibull(2, 9)", "lognormal(2, 1)"},
      [](const std::string& text) { static_cast<void>(parse_distribution(text).quantile(0.3)); });
}

TEST(Fuzzed, Template) {
  fuzz_file("deck.template", {"*ELASTIC\n{{a * 2:12.5e}}, {{ b > 1 ? 1 : 2 }}\n{{{a:.3f}}}\n"},
            [](const auto& file) {
              static_cast<void>(
                  campaign::InputTemplate(file, two_inputs).fill(nominal_values(two_inputs)));
            });
}

TEST(Fuzzed, ResultsOfACommand) {
  for (const auto& [format, sample] : {std::pair("json", R"({"y": 1.5, "z": -2e3, "log": [1]})"),
                                       std::pair("dakota", "1.5D+00 z\n-2e3 y\n[ 1 2 ]\n")}) {
    const campaign::ExchangeFiles exchange(Study(Section::parse(
        fmt::format("model.format = '{}'\noutputs = {{ y = {{}}, z = {{}} }}", format), "s.toml")));
    fuzz_text({sample}, [&](const std::string& text) {
      try {
        EXPECT_EQ(exchange.outputs_from(text).size(), 2);
      } catch (const WorkError& error) {
        throw InputError({}, "{}", error.what());  // Here it is the point that fails.
      }
    });
  }
}

TEST(Fuzzed, Calendar) {
  fuzz_text({"0 4 1 1,4,7,10 *", "*/5 1-23/2 * * 0-6"}, [](const std::string& text) {
    EXPECT_GT(jobs::Calendar(text).next_after(1'800'000'000), 1'800'000'000);
  });
}

TEST(Fuzzed, Profile) {
  fuzz_file("profile.toml", {R"(backend = "slurm"
nodes = 2
ranks_per_node = 8
ranks_per_point = 4
time = "1-04:00:00"
memory = "64 GB"
warning = 60
modules = ["gcc"]
sbatch = ["--constraint=icelake"]
)"},
            [](const auto& file) { static_cast<void>(jobs::read_profile(file, {}, "")); });
}

}  // namespace
}  // namespace fieldcast::test
