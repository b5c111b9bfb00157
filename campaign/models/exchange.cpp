#include "campaign/models/exchange.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "core/json_text.hpp"
#include "core/random.hpp"
#include "core/table.hpp"

namespace fieldcast::campaign {
namespace {

std::string file_name(const Section& model, const char* key, const char* otherwise) {
  const auto setting = model.find(key);
  auto name = setting ? setting->text() : otherwise;
  if (name.empty() || name.find('/') != std::string::npos)
    throw InputError(setting->place(), "must be a file's name, without a folder.");
  return name;
}

/// Fortran writes its exponents with a D.
std::optional<double> fortran_number(std::string word) {
  std::replace_if(
      word.begin(), word.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
  return parse_number(word);
}

}  // namespace

ExchangeFiles::ExchangeFiles(const Study& study) : inputs_(study.inputs) {
  const auto model = study.root.at("model").section();
  if (const auto format = model.find("format"))
    format_ = format->choice({"json", "dakota", "dakota_aprepro"});
  if (is_dakota()) {
    inputs_file_ = file_name(model, "parameters_file", "params.in");
    outputs_file_ = file_name(model, "results_file", "results.out");
  }
  const auto outputs = study.root.at("outputs").section();
  for (const auto& [name, setting] : outputs.entries()) {
    const auto unit = setting.section().find("unit");
    outputs_.push_back({name, unit ? unit->text() : ""});
  }
  if (outputs_.empty()) throw InputError(outputs.place(), "is empty. Declare one, as y = {{}}.");
}

std::string ExchangeFiles::inputs_text(const Request& request) const {
  if (is_dakota()) return dakota_parameters(request);
  auto values = Json::object();
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const double value = request.inputs[i];
    const bool whole = inputs_[i].integer && value == std::round(value);
    values[inputs_[i].name] = whole ? Json(std::llround(value)) : Json(value);
  }
  return values.dump(2) + "\n";
}

std::vector<double> ExchangeFiles::outputs_from(const std::string& text) const {
  if (is_dakota()) return dakota_results(text);
  Json written;
  try {
    written = parse_json(text, outputs_file_);
  } catch (const InputError& error) {
    throw WorkError("{}", error.what());
  }
  std::vector<double> values;
  for (const auto& output : outputs_) {
    const auto value = written.find(output.name);
    if (value == written.end() || !value->is_number())
      throw WorkError("{} has no number for '{}'.", outputs_file_, output.name);
    values.push_back(*value);
  }
  return values;
}

std::string ExchangeFiles::dakota_parameters(const Request& request) const {
  std::string text;
  const auto line = [&](const auto& value, const std::string& tag,
                        const char* aprepro_tag = nullptr) {
    text += format_ == "dakota" ? fmt::format("{:>43} {}\n", value, tag)
                                : fmt::format("{:20}{{ {:<15} = {:>22} }}\n", "",
                                              aprepro_tag ? aprepro_tag : tag.c_str(), value);
  };
  std::vector<std::size_t> continuous;
  line(inputs_.size(), "variables", "DAKOTA_VARS");
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const double value = request.inputs[i];
    line(inputs_[i].integer ? fmt::format("{}", value) : fmt::format("{:.15e}", value),
         inputs_[i].name);
    if (!inputs_[i].integer) continuous.push_back(i);
  }
  line(outputs_.size(), "functions", "DAKOTA_FNS");
  for (std::size_t i = 0; i < outputs_.size(); ++i)
    line(1, fmt::format("ASV_{}:{}", i + 1, outputs_[i].name));
  line(continuous.size(), "derivative_variables", "DAKOTA_DER_VARS");
  for (std::size_t i = 0; i < continuous.size(); ++i)
    line(continuous[i] + 1, fmt::format("DVV_{}:{}", i + 1, inputs_[continuous[i]].name));
  line(0, "analysis_components", "DAKOTA_AN_COMPS");
  // Drivers name folders after it, so it must differ even between points that share a seed.
  RandomStream identity(request.seed, fmt::format("{:a}", fmt::join(request.inputs, " ")));
  line(1 + identity.below(999'999'999), "eval_id", "DAKOTA_EVAL_ID");
  line(0, "metadata", "DAKOTA_METADATA");
  return text;
}

std::vector<double> ExchangeFiles::dakota_results(std::string text) const {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::istringstream words(text.substr(0, text.find('[')));  // Derivatives stand in brackets.
  std::vector<double> values;
  std::vector<std::string> labels;
  for (std::string word; words >> word;) {
    if (const auto number = fortran_number(word)) {
      values.push_back(*number);
      labels.emplace_back();
    } else if (values.empty() && same_but_for_case(word.substr(0, 4), "fail")) {
      throw WorkError("the command reported a failure in {}.", outputs_file_);
    } else if (values.empty() || !labels.back().empty()) {
      throw WorkError("{} has '{:.40}' where a number should stand.", outputs_file_, word);
    } else {
      labels.back() = word;
    }
  }
  if (values.size() != outputs_.size())
    throw WorkError("{} has {} numbers, but the study has {} outputs.", outputs_file_,
                    values.size(), outputs_.size());
  const auto places = places_by_label(labels);
  std::vector<double> ordered(values.size());
  std::ranges::transform(places, ordered.begin(), [&](std::size_t place) { return values[place]; });
  return ordered;
}

/// A label that names an output is believed. The other values go by their order, unless the labels
/// have shown that the file has an order of its own.
std::vector<std::size_t> ExchangeFiles::places_by_label(
    const std::vector<std::string>& labels) const {
  const std::size_t none = labels.size();
  std::vector<std::size_t> places(labels.size(), none);
  std::vector<std::size_t> unnamed;
  bool is_in_order = true;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    auto output = std::ranges::find(outputs_, labels[i], &Output::name);
    if (output == outputs_.end())
      output = std::ranges::find_if(
          outputs_, [&](const Output& each) { return same_but_for_case(each.name, labels[i]); });
    const std::size_t index = output - outputs_.begin();
    if (index == none) {
      unnamed.push_back(i);
      continue;
    }
    if (std::exchange(places[index], i) != none)
      throw WorkError("{} has two numbers for '{}'. Give each its own output's name.",
                      outputs_file_, output->name);
    is_in_order = is_in_order && index == i;
  }
  if (!is_in_order && unnamed.size() > 1)
    throw WorkError(
        "{} is not in the order of the study's outputs, and its label '{:.40}' names none of them. "
        "Label every number with its output's name.",
        outputs_file_, labels[unnamed[0]]);
  for (auto next = unnamed.begin(); auto& place : places)
    if (place == none) place = *next++;
  return places;
}

}  // namespace fieldcast::campaign
