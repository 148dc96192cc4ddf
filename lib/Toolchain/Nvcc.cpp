// Reads nvcc's version, and the architectures in its `--dryrun` output.
#include "regtrim/Toolchain/Nvcc.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/Database.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace regtrim {

static Expected<std::string> locateNvcc(StringRef Chosen) {
  if (!Chosen.empty()) {
    auto Found = sys::findProgramByName(Chosen);
    if (Found && sys::fs::can_execute(*Found))
      return *Found;
    return failure("cannot find nvcc at '{0}'", Chosen);
  }
  if (auto OnPath = sys::findProgramByName("nvcc"))
    return *OnPath;
  for (const char *Variable : {"CUDA_HOME", "CUDA_PATH"})
    if (auto Root = sys::Process::GetEnv(Variable))
      if (sys::fs::can_execute(*Root + "/bin/nvcc"))
        return *Root + "/bin/nvcc";
  return failure("cannot find nvcc: put the CUDA toolkit's bin directory on "
                 "PATH, or pass --nvcc");
}

std::string toolkitVersionIn(StringRef Banner) {
  SmallVector<StringRef> Match;
  return Regex(", V([0-9]+\\.[0-9.]+)").match(Banner, &Match) ? Match[1].str()
                                                              : "";
}

Expected<CudaCompiler> findNvcc(StringRef Chosen, ToolAnswers &Tools) {
  auto Path = locateNvcc(Chosen);
  if (!Path)
    return Path.takeError();
  // It may be run in other directories.
  *Path = absolutePath(*Path);
  auto Banner = Tools.ask({*Path, "--version"});
  if (!Banner)
    return Banner.takeError();
  const std::string Version = toolkitVersionIn(Banner->Output);
  if (Version.empty())
    return failure("'{0}' does not answer --version as nvcc does", *Path);
  return CudaCompiler{*Path, "nvcc " + Version, Version};
}

std::vector<std::vector<std::string>> dryRunSteps(StringRef Log) {
  std::vector<std::vector<std::string>> Steps;
  for (StringRef Line : split(Log, '\n'))
    if (Line.consume_front("#$ ") && !Line.split(' ').first.contains('='))
      Steps.push_back(splitCommand(Line));
  return Steps;
}

StringRef dryRunVariable(StringRef Log, StringRef Name) {
  return Log.split(("#$ " + Name + "=").str()).second.split('\n').first;
}

/// Lets nvcc interpret \p Flags, and reads what it would hand to ptxas.
static Expected<std::vector<Architecture>> askNvcc(const CudaCompiler &Compiler,
                                                   ArrayRef<std::string> Flags,
                                                   ToolAnswers &Tools) {
  std::vector<std::string> Command = {Compiler.Path, "--dryrun", "-c",
                                      "probe.cu"};
  append_range(Command, Compiler.Flags.hostCompilerOnly().Common);
  // Link-time code has no ptxas step: ask for the machine code of its level.
  for (const std::string &Flag : Flags)
    Command.push_back(Regex("lto_").sub("sm_", Flag));
  const bool IsNative =
      is_contained(Flags, "native") || is_contained(Flags, "-arch=native");
  auto Run = Tools.ask(Command, Compiler.Directory,
                       IsNative ? ToolAnswers::Lasts::ThisRun
                                : ToolAnswers::Lasts::AcrossRuns);
  if (!Run)
    return Run.takeError();
  const StringRef Log = Run->Messages;
  if (!Run->Succeeded)
    return failure(
        "nvcc rejects its flags:\n{0}",
        Log.substr(std::min(Log.rfind("nvcc fatal"), Log.size())).trim());
  if (Log.contains("Cannot find valid GPU"))
    return failure("-arch=native needs a GPU, and this machine has none: name "
                   "the architecture with --arch");

  std::vector<Architecture> Found;
  std::vector<std::string> Virtuals;
  auto Add = [&](StringRef Level, const std::string &Virtual) {
    // PTX that is only embedded is assembled for its own level.
    const std::string Real = ("sm_" + Level.split('_').second).str();
    if (none_of(Found, [&](const auto &Seen) { return Seen.Real == Real; }))
      Found.push_back({Real, Virtual});
  };
  for (const std::vector<std::string> &Step : dryRunSteps(Log))
    for (size_t Index = 1; Index < Step.size(); ++Index) {
      StringRef Word = Step[Index];
      if (Step[Index - 1] == "-arch")
        Virtuals.push_back(Word.str());
      if (Step.front() == "ptxas" && Word.consume_front("-arch=") &&
          !Virtuals.empty())
        Add(Word, Virtuals.back());
    }
  // Under -arch=compute_NN alone, ptxas is not run at all.
  for (const std::string &Virtual : Virtuals)
    if (!is_contained(map_range(Found, std::mem_fn(&Architecture::Virtual)),
                      Virtual))
      Add(Virtual, Virtual);
  if (Found.empty())
    return failure("the nvcc flags ask for no device code: pass --arch");
  sort(Found, [](const Architecture &A, const Architecture &B) {
    return std::pair(A.level(), A.Real) < std::pair(B.level(), B.Real);
  });
  return Found;
}

