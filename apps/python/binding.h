// What the parts of sbcformer._native share.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include "runtime/include/sbcformer/sbcformer.hpp"

namespace sbcformer {

namespace fs = std::filesystem;
namespace nb = nanobind;

// nanobind cannot hold a const object.
struct LoadedModel {
  std::shared_ptr<const Model> shared;
};

inline void take_gil(PyThreadState* thread) try {
  PyEval_RestoreThread(thread);
} catch (const abi::__forced_unwind&) {
  // An exiting Python ends its daemon threads here. Unwinding further would abort the process.
  while (true) pause();
}

template <typename Work>
void without_gil(const Work& work) {
  PyThreadState* thread = PyEval_SaveThread();
  std::exception_ptr failure;
  try {
    work();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  take_gil(thread);
  if (failure) std::rethrow_exception(failure);
}

// Messages quote file names, which need not be UTF-8.
inline nb::object text_of(std::string_view text) {
  return nb::steal(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace"));
}

void bind_tasks(nb::module_& module);

}  // namespace sbcformer
