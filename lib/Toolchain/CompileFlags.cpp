// Sorts flags by two tables. A flag that is in neither is passed on as it is.
#include "regtrim/Toolchain/CompileFlags.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "regtrim/Toolchain/Nvcc.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace regtrim {
namespace {

enum class Role : char {
  Keep,
  ForHost,
  Drop,
  Language,
  Output,
  Architecture,
  PreInclude,
  OptionsFile,
  Relocatable,
  DeviceObject,
  LinkTime,
  Ptx,
  OptixIr,
  Directories,
  ForClangd,
};

struct OptionGroup {
  Role Does;
  bool TakesValue = false;
  StringLiteral Names; ///< Separated by spaces.
};

// Options to keep are listed only where their value could pass for an option.
constexpr OptionGroup NvccOptions[] = {
    {.Does = Role::ForHost,
     .TakesValue = true,
     .Names = "-Xcompiler --compiler-options"},
    {.Does = Role::Keep,
     .TakesValue = true,
     .Names =
         "-Xptxas --ptxas-options -Xlinker --linker-options -Xnvlink "
         "--nvlink-options -Xarchive --archive-options -Xcudafe "
         "--cudafe-options -Xfatbin --fatbin-options -Xcicc --cicc-options"},
    {.Does = Role::Architecture,
     .TakesValue = true,
     .Names =
         "-arch --gpu-architecture -code --gpu-code -gencode --generate-code"},
    {.Does = Role::PreInclude,
     .TakesValue = true,
     .Names = "-include --pre-include"},
    {.Does = Role::OptionsFile,
     .TakesValue = true,
     .Names = "-optf --options-file"},
    {.Does = Role::Relocatable,
     .TakesValue = true,
     .Names = "-rdc --relocatable-device-code"},
    {.Does = Role::DeviceObject, .Names = "-dc --device-c"},
    {.Does = Role::LinkTime, .Names = "-dlto --dlink-time-opt -lto --lto"},
    {.Does = Role::Language, .TakesValue = true, .Names = "-x --x"},
    {.Does = Role::Output, .TakesValue = true, .Names = "-o --output-file"},
    {.Does = Role::Drop,
     .TakesValue = true,
     .Names = "-odir --output-directory -keep-dir --keep-dir -time --time -MF "
              "--dependency-output -MT --dependency-target-name -MQ "
              "-fdevice-time-trace --fdevice-time-trace"},
    {.Does = Role::Drop,
     .Names =
         "-MP --generate-dependency-targets -M --generate-dependencies "
         "-MM --generate-nonsystem-dependencies -MD "
         "--generate-dependencies-with-compile -MMD "
         "--generate-nonsystem-dependencies-with-compile -c --compile -dw "
         "--device-w -E --preprocess -ltoir --ltoir -cubin --cubin -fatbin "
         "--fatbin -cuda --cuda -run --run -keep --keep -save-temps "
         "--save-temps -v --verbose -dryrun --dryrun -res-usage "
         "--resource-usage -lib --lib -link --link"},
    {.Does = Role::Ptx, .Names = "-ptx --ptx"},
    {.Does = Role::OptixIr, .Names = "-optix-ir --optix-ir"},
    {.Does = Role::Directories,
     .TakesValue = true,
     .Names = "-I --include-path -isystem --system-include"},
    {.Does = Role::ForClangd, .TakesValue = true, .Names = "-Xclang"},
    // NVRTC's own, which nvcc does not need for the same code.
    {.Does = Role::Drop,
     .Names = "-default-device --device-as-default-execution-space "
              "-device-int128 --device-int128 -device-float128 "
              "--device-float128 -builtin-move-forward --builtin-move-forward "
              "-builtin-initializer-list --builtin-initializer-list "
              "-no-source-include --no-source-include -minimal --minimal "
              "-modify-stack-limit --modify-stack-limit -no-cache --no-cache "
              "-pch --pch -pch-dir --pch-dir -create-pch --create-pch -use-pch "
              "--use-pch -pch-messages --pch-messages -pch-verbose "
              "--pch-verbose -instantiate-templates-in-pch "
              "--instantiate-templates-in-pch"},
};

constexpr OptionGroup ClangOptions[] = {
    {.Does = Role::Keep,
     .TakesValue = true,
     .Names = "-Xclang -mllvm -Xcuda-ptxas -Xcuda-fatbinary -Xarch_device "
              "-Xarch_host -Xlinker"},
    {.Does = Role::Architecture,
     .TakesValue = true,
     .Names =
         "--cuda-gpu-arch --offload-arch --no-cuda-gpu-arch --no-offload-arch"},
    {.Does = Role::PreInclude,
     .TakesValue = true,
     .Names = "-include --include"},
    {.Does = Role::DeviceObject, .Names = "-fgpu-rdc -fcuda-rdc"},
    {.Does = Role::LinkTime, .Names = "-foffload-lto"},
    {.Does = Role::Language, .TakesValue = true, .Names = "-x --language"},
    {.Does = Role::Output, .TakesValue = true, .Names = "-o --output"},
    {.Does = Role::Drop,
     .TakesValue = true,
     .Names = "-MF -MJ -MT -MQ -serialize-diagnostics --serialize-diagnostics"},
    {.Does = Role::Drop,
     .Names = "-M -MM -MD -MMD -MP -c --compile -S -emit-llvm -E -fsyntax-only "
              "--cuda-device-only --offload-device-only --cuda-host-only "
              "--offload-host-only -save-temps --save-temps -ftime-trace -v "
              "--verbose --"},
};

/// \p List without `-MF,FILE`, with which the host compiler would write FILE.
std::string withoutDependencyFile(StringRef List) {
  return Regex("-MF[, ]*[^, ]+[, ]?").sub("", List);
}

/// The items of one of nvcc's lists, in which quotes hide a comma.
std::vector<std::string> splitList(StringRef List) {
  std::vector<std::string> Items(1);
  bool InQuotes = false;
  for (const char Next : List) {
    InQuotes ^= Next == '"';
    if (Next == ',' && !InQuotes)
      Items.emplace_back();
    else
      Items.back() += Next;
  }
  erase(Items, "");
  return Items;
}

constexpr const char *PrependVariable = "NVCC_PREPEND_FLAGS";
constexpr const char *AppendVariable = "NVCC_APPEND_FLAGS";

struct FlagReader {
  ArrayRef<OptionGroup> Options;
  StringRef Directory;
  Variables Environment = {};
  CompileFlags Flags = {};

