#include "OtherPlan.h"

#include "regtrim/Support/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

using Kind = TreeEdits::Content::Kind;

static BuildEntry moved(BuildEntry Each, const Mirror &Tree) {
  CudaCompiler &Compiler = Each.Seed.Compiler;
  // Searched first, these hide the originals however a flag spells them.
  std::vector<std::string> First;
  for (const IncludeDirectory &Folder :
       Compiler.Flags.includeDirectories(Compiler.Directory))
    append_values(First, Folder.IsSystem ? "-isystem" : "-I",
                  Tree.inside(Folder.Path));
  Compiler.Flags.Common.insert(Compiler.Flags.Common.begin(), First.begin(),
                               First.end());
  for (std::string &Header : Compiler.Flags.PreIncludes)
    if (Header.starts_with("/"))
      Header = Tree.inside(Header);
  Compiler.Directory =
      Tree.inside(realPath(resolveIn(Compiler.Directory, ".")));
  Each.Seed.File = Tree.inside(absolutePath(Each.Seed.File));
  const std::string Real = realPath(Each.Seed.File);
  Each.Real = Real.empty() ? Tree.inside(Each.Real) : Real;
  return Each;
}

static bool isMissing(const BuildEntry &Each, const BuildPlan &Work,
                      const Mirror &Tree) {
  const auto Edit = Tree.Edits.Files.find(Each.Real);
  if (Edit != Tree.Edits.Files.end())
    return Edit->second.Is == Kind::Absent;
  return Tree.Edits.Untracked.contains(Each.Real) &&
         !Work.isGenerated(Each.Real);
}

/// The source whose command suits \p File, or null if that is not to be built.
static const BuildEntry *modelFor(const std::string &File,
                                  const BuildPlan &Work, const Mirror &Tree) {
  using sys::path::extension, sys::path::filename;
  auto Likeness = [&](const BuildEntry &Each) {
    const bool MayBeRenamed =
        isMissing(Each, Work, Tree) && extension(Each.Real) == extension(File);
    return std::tuple(Each.Problem.empty(), MayBeRenamed,
                      filename(Each.Real) == filename(File),
                      commonAncestor(Each.Real, File).size());
  };
  const BuildEntry &Model =
      *max_element(Work.Entries, [&](const BuildEntry &A, const BuildEntry &B) {
        return Likeness(A) < Likeness(B);
      });
  const bool IsNamed =
      Work.Places.empty() || any_of(Work.Places, [&](StringRef Place) {
        return isWithin(File, Place);
      });
  const bool IsSource =
      std::get<1>(Likeness(Model)) || (IsNamed && extension(File) == ".cu");
  return IsSource && !Work.isThirdParty(File) && !Work.Settings.excludes(File)
             ? &Model
             : nullptr;
}

MirrorPlan planInMirror(const BuildPlan &Work, const Mirror &Tree) {
  MirrorPlan Result = {Work};
  BuildPlan &Plan = Result.Plan;
  for (const auto List : {&BuildPlan::Entries, &BuildPlan::HostEntries}) {
    (Plan.*List).clear();
    for (const BuildEntry &Each : Work.*List)
      if (!isMissing(Each, Work, Tree))
        (Plan.*List).push_back(moved(Each, Tree));
  }
  for (std::string &Place : Plan.Places)
    Place = Tree.inside(Place);
  for (std::string *Path :
       {&Plan.Root, &Plan.WorkTree, &Plan.BuildDirectory, &Plan.Settings.File})
    if (!Path->empty())
      *Path = Tree.inside(*Path);

  for (const auto &[File, Content] : Tree.Edits.Files) {
    const BuildEntry *Model = Content.Is == Kind::File && !sys::fs::exists(File)
                                  ? modelFor(File, Work, Tree)
                                  : nullptr;
    if (!Model)
      continue;
    for (BuildEntry Each : Work.Entries)
      if (Each.Real == Model->Real) {
        Each.Real = Each.Seed.File = File;
        Each.Seed.Name = displayPath(File);
        Plan.Entries.push_back(moved(std::move(Each), Tree));
      }
    Result.Extras.insert(Tree.inside(File));
    if (!Plan.Places.empty())
      Plan.Places.push_back(Tree.inside(File));
    if (!Work.Database.empty())
      Result.Warnings.push_back(
          formatv("'{0}' is not in the work tree, so it has the command of "
                  "'{1}'",
                  displayPath(File), Model->Seed.Name));
  }
  return Result;
}

} // namespace regtrim
