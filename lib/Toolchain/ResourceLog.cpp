// Parses the output of `ptxas -v` and `nvlink -v`.
#include "regtrim/Toolchain/ResourceLog.h"

#include "regtrim/MachineCode/Symbol.h"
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

std::set<std::string> calleesOf(const FunctionTable &Functions,
                                const std::string &Kernel) {
  std::set<std::string> Seen;
  for (std::vector<std::string> Pending = {Kernel}; !Pending.empty();) {
    const auto Found = Functions.find(Pending.back());
    Pending.pop_back();
    if (Found != Functions.end() && Seen.insert(Found->first).second)
      append_range(Pending, Found->second.Callees);
  }
  Seen.erase(Kernel);
  return Seen;
}

DeviceFunction sumOfCallees(const FunctionTable &Functions,
                            const std::string &Kernel) {
  DeviceFunction Sum;
  for (const std::string &Callee : calleesOf(Functions, Kernel)) {
    const DeviceFunction &Each = Functions.at(Callee);
    Sum.Stack += Each.Stack;
    Sum.SpillStores += Each.SpillStores;
    Sum.SpillLoads += Each.SpillLoads;
  }
  return Sum;
}

static DeviceFunction frameIn(StringRef Line) {
  return {.Stack = std::max(0, countOf(Line, "bytes stack frame")),
          .SpillStores = countOf(Line, "bytes spill stores"),
          .SpillLoads = countOf(Line, "bytes spill loads")};
}

static void addCallee(const DeviceFunction &Frame, Resources &Kernel) {
  Kernel.CalleeStack += Frame.Stack;
  Kernel.CalleeSpillStores += std::max(0, Frame.SpillStores);
  Kernel.CalleeSpillLoads += std::max(0, Frame.SpillLoads);
}

KernelTable parsePtxasLog(StringRef Log, bool Relocatable,
                          FunctionTable &Functions) {
  KernelTable Kernels;
  std::map<StringRef, int> CumulativeStacks;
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
      CumulativeStacks[Entry] = countOf(Line, "bytes cumulative stack size");
    } else if (isFrameLine(Line)) {
      const DeviceFunction Frame = frameIn(Line);
      const auto Separate = Functions.find(Described.str());
      if (Kernel && Described == Entry) {
        Kernel->Stack = Frame.Stack;
        Kernel->SpillStores = Frame.SpillStores;
        Kernel->SpillLoads = Frame.SpillLoads;
      } else if (Separate != Functions.end()) {
        Separate->second.Stack = Frame.Stack;
        Separate->second.SpillStores = std::max(0, Frame.SpillStores);
        Separate->second.SpillLoads = std::max(0, Frame.SpillLoads);
      } else if (Kernel && !Relocatable) {
        addCallee(Frame, *Kernel);
      }
    }
  }
  for (auto &[Symbol, Used] : Kernels) {
    addCallee(sumOfCallees(Functions, Symbol), Used);
    // That is the deepest chain of calls, which recursion leaves unknown.
    if (const int Deepest = CumulativeStacks[Symbol]; Deepest > Used.Stack)
      Used.CalleeStack = Deepest - Used.Stack;
  }
  return Kernels;
}

/// A link gives a kernel the registers of its heaviest callee.
static void findHeaviestCallee(const FunctionTable &Functions,
                               const std::string &Symbol, Resources &Kernel) {
  Kernel.HeaviestCallee.clear();
  const auto Own = Functions.find(Symbol);
  if (Own == Functions.end() || Own->second.Registers >= Kernel.Registers)
    return;
  Kernel.OwnRegisters = Own->second.Registers;
  for (const std::string &Callee : calleesOf(Functions, Symbol))
    if (Functions.at(Callee).Registers == Kernel.Registers)
      Kernel.HeaviestCallee = demangleKernel(Callee).Qualified;
}

void applyNvlinkLog(StringRef Log, int Level, const FunctionTable &Functions,
                    KernelTable &Kernels) {
  // nvlink counts the driver's part of shared memory too.
  const int ReservedShared = Level >= 90 ? 1024 : 0;
  auto Found = Kernels.end();
  for (const StringRef Line : split(Log, '\n')) {
    if (Line.contains("Function properties for")) {
      Found = Kernels.find(quotedIn(Line).str());
    } else if (Found != Kernels.end() && Line.contains(": used ")) {
      Resources &Kernel = Found->second;
      Kernel.Registers = countOf(Line, "registers");
      Kernel.Barriers = std::max(Kernel.Barriers, countOf(Line, "barriers"));
      if (const int Deepest = countOf(Line, "stack"); Deepest > Kernel.Stack)
        Kernel.CalleeStack = Deepest - Kernel.Stack;
      Kernel.Shared =
          std::max(Kernel.Shared, countOf(Line, "bytes smem") - ReservedShared);
      Kernel.Provisional = false;
      findHeaviestCallee(Functions, Found->first, Kernel);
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