  bool isClang() const { return Options.data() == std::data(ClangOptions); }

  Error addOptionsFiles(StringRef Paths, unsigned Depth) {
    constexpr unsigned Deepest = 16;
    if (Depth == Deepest)
      return failure("the options file '{0}' includes itself", Paths);
    for (const StringRef Path : split(Paths, ',')) {
      const std::string File =
          Directory.empty() ? Path.str() : resolveIn(Directory, Path);
      auto Text = readFile(File);
      if (!Text)
        return Text.takeError();
      Flags.OptionsFiles.push_back(File);
      const StringRef Contents = withoutByteOrderMark(*Text);
      const auto Words = isClang() ? std::optional(splitWords(Contents))
                                   : splitNvccOptionsFile(Contents);
      if (!Words)
        return failure("the options file '{0}' has a stray quote or backslash",
                       Path);
      if (Error Failed = add(*Words, Depth + 1))
        return Failed;
    }
    return Error::success();
  }

  void addPreInclude(StringRef Path) {
    // One that is not there is looked for on the search path.
    const std::string Here = resolveIn(Directory, Path);
    Flags.PreIncludes.push_back(
        !Directory.empty() && sys::fs::exists(Here) ? Here : Path.str());
  }

  void apply(Role Does, StringRef Name, StringRef Value) {
    switch (Does) {
    case Role::Keep:
      append_values(Flags.Common, Name.str(), Value.str());
      break;
    case Role::ForHost:
      if (std::string Rest = withoutDependencyFile(Value); !Rest.empty())
        append_values(Flags.Common, Name.str(), std::move(Rest));
      break;
    case Role::Architecture:
      append_values(Flags.Architecture, Name.str(), Value.str());
      if (Value.contains("lto_"))
        Flags.Relocatable = Flags.LinkTimeOptimised = true;
      break;
    case Role::PreInclude:
      for (const StringRef Path : split(Value, ','))
        addPreInclude(Path);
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
    case Role::Language:
      Flags.Language = Value;
      break;
    case Role::Output:
      Flags.Output = Value;
      break;
    case Role::Ptx:
      Flags.Makes = CompileFlags::Product::Ptx;
      break;
    case Role::OptixIr:
      Flags.Makes = CompileFlags::Product::OptixIr;
      break;
    case Role::Directories:
      for (std::string &Path : splitList(Value))
        append_values(Flags.Common, Name.str(), std::move(Path));
      break;
    case Role::ForClangd:
      // The extractor also takes out the flag that lets the host's flags pass.
      if (!std::exchange(Flags.WereRewrittenForClangd, true))
        Flags.Common.emplace_back("-forward-unknown-to-host-compiler");
      break;
    case Role::OptionsFile:
    case Role::Drop:
      break;
    }
  }

