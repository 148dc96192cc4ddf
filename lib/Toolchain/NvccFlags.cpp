#include "regtrim/Toolchain/NvccFlags.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace regtrim {
namespace {

enum class Role : char {
  Keep,
  Drop,
  Architecture,
  PreInclude,
  OptionsFile,
  Relocatable,
  DeviceObject,
  LinkTime,
};

struct Option {
  StringLiteral Short, Long;
  bool TakesValue;
  Role Does;
};

// Options to keep are listed only where their value could pass for an option.
constexpr Option Options[] = {
    {"-Xcompiler", "--compiler-options", true, Role::Keep},
    {"-Xptxas", "--ptxas-options", true, Role::Keep},
    {"-Xlinker", "--linker-options", true, Role::Keep},
    {"-Xnvlink", "--nvlink-options", true, Role::Keep},
    {"-Xarchive", "--archive-options", true, Role::Keep},
    {"-Xcudafe", "--cudafe-options", true, Role::Keep},
    {"-Xfatbin", "--fatbin-options", true, Role::Keep},
    {"-Xcicc", "--cicc-options", true, Role::Keep},
    {"-arch", "--gpu-architecture", true, Role::Architecture},
    {"-code", "--gpu-code", true, Role::Architecture},
    {"-gencode", "--generate-code", true, Role::Architecture},
    {"-include", "--pre-include", true, Role::PreInclude},
    {"-optf", "--options-file", true, Role::OptionsFile},
    {"-rdc", "--relocatable-device-code", true, Role::Relocatable},
    {"-dc", "--device-c", false, Role::DeviceObject},
    {"-dlto", "--dlink-time-opt", false, Role::LinkTime},
    {"-lto", "--lto", false, Role::LinkTime},
    {"-x", "--x", true, Role::Drop},
    {"-o", "--output-file", true, Role::Drop},
    {"-odir", "--output-directory", true, Role::Drop},
    {"-keep-dir", "--keep-dir", true, Role::Drop},
    {"-time", "--time", true, Role::Drop},
    {"-MF", "--dependency-output", true, Role::Drop},
    {"-MT", "--dependency-target-name", true, Role::Drop},
    {"-MP", "--generate-dependency-targets", false, Role::Drop},
    {"-M", "--generate-dependencies", false, Role::Drop},
    {"-MM", "--generate-nonsystem-dependencies", false, Role::Drop},
    {"-MD", "--generate-dependencies-with-compile", false, Role::Drop},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile", false,
     Role::Drop},
    {"-c", "--compile", false, Role::Drop},
    {"-dw", "--device-w", false, Role::Drop},
    {"-E", "--preprocess", false, Role::Drop},
    {"-ptx", "--ptx", false, Role::Drop},
    {"-cubin", "--cubin", false, Role::Drop},
    {"-fatbin", "--fatbin", false, Role::Drop},
    {"-cuda", "--cuda", false, Role::Drop},
    {"-run", "--run", false, Role::Drop},
    {"-keep", "--keep", false, Role::Drop},
    {"-save-temps", "--save-temps", false, Role::Drop},
    {"-v", "--verbose", false, Role::Drop},
    {"-dryrun", "--dryrun", false, Role::Drop},
    {"-res-usage", "--resource-usage", false, Role::Drop},
};

constexpr unsigned DeepestOptionsFile = 16;

Error addFlags(ArrayRef<std::string> Words, NvccFlags &Flags, unsigned Depth);

Error addOptionsFiles(StringRef Paths, NvccFlags &Flags, unsigned Depth) {
  if (Depth == DeepestOptionsFile)
    return failure("the options file '{0}' includes itself", Paths);
  for (const StringRef Path : split(Paths, ',')) {
    auto Text = readFile(Path);
    if (!Text)
      return Text.takeError();
    if (Error Failed = addFlags(splitWords(*Text), Flags, Depth + 1))
      return Failed;
  }
  return Error::success();
}

Error addFlags(ArrayRef<std::string> Words, NvccFlags &Flags, unsigned Depth) {
  while (!Words.empty()) {
    const StringRef Word = Words.consume_front();
    auto [Name, Value] = Word.split('=');
    const Option *Known = find_if(Options, [&](const Option &Each) {
      return Name == Each.Short || Name == Each.Long;
    });
    if (Known == std::end(Options)) {
      Flags.Common.push_back(Word.str());
      continue;
    }
    if (Known->TakesValue && Name == Word) {
      if (Words.empty())
        return failure("the nvcc flag '{0}' needs a value", Word);
      Value = Words.consume_front();
    }
    switch (Known->Does) {
    case Role::Keep:
      append_values(Flags.Common, Name.str(), Value.str());
      break;
    case Role::Architecture:
      append_values(Flags.Architecture, Name.str(), Value.str());
      break;
    case Role::PreInclude:
      for (const StringRef Path : split(Value, ','))
        Flags.PreIncludes.push_back(Path.str());
      break;
    case Role::OptionsFile:
      if (Error Failed = addOptionsFiles(Value, Flags, Depth))
        return Failed;
      break;
    case Role::Relocatable:
      Flags.Relocatable = Value == "true";
      break;
    case Role::LinkTime:
      Flags.LinkTimeOptimised = true;
      [[fallthrough]];
    case Role::DeviceObject:
      Flags.Relocatable = true;
      break;
    case Role::Drop:
      break;
    }
  }
  return Error::success();
}

} // namespace

NvccFlags NvccFlags::hostCompilerOnly() const {
  NvccFlags Kept;
  bool IsValue = false;
  for (const StringRef Word : Common) {
    const bool IsCompiler =
        is_contained({"-ccbin", "--compiler-bindir"}, Word.split('=').first);
    if (IsValue || IsCompiler || Word.ends_with("-allow-unsupported-compiler"))
      Kept.Common.push_back(Word.str());
    IsValue = IsCompiler && !Word.contains('=');
  }
  return Kept;
}

std::vector<std::string> splitWords(StringRef Text) {
  BumpPtrAllocator Allocator;
  StringSaver Saver(Allocator);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return {Words.begin(), Words.end()};
}

Expected<NvccFlags> parseNvccFlags(ArrayRef<std::string> Arguments) {
  NvccFlags Flags;
  if (Error Failed = addFlags(Arguments, Flags, 0))
    return Failed;
  return Flags;
}

} // namespace regtrim
