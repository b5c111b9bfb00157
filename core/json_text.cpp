#include "core/json_text.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_set>
#include <vector>

#include "core/error.hpp"

namespace fieldcast {
namespace {

/// Reads JSON without keeping it. Copying a value recurses, and an object finds its keys by
/// searching, so depth and width are both bounded. The parser's own callback would take a time that
/// grows with the square of a list's length.
class ShapeCheck final : public nlohmann::json_sax<Json> {
 public:
  ShapeCheck(std::string_view text, const std::string& file) : text_(text), file_(file) {}

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    auto& keys = open_.back();
    if (!keys.insert(name).second)
      throw InputError({file_}, "{} stands twice in one object. Rename or remove one.",
                       Json(name).dump());
    if (keys.size() > most_keys)
      throw InputError({file_}, "has an object of more than {} keys. Split it.", most_keys);
    return true;
  }

  bool parse_error(std::size_t at, const std::string& /*token*/,
                   const Json::exception& error) override {
    const auto read = text_.substr(0, at - 1);
    const Place place{file_, static_cast<int>(std::ranges::count(read, '\n')) + 1};
    if (dynamic_cast<const Json::out_of_range*>(&error) != nullptr)
      throw InputError(place, "holds a number too large to represent. Correct it.");
    // What was last read may be long, and need not be UTF-8.
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(": ") + 2);
    throw InputError(place,
                     "{}. Correct this line: the file is JSON, saved as UTF-8, which has no "
                     "comments, no NaN and no comma after a last item.",
                     cause.substr(0, cause.find("; last read")));
  }

 private:
  static constexpr std::size_t most_depth = 100;
  static constexpr std::size_t most_keys = 25'000;

  bool open() {
    if (open_.size() == most_depth)
      throw InputError({file_}, "is nested more than {} deep. Flatten it.", most_depth);
    open_.emplace_back();
    return true;
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  const std::string& file_;
  std::vector<std::unordered_set<std::string>> open_;  ///< The keys so far, at each depth.
};

}  // namespace

Json parse_json(std::string_view text, const std::string& file) {
  ShapeCheck check(text, file);
  Json::sax_parse(text, &check);
  return Json::parse(text);
}

}  // namespace fieldcast
