// As Debian builds it, libjxl prints a trace of its own source for every fault in a file, and has no setting to stop
// that. Redirecting the descriptor would also swallow what the program's other threads print. So only libjxl's own
// reference to the variable `stderr` is changed, which the dynamic loader left among the library's relocated constants.

#include "formats/jxl/module/silence.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <span>
#include <string_view>

namespace kiln::io {
namespace {

/// Changes every reference to `stderr` in these read-only pages.
void redirect_stderr_in(std::uintptr_t start, std::uintptr_t end) {
  // A stream that has no functions discards what it is given.
  static std::FILE* nowhere = fopencookie(nullptr, "w", {});
  auto* const first = reinterpret_cast<std::FILE***>(start);  // NOLINT(performance-no-int-to-ptr)
  if (nowhere == nullptr || mprotect(first, end - start, PROT_READ | PROT_WRITE) != 0) return;
  std::replace(first, first + (end - start) / sizeof(void*), &stderr, &nowhere);
  mprotect(first, end - start, PROT_READ);
}

int silence_if_libjxl(dl_phdr_info* library, std::size_t /*size*/, void* /*unused*/) {
  if (std::string_view{library->dlpi_name}.find("/libjxl.so") == std::string_view::npos) return 0;
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  for (const auto& segment : std::span{library->dlpi_phdr, library->dlpi_phnum}) {
    if (segment.p_type != PT_GNU_RELRO) continue;
    // The loader protects the same pages.
    const std::uintptr_t start = library->dlpi_addr + segment.p_vaddr, end = start + segment.p_memsz;
    redirect_stderr_in(start / page * page, end / page * page);
  }
  return 0;
}

}  // namespace

void silence_libjxl() {
  static std::once_flag once;
  std::call_once(once, [] { dl_iterate_phdr(silence_if_libjxl, nullptr); });
}

}  // namespace kiln::io
