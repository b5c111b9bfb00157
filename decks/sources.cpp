#include "decks/sources.hpp"

#include <algorithm>

#include "core/files.hpp"

namespace fieldcast::decks {

std::string_view Sources::open(const std::filesystem::path& path) {
  if (names_a_file(path) && (bytes_ += file_size(path)) > most_bytes)
    throw InputError({path.string()}, "makes the deck larger than {} GiB, which is the limit.",
                     most_bytes >> 30);
  std::string_view text = files_.emplace_back(File{path, read_file(path)}).text;
  depths_.resize(files_.size());
  if (text.find('\0') != std::string_view::npos)
    throw InputError({path.string()}, "is binary or UTF-16. Save it as plain text.");
  if (text.find('\n') == std::string_view::npos && text.find('\r') != std::string_view::npos)
    throw InputError({path.string()}, "ends its lines with CR alone. Save it with LF or CRLF.");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return text;
}

std::string_view Sources::include(std::string_view name, std::string_view where) {
  const auto parent = file_of(where);
  if (depths_[parent] == deepest_include || files_.size() == most_files)
    throw InputError(place(where),
                     "passes the limit of {} includes, nested {} deep. Check that no file includes "
                     "itself.",
                     most_files, deepest_include);
  std::string portable(name);
  std::ranges::replace(portable, '\\', '/');
  for (const auto beside : {parent, std::size_t{0}})
    if (const auto path = files_[beside].path.parent_path() / portable; names_a_file(path)) {
      const auto text = open(path.lexically_normal());
      depths_.back() = depths_[parent] + 1;
      return text;
    }
  throw InputError(place(where), "names the file '{}', which is missing. Put it beside this one.",
                   name);
}

std::size_t Sources::file_of(std::string_view where) const {
  const std::less_equal<const char*> in_order;
  for (std::size_t i = 0; i < files_.size(); ++i)
    if (const auto& text = files_[i].text;
        in_order(text.data(), where.data()) && in_order(where.data(), text.data() + text.size()))
      return i;
  return 0;
}

Place Sources::place(std::string_view where) const {
  if (files_.empty()) return {};
  const auto& [path, text] = files_[file_of(where)];
  const auto offset = reinterpret_cast<std::uintptr_t>(where.data()) -
                      reinterpret_cast<std::uintptr_t>(text.data());
  if (offset > text.size()) return {path.string()};
  return {path.string(), 1 + static_cast<int>(std::count(text.data(), text.data() + offset, '\n'))};
}

Value Sources::parameter(const std::string& name, double nominal, std::vector<Token> tokens) {
  for (int count = 1;; ++count) {
    const auto [found, is_new] = parameter_numbers_.try_emplace(
        count == 1 ? name : fmt::format("{} #{}", name, count), parameters_.size());
    if (is_new) parameters_.push_back({found->first, nominal});
    auto& parameter = parameters_[found->second];
    // Thousands of values under one name could not be told apart anyway.
    if (parameter.nominal != nominal && count == 100) return nominal;
    if (parameter.nominal != nominal) continue;
    parameter.tokens.insert(parameter.tokens.end(), tokens.begin(), tokens.end());
    return Value::of_parameter(found->second, nominal);
  }
}

void Sources::refuse(const std::string& what, std::string_view where, int only_case) {
  ++refusals_.try_emplace({only_case, what}, Refusal{where}).first->second.count;
}

void Sources::require_supported(std::span<const int> cases) const {
  require_none(
      [&](int only_case) { return only_case < 0 || std::ranges::count(cases, only_case) > 0; });
}

void Sources::require_supported_mesh() const {
  require_none([](int only_case) { return only_case == in_mesh; });
}

std::string Sources::unsupported_so_far() const try {
  require_none([](int) { return true; });
  return {};
} catch (const InputError& list) {
  return std::string("\n") + list.what();
}

void Sources::require_none(const std::function<bool(int)>& matters) const {
  constexpr int most_listed = 100;
  std::string list;
  bool only_in_cases = true;
  int kinds = 0;
  for (const auto& [key, refusal] : refusals_) {
    const auto& [only_case, what] = key;
    if (!matters(only_case) || ++kinds > most_listed) continue;
    only_in_cases = only_in_cases && only_case >= 0;
    list += fmt::format("\n  {} ({}{})", place(refusal.first).locate(what),
                        refusal.count == 1 ? "once" : fmt::format("{} times", refusal.count),
                        only_case < 0 ? "" : fmt::format(", in case {}", only_case + 1));
  }
  if (kinds > most_listed) list += fmt::format("\n  and {} more", kinds - most_listed);
  if (kinds > 0)
    throw InputError({files_[0].path.string()},
                     "has cards or options that are not supported, and that could change the "
                     "answer:{}\nRemove or replace them{}.",
                     list, only_in_cases ? ", or choose another case" : "");
}

}  // namespace fieldcast::decks
