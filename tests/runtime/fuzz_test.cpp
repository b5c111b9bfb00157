#include <cmath>
#include <cstdlib>
#include <numeric>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/random.hpp"
#include "runtime/evaluator.hpp"
#include "runtime/fields.hpp"
#include "runtime/format/entries.hpp"
#include "tests/runtime/stored.hpp"

namespace fieldcast::test {
namespace {

/// The sum of each field, if the artifact has any.
std::string field_sums(const Artifact& artifact, const Stepper& model) {
  std::unique_ptr<FieldReader> reader;
  try {
    reader = make_field_reader(artifact);
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find("damaged") != std::string_view::npos) throw;
    return "";
  }
  std::string text;
  for (std::size_t field = 0; field < reader->fields().size(); ++field) {
    std::vector<double> mean(reader->size_of(field)), sd(mean.size());
    reader->read_field(field, model.initial_state(), nominal_values(model.inputs()), mean, sd);
    text += fmt::format(" {}", std::accumulate(mean.begin(), mean.end(), 0.0));
  }
  return text;
}

/// The answers at the nominal inputs, or the message that rejects the artifact. Any other
/// exception fails the test, as a crash does.
std::string outcome_of(const std::function<Artifact()>& load) {
  try {
    const auto artifact = load();
    Evaluator evaluator(artifact);
    const auto& model = evaluator.model();
    std::vector<Estimate> estimates(model.outputs().size());
    auto text = model.reason(evaluator.predict(nominal_values(model.inputs()), estimates, 0.01));
    for (const auto& estimate : estimates)
      text += fmt::format(" {} {}", estimate.mean, estimate.sd);
    return text + field_sums(artifact, model);
  } catch (const InputError& error) {
    return std::string("rejected: ") + error.what();
  }
}

class FuzzedArtifact : public StoredTest {
 protected:
  /// For a longer run, best under sanitizers, set FIELDCAST_FUZZ_TRIALS.
  static int trials() {
    const char* text = std::getenv("FIELDCAST_FUZZ_TRIALS");
    return text != nullptr ? std::atoi(text) : 200;
  }

  template <typename Items>
  auto& any_of(Items& items) {
    return *std::next(items.begin(), random.below(items.size()));
  }

  void mutate(Json& value, int depth = 0) {
    if (value.is_structured() && !value.empty() && (depth == 0 || random.below(8) > 0))
      return mutate(any_of(value), depth + 1);
    if (value.is_structured() && !value.empty() && random.below(3) > 0) {
      if (value.is_array() && random.below(2) == 0) return value.push_back(Json(value.back()));
      value.erase(std::next(value.begin(), random.below(value.size())));
      return;
    }
    const std::vector<Json> others{
        nullptr, true,   "",    "x",    Json::array(), Json::object(),        -1, 0, 1, 2, 7,
        0.5,     1e-300, 1e300, -1e300, 1 << 30,       std::uint64_t{1} << 62};
    value =
        value.is_number() && random.below(3) == 0 ? Json(value.get<double>() + 1) : any_of(others);
  }

  void mutate(Array& array) {
    auto& values = array.values;
    const std::array others{std::nan(""), HUGE_VAL, -1.0, 0.0, 0.5, 3.0, 1e9, 1e300, -1e300};
    switch (values.empty() ? 0 : random.below(5)) {
      case 0:
        return values.resize(values.size() * (1 + random.below(2)) + random.below(4));
      case 1:
        return values.resize(random.below(2) * random.below(values.size()));
      case 2:
        array.shape = {random.below(9), random.below(9)};
        return;
      default:
        any_of(values) = any_of(others);
    }
  }

  RandomStream random{1, "fuzz"};
  Scratch scratch;
};

TEST_P(FuzzedArtifact, WithDamagedBytesGivesTheSameAnswersOrAnError) {
  const auto bytes = read_file(file);
  const auto outcome_for = [&](std::string_view changed) {
    return outcome_of([&] { return load_artifact(scratch.write("d.fcast", changed)); });
  };
  const auto sound = outcome_for(bytes);
  ASSERT_THAT(sound, testing::Not(HasSubstr("rejected")));
  for (int trial = 0; trial < trials() / 2; ++trial) {
    auto changed = bytes;
    // The zip's directory is at its end, and no checksum covers it.
    const auto reach = trial % 2 == 0 ? bytes.size() : std::min<std::size_t>(bytes.size(), 1500);
    changed.rbegin()[random.below(reach)] ^= static_cast<char>(1 + random.below(255));
    EXPECT_THAT(outcome_for(changed), testing::AnyOf(sound, HasSubstr("rejected")));
    EXPECT_THAT(outcome_for(bytes.substr(0, random.below(bytes.size()))), HasSubstr("rejected"));
  }
}

TEST_P(FuzzedArtifact, WithSoundChecksumsAndUnsoundContentsNeverCrashes) {
  const auto sound = load_artifact(file);
  int rejected = 0;
  for (int trial = 0; trial < 2 * trials(); ++trial) {
    auto changed = sound;
    auto json = sound.manifest.json();
    if (trial % 3 == 0)
      mutate(any_of(changed.arrays).second);
    else
      mutate(trial % 3 == 1 && json.contains("model") ? json["model"] : json);
    const auto load = [&] { return Artifact{Manifest::read(json, ""), changed.arrays}; };
    EXPECT_NO_THROW(rejected += outcome_of(load).starts_with("rejected") ? 1 : 0)
        << "trial " << trial << ": " << Json::diff(sound.manifest.json(), json);
  }
  EXPECT_GT(rejected, trials() / 4);
}

TEST_P(FuzzedArtifact, WithoutOneOfItsArraysGivesTheSameAnswersOrAnError) {
  auto sound = load_artifact(file);
  const auto answers = outcome_of([&] { return sound; });
  for (const auto& entry : sound.arrays) {
    auto changed = sound;
    changed.arrays.erase(entry.first);
    EXPECT_THAT(outcome_of([&] { return changed; }), testing::AnyOf(answers, HasSubstr("damaged")))
        << entry.first;
  }
}

INSTANTIATE_TEST_SUITE_P(Stored, FuzzedArtifact, testing::ValuesIn(stored_artifacts()));

std::string loading_error(const std::vector<ZipEntry>& entries) {
  const Scratch scratch;
  const auto file = scratch.write("a.fcast", pack_zip(entries, true));
  return error_of([&] { static_cast<void>(load_artifact(file)); });
}

TEST(Loader, RefusesWhatWouldUnpackToFarMoreThanTheFile) {
  auto entries = artifact_entries(new_artifact("surrogate"));
  entries.push_back({"zeros.npy", std::string(65 << 20, '\0')});
  EXPECT_THAT(loading_error(entries), HasSubstr("oversized"));
}

TEST(Loader, RefusesAManifestThatIsTooDeepOrTooWide) {
  const std::string head = R"({"format": "fieldcast", "format_version": 1, "kind": "surrogate", )";
  EXPECT_EQ(loading_error({{"manifest.json", head + R"("a": [[1]]})"}}), "no error");
  const auto deep = std::string(200'000, '[') + std::string(200'000, ']');
  EXPECT_THAT(loading_error({{"manifest.json", head + "\"a\": " + deep + "}"}}),
              HasSubstr("damaged"));
  auto wide = head;
  for (int key = 0; key < 200'000; ++key) wide += fmt::format("\"{}\": 0, ", key);
  EXPECT_THAT(loading_error({{"manifest.json", wide + "\"a\": 0}"}}), HasSubstr("damaged"));
}

}  // namespace
}  // namespace fieldcast::test
