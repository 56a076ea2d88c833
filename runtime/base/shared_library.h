// A library that is opened at run time, so that the same binary runs on machines without it.
#pragma once

#include <dlfcn.h>

#include "runtime/base/error.h"

namespace sbcformer {

// Never closed: such libraries keep threads of their own.
class SharedLibrary {
 public:
  SharedLibrary(const char* file, std::string_view what)
      : handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)), what_(what) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread.
    if (handle_ == nullptr) throw Error("there is no {} ({})", what, dlerror());
  }

  template <typename Function>
  Function* find(const char* name) const {
    void* symbol = dlsym(handle_, name);
    if (symbol == nullptr) throw Error("the {} is too old: it lacks {}", what_, name);
    return reinterpret_cast<Function*>(symbol);
  }

 private:
  void* handle_;
  std::string_view what_;
};

}  // namespace sbcformer
