// The compiler's static libraries call functions that glibc has gained since 2.28. An FMU carries
// its own, so that it also loads on enterprise Linux 8.

#include <dlfcn.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>
#include <span>

namespace fieldcast::fmu {

char is_single_threaded asm("__libc_single_threaded") = 0;

int own_stat(const char* path, void* facts) asm("stat");
int own_lstat(const char* path, void* facts) asm("lstat");
int own_fstat(int file, void* facts) asm("fstat");
int own_fstat64(int file, void* facts) asm("fstat64");
int own_stat(const char* path, void* facts) {
  return static_cast<int>(syscall(SYS_stat, path, facts));
}
int own_lstat(const char* path, void* facts) {
  return static_cast<int>(syscall(SYS_lstat, path, facts));
}
int own_fstat(int file, void* facts) { return static_cast<int>(syscall(SYS_fstat, file, facts)); }
int own_fstat64(int file, void* facts) { return own_fstat(file, facts); }

std::uint32_t own_random() asm("arc4random");
std::uint32_t own_random() {
  std::uint32_t bits = 0;
  return getentropy(&bits, sizeof bits) == 0 ? bits : 0;
}

// The C23 versions differ only in that they read binary numbers such as "0b101".
unsigned long old_strtoul(const char* text, char** end, int base) asm("strtoul");
unsigned long own_strtoul(const char* text, char** end, int base) asm("__isoc23_strtoul");
unsigned long own_strtoul(const char* text, char** end, int base) {
  return old_strtoul(text, end, base);
}
long old_strtol(const char* text, char** end, int base) asm("strtol");
long own_strtol(const char* text, char** end, int base) asm("__isoc23_strtol");
long own_strtol(const char* text, char** end, int base) { return old_strtol(text, end, base); }
long own_strtoll(const char* text, char** end, int base) asm("__isoc23_strtoll");
long own_strtoll(const char* text, char** end, int base) { return old_strtol(text, end, base); }
unsigned long own_strtoull(const char* text, char** end, int base) asm("__isoc23_strtoull");
unsigned long own_strtoull(const char* text, char** end, int base) {
  return old_strtoul(text, end, base);
}

#if __GLIBC_PREREQ(2, 35)
/// Finds the table by which an exception unwinds the code at `address`.
int own_find_object(void* address, struct dl_find_object* found) asm("_dl_find_object");
int own_find_object(void* address, struct dl_find_object* found) {
  *found = {.dlfo_map_start = address};
  const auto look_in = [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
    auto& result = *static_cast<struct dl_find_object*>(data);
    const auto offset = reinterpret_cast<ElfW(Addr)>(result.dlfo_map_start) - object->dlpi_addr;
    bool is_inside = false;
    result.dlfo_eh_frame = nullptr;
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz) is_inside = true;
      if (segment.p_type == PT_GNU_EH_FRAME)
        result.dlfo_eh_frame = static_cast<char*>(result.dlfo_map_start) - offset + segment.p_vaddr;
    }
    return is_inside ? 1 : 0;
  };
  return dl_iterate_phdr(look_in, found) == 1 ? 0 : -1;
}
#endif

}  // namespace fieldcast::fmu
