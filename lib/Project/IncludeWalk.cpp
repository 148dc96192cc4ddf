// Follows every file that an #include could name, in every branch.
#include "regtrim/Project/IncludeWalk.h"

#include "regtrim/Support/Files.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

void IncludeWalk::read(Node &Next, const BuildEntry &Start) {
  const auto [Known, IsNew] = Visited.try_emplace(realPath(Next.Spelled));
  Next.File = &*Known;
  Visit &Seen = Known->second;
  if (IsNew)
    Seen = {
        scanFile(How.Unsaved.contains(Known->first)
                     ? How.Unsaved.at(Known->first)
                     : expectedToOptional(readFile(Next.Spelled)).value_or(""),
                 How.Names),
        Start.Source.Name};
  // An OptiX program sees all that CUDA does, and is not checked either.
  if (Start.IsOptix && !std::exchange(Seen.Contents.CudaOnly, {}).empty())
    Seen.From = Start.Source.Name;
}

std::vector<IncludeWalk::Node *> IncludeWalk::follow(const BuildEntry &Start) {
  const CudaCompiler &Compiler = Start.Source.Compiler;
  const std::vector<IncludeDirectory> Path =
      Compiler.Flags.includeDirectories(Compiler.Directory);
  Graph &Known = Graphs[{Path, Start.IsOptix}];
  std::vector<Node *> Pending;
  auto IsOwn = [&](const std::string &File) {
    return How.IsOwn && How.IsOwn(File);
  };
  auto Try = [&](const std::string &File, bool IsSystem, Targets &Into) {
    if (!sys::fs::is_regular_file(File))
      return;
    Into.Exists = true;
    if (IsSystem && !IsOwn(realPath(File)))
      return;
    // The directory as spelled is where its own includes are looked for.
    const auto [Entry, IsNew] =
        Known.Nodes.try_emplace(realPath(sys::path::parent_path(File)) + "/" +
                                    sys::path::filename(File).str(),
                                Node{File});
    Into.Followed.push_back(&Entry->second);
    if (IsNew)
      Pending.push_back(&Entry->second);
  };
  auto Find = [&](StringRef Name, StringRef Beside) {
    const auto [Entry, IsNew] = Known.OnPath.try_emplace(Name);
    if (IsNew)
      for (const IncludeDirectory &Each : Path)
        Try(resolveIn(Each.Path, Name), Each.IsSystem, Entry->second);
    Targets Found = Entry->second;
    Try(resolveIn(Beside, Name), /*IsSystem=*/false, Found);
    return Found;
  };

  Targets Roots;
  Try(absolutePath(Start.Source.File), /*IsSystem=*/false, Roots);
  for (const std::string &Name : Compiler.Flags.PreIncludes)
    append_range(Roots.Followed, Find(Name, Compiler.Directory).Followed);
  if (Start.HasUnknownFlags && WithComputedInclude.empty())
    WithComputedInclude = Start.Source.Name;
  while (!Pending.empty()) {
    Node &Next = *Pending.back();
    Pending.pop_back();
    read(Next, Start);
    const FileScan &Contents = Next.File->second.Contents;
    for (const FileScan::Include &Each : Contents.Includes) {
      if (How.SkipsCudaOnly && Contents.isCudaOnly(Each.Line))
        continue;
      if (!Each.Name.empty())
        Next.Includes.emplace_back(
            &Each, Find(Each.Name, sys::path::parent_path(Next.Spelled)));
      else if (WithComputedInclude.empty() && IsOwn(Next.File->first))
        WithComputedInclude = Start.Source.Name;
    }
  }
  return std::move(Roots.Followed);
}

IncludeWalk::Reach IncludeWalk::reachOf(const BuildEntry &Start) {
  Reach Result;
  DenseSet<const Node *> Seen;
  // All that every build reads comes before anything that an #if guards.
  std::vector<Node *> Always = follow(Start), InBranch;
  while (!Always.empty() || !InBranch.empty()) {
    const bool IsAlways = !Always.empty();
    std::vector<Node *> &From = IsAlways ? Always : InBranch;
    const Node &Next = *From.back();
    From.pop_back();
    if (!Seen.insert(&Next).second)
      continue;
    Result.Files.push_back(Next.File);
    for (const auto &[Include, Found] : Next.Includes) {
      const bool IsSure = IsAlways && !Include->IsInBranch;
      append_range(IsSure ? Always : InBranch, Found.Followed);
      if (!Found.Exists)
        (IsSure ? Result.Missing : Result.MissingInBranch)
            .insert(Include->Name);
    }
  }
  return Result;
}

} // namespace regtrim
