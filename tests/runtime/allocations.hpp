#pragma once

namespace fieldcast::test {

/// How often operator new has been called in this program.
[[nodiscard]] long allocation_count();

}  // namespace fieldcast::test
