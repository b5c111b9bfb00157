#include "surrogate/table_data.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/table.hpp"

namespace fieldcast {
namespace {

std::vector<std::size_t> column_indices(const TableReader& table,
                                        const std::vector<std::string>& names) {
  std::vector<std::size_t> indices;
  indices.reserve(names.size());
  for (const auto& name : names) indices.push_back(table.column(name));
  return indices;
}

std::vector<std::string> other_columns(const TableReader& table, const TableColumns& columns,
                                       const Notify& note) {
  std::set<std::size_t> taken;
  for (const auto* names : {&columns.outputs, &columns.ignored, &columns.noise})
    for (const auto index : column_indices(table, *names)) taken.insert(index);
  if (table.find("point") && table.find("status") && table.find("reason")) {
    for (const auto index : column_indices(table, {"point", "status", "reason"}))
      taken.insert(index);
    note("The columns point, status and reason are a campaign's records, and are not inputs.");
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    if (table.columns()[i].empty())
      note(fmt::format("Column {} has no name, and was left out.", i + 1));
    else if (!taken.contains(i))
      names.push_back(table.columns()[i]);
  }
  return names;
}

void check_name(const std::filesystem::path& file, const std::string& name) {
  try {
    static_cast<void>(Json(name).dump());
  } catch (const Json::type_error&) {
    throw InputError({file.string()},
                     "has a column name that is not UTF-8. Save it as \"CSV UTF-8\".");
  }
}

/// Inputs come back as NaN where their cells are empty, and throughout a column without numbers.
std::vector<Run> read_runs(TableReader& table, const TableColumns& columns) {
  const auto inputs = column_indices(table, columns.inputs);
  const auto outputs = column_indices(table, columns.outputs);
  const auto noise = column_indices(table, columns.noise);
  std::vector<bool> has_number(inputs.size());
  std::vector<std::optional<InputError>> first_text(inputs.size());
  std::vector<Run> runs;
  while (table.next()) {
    auto& run = runs.emplace_back();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const auto value = table.try_number(inputs[i]);
      run.inputs.push_back(value.value_or(std::nan("")));
      has_number[i] = has_number[i] || !std::isnan(run.inputs[i]);
      if (!value && !first_text[i]) first_text[i] = table.not_a_number(inputs[i]);
      // Text that starts with a digit, such as "12 mm", may be an input, and must not be dropped.
      const bool misspelt = !value && table.text(inputs[i]).find_first_of("+-.0123456789") == 0;
      if (first_text[i] && (has_number[i] || misspelt))
        throw InputError({}, "{} If the column is no input, leave it out with --ignore.",
                         first_text[i]->what());
    }
    for (const auto column : outputs) run.outputs.push_back(table.number(column));
    for (const auto column : noise) run.noise.push_back(table.number(column));
  }
  return runs;
}

void drop_empty_inputs(std::vector<Run>& runs, std::vector<std::string>& names,
                       const Notify& note) {
  for (auto i = names.size(); i-- > 0;) {
    if (std::any_of(runs.begin(), runs.end(),
                    [&](auto& run) { return !std::isnan(run.inputs[i]); }))
      continue;
    note(fmt::format(
        "{}: holds no numbers, and was left out. If it is an input, number its values.", names[i]));
    names.erase(names.begin() + i);
    for (auto& run : runs) run.inputs.erase(run.inputs.begin() + i);
  }
}

/// Drops row-number columns: those named like an index that hold a distinct integer in each row.
void drop_index_columns(std::vector<Run>& runs, std::vector<std::string>& names,
                        const Notify& note) {
  constexpr std::array headings{"Unnamed: 0", "#",     "index", "idx",  "id",      "no",
                                "no.",        "nr",    "nr.",   "row",  "run",     "sample",
                                "case",       "trial", "point", "test", "eval_id", "%eval_id"};
  for (auto i = names.size(); i-- > 0 && names.size() > 1;) {
    if (std::ranges::none_of(headings,
                             [&](const char* name) { return same_but_for_case(names[i], name); }))
      continue;
    std::set<double> labels;
    for (const auto& run : runs)
      if (run.inputs[i] == std::floor(run.inputs[i])) labels.insert(run.inputs[i]);
    if (labels.size() < runs.size()) continue;
    note(fmt::format(
        "{}: numbers the rows, and was left out. If it is an input, name it with --input.",
        names[i]));
    names.erase(names.begin() + i);
    for (auto& run : runs) run.inputs.erase(run.inputs.begin() + i);
  }
}

void drop_incomplete_runs(std::vector<Run>& runs, const Notify& note) {
  const auto dropped = std::erase_if(runs, [](const Run& run) {
    return !std::all_of(run.inputs.begin(), run.inputs.end(),
                        [](double value) { return std::isfinite(value); });
  });
  if (dropped > 0) note(fmt::format("{} rows lack an input's value, and were left out.", dropped));
}

/// `values` is sorted.
Input sampled_input(const std::string& name, const std::vector<double>& values) {
  Input input{name, values.front(), values.back(), values[values.size() / 2]};
  if (input.low == input.high) return input;
  if (input.low > 0 && input.high > 8 * input.low) {
    // Choose the linear or logarithmic scale, whichever spreads the values more evenly.
    const auto unevenness = [&](bool logarithmic) {
      double sum = 0;
      for (std::size_t i = 0; i < values.size(); ++i) {
        const double position =
            logarithmic ? std::log(values[i] / input.low) / std::log(input.high / input.low)
                        : (values[i] - input.low) / (input.high - input.low);
        sum += std::abs(position - static_cast<double>(i) / static_cast<double>(values.size() - 1));
      }
      return sum;
    };
    input.logarithmic = unevenness(true) < unevenness(false);
  }
  // A sample stops short of its range by about one gap, unless it was placed on the end.
  const double gap = std::min(0.025, 1.05 / static_cast<double>(values.size()));
  const auto beyond = [&](double end, double other) {
    const double value =
        input.logarithmic ? end * std::pow(end / other, gap) : end + gap * (end - other);
    return value * end > 0 ? value : 0.0;
  };
  const double low = input.low, high = input.high;
  if (values[1] > low) input.low = beyond(low, high);
  if (values[values.size() - 2] < high) input.high = beyond(high, low);
  return input;
}

}  // namespace

