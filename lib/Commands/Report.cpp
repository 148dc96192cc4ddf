// `report` measures the kernels as they are on disk.
#include "Shards.h"
#include "regtrim/Commands/Commands.h"
#include "regtrim/Optimize/Fixer.h"
#include "regtrim/Support/Error.h"

using namespace llvm;

namespace regtrim {

Expected<Report> reportKernels(ArrayRef<std::string> Paths,
                               const Options &Common) {
  return catching([&]() -> Expected<Report> {
    auto Base = loadKernels({.Paths = Paths}, Common, BrokenFiles::Skip);
    if (!Base)
      return Base.takeError();
    auto Version = measureAndSweep(std::move(*Base));
    if (!Version)
      return Version.takeError();
    attachShardData(Version->Result, *Version->Base);
    return std::move(Version->Result);
  });
}

} // namespace regtrim
