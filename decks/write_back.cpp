#include "decks/write_back.hpp"

#include "core/files.hpp"
#include "decks/deck_study.hpp"
#include "decks/readers.hpp"

namespace fieldcast::decks {

std::string real_in_field(double number, std::size_t width) {
  for (int digits = 12; digits >= 0; --digits) {
    auto plain = fmt::format("{:#.{}g}", number, digits + 1);
    if (const auto zero = plain.find("0."); zero == (number < 0 ? 1 : 0) && number != 0)
      plain.erase(zero, 1);
    if (plain.find('e') == std::string::npos && plain.size() <= width)
      return fmt::format("{:>{}}", plain, width);
    // Nastran needs no E before the sign of an exponent.
    const auto full = fmt::format("{:#.{}e}", number, digits);
    const auto mark = full.find('e');
    const auto compact =
        fmt::format("{}{:+}", full.substr(0, mark), std::stoi(full.substr(mark + 1)));
    if (compact.size() <= width) return fmt::format("{:>{}}", compact, width);
  }
  throw WorkError("{} does not fit in a field of {} columns.", number, width);
}

std::filesystem::path write_back(const Deck& deck, const std::map<int, double>& values,
                                 const std::filesystem::path& folder) {
  // A number may belong to a parameter of its own, and also to a factor on many.
  std::map<const char*, Token> changed;
  for (const auto& [index, value] : values) {
    const auto& [name, nominal, tokens] = deck.sources.parameters()[index];
    if (tokens.empty())
      throw InputError({deck.sources.files()[0].path.string()},
                       "leaves '{}' to its default, so there is no number to replace. State it.",
                       name);
    for (const auto& token : value == nominal ? std::span<const Token>() : tokens) {
      auto& number = changed.try_emplace(token.text.data(), token).first->second.number;
      number = nominal == 0 ? value : number / nominal * value;
    }
  }
  const auto& files = deck.sources.files();
  std::map<std::filesystem::path, std::string> copies;
  for (const auto& [path, text] : files) {
    const auto name = absolute(path).lexically_normal().lexically_relative(
        absolute(files[0].path).lexically_normal().parent_path());
    if (*name.begin() == "..")
      throw InputError({path.string()},
                       "lies outside the folder of the deck that includes it, so a copy would not "
                       "find it. Move it there.");
    if (std::error_code absent; equivalent(folder / name, path, absent))
      throw InputError({folder.string()},
                       "holds the deck itself. Name another folder for its copy.");
    std::string copy;
    const char* done = text.data();
    for (auto next = changed.lower_bound(done);
         next != changed.lower_bound(text.data() + text.size()); ++next) {
      const auto& token = next->second;
      copy.append(done, token.text.data());
      copy +=
          token.fixed_width
              ? real_in_field(token.number, std::max<std::size_t>(token.columns, token.text.size()))
              : fmt::format("{:#.10g}", token.number);
      done = token.text.data() + token.text.size();
    }
    copy.append(done, text.data() + text.size());
    // A file that is included twice cannot take two sets of values.
    if (const auto [earlier, is_new] = copies.try_emplace(folder / name, copy);
        earlier->second != copy)
      throw InputError(
          {path.string()},
          "is included twice, and would need different numbers each time. Give each its own file.");
  }
  for (const auto& [path, text] : copies) {
    create_directories(path.parent_path());
    write_file(path, text);
  }
  return folder / files[0].path.filename();
}

std::filesystem::path write_back(const fieldcast::Section& model, std::span<const Input> inputs,
                                 std::span<const double> values,
                                 const std::filesystem::path& folder) {
  const auto deck = shared_deck(model.at("deck").file());
  std::map<int, double> numbers;
  for (const auto& [index, formula] : read_bindings(model, *deck, inputs))
    numbers[index] = formula(values);
  return write_back(*deck, numbers, folder);
}

}  // namespace fieldcast::decks
