// Moves the work tree's build into an overlay, loads it there, and turns the
// paths in the result back into the user's.
#include "regtrim/Measure/OtherVersion.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/Database.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <unistd.h>

using namespace llvm;

namespace regtrim {

using Kind = FileContent::Kind;

static BuildEntry moved(BuildEntry Each, const Overlay &Tree) {
  const std::string Directory = resolveIn(Each.Source.Compiler.Directory, ".");
  Each.Source = Each.Source.redirectedTo(
      Tree, Each.Source.Compiler.Flags.includeDirectories(Directory));
  Each.Source.Compiler.Directory = Tree.inside(realPath(Directory));
  const std::string Real = realPath(Each.Source.File);
  Each.Real = Real.empty() ? Tree.inside(Each.Real) : Real;
  return Each;
}

static bool isMissing(const BuildEntry &Each, const BuildPlan &Work,
                      const TreeEdits &Edits) {
  const auto Edit = Edits.Files.find(Each.Real);
  if (Edit != Edits.Files.end())
    return Edit->second.Is == Kind::Absent;
  return Edits.Untracked.contains(Each.Real) && !Work.isGenerated(Each.Real);
}

/// The source whose command suits \p File, or null if that is not to be built.
static const BuildEntry *modelFor(const std::string &File,
                                  const BuildPlan &Work,
                                  const TreeEdits &Edits) {
  using sys::path::extension, sys::path::filename;
  auto Likeness = [&](const BuildEntry &Each) {
    const bool MayBeRenamed =
        isMissing(Each, Work, Edits) && extension(Each.Real) == extension(File);
    return std::tuple(Each.Problem.empty(), MayBeRenamed,
                      filename(Each.Real) == filename(File),
                      commonAncestor(Each.Real, File).size());
  };
  const BuildEntry &Model =
      *max_element(Work.Entries, [&](const BuildEntry &A, const BuildEntry &B) {
        return Likeness(A) < Likeness(B);
      });
  const bool IsSource = std::get<1>(Likeness(Model)) ||
                        (Work.isNamed(File) && extension(File) == ".cu");
  return IsSource && !Work.isLibrary(File) ? &Model : nullptr;
}

struct OtherPlan {
  BuildPlan Plan;
  /// The sources that only the overlay has, by their paths in it.
  std::set<std::string> Extras;
  std::vector<std::string> Warnings;
};

/// The build of \p Work, moved into \p Tree, which holds \p Edits. A source
/// that the overlay lacks is left out, and one that only it has gets the
/// command of the likeliest other.
static OtherPlan planInOverlay(const BuildPlan &Work, const TreeEdits &Edits,
                               const Overlay &Tree) {
  OtherPlan Result = {Work};
  BuildPlan &Plan = Result.Plan;
  for (const auto List : {&BuildPlan::Entries, &BuildPlan::HostEntries}) {
    (Plan.*List).clear();
    for (const BuildEntry &Each : Work.*List)
      if (!isMissing(Each, Work, Edits))
        (Plan.*List).push_back(moved(Each, Tree));
  }
  for (std::string &Place : Plan.NamedPaths)
    Place = Tree.inside(Place);
  for (std::string *Path :
       {&Plan.Root, &Plan.WorkTree, &Plan.BuildDirectory, &Plan.Settings.File})
    if (!Path->empty())
      *Path = Tree.inside(*Path);

  for (const auto &[File, Content] : Edits.Files) {
    const BuildEntry *Model = Content.Is == Kind::File && !sys::fs::exists(File)
                                  ? modelFor(File, Work, Edits)
                                  : nullptr;
    if (!Model)
      continue;
    for (BuildEntry Each : Work.Entries)
      if (Each.Real == Model->Real) {
        Each.Real = Each.Source.File = File;
        Each.Source.Name = displayPath(File);
        Plan.Entries.push_back(moved(std::move(Each), Tree));
      }
    Result.Extras.insert(Tree.inside(File));
    if (!Plan.NamedPaths.empty())
      Plan.NamedPaths.push_back(Tree.inside(File));
    if (!Work.Database.empty())
      Result.Warnings.push_back(
          formatv("'{0}' is not in the work tree, so it has the command of "
                  "'{1}'",
                  displayPath(File), Model->Source.Name));
  }
  return Result;
}

/// The compile cache is keyed on paths, so if it can, the overlay of one
/// project is always at one place in the cache's directory.
class OverlayDirectory {
public:
  OverlayDirectory(const CodeBase &Work, StringRef ProjectRoot) {
    const std::string &Cache = Work.Common.CacheDirectory;
    // nvcc cannot cope with these characters in a path.
    if (const std::string Home = Cache.empty() ? "" : realPath(Cache);
        !Home.empty() && Home.find_first_of("$`\",") == std::string::npos) {
      Path = Home + "/overlay-" + Digest().add(ProjectRoot).hex().substr(0, 16);
      Lock = open((Path + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    }
    if (Lock < 0 || flock(Lock, LOCK_EX | LOCK_NB))
      Path = destinationOf(Work.Tools->Artifacts.path("overlay"));
  }
  OverlayDirectory(const OverlayDirectory &) = delete;
  ~OverlayDirectory() {
    std::error_code Ignored;
    std::filesystem::remove_all(Path, Ignored);
    if (Lock >= 0)
      close(Lock);
  }

  std::string Path;

private:
  int Lock = -1;
};

/// Has \p Tree copy what \p Base reads. Returns whether any of that is new.
static bool addReads(const CodeBase &Base, Overlay &Tree) {
  bool Adds = false;
  for (const ProjectUnit &Each : Base.Units)
    for (const std::string &File : Each.Source.Dependencies)
      Adds |= Tree.addFile(Tree.outside(File));
  return Adds;
}

/// Returns whether a system header is edited.
static bool addBuild(const CodeBase &Work, Overlay &Tree) {
  addReads(Work, Tree);
  for (const BuildEntry &Each :
       concat<const BuildEntry>(Work.Plan.Entries, Work.Plan.HostEntries)) {
    Tree.addFile(absolutePath(Each.Source.File));
    Tree.addDirectory(resolveIn(Each.Source.Compiler.Directory, "."));
  }
  // No list tells which system headers are read, so all of them are copied.
  std::set<std::string> Folders;
  for (const ProjectUnit &Each : Work.Units)
    Folders.insert(Each.Source.SystemIncludeDirs.begin(),
                   Each.Source.SystemIncludeDirs.end());
  std::erase_if(Folders, [&](StringRef Folder) {
    return none_of(make_first_range(Tree.edits()),
                   [&](StringRef File) { return isWithin(File, Folder); });
  });
  for (const std::string &Folder : Folders)
    Tree.addTree(Folder);
  return !Folders.empty();
}

/// An edited file that \p Base may have read from the work tree, as it does
/// through CPATH; or empty.
static std::string findUnredirected(const CodeBase &Base, const Overlay &Tree) {
  std::set<std::string> Outside;
  for (const ProjectUnit &Each : Base.Units)
    for (const std::string &Folder : Each.Source.SystemIncludeDirs)
      if (!is_contained(Each.Source.SystemIncludeDirs, Tree.inside(Folder)))
        Outside.insert(Folder);
  for (const std::string &File : make_first_range(Tree.edits()))
    if (Base.Units.reads(File) || any_of(Outside, [&](StringRef Folder) {
          return isWithin(File, Folder);
        }))
      return File;
  return "";
}

/// A file that only this version reads is a link at first, and what that
/// includes comes from the work tree. So it is copied, and all is read again.
static Expected<std::unique_ptr<CodeBase>> loadOverlay(const CodeBase &Work,
                                                       const TreeEdits &Edits,
                                                       Overlay &Tree,
                                                       OtherPlan &Build) {
  while (true) {
    if (Error Failed = Tree.write())
      return Failed;
    Build = planInOverlay(Work.Plan, Edits, Tree);
    auto Base = loadCodeBase({.Plan = &Build.Plan}, Work.Common);
    if (!Base)
      return Base;
    if (!all_of((*Base)->Units.files(),
                [&](StringRef File) { return Tree.holds(File); }) &&
        addReads(**Base, Tree))
      continue;
    if (const std::string File = findUnredirected(**Base, Tree); !File.empty())
      return failure("'{0}' is found through an absolute path that regtrim "
                     "cannot redirect: name its directory with -I",
                     displayPath(File));
    return Base;
  }
}

static void warnOfBuildFiles(const Overlay &Tree, Report &Into) {
  std::vector<std::string> Names;
  for (const StringRef File : make_first_range(Tree.edits()))
    if (is_contained({"CMakeLists.txt", "CMakePresets.json", "Makefile",
                      "makefile", "meson.build", "setup.py",
                      "compile_flags.txt"},
                     sys::path::filename(File)) ||
        is_contained({".cmake", ".mk", ".in"}, sys::path::extension(File)))
      Names.push_back(displayPath(File));
  if (!Names.empty())
    Into.Warnings.push_back(
        formatv("the change to '{0}' is not measured: both versions have the "
                "work tree's flags and generated files",
                join(Names, "', '")));
}

static void removeOverlayFromPaths(const Overlay &Tree, Report &Result) {
  for (KernelReport &Each : Result.Kernels) {
    Each.Where.File = Tree.outside(Each.Where.File);
    Each.Block.Basis = Tree.outside(Each.Block.Basis);
    for (std::string &Failure : Each.Before->FailedLaunches)
      Failure = Tree.outside(Failure);
    if (Each.DefinedAt)
      Each.DefinedAt->File = Tree.outside(Each.DefinedAt->File);
  }
  for (std::string &Each : Result.Warnings)
    Each = Tree.outside(Each);
}

Expected<OtherVersion> measureOtherVersion(const CodeBase &Work,
                                           const TreeEdits &Edits,
                                           const std::string &Name,
                                           MeasureStep Measure) {
  OtherVersion Other = {std::make_shared<OverlayDirectory>(Work, Edits.Root)};
  Overlay Tree(Other.Folder->Path, Edits.Files,
               Overlay::Layout::AllFilesWithCopies);
  auto Named = [&](Error Failed) {
    return failure("{0}: {1}", Name, Tree.outside(toString(std::move(Failed))));
  };
  Other.ReadsAnEdit = addBuild(Work, Tree);
  OtherPlan Build;
  auto Base = loadOverlay(Work, Edits, Tree, Build);
  if (!Base)
    return Named(Base.takeError());

  for (const ProjectUnit &Each : (*Base)->Units) {
    const std::string &Main = Each.MainFile;
    if (Each.IsRequested && !Each.LinkFailure.empty())
      return Named(failure("{0}", Each.LinkFailure));
    if (!Each.IsRequested || Each.Problem.empty())
      continue;
    if (!Build.Extras.contains(Main))
      return Named(failure("{0}", Each.Problem));
    // A part of another file need not compile on its own.
    if (none_of((*Base)->Units, [&](const ProjectUnit &Reader) {
          return Reader.Problem.empty() &&
                 Reader.Source.UserFiles.contains(Main);
        }))
      Other.ErrorsOfExtras.push_back(Name + ": " + Tree.outside(Each.Problem));
  }
  for (const std::string &File : make_first_range(Tree.edits()))
    Other.ReadsAnEdit |= Work.Units.reads(File) ||
                         Work.InputsOfUnread.contains(File) ||
                         (*Base)->Units.reads(Tree.inside(File));

  if (Error Failed = Measure(std::move(*Base)).moveInto(Other.Kernels))
    return Named(std::move(Failed));
  Report &Result = Other.Kernels.Result;
  Result.Errors.clear();
  Other.Kernels.Base->Units.requireParses(Result);
  if (!Result.Errors.empty())
    return Named(failure("{0}", join(Result.Errors, "\n")));
  append_range(Result.Warnings, Build.Warnings);
  warnOfBuildFiles(Tree, Result);
  removeOverlayFromPaths(Tree, Result);
  Other.Kernels.OverlayRoot = Other.Folder->Path;
  return Other;
}

void reportExtras(const OtherVersion &Other, bool HasNewKernels, Report &Into) {
  for (const std::string &Each : Other.ErrorsOfExtras)
    if (HasNewKernels)
      Into.Errors.push_back(Each);
    else
      Into.Warnings.push_back(StringRef(Each).split(":\n").first.str());
}

Expected<OtherVersion> measureRevision(const CodeBase &Work,
                                       const std::string &Revision,
                                       MeasureStep Measure) {
  auto Edits = editsOfRevision(
      projectRoot(realPath("."), Work.Plan.someSource()), Revision);
  if (!Edits)
    return Edits.takeError();
  return measureOtherVersion(Work, *Edits, "at " + Revision, Measure);
}

bool hasDatabase(const Options &Common) {
  if (!Common.Database.empty() || !Common.FindsDatabase)
    return !Common.Database.empty();
  // One above the work tree is for a larger project, or for another.
  const std::string Found = findDatabase("."), Here = realPath(".");
  return !Found.empty() && isWithin(Found, projectRoot(Here, Here));
}

Expected<MeasuredVersion> measureWorkTree(Request Asked, const Options &Common,
                                          MeasureStep Measure) {
  if (Asked.Paths.empty() && !hasDatabase(Common))
    Asked.Paths = {"."};
  auto Base = loadKernels(Asked, Common, BrokenFiles::Skip);
  auto Version = Base ? Measure(std::move(*Base)) : Base.takeError();
  if (Version)
    Version->Base->Units.requireParses(Version->Result);
  return Version;
}

} // namespace regtrim
