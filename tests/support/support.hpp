#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace fieldcast::test {

using testing::AllOf;
using testing::HasSubstr;

/// A path in the checkout.
[[nodiscard]] std::filesystem::path source_path(const std::filesystem::path& relative);

/// The message of the exception that `action` throws, or "no error".
[[nodiscard]] std::string error_of(const std::function<void()>& action);

/// A fresh folder, removed with its contents afterwards.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, std::string_view text) const;

 private:
  std::filesystem::path path_;
};

}  // namespace fieldcast::test
