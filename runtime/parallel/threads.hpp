#pragma once

#include <functional>

namespace fieldcast {

/// `threads` itself, or for zero the number of cores that this process may use.
[[nodiscard]] int thread_count(int threads);

/// Calls task(0) to task(count - 1) on up to thread_count(threads) threads. If tasks throw, the
/// exception of the lowest one is passed on.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& task);

}  // namespace fieldcast
