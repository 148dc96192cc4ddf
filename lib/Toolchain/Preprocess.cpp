// Reads the answers from the compiler's `-M`, `-v` and dry-run output.
#include "Preprocess.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/Nvcc.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {
namespace {

/// Builds often name the toolkit, a copy of its libraries, or a framework that
/// is built with the project, with a plain -I.
bool holdsLibrary(const std::string &Dir) {
  return any_of(ArrayRef<const char *>{"/crt/host_config.h",
                                       "/thrust/version.h", "/cub/version.cuh",
                                       "/cuda/std/version", "/Kokkos_Core.hpp",
                                       "/Kokkos_DualView.hpp",
                                       "/Kokkos_Random.hpp", "/RAJA/RAJA.hpp",
                                       "/camp/camp.hpp", "/AMReX_Gpu.H"},
                [&](const char *Mark) { return sys::fs::exists(Dir + Mark); });
}

/// Whether a flag that nvcc hands to one of its tools lets math be approximate.
/// By then nvcc has resolved its own spellings, and which of them came last.
bool isApproximateForNvcc(StringRef Flag) {
  // `-R __CUDA_FTZ=1` sets what libdevice asks for.
  if (!Flag.starts_with("-") && !Flag.starts_with("__CUDA"))
    return false;
  std::string Plain = Flag.ltrim('-').lower();
  std::ranges::replace(Plain, '_', '-');
  const auto [Name, Value] = StringRef(Plain).split('=');
  if (Name.ends_with("ftz") || Name.contains("fast-math") ||
      Name.contains("approx") || Name.contains("unsafe-fp"))
    return Value != "0" && Value != "false";
  // LLVM's own option for division has three levels, of which the last is
  // exact.
  if (Name.ends_with("prec-divf32"))
    return Value != "2";
  return (Name.ends_with("prec-div") || Name.contains("prec-sqrt")) &&
         (Value == "0" || Value == "false");
}

/// The same for what Clang's driver hands to its compiler.
bool isApproximateForClang(StringRef Flag) {
  const auto [Name, Value] = Flag.split('=');
  if (Name.starts_with("-fdenormal-fp-math"))
    return Value != "ieee" && Value != "ieee,ieee";
  if (Name.ltrim('-').starts_with("nvptx-") || Name.ends_with("unsafe-fp-math"))
    return isApproximateForNvcc(Flag);
  return is_contained(
      {"-ffast-math", "-fapprox-func", "-fgpu-approx-transcendentals",
       "-funsafe-math-optimizations", "-freciprocal-math", "-mreassociate",
       "-fno-signed-zeros", "-ffinite-math-only", "-menable-no-infs",
       "-menable-no-nans"},
      Flag);
}

struct PreprocessorQuery {
  const Unit &Source;
  const std::vector<std::string> Command = Source.command();
  Preprocessing Out = {};

  std::string resolve(StringRef Path) const {
    return resolveIn(Source.Compiler.Directory, Path);
  }

  Expected<ProcessResult> runWith(ArrayRef<std::string> More) const {
    return Source.Compiler.run(
        to_vector(concat<const std::string>(Command, More)));
  }

  /// Reads the command that preprocesses the device pass.
  void readPreprocessorStep(ArrayRef<std::string> Words) {
    while (!Words.empty()) {
      const StringRef Word = Words.consume_front();
      if (Word.starts_with("-std="))
        Out.LanguageFlags.push_back(Word.str());
      for (const StringRef Flag : {"-D", "-U", "-include", "-I", "-iquote"}) {
        StringRef Value = Word;
        if (!Value.consume_front(Flag) || Value == "-pch" ||
            (Value.empty() && Words.empty()))
          continue;
        if (Value.empty())
          Value = Words.consume_front();
        if (Flag == "-D" || Flag == "-U")
          append_values(Out.LanguageFlags, Flag.str(), Value.str());
        else if (Flag != "-include")
          Out.UserIncludeDirs.push_back(resolve(Value));
        else if (Value != "__clang_cuda_runtime_wrapper.h")
          Out.PreIncludes.push_back(
              sys::fs::exists(resolve(Value)) ? resolve(Value) : Value.str());
      }
    }
  }

  void readNvccPlan(StringRef Log) {
    Out.ToolDirectory = resolve(dryRunVariable(Log, "_HERE_"));
    for (const std::vector<std::string> &Step : dryRunSteps(Log)) {
      // The preprocessor gets the host's flags, which change no device code.
      if (is_contained(Step, "-E"))
        readPreprocessorStep(Step);
      else
        Out.FastMath |= any_of(Step, isApproximateForNvcc);
      Out.Debug |= is_contained(Step, "-D__CUDACC_DEBUG__");
      Out.Contracts |= is_contained(Step, "-fmad=1");
    }
  }

  void readClangPlan(StringRef Log) {
    for (const std::vector<std::string> &Step : clangSteps(Log))
      if (is_contained(Step, "-cc1")) {
        readPreprocessorStep(Step);
        Out.Contracts = !is_contained(Step, "-ffp-contract=off");
        Out.FastMath = any_of(Step, isApproximateForClang);
      } else if (is_contained(Step, "--gpu-name")) {
        Out.ToolDirectory = resolve(sys::path::parent_path(Step.front()));
        Out.Debug = is_contained(Step, "-g");
      }
  }

