#include "twin/links/translation.hpp"

#include <algorithm>

namespace fieldcast::twin {

TranslatedRows::TranslatedRows(const Link& link, Purpose purpose, std::vector<std::string> names,
                               const Services& services)
    : link_(link), is_table_(purpose == Purpose::table), names_(std::move(names)), known_(names_) {
  if (!is_table_)
    known_.insert(known_.end(),
                  {"time", "t", "as_of", "name", "value", "provenance", "state", "asset_change"});
  for (const auto& entry : link.columns) known_.push_back(entry.first);
  for (const auto& name : known_) theirs_.push_back(link.column_for(name));
  rows_ = link.type->open_rows(link, purpose, link.is_file() ? known_ : names_, services);

  const auto& columns = rows_->columns;
  if (columns.empty()) return;
  for (const auto& entry : link.where)
    static_cast<void>(column_named(columns, entry.first, link.place));
  // Among records, "columns" also names what stands in their column "name".
  if (!may_give(""))
    for (const auto& entry : link.columns)
      static_cast<void>(column_named(columns, entry.second, link.place));
}

bool TranslatedRows::is_free(const std::string& name) const {
  return !is_table_ && std::ranges::count(names_, name) == 0;
}

bool TranslatedRows::may_give(const std::string& name) const {
  const auto has = [&](const std::string& column) {
    return find_column(rows_->columns, link_.column_for(column)) != nullptr;
  };
  const bool holds_records = is_free("name") && has("name") && has("value");
  return rows_->columns.empty() || holds_records || (!name.empty() && has(name));
}

bool TranslatedRows::is_kept(const Json& row) const {
  if (link_.type->applies_where) return true;
  return std::ranges::all_of(link_.where, [&](const auto& condition) {
    const auto* column = find_column(rows_->columns, condition.first);
    const auto cell = row.find(column != nullptr ? *column : condition.first);
    if (cell == row.end()) return false;
    const Json wanted = std::visit([](const auto& value) { return Json(value); }, condition.second);
    return *cell == wanted || (cell->is_string() != wanted.is_string() && number_in(wanted) &&
                               number_in(*cell) == number_in(wanted));
  });
}

const std::string& TranslatedRows::ours(const std::string& theirs, bool& is_loose) const {
  static const std::string none;
  const auto* found = find_column(theirs_, theirs);
  is_loose = found != nullptr && *found != theirs;
  if (found != nullptr) return known_[found - theirs_.data()];
  // The model's name may be taken by another column.
  return link_.columns.contains(theirs) ? none : theirs;
}

void TranslatedRows::rename(Json& row) const {
  Json::object_t renamed;
  renamed.reserve(row.size());
  for (auto& [key, value] : row.get_ref<Json::object_t&>()) {
    bool is_loose = false;
    const auto& name = ours(key, is_loose);
    if (!name.empty() && !(is_loose && renamed.count(name) > 0)) renamed[name] = std::move(value);
  }
  if (is_free("as_of") && renamed.count("as_of") > 0 &&
      !(is_free("time") && renamed.count("time") > 0) &&
      !(is_free("t") && renamed.count("t") > 0)) {
    auto instant = std::move(renamed["as_of"]);
    renamed[is_free("t") ? "t" : "time"] = std::move(instant);
  }
  row = std::move(renamed);
}

bool TranslatedRows::unpack_record(Json& row) const {
  // Results may share a table or a topic with measurements, and count only if they are asked for.
  const auto provenance = row.value("provenance", Json());
  if (provenance.is_string() && !provenance.get_ref<const std::string&>().empty() &&
      provenance != "measured" && !link_.where.contains(link_.column_for("provenance")))
    return false;
  const auto& tag = row["name"];
  bool is_loose = false;
  const std::string name = ours(tag.is_string() ? tag.get<std::string>() : tag.dump(), is_loose);
  if (is_free(name)) return false;
  Json single{{name, nullptr}};
  single[name] = std::move(row["value"]);
  for (const char* time : {"time", "t"})
    if (is_free(time) && row.contains(time)) single[time] = std::move(row[time]);
  row = std::move(single);
  return true;
}

bool TranslatedRows::next(Json& row, bool wait) {
  while ((wait || rows_->is_at_hand()) && rows_->next(row)) {
    if (!is_kept(row)) continue;
    rename(row);
    was_record_ = is_free("name") && row.contains("name") && row.contains("value");
    if (!was_record_ || unpack_record(row)) return true;
  }
  return false;
}

}  // namespace fieldcast::twin