  Error add(ArrayRef<std::string> Words, unsigned Depth) {
    const bool IsClang = isClang();
    while (!Words.empty()) {
      const StringRef Word = Words.consume_front();
      auto [Name, Value] = Word.split('=');
      if (IsClang && Word.starts_with("@")) {
        if (Error Failed = addOptionsFiles(Word.drop_front(), Depth))
          return Failed;
        continue;
      }
      if (IsClang && (Word.starts_with("-xc") || Word.starts_with("-MF"))) {
        Name = Word.take_front(Word[1] == 'x' ? 2 : 3);
        Value = Word.drop_front(Name.size());
      }
      if (!IsClang && Word.starts_with("-I") && Name != "-I") {
        Name = Word.take_front(2);
        Value = Word.drop_front(2);
      }
      const auto *Known = find_if(Options, [&](const OptionGroup &Each) {
        return is_contained(split(Each.Names, ' '), Name);
      });
      if (Known == Options.end()) {
        Flags.Common.push_back(Word.str());
        continue;
      }
      if (Known->TakesValue && Name == Word) {
        if (Words.empty())
          return failure("the {0} flag '{1}' needs a value",
                         IsClang ? "Clang" : "nvcc", Word);
        Value = Words.consume_front();
      }
      if (Known->Does != Role::OptionsFile)
        apply(Known->Does, Name, Value);
      else if (Error Failed = addOptionsFiles(Value, Depth))
        return Failed;
    }
    return Error::success();
  }

  Error addVariable(const char *Name) {
    const char *Value = Environment.contains(Name) ? Environment[Name].c_str()
                                                   : std::getenv(Name);
    const auto Words = splitNvccVariable(Value ? Value : "");
    if (!Words)
      return failure("${0} has a stray quote", Name);
    const size_t Earlier = Flags.Architecture.size();
    if (Error Failed = add(*Words, 0))
      return failure("${0}: {1}", Name, toString(std::move(Failed)));
    if (Flags.Architecture.size() > Earlier)
      Flags.ArchitectureSource =
          (Earlier ? "the compile command and " : "") + std::string(Name);
    return Error::success();
  }