  /// Reads the search path that the preprocessor prints under -v.
  void readSearchPath(StringRef Log) {
    std::set<std::string> AlsoSystem;
    StringRef Ignored;
    for (const StringRef Line : split(Log, '\n')) {
      if (Line.contains("duplicates a system directory"))
        AlsoSystem.insert(realPath(resolve(Ignored)));
      Ignored = Line.split('"').second.rsplit('"').first;
    }
    erase_if(Out.UserIncludeDirs, [&](const std::string &Dir) {
      return AlsoSystem.contains(realPath(Dir)) ||
             (holdsLibrary(Dir) &&
              !isWithin(realPath(Source.File), realPath(Dir)));
    });
    const auto UserDirs = to_vector(map_range(Out.UserIncludeDirs, realPath));
    const StringRef List = Log.split("#include <...> search starts here:\n")
                               .second.split("\nEnd of search list.")
                               .first;
    for (const StringRef Line : split(List, '\n'))
      if (std::string Dir = realPath(resolve(Line.trim()));
          !Line.empty() && !Dir.empty() && !is_contained(UserDirs, Dir))
        Out.SystemIncludeDirs.push_back(std::move(Dir));
  }

  /// Lists the files that one pass reads, and returns what \p Verbose prints.
  Expected<std::string> listReads(ArrayRef<std::string> Pass,
                                  ArrayRef<std::string> Verbose) {
    auto Rule = runWith(to_vector(concat<const std::string>(Pass, Verbose)));
    if (Rule && !Rule->Succeeded) {
      // Again without -v, which buries the diagnostics.
      Rule = runWith(Pass);
      if (Rule)
        return failure("'{0}' does not compile for {1}:\n{2}", Source.Name,
                       Source.Arch.Real, StringRef(Rule->Messages).trim());
    }
    if (!Rule)
      return Rule.takeError();
    for (const std::string &Path : parseDependencies(Rule->Output))
      Out.Reads.push_back(resolve(Path));
    return Rule->Messages;
  }

  Error run() {
    const bool IsClang = Source.Compiler.IsClang;
    // nvcc lists the files of both passes at once.
    auto Log = IsClang ? listReads({"-M", "--cuda-device-only"}, {"-v"})
                       : listReads({"-M"}, {"-Xcompiler", "-v"});
    if (!Log)
      return Log.takeError();
    if (IsClang)
      if (Error Failed = listReads({"-M", "--cuda-host-only"}, {}).takeError())
        return Failed;
    auto Plan = IsClang ? runWith({"-###", "--cuda-device-only", "-c"})
                        : runWith({"--dryrun", "-cubin"});
    if (!Plan)
      return Plan.takeError();
    if (!Plan->Succeeded)
      return failure("'{0}' does not compile for {1}:\n{2}", Source.Name,
                     Source.Arch.Real, StringRef(Plan->Messages).trim());
    if (IsClang)
      readClangPlan(Plan->Messages);
    else
      readNvccPlan(Plan->Messages);
    readSearchPath(*Log);
    return Error::success();
  }
};

void removeOverlay(const Overlay &Tree, std::vector<std::string> &Paths) {
  SetVector<StringRef> Outside;
  for (StringRef Path : Paths) {
    Path.consume_front(Tree.inside(""));
    Outside.insert(Path);
  }
  Paths = std::vector<std::string>(Outside.begin(), Outside.end());
}

} // namespace

Expected<Preprocessing> preprocess(const Unit &Source) {
  PreprocessorQuery Query = {Source};
  if (Error Failed = Query.run())
    return Failed;
  return std::move(Query.Out);
}

Expected<Preprocessing> preprocessUnsaved(const Unit &Source,
                                          const Sources &Unsaved) {
  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  Overlay Tree(destinationOf(Scratch->path("tree")), asFileEdits(Unsaved),
               Overlay::Layout::AllFiles);
  Tree.addFile(absolutePath(Source.File));
  // Later compiles redirect only the user's directories, so this must too.
  auto Searched =
      Source.Compiler.Flags.includeDirectories(Source.Compiler.Directory);
  erase_if(Searched, std::mem_fn(&IncludeDirectory::IsSystem));
  while (true) {
    if (Error Failed = Tree.write())
      return Failed;
    auto Found = preprocess(Source.redirectedTo(Tree, Searched));
    if (!Found)
      return failure("{0}", Tree.outside(toString(Found.takeError())));

    // `..` in a linked directory leads back to the files on disk.
    std::string Missed;
    for (const std::string &Path : Found->Reads)
      if (Unsaved.contains(realPath(Path)))
        Missed = Path;
    for (auto *Paths : {&Found->Reads, &Found->PreIncludes,
                        &Found->UserIncludeDirs, &Found->SystemIncludeDirs})
      removeOverlay(Tree, *Paths);
    if (Missed.empty())
      return Found;
    bool Adds = false;
    for (const std::string &Path : Found->Reads)
      Adds |= Tree.addDirectory(sys::path::parent_path(Path).str());
    if (!Adds)
      return failure("save '{0}' to have it measured: it is found by a path "
                     "that regtrim cannot redirect",
                     displayPath(realPath(Missed)));
  }
}

} // namespace regtrim
