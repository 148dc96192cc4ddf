// `explain` measures the kernels, finds what holds their registers, and then
// searches for edits.
#include "ExplainUnit.h"
#include "SuggestedFixes.h"
#include "regtrim/Optimize/Fixer.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Parallel.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regtrim {

Expected<Explanation> explainKernels(ArrayRef<std::string> Paths,
                                     const Options &Common,
                                     const ExplainOptions &How) {
  return catching([&]() -> Expected<Explanation> {
    if (!How.NvdisasmPath.empty() && !sys::fs::can_execute(How.NvdisasmPath))
      return failure("cannot run '{0}' as nvdisasm", How.NvdisasmPath);
    auto Base = loadKernels({.Paths = Paths}, Common, BrokenFiles::Skip);
    if (!Base)
      return Base.takeError();
    auto Version = measureAndSweep(std::move(*Base));
    if (!Version)
      return Version.takeError();
    UnitSet &Files = *Version->Files;
    if (Error Failed = Files.readTexts())
      return Failed;

    Explanation Result = {std::move(Version->Result)};
    Result.Kernels.resize(Version->Numbers.size());
    std::map<size_t, std::vector<KernelToExplain>> ByUnit;
    for (const auto [Number, Entry, Kernel] :
         zip(Version->Numbers, Result.Summary.Kernels, Result.Kernels)) {
      Kernel.Kernel = Entry;
      ByUnit[Files.Details[Number].UnitNumber].push_back({Number, &Kernel});
    }
    const auto Units = to_vector(make_second_range(ByUnit));
    Files.Tools.Status.beginStage(Units.size());
    auto ExplainUnit = [&](size_t Number) {
      Error Failed = explainUnit(Files, Units[Number], How);
      Files.Tools.Status.advance();
      return Failed;
    };
    if (Error Failed =
            tryEachInParallel(Common.Jobs, Units.size(), ExplainUnit))
      return Failed;
    for (const KernelExplanation &Kernel : Result.Kernels)
      for (const SourceSpan &Each : Kernel.Spans)
        Result.Texts.try_emplace(Each.File, Files.Texts.at(Each.File));
    if (How.Search)
      suggestForExplanation(Paths, Common, *How.Search, Result);
    return Result;
  });
}

} // namespace regtrim
