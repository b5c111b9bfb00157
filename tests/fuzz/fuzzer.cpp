#include "tests/fuzz/fuzzer.hpp"

#include <cctype>
#include <cstdlib>
#include <set>
#include <typeinfo>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/random.hpp"

namespace fieldcast::test {
namespace {

int fuzz_setting(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::atoi(text) : otherwise;
}

/// Most changes swap whole words and values, so that the text gets past the syntax to its reader.
class Mutator {
 public:
  Mutator(const std::string& sample, RandomStream& random) : text_(sample), random_(random) {}

  std::string mutated() && {
    do change();
    while (random_.below(2) == 0);
    return std::move(text_);
  }

 private:
  struct Span {
    std::size_t begin;
    std::size_t size;
  };

  void change() {
    static const std::vector<std::string> numbers{
        "0",   "-1",  "1",    "2",     "0.5",    "1e-300",     "1e300",      "-1e300",
        "nan", "inf", "1000", "1e999", "100000", "2147483648", "4294967297", "9223372036854775807"};
    static const std::vector<std::string> values{
        "",     "\"\"", "\"x\"", "[]",    "{}",    "[[]]",    "[1]",     "[\"\"]",    "null",
        "true", "0",    "-1",    "1e300", "\"t\"", "\"1/0\"", "\"0/0\"", "{\"a\":1}", "{a=1}"};
    static const std::vector<std::string> marks{
        ",", ";", ".", "\"", "'", "\n", "\r", "\t", " ",  "#",  "-", "(",    ")",
        "[", "]", "{", "}",  "=", ":",  "?",  "/",  "\\", "{{", "^", "\xFF", "\xEF\xBB\xBF"};
    switch (text_.empty() ? 9 : random_.below(12)) {
      case 0:
      case 1:
      case 2:
        return put(word_from("0123456789"), any_of(numbers));
      case 3:
        return put(word_from(letters), text_at(word_from(letters)));
      case 4:
        return put(value(), any_of(values));
      case 5:
        return put(value(), text_at(value()));
      case 6:
        return put(line(), "");
      case 7:
        return put({line().begin, 0}, text_at(line()));
      case 8:
        return put({anywhere(), random_.below(4) == 0 ? text_.size() : random_.below(8)}, "");
      case 9:
      case 10:
        return put({anywhere(), random_.below(2)}, any_of(marks));
      default:
        return put({anywhere(), 1}, std::string(1, static_cast<char>(random_.below(256))));
    }
  }

  std::size_t anywhere() { return random_.below(text_.size() + 1); }
  std::size_t next_of(std::string_view starts) {
    return std::min(text_.find_first_of(starts, anywhere()), text_.size());
  }

  Span word_from(std::string_view starts) {
    const auto in_word = [&](std::size_t at) {
      return std::isalnum(static_cast<unsigned char>(text_[at])) || text_[at] == '_' ||
             (text_[at] == '.' && starts != letters);
    };
    auto begin = next_of(starts), end = begin;
    while (begin > 0 && in_word(begin - 1)) --begin;
    while (end < text_.size() && in_word(end)) ++end;
    return {begin, end - begin};
  }

  /// What follows a '=' or ':', to the end of its brackets or quotes.
  Span value() {
    const auto begin = std::min(next_of("=:") + 1, text_.size());
    auto end = begin;
    bool quoted = false;
    for (int depth = 0; end < text_.size(); ++end) {
      const char letter = text_[end];
      if (letter == '"') quoted = !quoted;
      if (quoted) continue;
      depth += int{letter == '[' || letter == '{'} - int{letter == ']' || letter == '}'};
      if (depth < 0 || (depth == 0 && (letter == ',' || letter == '\n'))) break;
    }
    return {begin, end - begin};
  }

  Span line() {
    const auto begin = text_.rfind('\n', anywhere()) + 1;
    return {begin, std::min(text_.find('\n', begin), text_.size()) + 1 - begin};
  }

  [[nodiscard]] std::string text_at(Span span) const { return text_.substr(span.begin, span.size); }
  void put(Span span, const std::string& text) { text_.replace(span.begin, span.size, text); }
  const std::string& any_of(const std::vector<std::string>& texts) {
    return texts[random_.below(texts.size())];
  }

  static constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string text_;
  RandomStream& random_;
};

}  // namespace

void fuzz_file(const std::string& name, const std::vector<std::string>& samples,
               const ReadFile& read) {
  const Scratch scratch;
  const int trials = fuzz_setting("FIELDCAST_FUZZ_TRIALS", 300);
  RandomStream random(fuzz_setting("FIELDCAST_FUZZ_SEED", 1), name);
  std::set<std::string> faults;
  std::size_t refused = 0;
  for (const auto& sample : samples) {
    ASSERT_EQ(error_of([&] { read(scratch.write(name, sample)); }), "no error") << sample;
    for (int trial = 0; trial < trials; ++trial) {
      const auto text = Mutator(sample, random).mutated();
      try {
        remove(scratch.path() / name);  // Overwriting it would wait for the disk.
        read(scratch.write(name, text));
      } catch (const InputError&) {
        ++refused;
      } catch (const std::exception& error) {
        if (faults.insert(std::string(error.what()).substr(0, 40)).second)
          ADD_FAILURE() << typeid(error).name() << ": " << error.what() << "\nfor:\n" << text;
      }
    }
  }
  EXPECT_GT(refused, 0U) << "the changes do not reach the reader";
  EXPECT_LT(refused, trials * samples.size()) << "no change gets past the reader's first check";
}

void fuzz_text(const std::vector<std::string>& samples, const ReadText& read) {
  fuzz_file("text", samples, [&](const auto& file) { read(read_file(file)); });
}

std::vector<std::string> example_texts(const std::vector<std::string>& names) {
  std::vector<std::string> texts;
  texts.reserve(names.size());
  for (const auto& name : names) texts.push_back(read_file(source_path("examples") / name));
  return texts;
}

}  // namespace fieldcast::test
