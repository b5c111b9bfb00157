#include "runtime/artifact.hpp"

#include <cmath>

#include "core/files.hpp"
#include "core/random.hpp"
#include "core/table.hpp"
#include "runtime/predictor.hpp"
#include "tests/runtime/stored.hpp"

namespace fieldcast::test {
namespace {

std::filesystem::path stored(const std::string& file) {
  return source_path("tests/runtime/stored") / file;
}

/// The estimate at the nominal inputs, or the message that rejects the artifact.
std::string answer_of(const std::function<Artifact()>& load) {
  try {
    Predictor predictor(load());
    std::vector<Estimate> estimates(predictor.outputs().size());
    predictor.predict(nominal_values(predictor.inputs()), estimates);
    return fmt::format("{} {}", estimates[0].mean, estimates[0].sd);
  } catch (const InputError& error) {
    return std::string("rejected: ") + error.what();
  }
}

TEST(Artifact, ComesBackAsItWasSaved) {
  const Scratch scratch;
  auto artifact = new_artifact("test");
  artifact.manifest.add_provenance({{"seed", 0.1}});
  artifact.arrays = {{"a/b", {{2, 3}, {1, 2, 3, 4, 5, 1e-300}}}, {"none", {{0, 2}, {}}}};
  save_artifact(artifact, scratch.path() / "a.fcast");
  const auto loaded = load_artifact(scratch.path() / "a.fcast");
  EXPECT_EQ(loaded.manifest.json(), artifact.manifest.json());
  EXPECT_EQ(loaded.arrays.at("a/b").shape, artifact.arrays["a/b"].shape);
  EXPECT_EQ(loaded.arrays.at("a/b").values, artifact.arrays["a/b"].values);
  EXPECT_EQ(encode_artifact(loaded), read_file(scratch.path() / "a.fcast"));
}

TEST(Manifest, OfEveryStoredKindIsWrittenAsItWasReadWithKeysThatItDoesNotKnow) {
  for (const auto& name : stored_artifacts()) {
    // This is the file's own JSON, as reading changes nothing in it.
    auto json = load_manifest(stored(name)).document;
    for (const char* place : {"", "/inputs/0", "/outputs/0", "/outputs/0/accuracy", "/provenance"})
      json.at(Json::json_pointer(place))["later"] = {{"list", {1, 2}}};
    EXPECT_EQ(Manifest::read(json, name).json().dump(), json.dump()) << name;
  }
}

TEST(Manifest, NamesTheKeyAtFault) {
  const auto error_with = [](const char* place, const Json& value) {
    auto json = load_manifest(stored("format1-modal.fcast")).json();
    json[Json::json_pointer(place)] = value;
    return error_of([&] { static_cast<void>(Manifest::read(json, "a.fcast")); });
  };
  EXPECT_THAT(error_with("/inputs/0/range", {2, 1}), HasSubstr("invalid inputs[0].range"));
  EXPECT_THAT(error_with("/outputs/1/unit", 3), HasSubstr("invalid outputs[1].unit"));
  EXPECT_THAT(error_with("/quality", Json::object()), HasSubstr("lacks quality.passed"));
  EXPECT_THAT(error_with("/mesh_error", "studie"), HasSubstr("invalid mesh_error"));
  EXPECT_THAT(error_with("/version", 1e300), HasSubstr("invalid version"));
}

TEST(Artifact, NamesANewerFormatAndAnotherKind) {
  const Scratch scratch;
  auto artifact = new_artifact("modal");
  EXPECT_THAT(answer_of([&] { return artifact; }), HasSubstr("kind 'modal'"));
  artifact.manifest.format_version = artifact_format + 1;
  const auto file = scratch.write("new.fcast", encode_artifact(artifact));
  EXPECT_THAT(answer_of([&] { return load_artifact(file); }), HasSubstr("Upgrade fieldcast"));
}

// Never regenerate these files: they stand for the artifacts that users already have.
TEST(Artifact, OfFormatOneStillGivesItsAnswers) {
  for (const std::string name : {"format1-exact", "format1-large"}) {
    Predictor predictor(load_artifact(stored(name + ".fcast")));
    TableReader answers(stored(name + ".csv"));
    const auto cell = [&](const char* column) { return answers.number(answers.column(column)); };
    int rows = 0;
    for (; answers.next(); ++rows) {
      Estimate estimate;
      const auto verdict = predictor.predict(std::vector{cell("a"), cell("b")}, {&estimate, 1});
      EXPECT_EQ(to_string(verdict.status), answers.text(answers.column("status")));
      if (verdict.status == Status::refused) continue;
      EXPECT_NEAR(estimate.mean, cell("y"), 1e-8);
      EXPECT_NEAR(estimate.sd, cell("y_sd"), 1e-3 * cell("y_sd"));
    }
    EXPECT_GT(rows, 5);
  }
}

TEST(Artifact, WithDamagedBytesIsRejectedOrUnharmed) {
  const Scratch scratch;
  const auto bytes = read_file(stored("format1-exact.fcast"));
  const auto answer_for = [&](std::string_view changed) {
    return answer_of([&] { return load_artifact(scratch.write("d.fcast", changed)); });
  };
  const auto sound = answer_for(bytes);
  RandomStream random(1, "damage");
  for (int trial = 0; trial < 300; ++trial) {
    auto changed = bytes;
    changed[random.below(bytes.size())] ^= static_cast<char>(1 + random.below(255));
    EXPECT_THAT(answer_for(changed), testing::AnyOf(sound, HasSubstr("rejected")));
    EXPECT_THAT(answer_for(bytes.substr(0, random.below(bytes.size()))), HasSubstr("rejected"));
  }
}

TEST(Artifact, WithAnArrayOfTheWrongSizeIsRejected) {
  for (const char* file : {"format1-exact.fcast", "format1-large.fcast"}) {
    const auto sound = load_artifact(stored(file));
    for (const auto& entry : sound.arrays) {
      auto changed = sound;
      changed.arrays[entry.first].values.push_back(0);
      EXPECT_THAT(answer_of([&] { return changed; }), HasSubstr("damaged")) << entry.first;
    }
  }
}

}  // namespace
}  // namespace fieldcast::test
