// Reads the plan from a compilation database, or from the flags of a project
// that has none.
#include "regtrim/Project/BuildPlan.h"

#include "regtrim/Passes/Passes.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Parallel.h"
#include "regtrim/Toolchain/Database.h"
#include "regtrim/Toolchain/FlagsFile.h"
#include "regtrim/Toolchain/Nvcc.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {
namespace {

Expected<std::vector<std::string>> expandPaths(ArrayRef<std::string> Paths) {
  std::vector<std::string> Files;
  std::set<std::string> Seen;
  for (const std::string &Path : Paths) {
    std::set<std::string> Found;
    std::error_code Code;
    if (!sys::fs::is_directory(Path))
      Found.insert(Path);
    else
      for (sys::fs::recursive_directory_iterator
               Entry(Path, Code, /*follow_symlinks=*/false),
           End;
           Entry != End && !Code; Entry.increment(Code))
        if (StringRef(Entry->path()).ends_with(".cu"))
          Found.insert(Entry->path());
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

/// Says once what is wrong with many entries alike.
void nameProblems(std::vector<BuildEntry> &Entries) {
  std::map<std::string, std::vector<BuildEntry *>> Alike;
  for (BuildEntry &Each : Entries)
    if (!Each.Problem.empty())
      Alike[Each.Problem].push_back(&Each);
  for (const auto &[Problem, Affected] : Alike)
    for (BuildEntry *Each : Affected)
      Each->Problem = formatv(
          "'{0}'{1}: {2}", Affected.front()->Source.Name,
          Affected.size() > 1 ? " and " + utostr(Affected.size() - 1) + " more"
                              : "",
          Problem);
}

struct BuildReader {
  const Request &Asked;
  const Options &Common;
  ToolAnswers &Tools;
  BuildPlan Result = {};

  /// Where a database and settings are looked for.
  ArrayRef<std::string> startingPaths() const {
    return Asked.Versions.empty() ? Asked.Paths : Asked.Versions;
  }

  Error findSettings() {
    const auto Passes = to_vector_of<StringRef>(
        map_range(allPasses(), std::mem_fn(&Pass::Name)));
    std::vector<std::string> Starts = startingPaths();
    if (!Result.Database.empty())
      append_values(Starts, Result.Root, Result.Database);
    for (const std::string &Start : Starts)
      if (Result.Settings.File.empty())
        if (Error Failed = findConfig(Start, Passes).moveInto(Result.Settings))
          return Failed;
    return Error::success();
  }

  Error setArchitectures(BuildEntry &Each, bool HasOwnFlags) const {
    const bool Configured = Common.Architectures.empty() && !HasOwnFlags &&
                            !Result.Settings.Architectures.empty();
    auto Choice = chooseArchitectures(Each.Source.Compiler,
                                      Configured ? Result.Settings.Architectures
                                                 : Common.Architectures,
                                      Tools);
    if (!Choice)
      return Choice.takeError();
    Each.Architectures = std::move(Choice->List);
    Each.ArchSource = Configured ? ConfigFileName.str() : Choice->Source;
    return Error::success();
  }

  /// Adds flags that \p File holds, whose paths start beside it.
  static Error addFlagsOf(StringRef File, ArrayRef<std::string> Words,
                          CompileFlags &Into) {
    const StringRef Folder = sys::path::parent_path(File);
    auto Flags = parseNvccFlags(Words, Folder);
    if (!Flags)
      return failure("{0}: {1}", displayPath(File),
                     toString(Flags.takeError()));
    Flags->resolveIncludePaths(Folder);
    Flags->ArchitectureSource = sys::path::filename(File);
    Into.append(*Flags);
    return Error::success();
  }

  Error addFlagsFile(const std::string &File, CompileFlags &Into) {
    auto Text = readFile(File);
    if (!Text)
      return Text.takeError();
    const TranslatedFlags Flags = translateFlagsFile(*Text);
    Result.FlagsFiles.insert(realPath(File));
    if (!Flags.LeftOut.empty())
      Result.Warnings.insert(
          formatv("'{0}' has flags that regtrim does not give to nvcc: {1}. "
                  "Put nvcc's own under 'flags' in .regtrim.yaml",
                  displayPath(File), join(Flags.LeftOut, " ")));
    return addFlagsOf(File, Flags.ForNvcc, Into);
  }

  Error readCommandLine() {
    auto Files = expandPaths(Asked.Paths);
    if (!Files)
      return Files.takeError();
    auto Given = parseNvccCommand(Common.NvccArguments);
    if (!Given)
      return Given.takeError();
    auto Compiler = findNvcc(Common.NvccPath, Tools);
    if (!Compiler)
      return Compiler.takeError();
    if (Error Failed = findSettings())
      return Failed;
    for (const std::string &File : *Files) {
      BuildEntry &Each = Result.Entries.emplace_back();
      Each.Source = {.Compiler = *Compiler, .File = File, .Name = File};
      Each.Real = realPath(File);
      CompileFlags &Flags = Each.Source.Compiler.Flags;
      // Both versions have the same flags, wherever one of them is kept.
      std::string FlagsFile;
      for (const std::string &Start :
           Asked.Versions.empty() ? ArrayRef(File) : ArrayRef(Asked.Versions))
        if (FlagsFile.empty())
          FlagsFile = findFlagsFile(Start);
      if (!FlagsFile.empty())
        if (Error Failed = addFlagsFile(FlagsFile, Flags))
          return Failed;
      if (Error Failed =
              addFlagsOf(Result.Settings.File, Result.Settings.Flags, Flags))
        return Failed;
      Flags.append(*Given);
      if (Error Failed = setArchitectures(
              Each, /*HasOwnFlags=*/!Given->Architecture.empty()))
        return Failed;
    }
    return Error::success();
  }

  void addCommands(ArrayRef<CompileCommand> Commands) {
    using Language = CommandMeaning::Language;
    std::vector<std::pair<Language, BuildEntry>> Read(Commands.size());
    forEachInParallel(Common.Jobs, Commands.size(), [&](size_t Number) {
      auto &[Is, Each] = Read[Number];
      CommandMeaning Meaning = {Language::Cuda, {}};
      Each.Problem =
          toString(interpret(Commands[Number], Common.NvccPath, Tools)
                       .moveInto(Meaning));
      Is = Meaning.Is;
      Each.IsOptix = Is == Language::Optix;
      Each.HasUnknownFlags = Meaning.HasUnknownFlags;
      Each.Source.Compiler = std::move(Meaning.Compiler);
      Each.Source.File = Commands[Number].File;
      Each.Real = realPath(Each.Source.File);
      if (Each.Real.empty()) {
        Each.Real = Each.Source.File;
        Each.Problem = "it is in the compilation database, but not on disk";
      }
      Each.Source.Name = displayPath(Each.Real);
    });
    // Bear appends a command again each time that it is run.
    std::set<std::string> Seen;
    for (const auto [Command, Pair] : zip(Commands, Read))
      if (Pair.first != Language::Other &&
          Seen.insert(Digest()
                          .add(Command.Directory)
                          .add(Command.File)
                          .add(join(Command.Arguments, "\n"))
                          .hex())
              .second)
        (Pair.first == Language::Cuda ? Result.Entries : Result.HostEntries)
            .push_back(std::move(Pair.second));
  }

  void findRoot() {
    const std::string Folder =
        sys::path::parent_path(realPath(Result.Database)).str();
    const bool IsBuilds = sys::fs::exists(Folder + "/CMakeCache.txt") ||
                          sys::fs::exists(Folder + "/meson-info");
    std::optional<StringRef> Root;
    for (const BuildEntry &Each :
         concat<const BuildEntry>(Result.Entries, Result.HostEntries))
      if (!IsBuilds || !isWithin(Each.Real, Folder))
        Root = commonAncestor(Root.value_or(sys::path::parent_path(Each.Real)),
                              Each.Real);
    // Otherwise the build is among the sources.
    if (Root && IsBuilds && !sys::fs::exists(Folder + "/CMakeLists.txt"))
      Result.BuildDirectory = Folder;
    Result.Root = Root.value_or(Folder);
    Result.WorkTree = workTreeAround(Result.Root);
  }

  Error completeEntries() {
    findRoot();
    if (Error Failed = findSettings())
      return Failed;
    for (BuildEntry &Each : Result.Entries) {
      if (!Each.Problem.empty())
        continue;
      CudaCompiler &Compiler = Each.Source.Compiler;
      auto More = Compiler.IsClang ? parseClangFlags(Common.NvccArguments, ".")
                                   : parseNvccFlags(Common.NvccArguments, ".");
      if (!More)
        return More.takeError();
      More->resolveIncludePaths("");
      if (!Compiler.IsClang)
        if (Error Failed = addFlagsOf(Result.Settings.File,
                                      Result.Settings.Flags, Compiler.Flags))
          return Failed;
      Compiler.Flags.append(*More);
      Each.Problem = toString(
          setArchitectures(Each, /*HasOwnFlags=*/!More->Architecture.empty()));
    }
    nameProblems(Result.Entries);
    return Error::success();
  }

  Error readDatabaseIfAny() {
    if (!Common.Database.empty()) {
      if (Error Failed = databaseAt(Common.Database).moveInto(Result.Database))
        return Failed;
    } else if (Common.FindsDatabase) {
      if (startingPaths().empty())
        Result.Database = findDatabase(".");
      for (const std::string &Path : startingPaths())
        if (Result.Database.empty())
          Result.Database = findDatabase(Path);
    }
    if (Result.Database.empty())
      return Error::success();
    auto Commands = readDatabase(Result.Database);
    if (!Commands)
      return Commands.takeError();
    addCommands(*Commands);
    if (!Result.Entries.empty())
      return completeEntries();
    if (!Common.Database.empty() || Asked.Paths.empty())
      return failure("'{0}' has no command that compiles CUDA",
                     displayPath(Result.Database));
    Result.HostEntries.clear();
    Result.Database.clear();
    return Error::success();
  }

  /// A version that is kept elsewhere takes the place of the other, and still
  /// finds the headers beside that.
  void placeVersion() {
    const std::string &Own = Asked.Paths.front();
    const bool IsNew = Own == Asked.Versions.back();
    const std::string &Other = Asked.Versions[IsNew ? 0 : 1];
    auto EntriesOf = [&](const std::string &File) {
      return make_filter_range(Result.Entries,
                               [Real = realPath(File)](const BuildEntry &Each) {
                                 return Each.Real == Real;
                               });
    };
    const bool Replaces = EntriesOf(Own).empty();
    if (Replaces)
      for (BuildEntry &Each : EntriesOf(Other)) {
        Each = Each.copyFor(Own);
        Each.HasCopiedCommand = false;
      }
    if (IsNew || Replaces)
      for (BuildEntry &Each : EntriesOf(Own))
        Each.Source.ExtraFlags = {
            "-I" + sys::path::parent_path(absolutePath(Other)).str()};
  }

  Error read() {
    for (const std::string &Path : Asked.Paths) {
      if (const auto Code = sys::fs::access(Path, sys::fs::AccessMode::Exist))
        return failure("cannot read '{0}': {1}", Path, Code.message());
      Result.NamedPaths.push_back(realPath(Path));
    }
    if (Error Failed = readDatabaseIfAny())
      return Failed;
    if (Result.Database.empty() && Asked.Paths.empty())
      return failure("name some files, or with -p a build directory that has "
                     "a compile_commands.json");
    if (Result.Database.empty())
      if (Error Failed = readCommandLine())
        return Failed;
    if (!Asked.Versions.empty())
      placeVersion();
    return Error::success();
  }
};

} // namespace

std::string BuildEntry::target() const {
  const StringRef Output = Source.Compiler.Flags.Output;
  // CMake's and Meson's directories for the objects of a target.
  const size_t End = std::min(Output.find(".dir/"), Output.find(".p/"));
  return Source.Compiler.Directory + "/" +
         Output.take_front(End == StringRef::npos ? 0 : End).str();
}

std::vector<std::string> BuildEntry::macroValues() const {
  std::vector<std::string> Values;
  for (const StringRef Word : Source.Compiler.Flags.Common)
    if (const StringRef Value = Word.rsplit('=').second;
        !Value.empty() && !Value.contains('/'))
      Values.push_back(Value.str());
  return Values;
}

Expected<BuildPlan> BuildPlan::read(const Request &Asked, const Options &Common,
                                    ToolAnswers &Tools) {
  if (Asked.Plan)
    return *Asked.Plan;
  BuildReader Reader = {Asked, Common, Tools};
  if (Error Failed = Reader.read())
    return Failed;
  return std::move(Reader.Result);
}

BuildEntry BuildEntry::copyFor(const std::string &Path) const {
  BuildEntry Copy = *this;
  Copy.Source.File = absolutePath(Path);
  Copy.Source.Name = Path;
  Copy.Real = realPath(Path);
  Copy.HasCopiedCommand = true;
  return Copy;
}

bool BuildPlan::isNamed(StringRef File) const {
  return NamedPaths.empty() || any_of(NamedPaths, [&](StringRef Place) {
           return isWithin(File, Place);
         });
}

bool BuildPlan::isLibrary(const std::string &File) const {
  return isThirdParty(File) || Settings.excludes(File);
}

std::string BuildPlan::someSource() const {
  if (!NamedPaths.empty())
    return NamedPaths.front();
  // Generated and third-party files may lie outside the work tree.
  const auto Own = find_if(Entries, [&](const BuildEntry &Each) {
    return !isGenerated(Each.Real) && !isThirdParty(Each.Real);
  });
  return Own == Entries.end() ? Root : Own->Real;
}

bool BuildPlan::isGenerated(StringRef File) const {
  return !BuildDirectory.empty() && isWithin(File, BuildDirectory);
}

bool BuildPlan::isThirdParty(StringRef File) const {
  if (Database.empty())
    return false;
  StringRef Home = isGenerated(File) ? StringRef(BuildDirectory)
                                     : commonAncestor(Root, File);
  bool IsOutside =
      !isGenerated(File) && !WorkTree.empty() && !isWithin(File, WorkTree);
  // What the user names is theirs, whatever lies above it.
  for (const StringRef Place : NamedPaths)
    if (isWithin(File, Place) && Place.size() > Home.size()) {
      Home = Place;
      IsOutside = false;
    }
  return IsOutside ||
         any_of(split(File.drop_front(Home.size()), '/'), [](StringRef Folder) {
           return is_contained({"_deps", "subprojects", "third_party",
                                "third-party", "thirdparty", "3rdparty",
                                "vendor", "extern", "external", "externals"},
                               Folder.lower());
         });
}

} // namespace regtrim
