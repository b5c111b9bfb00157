#include "twin/definition/sources.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/digest.hpp"
#include "core/files.hpp"
#include "core/table.hpp"
#include "runtime/artifact.hpp"
#include "runtime/store.hpp"
#include "twin/links/uses.hpp"

namespace fieldcast::twin {
namespace {

template <typename Reader>
Sources::Table read_columns(Reader& reader, const Setting& name, double seconds_per_unit) {
  Sources::Table table;
  for (const auto& column : reader.columns()) table.columns.push_back({column});
  std::vector<std::optional<InputError>> first_texts(table.columns.size());
  for (; reader.next(); ++table.rows) {
    if (same_but_for_case(reader.text(0), "total") || same_but_for_case(reader.text(0), "sum"))
      throw InputError(reader.place(0), "this row sums up the others. Delete it.");
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      auto number = reader.try_number(i);
      if (!number) number = parse_timestamp(reader.text(i), seconds_per_unit);
      if (number)
        table.columns[i].values.push_back(*number);
      else if (!first_texts[i])
        first_texts[i] = reader.not_a_number(i);
    }
  }
  // A column with some text is of text, unless it is mostly numbers.
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (!first_texts[i]) continue;
    auto& values = table.columns[i].values;
    const auto numbers =
        std::ranges::count_if(values, [](double value) { return !std::isnan(value); });
    if (2 * static_cast<std::size_t>(numbers) > table.rows) throw InputError(*first_texts[i]);
    values.clear();
  }
  if (table.rows == 0) throw InputError(name.place(), "'{}' has no rows. Add some.", name.text());
  return table;
}

}  // namespace

Sources::Sources(std::string model_text, std::filesystem::path model_file,
                 std::filesystem::path store)
    : text(std::move(model_text)),
      file(std::move(model_file)),
      store_(std::move(store)),
      digests_(fieldcast::digest(text)) {}

void Sources::declare_links(const Section& root) {
  if (!links_) links_ = read_links(root);
  static_cast<void>(root.find("data"));
}

const Sources::Table& Sources::table(const Setting& name, double seconds_per_unit) {
  if (const auto found = tables_.find(name.text()); found != tables_.end()) return found->second;
  const auto link_name = link_name_in(name.text());
  if (!link_name && !is_json_file(name.file()) && !has_json_lines(name.file())) {
    TableReader reader(name.file());
    depend_on(name.file());
    return tables_[name.text()] = read_columns(reader, name, seconds_per_unit);
  }
  const auto link =
      link_name ? link_named(links(), *link_name, name.place()) : link_to_file(name.file());
  LinkTable reader(link);
  digests_ += reader.digest();
  if (link.is_file()) depend_on(link.file());
  return tables_[name.text()] = read_columns(reader, name, seconds_per_unit);
}

const Stepper& Sources::artifact(const Setting& reference) {
  const auto name = reference.text();
  if (const auto found = artifacts_.find(name); found != artifacts_.end()) return *found->second;
  auto path = name.ends_with(".fcast") ? reference.file() : std::filesystem::path();
  try {
    if (path.empty()) path = resolve_artifact(name, store_);
  } catch (const InputError& error) {
    throw InputError(reference.place(), "{}", error.what());
  }
  depend_on(path);
  return *artifacts_.emplace(name, make_stepper(load_artifact(path))).first->second;
}

std::shared_ptr<const EventLog> Sources::log(const Setting& name) {
  if (log_) return log_;
  depend_on(name.file());
  return log_ = std::make_shared<const EventLog>(read_event_log(name.file()));
}

void Sources::depend_on(const std::filesystem::path& other) {
  if (std::ranges::count(others_, other) > 0) return;
  others_.push_back(other);
  digests_ += fieldcast::digest(read_file(other));
}

std::string Sources::digest() const { return fieldcast::digest(digests_); }

}  // namespace fieldcast::twin