static Expected<std::vector<Architecture>>
checkRequested(const CudaCompiler &Compiler, ArrayRef<std::string> Requested,
               ToolAnswers &Tools) {
  auto Listing = Tools.ask({Compiler.Path, "--list-gpu-code"});
  if (!Listing)
    return Listing.takeError();
  const std::vector<std::string> Known = splitWords(Listing->Output);
  std::vector<Architecture> List;
  for (const StringRef Name : Requested) {
    const Architecture Arch = Architecture::named(Name);
    // The listing omits the specific (a) and family (f) forms.
    const bool Exists =
        is_contained(Known, Name) ||
        (is_contained(Known, Name.drop_back(Name.empty() ? 0 : 1)) &&
         expectedToOptional(askNvcc(Compiler, {"-arch=" + Arch.Real}, Tools)));
    if (!Exists)
      return failure("unknown architecture '{0}': nvcc {1} knows {2}", Name,
                     Compiler.Version, join(Known, ", "));
    if (!is_contained(List, Arch))
      List.push_back(Arch);
  }
  return List;
}

Expected<ArchitectureChoice>
architecturesOfNvcc(const CudaCompiler &Compiler,
                    ArrayRef<std::string> Requested, ToolAnswers &Tools) {
  auto From = [](Expected<std::vector<Architecture>> List,
                 StringRef Source) -> Expected<ArchitectureChoice> {
    if (!List)
      return List.takeError();
    return ArchitectureChoice{std::move(*List), Source.str()};
  };
  if (!Requested.empty())
    return From(checkRequested(Compiler, Requested, Tools), "--arch");
  if (!Compiler.Flags.Architecture.empty())
    return From(askNvcc(Compiler, Compiler.Flags.Architecture, Tools),
                Compiler.Flags.ArchitectureSource);
  if (auto Local =
          expectedToOptional(askNvcc(Compiler, {"-arch=native"}, Tools)))
    return From(std::move(*Local), "the local GPU");
  return From(askNvcc(Compiler, {}, Tools), "nvcc's default");
}

/// nvcc drops even a quote that one backslash has kept in the word. Only one
/// that is still escaped reaches the option. NVIDIA does not document how nvcc
/// splits words: this is what `nvcc --dryrun` shows of CUDA 13.0.
static std::string withoutBareQuotes(StringRef Word) {
  std::string Kept;
  for (size_t At = 0; At < Word.size(); ++At)
    if (Word[At] == '\\')
      Kept += Word.substr(At++, 2);
    else if (Word[At] != '"')
      Kept += Word[At];
  return Kept;
}

std::optional<std::vector<std::string>> splitNvccOptionsFile(StringRef Text) {
  std::vector<std::string> Words;
  bool InWord = false, InQuotes = false;
  for (size_t At = 0; At < Text.size(); ++At) {
    if (!InQuotes && isSpace(Text[At])) {
      InWord = false;
      continue;
    }
    if (!std::exchange(InWord, true))
      Words.emplace_back();
    if (Text[At] == '"') {
      InQuotes = !InQuotes;
      continue;
    }
    At += Text[At] == '\\';
    if (At == Text.size())
      return std::nullopt;
    Words.back() += Text[At];
  }
  if (InQuotes)
    return std::nullopt;
  for (std::string &Word : Words)
    Word = withoutBareQuotes(Word);
  return Words;
}

std::optional<std::vector<std::string>> splitNvccVariable(StringRef Text) {
  std::vector<std::string> Words(1);
  bool InQuotes = false;
  for (const char Next : Text) {
    InQuotes ^= Next == '"';
    if (!InQuotes && (Next == ' ' || Next == '\t'))
      Words.emplace_back();
    else
      Words.back() += Next;
  }
  erase(Words, "");
  return InQuotes ? std::nullopt : std::optional(std::move(Words));
}

} // namespace regtrim
