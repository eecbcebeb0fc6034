#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace tapline {

/// A shared library that is loaded on first use, since linking codecs would slow the start of every command.
class LoadedLibrary {
 public:
  /// `package` is Debian's, for the message if the library is missing.
  LoadedLibrary(const std::string& file, const std::string& package)
      : handle_(::dlopen(file.c_str(), RTLD_LAZY)) {
    if (handle_ == nullptr)
      throw std::runtime_error("cannot load " + file + "; install the package " + package);
  }

  /// Also finds the functions of the libraries that this one needs.
  template <typename Function>
  Function* find(const char* name) const {
    void* const function = ::dlsym(handle_, name);
    if (function == nullptr) throw std::runtime_error(std::string("a codec library lacks ") + name);
    return reinterpret_cast<Function*>(function);
  }

 private:
  void* handle_;
};

}  // namespace tapline

/// Declares a member that calls the function of this name, in a class that derives from LoadedLibrary.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is declared, not evaluated
#define TAPLINE_LOADED(name) decltype(::name)* name = find<decltype(::name)>(#name)
