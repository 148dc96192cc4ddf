#include "regtrim/Toolchain/Unit.h"

#include "regtrim/Support/Cache.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

std::vector<std::string> parseDependencies(StringRef Rule) {
  // One file to a line, with only its spaces escaped.
  std::vector<std::string> Files;
  for (StringRef Line : split(Rule.split(" : ").second, '\n')) {
    Line.consume_back(" \\");
    if (!Line.trim().empty())
      Files.push_back(join(split(Line.trim(), "\\ "), " "));
  }
  return Files;
}

/// Reads the device pass's preprocessor command.
static void readPreprocessorStep(ArrayRef<std::string> Words,
                                 ArrayRef<std::string> ToolkitDirs, Unit &Out) {
  while (!Words.empty()) {
    const StringRef Word = Words.consume_front();
    if (Word.starts_with("-std=")) {
      Out.LanguageFlags.push_back(Word.str());
      continue;
    }
    for (const StringRef Flag : {"-D", "-U", "-include", "-I"}) {
      StringRef Value = Word;
      if (!Value.consume_front(Flag) || (Value.empty() && Words.empty()))
        continue;
      if (Value.empty())
        Value = Words.consume_front();
      if (Flag == "-include")
        Out.PreIncludes.push_back(Value.str());
      else if (Flag != "-I")
        append_values(Out.LanguageFlags, Flag.str(), Value.str());
      else if (!is_contained(ToolkitDirs, Word))
        Out.UserIncludeDirs.push_back(Value.str());
    }
  }
}

static void readDryRun(StringRef Log, Unit &Out) {
  const std::vector<std::string> ToolkitDirs =
      splitWords(dryRunVariable(Log, "INCLUDES"));
  Out.ToolDirectory = dryRunVariable(Log, "_HERE_");
  for (const std::vector<std::string> &Step : dryRunSteps(Log)) {
    if (is_contained(Step, "-E"))
      readPreprocessorStep(Step, ToolkitDirs, Out);
    Out.Debug |= is_contained(Step, "-D__CUDACC_DEBUG__");
    Out.Contracts |= is_contained(Step, "-fmad=1");
    Out.FastMath |=
        is_contained(Step, "-ftz=1") || is_contained(Step, "-prec_div=0");
  }
}

/// Reads the search path that the host preprocessor prints under -v.
static void readSearchPath(StringRef Log, Unit &Out) {
  const auto UserDirs = to_vector(map_range(Out.UserIncludeDirs, realPath));
  const StringRef List = Log.split("#include <...> search starts here:\n")
                             .second.split("\nEnd of search list.")
                             .first;
  for (const StringRef Line : split(List, '\n'))
    if (std::string Dir = realPath(Line.trim());
        !Dir.empty() && !is_contained(UserDirs, Dir))
      Out.SystemIncludeDirs.push_back(std::move(Dir));
}

Unit Unit::withFlags(ArrayRef<std::string> Flags) const {
  Unit Changed = *this;
  append_range(Changed.ExtraFlags, Flags);
  Changed.Fingerprint = Digest().add(Fingerprint).add(join(Flags, "\n")).hex();
  return Changed;
}

Expected<Unit> scanUnit(const Nvcc &Compiler, StringRef File,
                        const Architecture &Arch,
                        ArrayRef<std::string> ExtraFlags) {
  // nvcc puts the name between double quotes and hands that to a shell.
  if (absolutePath(File).find_first_of("$`\"") != std::string::npos)
    return failure(
        "nvcc cannot compile '{0}', whose path holds $, ` or \": rename it",
        absolutePath(File));
  Unit Result;
  Result.File = File;
  Result.Arch = Arch;
  Result.ExtraFlags = ExtraFlags;
  std::vector<std::string> Command = Compiler.command(Arch);
  append_range(Command, ExtraFlags);
  Command.push_back(File.starts_with("-") ? absolutePath(File) : File.str());
  auto RunWith = [&](ArrayRef<std::string> More) {
    return runProcess(to_vector(concat<const std::string>(Command, More)));
  };

  auto Rule = RunWith({"-M", "-Xcompiler", "-v"});
  if (Rule && !Rule->Succeeded) {
    // Again without -v, which buries the diagnostics.
    Rule = RunWith({"-M"});
    if (Rule)
      return failure("'{0}' does not compile for {1}:\n{2}", File, Arch.Real,
                     StringRef(Rule->Messages).trim());
  }
  if (!Rule)
    return Rule.takeError();
  auto DryRun = RunWith({"--dryrun", "-cubin"});
  if (!DryRun)
    return DryRun.takeError();
  readDryRun(DryRun->Messages, Result);
  readSearchPath(Rule->Messages, Result);

  Digest Inputs;
  Inputs.add(Compiler.Version).add(join(Command, "\n"));
  // These reach nvcc through the environment.
  for (const char *Name :
       {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "PTXAS_FLAGS"})
    if (const char *Value = std::getenv(Name))
      Inputs.add(Name).add(Value);
  for (const std::string &Path : parseDependencies(Rule->Output)) {
    auto Text = readFile(Path);
    if (!Text)
      continue; // A name from a #line directive.
    const std::string Real = realPath(Path);
    Inputs.add(Real).add(*Text);
    Result.Dependencies.push_back(absolutePath(Path));
    const StringRef Spelled = Result.Dependencies.back();
    const std::string Place = realPath(Spelled.rsplit('/').first) + "/";
    if (none_of(Result.SystemIncludeDirs, [&](const std::string &Dir) {
          return StringRef(Place).starts_with(Dir + "/");
        }))
      Result.UserFiles.insert(Real);
  }
  Result.UserFiles.insert(realPath(File));
  Result.Fingerprint = Inputs.hex();
  return Result;
}

} // namespace regtrim
