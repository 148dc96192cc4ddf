#include "regtrim/Measure/OtherVersion.h"

#include "OtherPlan.h"
#include "regtrim/Commands/Check.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Paths.h"
#include "regtrim/Toolchain/Database.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

/// Has \p Tree copy what \p Base reads. Returns whether any of that is new.
static bool addReads(const CodeBase &Base, Mirror &Tree) {
  bool Adds = false;
  for (const CodeBase::Member &Each : Base.Members)
    for (const std::string &File : Each.Source.Dependencies)
      Adds |= Tree.addFile(Tree.outside(File));
  return Adds;
}

/// Returns whether a system header is edited.
static bool addBuild(const CodeBase &Work, Mirror &Tree) {
  addReads(Work, Tree);
  for (const BuildEntry &Each :
       concat<const BuildEntry>(Work.Plan.Entries, Work.Plan.HostEntries)) {
    Tree.addFile(absolutePath(Each.Seed.File));
    Tree.addDirectory(resolveIn(Each.Seed.Compiler.Directory, "."));
  }
  // No list tells which system headers are read, so none may be a way out.
  std::set<std::string> Folders;
  for (const CodeBase::Member &Each : Work.Members)
    Folders.insert(Each.Source.SystemIncludeDirs.begin(),
                   Each.Source.SystemIncludeDirs.end());
  std::erase_if(Folders, [&](StringRef Folder) {
    return none_of(make_first_range(Tree.Edits.Files),
                   [&](StringRef File) { return isWithin(File, Folder); });
  });
  for (const std::string &Folder : Folders)
    Tree.addTree(Folder);
  return !Folders.empty();
}

/// An edited file that \p Base may have read from the work tree, as it does
/// through CPATH; or empty.
static std::string findStray(const CodeBase &Base, const Mirror &Tree) {
  std::set<std::string> Unmirrored;
  for (const CodeBase::Member &Each : Base.Members)
    for (const std::string &Folder : Each.Source.SystemIncludeDirs)
      if (!is_contained(Each.Source.SystemIncludeDirs, Tree.inside(Folder)))
        Unmirrored.insert(Folder);
  for (const std::string &File : make_first_range(Tree.Edits.Files))
    if (Base.Readers.contains(File) ||
        any_of(Unmirrored,
               [&](StringRef Folder) { return isWithin(File, Folder); }))
      return File;
  return "";
}

/// A file that only this version reads is a link at first, and what that
/// includes comes from the work tree. So it is copied, and all is read again.
static Expected<std::unique_ptr<CodeBase>>
loadMirror(const CodeBase &Work, Mirror &Tree, MirrorPlan &Build) {
  while (true) {
    if (Error Failed = Tree.lay())
      return Failed;
    Build = planInMirror(Work.Plan, Tree);
    auto Base = CodeBase::load({.Plan = &Build.Plan}, Work.Common);
    if (!Base)
      return Base;
    if (!all_of(make_first_range((*Base)->Readers),
                [&](StringRef File) { return Tree.holds(File); }) &&
        addReads(**Base, Tree))
      continue;
    if (const std::string Stray = findStray(**Base, Tree); !Stray.empty())
      return failure("'{0}' is found through an absolute path that regtrim "
                     "cannot redirect: name its directory with -I",
                     displayPath(Stray));
    return Base;
  }
}

static void warnOfBuildFiles(const Mirror &Tree, Report &Into) {
  std::vector<std::string> Names;
  for (const StringRef File : make_first_range(Tree.Edits.Files))
    if (is_contained({"CMakeLists.txt", "CMakePresets.json", "Makefile",
                      "makefile", "meson.build"},
                     sys::path::filename(File)) ||
        is_contained({".cmake", ".mk", ".in"}, sys::path::extension(File)))
      Names.push_back(displayPath(File));
  if (!Names.empty())
    Into.Warnings.push_back(
        formatv("the change to '{0}' is not measured: both versions have the "
                "work tree's flags and generated files",
                join(Names, "', '")));
}

