#include "regtrim/Toolchain/ResourceLog.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace regtrim {

/// The number in front of \p Unit, as in "64 registers"; 0 if there is none.
static int countOf(StringRef Line, StringRef Unit) {
  const size_t At = Line.find((" " + Unit).str());
  int Count = 0;
  if (At != StringRef::npos)
    Line.take_front(At).rsplit(' ').second.getAsInteger(10, Count);
  return Count;
}

static StringRef quotedIn(StringRef Line) {
  return Line.split('\'').second.split('\'').first;
}

static bool isFrameLine(StringRef Line) {
  return Line.starts_with("    ") && Line.contains(" bytes stack frame, ");
}

KernelTable parsePtxasLog(StringRef Log, bool Relocatable) {
  KernelTable Kernels;
  Resources *Kernel = nullptr;
  StringRef Entry, Described;
  for (const StringRef Line : split(Log, '\n')) {
    const StringRef Info =
        Line.starts_with("ptxas info") ? Line.split(": ").second : "";
    if (Info.starts_with("Compiling entry function")) {
      Entry = quotedIn(Info);
      Kernel = &Kernels[Entry.str()];
      Kernel->Provisional = Relocatable;
    } else if (Info.starts_with("Function properties for ")) {
      Described = Info.rsplit(' ').second.trim();
    } else if (Kernel && Info.starts_with("Used ")) {
      Kernel->Registers = countOf(Line, "registers");
      Kernel->Barriers = countOf(Line, "barriers");
      Kernel->Shared = countOf(Line, "bytes smem");
    } else if (Kernel && isFrameLine(Line)) {
      const bool Own = Described == Entry;
      if (!Own && Relocatable)
        continue;
      (Own ? Kernel->Stack : Kernel->CalleeStack) +=
          countOf(Line, "bytes stack frame");
      (Own ? Kernel->SpillStores : Kernel->CalleeSpillStores) +=
          countOf(Line, "bytes spill stores");
      (Own ? Kernel->SpillLoads : Kernel->CalleeSpillLoads) +=
          countOf(Line, "bytes spill loads");
    }
  }
  return Kernels;
}

void applyNvlinkLog(StringRef Log, int Level, KernelTable &Kernels) {
  // nvlink counts the driver's part of shared memory too.
  const int ReservedShared = Level >= 90 ? 1024 : 0;
  auto Found = Kernels.end();
  for (const StringRef Line : split(Log, '\n')) {
    if (Line.contains("Function properties for")) {
      Found = Kernels.find(quotedIn(Line).str());
    } else if (Found != Kernels.end() && Line.contains(": used ")) {
      Resources &Kernel = Found->second;
      Kernel.Registers = countOf(Line, "registers");
      Kernel.CalleeStack = std::max(0, countOf(Line, "stack") - Kernel.Stack);
      Kernel.Shared =
          std::max(Kernel.Shared, countOf(Line, "bytes smem") - ReservedShared);
      Kernel.Provisional = false;
    }
  }
}

std::string diagnosticsIn(StringRef Log) {
  std::string Kept;
  for (const StringRef Line : split(Log, '\n'))
    if (!Line.starts_with("ptxas info") && !isFrameLine(Line))
      Kept += (Line + "\n").str();
  return StringRef(Kept).trim().str();
}

unsigned countWarnings(StringRef Log) {
  const Regex Warning("(^ptxas|:) warning( +:|:| #)");
  return count_if(split(Log, '\n'),
                  [&](StringRef Line) { return Warning.match(Line); });
}

} // namespace regtrim