TrainingData read_training_data(const std::filesystem::path& table,
                                const std::filesystem::path& low_fidelity_table,
                                const TableColumns& columns, const Notify& note) {
  TableReader reader(table, columns.outputs);
  auto chosen = columns;
  if (chosen.inputs.empty()) chosen.inputs = other_columns(reader, columns, note);
  std::set<std::size_t> used;
  for (const auto* names : {&chosen.inputs, &chosen.outputs}) {
    for (const auto& name : *names) {
      check_name(table, name);
      if (!used.insert(reader.column(name)).second)
        throw InputError({.key = name}, "is named twice. Name each column once.");
    }
  }
  if (!chosen.noise.empty() && chosen.noise.size() != chosen.outputs.size())
    throw InputError({}, "Name one column of standard errors for each output, or none.");

  TrainingData data{.runs = read_runs(reader, chosen)};
  if (!data.runs.empty()) drop_empty_inputs(data.runs, chosen.inputs, note);
  if (!data.runs.empty() && columns.inputs.empty())
    drop_index_columns(data.runs, chosen.inputs, note);
  drop_incomplete_runs(data.runs, note);
  if (data.runs.empty())
    throw InputError({table.string()}, "has no complete rows below its header. Add some.");
  if (!low_fidelity_table.empty()) {
    TableReader low_fidelity_reader(low_fidelity_table, columns.outputs);
    data.cheap_runs = read_runs(low_fidelity_reader, {chosen.outputs, chosen.inputs});
    drop_incomplete_runs(data.cheap_runs, note);
    if (data.cheap_runs.empty())
      throw InputError({low_fidelity_table.string()},
                       "has no complete rows below its header. Add some.");
  }

  for (const auto& name : chosen.outputs) data.outputs.push_back({name});
  for (std::size_t i = 0; i < chosen.inputs.size(); ++i) {
    std::vector<double> values;
    for (const auto* runs : {&data.runs, &data.cheap_runs})
      for (const auto& run : *runs) values.push_back(run.inputs[i]);
    std::sort(values.begin(), values.end());
    if (data.inputs.emplace_back(sampled_input(chosen.inputs[i], values)).logarithmic)
      note(fmt::format("{}: is spread over decades, so it is taken on a log scale.",
                       chosen.inputs[i]));
  }
  return data;
}

}  // namespace fieldcast
