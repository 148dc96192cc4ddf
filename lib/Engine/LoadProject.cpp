#include "Project.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Parallel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace regtrim {

static Expected<std::vector<std::string>>
expandPaths(ArrayRef<std::string> Paths) {
  std::vector<std::string> Files;
  std::set<std::string> Seen;
  for (const std::string &Path : Paths) {
    std::set<std::string> Found;
    std::error_code Code;
    if (sys::fs::is_directory(Path)) {
      for (sys::fs::recursive_directory_iterator Entry(Path, Code, false), End;
           Entry != End && !Code; Entry.increment(Code))
        if (StringRef(Entry->path()).ends_with(".cu"))
          Found.insert(Entry->path());
    } else {
      Code = sys::fs::access(Path, sys::fs::AccessMode::Exist);
      Found.insert(Path);
    }
    if (Code)
      return failure("cannot read '{0}': {1}", Path, Code.message());
    if (Found.empty())
      return failure("there is no .cu file in '{0}'", Path);
    for (const std::string &File : Found)
      if (Seen.insert(realPath(File)).second)
        Files.push_back(File);
  }
  return Files;
}

Project::Project(const Options &Common, Nvcc Found, ArchitectureChoice Chosen)
    : Common(Common), Compiler(std::move(Found)),
      Clang(Common.ResourceDirectory, Compiler.versionNumber()),
      Architectures(std::move(Chosen)), Results(Common.CacheDirectory) {}

Expected<std::unique_ptr<Project>>
Project::load(ArrayRef<std::string> Paths, const Options &Common,
              ArrayRef<std::string> ExtraFlags) {
  const bool Replays = !Common.Replay.Directory.empty();
  // Before the wait for the compiler.
  if (Replays)
    if (Error Failed = catching([&]() -> Expected<Manifest> {
                         return readManifest(Common.Replay.Directory);
                       }).takeError())
      return Failed;
  auto Files = expandPaths(Paths);
  if (!Files)
    return Files.takeError();
  auto Flags = parseNvccFlags(Common.NvccArguments);
  if (!Flags)
    return Flags.takeError();
  auto Compiler = Nvcc::find(Common.NvccPath, std::move(*Flags));
  if (!Compiler)
    return Compiler.takeError();
  auto Architectures = chooseArchitectures(*Compiler, Common.Architectures);
  if (!Architectures)
    return Architectures.takeError();
  if (!sys::fs::is_directory(Common.ResourceDirectory + "/include"))
    return failure("the installation lacks Clang's headers in '{0}'",
                   Common.ResourceDirectory);

  std::unique_ptr<Project> Loaded(
      new Project(Common, std::move(*Compiler), std::move(*Architectures)));
  if (Replays) {
    auto Shelf = ScratchDirectory::create();
    if (!Shelf)
      return Shelf.takeError();
    Loaded->Shelf.emplace(std::move(*Shelf));
  }
  Loaded->scan(*Files, ExtraFlags);
  if (Error Failed = Loaded->index())
    return Failed;
  return Loaded;
}

void Project::scan(ArrayRef<std::string> Files,
                   ArrayRef<std::string> ExtraFlags) {
  const size_t PerFile = Architectures.List.size();
  std::vector<Unit> Scanned(Files.size() * PerFile);
  std::vector<Compilation> Built(Scanned.size());
  std::vector<std::string> Problems(Scanned.size());
  forEachInParallel(Common.Jobs, Scanned.size(), [&](size_t Number) {
    const std::string &File = Files[Number / PerFile];
    const Architecture &Arch = Architectures.List[Number % PerFile];
    announce("compiling " + File + " for " + Arch.Real);
    Error Failed =
        scanUnit(Compiler, File, Arch, ExtraFlags).moveInto(Scanned[Number]);
    if (!Failed)
      Failed =
          compileDeviceCode(Compiler, Scanned[Number], {}, Results, {shelf()})
              .moveInto(Built[Number]);
    if (!Failed && !Built[Number].Succeeded)
      Failed = failure("'{0}' does not compile for {1}:\n{2}", File, Arch.Real,
                       Built[Number].Diagnostics);
    Problems[Number] = toString(std::move(Failed));
  });

  // One message for a file, however many architectures it fails for.
  std::set<size_t> Reported;
  for (const auto [Number, Problem] : enumerate(Problems))
    if (Problem.empty()) {
      Units.push_back(std::move(Scanned[Number]));
      Untouched.push_back(std::move(Built[Number]));
    } else if (Reported.insert(Number / PerFile).second) {
      Errors.push_back(Problem);
    }
}

