#include "plugin/library.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <set>

#include "core/digest.hpp"
#include "core/files.hpp"

namespace fieldcast::plugin {
namespace {

/// dealii::MultithreadInfo::set_thread_limit(unsigned int)
constexpr const char* set_thread_limit = "_ZN6dealii15MultithreadInfo16set_thread_limitEj";

/// Null unless the library, or one that it links, defines the function.
template <typename Function>
Function* find_function(void* library, const char* symbol) {
  return reinterpret_cast<Function*>(dlsym(library, symbol));
}

const char* file_that_defines(void* address) {
  Dl_info found{};
  return dladdr(address, &found) != 0 ? found.dli_fname : "another";
}

std::set<std::string> loaded_libraries() {
  std::set<std::string> paths;
  const auto add = [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
    static_cast<std::set<std::string>*>(found)->insert(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &paths);
  return paths;
}

void* load(const Setting& file) {
  return dlopen(absolute(file.file()).c_str(), RTLD_NOW | RTLD_LOCAL);
}

}  // namespace

SharedLibrary::SharedLibrary(const Section& model, SourceFiles& sources)
    : place_(model.at("library").place()) {
  const auto before = loaded_libraries();
  // A library that is already loaded wins over the plug-in's search path, which in a job would lead
  // from the job's copies back to the user's build folder.
  if (const auto files = model.find("files"))
    for (const auto& file : files->list())
      if (const auto contents = sources.watch(file.text(), file.file());
          contents.starts_with(ELFMAG))
        load(file);
  handle_ = load(model.at("library"));
  if (handle_ == nullptr)
    throw InputError(place_,
                     "cannot be loaded: {}. Name a shared library that was built on this system, "
                     "and linked with all that it calls.",
                     dlerror());
  sources.record(model.at("library").text(), read_file(model.at("library").file()));
  // The system's libraries are left out, since the nodes of a cluster may differ in their patches.
  for (const auto& path : loaded_libraries()) {
    if (before.contains(path) || path.starts_with("/lib") || path.starts_with("/usr/lib")) continue;
    const auto name = std::filesystem::path(path).filename().string();
    const auto contents = read_file(path);
    // Two libraries may have one name.
    sources.record(fmt::format("{} {:.8}", name, digest(contents)), contents);
  }
}

// Static objects, such as deal.II's vector pools, may hold PETSc or MPI handles, and would release
// them after MPI has stopped. The exit handler registered last runs first, so this one skips them.
SharedLibrary::~SharedLibrary() {
  const auto leave = [](int status, void* /*context*/) {
    std::fflush(nullptr);
    _exit(status);
  };
  on_exit(leave, nullptr);
}

// With two builds of a library in one process, the plug-in would call this program's build with
// the data layouts of its own.
void SharedLibrary::require_same_library(const char* name, const char* symbol) const {
  void* theirs = dlsym(handle_, symbol);
  void* ours = dlsym(RTLD_DEFAULT, symbol);
  if (theirs != nullptr && ours != nullptr && theirs != ours)
    throw InputError(place_,
                     "takes {} from {}, but fieldcast takes it from {}. Build it against that one.",
                     name, file_that_defines(theirs), file_that_defines(ours));
}

const Entry& SharedLibrary::start() const {
  auto* const get_entry = find_function<const Entry*()>(handle_, "fieldcast_plugin");
  if (get_entry == nullptr)
    throw InputError(place_, "is not a plug-in. Add FIELDCAST_PLUGIN(YourSolver) to its source.");
  const Entry& entry = *get_entry();
  if (entry.version != interface_version)
    throw InputError(place_,
                     "was built for version {} of the plug-in interface, but this fieldcast has "
                     "version {}. Build it again.",
                     entry.version, interface_version);
  require_same_library("MPI", "PMPI_Init");
  require_same_library("PETSc", "PetscInitialize");
  require_same_library("deal.II", set_thread_limit);
  if (entry.communicator_size != Entry().communicator_size || entry.case_size != Entry().case_size)
    throw InputError(place_,
                     "was compiled with another MPI or C++ standard library than fieldcast. Build "
                     "it with the same ones, and without _GLIBCXX_DEBUG.");

  // deal.II's MPI_InitFinalize would do this, but it cannot be used once MPI is running.
  if (auto* const limit_threads = find_function<void(unsigned)>(handle_, set_thread_limit))
    limit_threads(1);
  constexpr int log_only_errors = 8;  // SC_LP_ERROR, for p4est.
  if (auto* const set_log = find_function<void(FILE*, void*, int)>(handle_, "sc_set_log_defaults"))
    set_log(nullptr, nullptr, log_only_errors);
  return entry;
}

}  // namespace fieldcast::plugin
