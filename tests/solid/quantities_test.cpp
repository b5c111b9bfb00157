#include "tests/solid/studies.hpp"

namespace fieldcast::test {
namespace {

TEST(Strain, AGaugeReadsTheStretchAlongItsDirection) {
  const auto solved = solve_text(fem::make_static_model, part(R"(
    supports = [{ on = "x0", fix = "x" }, { on = "y0", fix = "y" }, { on = "z0", fix = "z" }]
    loads = [{ on = "x1", pressure = -2e8 }]
    temperature = 50
    [outputs]
    along = { quantity = "strain", at = [0.4, 0.6, 1], direction = [2, 0, 0] }
    across = { quantity = "strain", at = [0.4, 0.6, 1], direction = [0, 1, 0] }
    skew = { quantity = "strain", at = [0.4, 0.6, 1], direction = [1, 1, 0] })"));
  EXPECT_THAT(solved.outputs, each_within(1e-6, {1e-3, -3e-4, 3.5e-4}));
}

TEST(Fields, StaticAndDynamicResultsKeepThemOnRequest) {
  const std::string pulled = clamped + "loads = [{ on = 'x1', pressure = -2e6 }]\n";
  for (const auto& [make, keys] :
       {std::pair<ModelMaker, std::string>{fem::make_static_model, ""},
        {fem::make_dynamic_model, "duration = 1\ntime_step = 1\ninitial_state = 'equilibrium'"}}) {
    const StudyFolder folder(part(pulled + keys, 200e9, 0));
    const auto model = make_model(make, folder.study);
    EXPECT_TRUE(model->solve({}).fields.empty());
    const auto fields = model->solve({.keep_fields = true}).fields;
    ASSERT_EQ(fields.size(), 4U);
    EXPECT_EQ(fields[0].name, "position");
    for (std::size_t i = 0; i < fields[0].values.size(); i += 3)
      EXPECT_NEAR(fields[1].values.at(i), 1e-5 * fields[0].values[i], 1e-11);
  }
}

}  // namespace
}  // namespace fieldcast::test
