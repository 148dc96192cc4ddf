#include "ReplayText.h"
#include "regtrim/Output/Output.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

void printText(const RecordReport &Result, raw_ostream &Out) {
  if (Result.Kernels.empty()) {
    Out << "\nNothing was recorded: no kernel ran.\n";
    return;
  }
  if (!Result.StoredBytes)
    Out << "\nNo launch was kept.\n\n";
  else
    Out << formatv("\nRecorded in {0}: {1:f1} MiB{2}{3}\n\n", Result.Directory,
                   Result.StoredBytes / 1048576.0,
                   Result.Device.empty() ? "" : ", on ", Result.Device);
  constexpr const char *Columns = "{0,7} {1,10} {2,9} {3,6} {4,9} {5,5}  {6}\n";
  Out << formatv(Columns, "share", "GPU time", "launches", "block", "registers",
                 "kept", "kernel");
  for (const RecordReport::Kernel &Each : Result.Kernels)
    Out << formatv(
        Columns, formatv("{0:P1}", Each.Share), describeTime(Each.Microseconds),
        Each.Launches, Each.LargestBlock, Each.Registers, Each.Kept,
        Each.Name +
            (Each.Obstacle.empty() ? "" : " - not kept: " + Each.Obstacle));
}

} // namespace regtrim
