// Words for places, peaks and causes, and the summary in an editor's hover.
#include "ExplainWording.h"

#include "ReportText.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

std::vector<StringRef> linesOf(StringRef Text) {
  Text = withoutByteOrderMark(Text);
  std::vector<StringRef> Lines;
  while (!Text.empty()) {
    std::tie(Lines.emplace_back(), Text) = Text.split('\n');
    Lines.back().consume_back("\r");
  }
  return Lines;
}

std::string describePlace(const Location &Where, StringRef OwnFile) {
  if (!Where.Line)
    return "no line";
  return (Where.File == OwnFile ? "line "
                                : sys::path::filename(Where.File).str() + ":") +
         utostr(Where.Line);
}

std::string describeChain(const InlineChain &Chain, StringRef OwnFile) {
  if (Chain.empty())
    return describePlace({}, OwnFile);
  return join(map_range(Chain,
                        [&](const Location &Each) {
                          return describePlace(Each, OwnFile);
                        }),
              " from ");
}

std::string describePeak(const KernelExplanation &Kernel) {
  const Peak &AtPeak = *Kernel.AtPeak;
  return formatv("{0} live at {1}{2}", AtPeak.Live,
                 describeChain(AtPeak.Where, Kernel.Kernel.Where.File),
                 AtPeak.Function.empty() ? "" : ", in " + AtPeak.Function);
}

std::string describeKinds(const Peak &AtPeak) {
  const std::pair<ValueKind, const char *> Words[] = {
      {ValueKind::Address, "addresses"},
      {ValueKind::Index, "indices"},
      {ValueKind::Loaded, "loaded data"},
      {ValueKind::Computed, "computed values"},
      {ValueKind::Uniform, "parameters and constants"},
      {ValueKind::Convention, "the stack pointer and calls"}};
  std::multimap<int, const char *, std::greater<>> Totals;
  for (const auto &[Kind, Word] : Words)
    if (const int Count = AtPeak.registersOf(Kind))
      Totals.emplace(Count, Word);
  return join(map_range(Totals,
                        [](const auto &Each) {
                          return itostr(Each.first) + " for " + Each.second;
                        }),
              ", ");
}

std::string describeCause(const StackCause &Cause) {
  return (Cause.Bytes ? itostr(Cause.Bytes) + " B for " : "") +
         (Cause.Name.empty() ? "" : Cause.Name + ": ") + Cause.Reason;
}

std::string summariseInMarkdown(const KernelExplanation &Kernel) {
  constexpr size_t MostItems = 6;
  const KernelReport &Entry = Kernel.Kernel;
  const StringRef OwnFile = Entry.Where.File;
  std::string Text;
  raw_string_ostream Out(Text);
  auto List = [&](StringRef Heading, const auto &Items, auto Describe) {
    if (!Items.empty())
      Out << '\n' << Heading << "\n\n";
    for (const auto &Each : ArrayRef(Items).take_front(MostItems))
      Out << "- " << escapeMarkdown(Describe(Each)) << '\n';
    if (Items.size() > MostItems)
      Out << "- and " << Items.size() - MostItems << " more\n";
  };

  Out << formatv("**{0}** ({1}): {2}\n", escapeMarkdown(Entry.Name),
                 escapeMarkdown(Entry.Arch), describeInFull(*Entry.Before));
  if (const auto &Resident = Entry.Before->Resident)
    if (const auto Next = Resident->nextStep())
      Out << formatv("\n{0} registers would reach {1}.\n", Next->Registers,
                     percent(Next->Warps, Resident->MaxWarps));
  for (const std::string &Each : Kernel.Caveats)
    Out << "\nNote: " << escapeMarkdown(Each) << ".\n";
  if (const auto &AtPeak = Kernel.AtPeak) {
    Out << "\nPeak: " << escapeMarkdown(describePeak(Kernel)) << ".\n";
    List("Inferred: " + describeKinds(*AtPeak) + ".", AtPeak->Values,
         [&](const LiveValue &Each) {
           return formatv("{0} for {1}, {2}", Each.Registers.size(),
                          Each.Name.empty() ? nameOf(Each.Kind) : Each.Name,
                          describeChain(Each.Produced, OwnFile))
               .str();
         });
  } else {
    Out << "\nNo live ranges: " << escapeMarkdown(Kernel.WhyNoLiveRanges)
        << ".\n";
  }
  List("Stack frame (inferred):", Kernel.Stack, describeCause);
  List("Hidden costs:", Kernel.Costs, [&](const HiddenCost &Each) {
    return describePlace(Each.Where, OwnFile) + ": " + Each.Message;
  });
  return Text;
}

} // namespace regtrim
