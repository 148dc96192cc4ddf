// Words for places, peaks and causes, and the summary in an editor's hover.
#include "ExplainWording.h"

#include "ReportText.h"
#include "regtrim/Core/ShortName.h"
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
  constexpr size_t MostFrames = 3;
  std::vector<std::string> Frames;
  for (const Location &Each : Chain)
    Frames.push_back(describePlace(Each, OwnFile));
  // A function object's call of itself, or a macro's, repeats a line.
  Frames.erase(unique(Frames), Frames.end());
  if (Frames.size() > MostFrames) {
    // The outermost line in the kernel's own file is the one that the user
    // knows.
    const auto Own = find_if(reverse(Chain), [&](const Location &Each) {
      return Each.File == OwnFile;
    });
    const std::string Outer =
        Own == Chain.rend() ? Frames.back() : describePlace(*Own, OwnFile);
    return Outer == Frames.front() ? Outer
                                   : Frames.front() + " from ... from " + Outer;
  }
  return join(Frames, " from ");
}

const char *describeKind(ValueKind Kind) {
  if (Kind == ValueKind::Uniform)
    return "parameter";
  return Kind == ValueKind::Convention ? "stack or call" : nameOf(Kind);
}

std::string describePeak(const KernelExplanation &Kernel) {
  const Peak &AtPeak = *Kernel.AtPeak;
  return formatv(
      "{0} live at {1}{2}", AtPeak.Live,
      describeChain(AtPeak.Where, Kernel.Kernel.Where.File),
      AtPeak.Function.empty() ? "" : ", in " + shortName(AtPeak.Function));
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

  Out << formatv("**{0}** ({1}): {2}\n", escapeMarkdown(shortName(Entry.Name)),
                 escapeMarkdown(Entry.Arch), describeInFull(*Entry.Before));
  Out << '\n' << escapeMarkdown(verdictOn(Kernel).front()) << '\n';
  for (const std::string &Each : Kernel.Caveats)
    Out << "\nNote: " << escapeMarkdown(Each) << ".\n";
  if (const auto &AtPeak = Kernel.AtPeak) {
    Out << "\nPeak: " << escapeMarkdown(describePeak(Kernel)) << ".\n";
    List("Inferred: " + describeKinds(*AtPeak) + ".", AtPeak->Values,
         [&](const LiveValue &Each) {
           return formatv("{0} for {1}, {2}", Each.Registers.size(),
                          Each.Name.empty() ? describeKind(Each.Kind)
                                            : Each.Name,
                          describeChain(Each.Produced, OwnFile))
               .str();
         });
  } else {
    Out << "\nNo live ranges: " << escapeMarkdown(Kernel.WhyNoLiveRanges)
        << ".\n";
  }
  List("Stack frame (inferred):", Kernel.Stack, describeCause);
  List("Hidden costs:", Kernel.Costs, [&](const HiddenCost &Each) {
    return describePlace(Each.Where, OwnFile) + ": " + Each.Message + "; " +
           Each.Remedy;
  });
  return Text;
}

} // namespace regtrim
