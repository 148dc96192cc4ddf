// Follows every file that an #include could name, in every branch.
#include "regtrim/Project/IncludeWalk.h"

#include "regtrim/Support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

void IncludeWalk::add(const BuildEntry &Start) {
  const CudaCompiler &Compiler = Start.Source.Compiler;
  const std::vector<IncludeDirectory> Path =
      Compiler.Flags.includeDirectories(Compiler.Directory);
  std::set<std::string> &Seen = Followed[Path];
  std::vector<std::string> Pending;
  auto IsOwn = [&](const std::string &File) {
    return How.IsOwn && How.IsOwn(File);
  };
  auto Try = [&](const std::string &File, bool IsSystem) {
    // The directory as spelled is where its own includes are looked for.
    if (sys::fs::is_regular_file(File) &&
        (!IsSystem || IsOwn(realPath(File))) &&
        Seen.insert(realPath(sys::path::parent_path(File)) + "/" +
                    sys::path::filename(File).str())
            .second)
      Pending.push_back(File);
  };
  auto Follow = [&](StringRef Name, StringRef Beside) {
    Try(resolveIn(Beside, Name), /*IsSystem=*/false);
    for (const IncludeDirectory &Each : Path)
      Try(resolveIn(Each.Path, Name), Each.IsSystem);
  };

  Try(absolutePath(Start.Source.File), /*IsSystem=*/false);
  for (const std::string &Name : Compiler.Flags.PreIncludes)
    Follow(Name, Compiler.Directory);
  while (!Pending.empty()) {
    const std::string File = std::move(Pending.back());
    Pending.pop_back();
    const auto [Known, IsNew] = Visited.try_emplace(realPath(File));
    if (IsNew)
      Known->second = {
          scanFile(How.Unsaved.contains(Known->first)
                       ? How.Unsaved.at(Known->first)
                       : expectedToOptional(readFile(File)).value_or(""),
                   How.Names),
          Start.Source.Name};
    const FileScan &Contents = Known->second.Contents;
    for (const auto &[Name, Line] : Contents.Includes) {
      if (How.SkipsCudaOnly && Contents.isCudaOnly(Line))
        continue;
      if (!Name.empty())
        Follow(Name, sys::path::parent_path(File));
      else if (WithComputedInclude.empty() && IsOwn(Known->first))
        WithComputedInclude = Start.Source.Name;
    }
  }
}

} // namespace regtrim