Error Project::index() {
  for (const Unit &Each : Units)
    for (const std::string &File : Each.UserFiles)
      if (Error Failed = readFile(File).moveInto(Texts[File]))
        return Failed;

  std::vector<UnitSummary> Summaries(Units.size());
  std::vector<std::string> Problems(Units.size());
  forEachInParallel(Common.Jobs, Units.size(), [&](size_t Number) {
    announce("parsing " + Units[Number].File);
    Problems[Number] = toString(Clang.parse(
        Units[Number], Side::Device, Texts, [&](const ParsedUnit &Parsed) {
          Summaries[Number] = summariseUnit(Parsed, Compiler.Flags.Relocatable);
        }));
  });
  copy_if(Problems, std::back_inserter(ParseWarnings),
          [](const std::string &Problem) { return !Problem.empty(); });
  Index = buildIndex(Summaries, Common.BlockSize);
  if (Error Failed = listInstances(Summaries))
    return Failed;
  gatherBaseline();
  return Error::success();
}

void Project::gatherBaseline() {
  Baseline =
      gather(to_vector_of<const Compilation *>(make_pointer_range(Untouched)));
}

Error Project::listInstances(ArrayRef<UnitSummary> Summaries) {
  std::vector<GlobPattern> Patterns;
  for (const std::string &Text : Common.KernelPatterns)
    if (Error Failed =
            GlobPattern::create(Text).moveInto(Patterns.emplace_back()))
      return failure("--kernel '{0}': {1}", Text, toString(std::move(Failed)));

  for (const auto [Number, Built] : enumerate(Untouched))
    for (const std::string &Symbol : make_first_range(Built.Kernels)) {
      Detail &Facts =
          Details.emplace_back(Detail{Number, Symbol, demangleKernel(Symbol)});
      Instance &Added = Instances.emplace_back();
      const KernelName &Name = Facts.Name;
      Added.Selected =
          Patterns.empty() || any_of(Patterns, [&](const GlobPattern &Each) {
            return Each.match(Name.Bare) || Each.match(Name.Qualified) ||
                   Each.match(Name.Instance) || Each.match(Symbol);
          });
      if (const UnitSummary::Instance *Found = Summaries[Number].find(Name)) {
        const KernelInfo &Kernel = Index.Kernels.at(Found->Kernel);
        Added.Kernel = Found->Kernel;
        // A match by a part of the name may be another instantiation.
        Facts.Block = Found->Name.Instance == Name.Instance
                          ? Kernel.BlockOfInstance.at(Found->Name.Signature)
                          : Kernel.Block;
        Facts.DynamicShared = Kernel.DynamicShared.value_or(0);
        Added.BlockKnown = Kernel.Block.known();
        // Another instantiation's types would mislead a comparison.
        if (Shelf && Found->Name.Instance == Name.Instance)
          Facts.Roots = {Found->Parameters, Summaries[Number].DeviceVariables};
      } else if (Common.BlockSize) {
        Facts.Block = {BlockSize::Source::Option, *Common.BlockSize,
                       "from --block-size"};
      } else {
        Facts.Block.Basis = "Clang did not find its definition";
      }
    }
  return Error::success();
}

Error Project::check(bool Strict) const {
  if (!Errors.empty() && (Strict || Instances.empty()))
    return failure("{0}", join(Errors, "\n"));
  if (Instances.empty())
    return failure(
        "no kernels in '{0}'{1}; a kernel template is compiled only "
        "where it is instantiated",
        Units.front().File,
        Units.back().File == Units.front().File ? "" : " or the other files");
  if (none_of(Instances, std::mem_fn(&Instance::Selected)))
    return failure("no kernel matches --kernel '{0}'",
                   join(Common.KernelPatterns, "', '"));
  return Error::success();
}

} // namespace regtrim
