#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tests/support/support.hpp"

namespace fieldcast::test {

using ReadFile = std::function<void(const std::filesystem::path&)>;
using ReadText = std::function<void(const std::string&)>;

/// Damages each of the sound `samples` in many ways, and has `read` read it from a file of that
/// `name`. It must succeed, or throw InputError: any other exception fails the test, as a crash
/// does. After a crash, the file is still in its scratch folder.
///
/// FIELDCAST_FUZZ_TRIALS sets the trials for each sample, and FIELDCAST_FUZZ_SEED the seed.
void fuzz_file(const std::string& name, const std::vector<std::string>& samples,
               const ReadFile& read);
void fuzz_text(const std::vector<std::string>& samples, const ReadText& read);

/// The texts of files in examples/.
[[nodiscard]] std::vector<std::string> example_texts(const std::vector<std::string>& names);

}  // namespace fieldcast::test
