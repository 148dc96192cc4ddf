// `fix` searches for a patch. The caller prints or applies it.
#include "Shards.h"
#include "regtrim/Commands/Commands.h"
#include "regtrim/Optimize/Fixer.h"
#include "regtrim/Support/Error.h"

using namespace llvm;

namespace regtrim {

Expected<Report> fixKernels(ArrayRef<std::string> Paths, const Options &Common,
                            FixOptions Fix) {
  return catching([&]() -> Expected<Report> {
    Fix.Wanted.MaxSpill = Common.MaxSpill;
    Fix.Wanted.TakesAnyCap |= !Fix.RunCommand.empty();
    auto Passes = choosePasses(Fix);
    if (!Passes)
      return Passes.takeError();
    auto Loaded = loadCodeBase(
        {.Kind = Report::Command::Fix,
         .Paths = Paths,
         .EditsCommonHeaders = Fix.Force || Fix.Wanted.Breadth == Effort::High},
        Common);
    if (!Loaded)
      return Loaded.takeError();
    CodeBase &Base = **Loaded;
    // Files that are named one by one are patched together or not at all.
    const BrokenFiles Broken = Base.Plan.Database.empty() || Fix.MainFilesOnly
                                   ? BrokenFiles::Fail
                                   : BrokenFiles::Skip;
    if (Error Failed = requireKernels(Base, Broken))
      return Failed;
    if (Fix.MainFilesOnly)
      Base.Policy.forbidAllBut(Base.Plan.NamedPaths.front(),
                               "it is in a header, and -o writes one file");
    applySettings(Base.Plan.Settings, Fix, *Passes);
    auto Result = fixInGroups(Base, Fix, *Passes, Broken);
    if (Result)
      attachShardData(*Result, Base, &Fix);
    return Result;
  });
}

} // namespace regtrim