  Expected<CompileFlags> read(ArrayRef<std::string> Arguments) {
    if (Error Failed = add(Arguments, 0))
      return Failed;
    return std::move(Flags);
  }
};

/// Calls \p Use with the index of each word that holds a search directory, the
/// offset of that in the word, and whether it is a system directory.
void forEachIncludePath(ArrayRef<std::string> Words,
                        function_ref<void(size_t, size_t, bool)> Use) {
  for (size_t Index = 0; Index < Words.size(); ++Index)
    for (const StringRef Flag : {"-I", "-iquote", "--include-path", "-isystem",
                                 "-idirafter", "--system-include"}) {
      StringRef Rest = Words[Index];
      if (!Rest.consume_front(Flag))
        continue;
      const bool IsSystem = Flag.contains("system") || Flag == "-idirafter";
      Rest.consume_front("=");
      if (!Rest.empty())
        Use(Index, Words[Index].size() - Rest.size(), IsSystem);
      else if (Index + 1 < Words.size())
        Use(++Index, 0, IsSystem);
      break;
    }
}

} // namespace

std::vector<IncludeDirectory>
CompileFlags::includeDirectories(StringRef Directory) const {
  std::vector<IncludeDirectory> Found;
  forEachIncludePath(Common, [&](size_t Index, size_t Offset, bool IsSystem) {
    Found.push_back(
        {resolveIn(Directory, Common[Index].substr(Offset)), IsSystem});
  });
  return Found;
}

void CompileFlags::resolveIncludePaths(StringRef Directory) {
  forEachIncludePath(Common, [&](size_t Index, size_t Offset, bool) {
    std::string &Word = Common[Index];
    Word = Word.substr(0, Offset) + resolveIn(Directory, Word.substr(Offset));
  });
}

void CompileFlags::dropInputs(StringRef Source, StringRef Directory) {
  const std::string Real = realPath(Source);
  std::vector<std::string> Kept;
  for (const std::string &Word : Common) {
    auto IsValue = [&] {
      return !Kept.empty() &&
             Regex("^(-X[^=]*|--[a-z]+-options|-[DIL]|-isystem)$")
                 .match(Kept.back());
    };
    const bool IsInput =
        !Word.starts_with("-") && !IsValue() &&
        (is_contained({".cu", ".c", ".cc", ".cpp", ".cxx", ".o", ".a", ".so"},
                      sys::path::extension(Word)) ||
         (!Real.empty() && realPath(resolveIn(Directory, Word)) == Real));
    if (!IsInput)
      Kept.push_back(Word);
  }
  Common = std::move(Kept);
}

void CompileFlags::append(const CompileFlags &Later) {
  append_range(Common, Later.Common);
  append_range(PreIncludes, Later.PreIncludes);
  append_range(OptionsFiles, Later.OptionsFiles);
  if (!Later.Architecture.empty()) {
    Architecture = Later.Architecture;
    ArchitectureSource = Later.ArchitectureSource;
  }
  Relocatable |= Later.Relocatable;
  LinkTimeOptimised |= Later.LinkTimeOptimised;
}

CompileFlags CompileFlags::hostCompilerOnly() const {
  CompileFlags Kept;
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

Expected<CompileFlags> parseNvccFlags(ArrayRef<std::string> Arguments,
                                      StringRef Directory) {
  return FlagReader{NvccOptions, Directory}.read(Arguments);
}

Expected<CompileFlags> parseNvccCommand(ArrayRef<std::string> Arguments,
                                        StringRef Directory,
                                        const Variables &Environment) {
  FlagReader Reader = {NvccOptions, Directory, Environment};
  if (Error Failed = Reader.addVariable(PrependVariable))
    return Failed;
  const size_t Prepended = Reader.Flags.Architecture.size();
  if (Error Failed = Reader.add(Arguments, 0))
    return Failed;
  if (Prepended && Reader.Flags.Architecture.size() > Prepended)
    Reader.Flags.ArchitectureSource += " and the compile command";
  if (Error Failed = Reader.addVariable(AppendVariable))
    return Failed;
  return std::move(Reader.Flags);
}

Variables compilerEnvironment(Variables Own) {
  Own[PrependVariable] = Own[AppendVariable] = "";
  return Own;
}

Expected<CompileFlags> parseClangFlags(ArrayRef<std::string> Arguments,
                                       StringRef Directory) {
  return FlagReader{ClangOptions, Directory}.read(Arguments);
}

} // namespace regtrim
