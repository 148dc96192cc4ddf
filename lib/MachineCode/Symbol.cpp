// Demangles symbols, and takes out what depends on a file's path.
#include "regtrim/MachineCode/Symbol.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <cstdlib>

using namespace llvm;

namespace regtrim {

StringRef withoutModulePrefix(StringRef Symbol) {
  StringRef Rest = Symbol;
  size_t Length = 0;
  if (Rest.consume_front("__nv_static_") && !Rest.consumeInteger(10, Length))
    return Rest.substr(Length + 2);
  return Symbol;
}

/// nvcc puts some file-local names in a namespace `_INTERNAL_<id>`.
static std::string withoutModuleNamespace(std::string Name) {
  const Regex Namespace("_INTERNAL_[A-Za-z0-9_]+::");
  while (Namespace.match(Name))
    Name = Namespace.sub("", Name);
  return Name;
}

std::string stableName(StringRef Symbol) {
  return withoutModuleNamespace(demangle(withoutModulePrefix(Symbol)));
}

static std::string takeText(char *Allocated) {
  std::string Text = Allocated ? Allocated : "";
  std::free(Allocated);
  return withoutModuleNamespace(std::move(Text));
}

KernelName demangleKernel(StringRef Symbol) {
  const std::string Mangled = withoutModulePrefix(Symbol).str();
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Mangled.c_str()) || !Demangler.isFunction())
    return {Mangled, Mangled, Mangled, Mangled};
  KernelName Name;
  Name.Bare = takeText(Demangler.getFunctionBaseName(nullptr, nullptr));
  const std::string Scope =
      takeText(Demangler.getFunctionDeclContextName(nullptr, nullptr));
  Name.Qualified = Scope.empty()
                       ? Name.Bare
                       : withoutModuleNamespace(Scope + "::" + Name.Bare);
  Name.Instance = takeText(Demangler.getFunctionName(nullptr, nullptr));
  Name.Signature = Name.Instance +
                   takeText(Demangler.getFunctionParameters(nullptr, nullptr));
  return Name;
}

std::string withoutSourcePaths(StringRef Text) {
  std::string Rest;
  while (!Text.empty()) {
    const StringRef Word = Text.substr(
        0, std::max<size_t>(
               1, Text.find_first_of(StringRef(" \t\n:,()[]\0", 10))));
    if (!is_contained(
            {".cu", ".cuh", ".h", ".hpp", ".cpp", ".cc", ".cxx", ".inc"},
            sys::path::extension(Word)))
      Rest += Word;
    Text = Text.substr(Word.size());
  }
  return Rest;
}

} // namespace regtrim
