// Copies PTX line by line, and leaves out the other kernels.
#include "regtrim/Toolchain/Ptx.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

static constexpr StringLiteral SpillingPragma =
    ".pragma \"enable_smem_spilling\";";

/// The kernel that \p Line begins, or empty.
static StringRef entryOpenedBy(StringRef Line) {
  for (const StringRef Linkage : {".visible ", ".weak "})
    Line.consume_front(Linkage);
  return Line.consume_front(".entry ") ? Line.split('(').first : "";
}

static bool isCap(StringRef Line) {
  const StringRef Code = Line.trim();
  return Code.starts_with(".maxntid") || Code.starts_with(".minnctapersm") ||
         Code.starts_with(".maxnreg") || Code == SpillingPragma;
}

static std::string openBody(CapDirectives Cap) {
  std::string Text;
  if (Cap.Threads)
    Text += ".maxntid " + itostr(Cap.Threads) + ", 1, 1\n";
  if (Cap.MinBlocks)
    Text += ".minnctapersm " + itostr(Cap.MinBlocks) + "\n";
  if (Cap.Registers)
    Text += ".maxnreg " + itostr(Cap.Registers) + "\n";
  return Text + "{\n" + (Cap.SpillsToShared ? SpillingPragma.str() + "\n" : "");
}

std::vector<std::string> kernelsIn(StringRef Module) {
  std::vector<std::string> Symbols;
  for (const StringRef Line : split(Module, '\n'))
    if (const StringRef Symbol = entryOpenedBy(Line); !Symbol.empty())
      Symbols.push_back(Symbol.str());
  return Symbols;
}

std::optional<std::string> onlyKernels(StringRef Module,
                                       ArrayRef<std::string> Symbols,
                                       std::optional<CapDirectives> Cap) {
  std::string Kept;
  StringRef Inside;
  size_t Found = 0;
  int64_t Depth = 0;
  for (const StringRef Line : split(Module, '\n')) {
    if (Inside.empty())
      Inside = entryOpenedBy(Line);
    const StringRef Code = Line.split("//").first;
    const bool IsWanted = is_contained(Symbols, Inside);
    if (IsWanted && !Depth && Code == "{") {
      Kept += openBody(Cap.value_or(CapDirectives()));
      ++Found;
    } else if (Inside.empty() || (IsWanted && !(Cap && isCap(Code)))) {
      Kept.append(Line).push_back('\n');
    }
    if (Inside.empty())
      continue;
    Depth += static_cast<int64_t>(Code.count('{') - Code.count('}'));
    if (!Depth && Code.contains('}'))
      Inside = "";
  }
  return Found == Symbols.size() ? std::optional(Kept) : std::nullopt;
}

} // namespace regtrim