static void leaveMirror(const Mirror &Tree, Report &Result) {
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
                                           TreeEdits Edits,
                                           const std::string &Name,
                                           bool IsOriginal) {
  OtherVersion Other;
  auto Named = [&](Error Failed) {
    const std::string Text = toString(std::move(Failed));
    return failure("{0}: {1}", Name,
                   Other.Tree ? Other.Tree->outside(Text) : Text);
  };
  if (Error Failed =
          Mirror::create(std::move(Edits), Work.Common.CacheDirectory)
              .moveInto(Other.Tree))
    return Named(std::move(Failed));
  Mirror &Tree = *Other.Tree;
  Other.ReadsAnEdit = addBuild(Work, Tree);
  MirrorPlan Build;
  auto Base = loadMirror(Work, Tree, Build);
  if (!Base)
    return Named(Base.takeError());

  for (const CodeBase::Member &Each : (*Base)->Members) {
    const std::string &Main = Build.Plan.Entries[Each.EntryNumber].Real;
    if (Each.IsAsked && !Each.LinkFailure.empty())
      return Named(failure("{0}", Each.LinkFailure));
    if (!Each.IsAsked || Each.Problem.empty())
      continue;
    if (!Build.Extras.contains(Main))
      return Named(failure("{0}", Each.Problem));
    // A part of another file need not compile on its own.
    if (none_of((*Base)->Members, [&](const CodeBase::Member &Reader) {
          return Reader.Problem.empty() &&
                 Reader.Source.UserFiles.contains(Main);
        }))
      Other.ErrorsOfExtras.push_back(Name + ": " + Tree.outside(Each.Problem));
  }
  for (const std::string &File : make_first_range(Tree.Edits.Files))
    Other.ReadsAnEdit |= Work.Readers.contains(File) ||
                         (*Base)->Readers.contains(Tree.inside(File));

  if (Error Failed =
          measureLoaded(std::move(*Base), IsOriginal).moveInto(Other.Kernels))
    return Named(std::move(Failed));
  Report &Result = Other.Kernels.Result;
  Result.Errors.clear();
  Other.Kernels.Base->requireParses(Result);
  if (!Result.Errors.empty())
    return Named(failure("{0}", join(Result.Errors, "\n")));
  append_range(Result.Warnings, Build.Warnings);
  warnOfBuildFiles(Tree, Result);
  leaveMirror(Tree, Result);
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
                                       const std::string &Revision) {
  auto Edits =
      editsOfRevision(projectRoot(realPath("."), someSourceOf(Work)), Revision);
  if (!Edits)
    return Edits.takeError();
  return measureOtherVersion(Work, std::move(*Edits), "at " + Revision, true);
}

bool hasDatabase(const Options &Common) {
  if (!Common.Database.empty() || !Common.FindsDatabase)
    return !Common.Database.empty();
  // One above the work tree is for a larger project, or for another.
  const std::string Found = findDatabase("."), Here = realPath(".");
  return !Found.empty() && isWithin(Found, projectRoot(Here, Here));
}

Expected<Measured> measureWorkTree(ArrayRef<std::string> Paths,
                                   const Options &Common, bool IsOriginal,
                                   bool HasOtherVersion) {
  Request Asked = {Report::Command::Report, Paths};
  if (Paths.empty() && !hasDatabase(Common))
    Asked.Paths = {"."};
  auto Base = CodeBase::load(Asked, Common);
  if (!Base)
    return Base.takeError();
  if (Error Failed = (*Base)->check(/*Strict=*/false, HasOtherVersion))
    return Failed;
  auto Version = measureLoaded(std::move(*Base), IsOriginal);
  if (Version)
    Version->Base->requireParses(Version->Result);
  return Version;
}

std::string someSourceOf(const CodeBase &Base) {
  const BuildPlan &Plan = Base.Plan;
  if (!Plan.Places.empty())
    return Plan.Places.front();
  // Generated and third-party files may lie outside the work tree.
  const auto Own = find_if(Plan.Entries, [&](const BuildEntry &Each) {
    return !Plan.isGenerated(Each.Real) && !Plan.isThirdParty(Each.Real);
  });
  return Own == Plan.Entries.end() ? Plan.Root : Own->Real;
}

std::string projectRoot(StringRef Start, StringRef Source) {
  if (std::string Top = workTreeAround(Start);
      !Top.empty() && isWithin(Source, Top))
    return Top;
  const std::string Top = workTreeAround(Source);
  return Top.empty() ? Start.str() : Top;
}

} // namespace regtrim
