// Decides which builds a cap is for, and makes the edits that say so.
//
//   __launch_bounds__(128, 16)                   all builds were measured
//   IF_SM90(__launch_bounds__(128, 16))          others have no annotation
//   __launch_bounds__(128, IF_ELSE_SM90(16, 2))  others keep their minimum
#include "CapEdits.h"

#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/Comments.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

Edit editIn(const SourceText &Source, Span Old, StringRef Text) {
  return {Source.path(), Old.Begin, Old.End,
          join(split(Text, '\n'), Source.newlineAt(Old.Begin))};
}

/// `#define`, or `#  define` if the file indents what is inside an #if.
static std::string defineOf(const UnitText::File &File) {
  for (const UnitText::Branch &Each : File.Branches)
    for (const RawToken &Line : File.Source.tokens(Each))
      if (Line.Is == Directive::Define || Line.Is == Directive::Include)
        return (File.Source.text({File.Source.lineStart(Line.Begin),
                                  Line.Parts.front().Begin}) +
                "define")
            .str();
  return "#define";
}

/// Says in a word which builds \p Condition is for.
static std::string tagOf(StringRef Condition) {
  const GuardCondition Asks(Condition);
  const std::set<int> &Archs = Asks.Archs;
  if (Archs.empty())
    return Asks.Terms.size() > 1                ? "TUNED"
           : Condition.contains("__CUDACC_VER") ? "CUDA_12_4"
           : Condition == "defined(__NVCC__)"   ? "NVCC"
           : Condition == "defined(__CUDA__)"   ? "CUDA"
                                                : "TUNED";
  if (Archs.size() > 2)
    return "TUNED";
  return join(
      map_range(Archs, [](int Arch) { return "SM" + itostr(Arch / 10); }), "_");
}

std::string GuardWriter::nameFor(const std::string &Condition,
                                 CapGuard::Form Is) const {
  for (const CapGuard &Each : readGuards(File.Source.text()))
    if (GuardCondition(Each.Condition) == GuardCondition(Condition) &&
        !Each.Names[Is].empty())
      return Each.Names[Is];

  const CapStyle &Style = Kernel.Target.Style;
  // A header's macros must not meet those of the files that include it.
  std::string Stem;
  if (Style.Headers.contains(File.Source.path()))
    for (const char Letter : sys::path::stem(File.Source.path()).str() + "_")
      if (!Stem.empty() || isAlpha(Letter))
        Stem += isAlnum(Letter) ? toUpper(Letter) : '_';
  if (!StringRef(Stem).starts_with(Style.MacroPrefix))
    Stem = Style.MacroPrefix + Stem;
  Stem += (Is == CapGuard::If ? "IF_" : "IF_ELSE_") + tagOf(Condition);
  std::string Name = Stem;
  for (unsigned Number = 2;
       Kernel.Unit.occurs(Name) ||
       any_of(Used, [&](auto &Each) { return Each.Names[Is] == Name; });
       ++Number)
    Name = Stem + "_" + utostr(Number);
  return Name;
}

std::string GuardWriter::choose(const std::string &Condition, StringRef Tuned,
                                StringRef Otherwise) {
  const CapGuard::Form Is = Otherwise.empty() ? CapGuard::If : CapGuard::IfElse;
  CapGuard Next = {.Condition = Condition, .Define = defineOf(File)};
  Next.Names[Is] = nameFor(Condition, Is);
  Used.push_back(Next);
  return (Next.Names[Is] + "(" + Tuned + (Otherwise.empty() ? "" : ", ") +
          Otherwise + ")")
      .str();
}

void GuardWriter::define(unsigned Offset, std::vector<Edit> &Into) const {
  std::string Lines = File.Source.startsLine(Offset) ? "" : "\n";
  for (const CapGuard &Each : reverse(Used))
    Lines += Each.text("\n");
  if (!Used.empty())
    Into.push_back(editIn(File.Source, {Offset, Offset}, Lines));
}

std::vector<std::string> CapWriter::measuredTerms() const {
  std::vector<std::string> Terms = Kernel.Target.CompilerSettings;
  append_range(Terms, Kernel.info().MacroSettings);
  append_range(Terms, Present.Conditions);
  return Terms;
}

std::string nvidiaTerm(const TargetFacts &Target) {
  return is_contained(Target.CompilerSettings, "defined(__NVCC__)")
             ? "defined(__NVCC__)"
             : "defined(__CUDA__)";
}

bool CapWriter::holdsWhenMeasured(const GuardCondition &Condition) const {
  std::vector<std::string> Known = measuredTerms();
  Known.push_back(nvidiaTerm(Kernel.Target));
  // The kernels of a file share a guard.
  for (const KernelInfo &Other : make_second_range(Kernel.Index.Kernels))
    if (set_intersects(Other.CapFiles, Kernel.info().CapFiles))
      append_range(Known, Other.MacroSettings);
  // Each architecture has its own setting of the macro that names it.
  erase_if(Known,
           [](StringRef Each) { return Each.starts_with("__CUDA_ARCH__ =="); });
  return std::ranges::includes(GuardCondition(join(Known, "&&")).Terms,
                               Condition.Terms);
}

const Cap &CapWriter::presentOn(int Arch) const {
  for (const Annotation::Branch &Each : Present.Tuned)
    if (const GuardCondition Asks(Each.Condition);
        holdsWhenMeasured(Asks) &&
        (Asks.Archs.empty() || Asks.Archs.contains(Arch)))
      return Each.Chosen;
  return Present.untuned();
}

/// The branches that stay: what was tuned for other builds.
CapWriter::Branches CapWriter::otherBranches() const {
  Branches Others = Present.Tuned;
  erase_if(Others, [&](const Annotation::Branch &Each) {
    const GuardCondition Asks(Each.Condition);
    return holdsWhenMeasured(Asks) &&
           (Asks.Archs.empty()
                ? coversProject()
                : std::ranges::includes(Kernel.Target.ArchMacros, Asks.Archs));
  });
  return Others;
}

bool CapWriter::coversProject() const {
  return Kernel.Target.Style.CoversProject ||
         (Present.IsForOneArchitecture && Kernel.Target.ArchMacros.size() == 1);
}

/// Whether the user's macro keeps from HIP all that \p New changes.
bool CapWriter::macroSparesHip(const Cap &New) const {
  const Cap &Old = Present.Original;
  const bool KeepsThreads = Old.Macro == New.Macro && !Old.Arguments.empty() &&
                            Old.Arguments.front() == New.Arguments.front();
  bool Spares = false;
  for (const SourceLocation Each : Kernel.Unit.placesOfMacro(New.Macro)) {
    const auto [File, Where] = Kernel.Unit.textOf(Each);
    if (!File->isInactive(Where.Begin))
      continue;
    const auto Line = ArrayRef(File->Source.tokenAt(Where.Begin).Parts);
    const ArrayRef<RawToken> Call = leadingCall(Line.drop_front());
    const ArrayRef<RawToken> Body =
        Line.drop_front(std::min(Line.size(), Call.size() + 2));
    if (!Body.empty() &&
        (!KeepsThreads || Call.size() != 5 || any_of(Body, [&](auto &Token) {
          return Token.Text == Call[4].Text || Token.Text == "__VA_ARGS__";
        })))
      return false;
    for (const UnitText::Branch *Around : Kernel.Unit.branchesAround(Each))
      Spares |= any_of(Around->Tests, [](const RawToken *Test) {
        return Test->Text.contains("HIP") || Test->Text.contains("ROCM");
      });
  }
  return Spares;
}

/// What a guard must test besides the architecture.
std::vector<std::string> CapWriter::termsFor(const Cap &New) const {
  const CapStyle &Style = Kernel.Target.Style;
  const bool IsMaxNReg = New.Is == Cap::Kind::MaxNReg;
  const bool TestsToolkit = IsMaxNReg && Style.MayLackMaxNReg;
  std::vector<std::string> Terms;
  if (!coversProject()) {
    Terms = measuredTerms();
  } else {
    if (TestsToolkit || (Style.IsPortable && !Present.IsForOneArchitecture &&
                         !macroSparesHip(New)))
      Terms.push_back(nvidiaTerm(Kernel.Target));
    // Where other code needs fewer, this many could stop a large block.
    constexpr int AnyBlockFits = 64;
    if (int Limit = 0; IsMaxNReg && to_integer(New.Arguments.front(), Limit) &&
                       Limit > AnyBlockFits)
      append_range(Terms, Kernel.info().MacroSettings);
    append_range(Terms, Present.Conditions);
  }
  if (TestsToolkit)
    Terms.push_back(ToolkitHasMaxNReg.str());
  return Terms;
}

std::vector<Edit> CapWriter::tune(const CapsByArch &Wanted) const {
  if (all_of(Wanted, [&](const auto &Each) {
        return presentOn(Each.first).asksTheSame(Each.second);
      }))
    return {};
  std::vector<std::pair<Cap, std::set<int>>> Groups;
  for (const auto &[Arch, Chosen] : Wanted) {
    auto Own = find_if(
        Groups, [&](auto &Each) { return Each.first.asksTheSame(Chosen); });
    (Own == Groups.end() ? Groups.emplace_back(Chosen, std::set<int>()) : *Own)
        .second.insert(Arch);
  }
  stable_sort(Groups, [](const auto &One, const auto &Other) {
    return One.second.size() < Other.second.size();
  });

  const Branches Others = otherBranches();
  const std::vector<std::string> Terms = termsFor(Groups.back().first);
  Cap Original = Present.Original;
  // The commonest cap then needs no test of the architecture.
  if (coversProject() && Others.empty()) {
    Groups.back().second.clear();
    if (Terms.empty())
      Original = Groups.back().first;
  }
  Branches Tuned;
  for (const auto &[Chosen, Archs] : Groups)
    if (!Chosen.asksTheSame(Original) || !Others.empty() ||
        (!Archs.empty() && Groups.back().second.empty()))
      Tuned.push_back({conditionFor(Archs, Terms), Chosen});
  append_range(Tuned, Others);
  return write(Tuned, Original);
}

std::vector<Edit> CapWriter::boundEveryBuild(const Cap &Plain) const {
  auto IsMaxNReg = [](const Annotation::Branch &Each) {
    return Each.Chosen.Is == Cap::Kind::MaxNReg;
  };
  if (any_of(otherBranches(), IsMaxNReg))
    return {};
  Branches Tuned = Present.Tuned;
  erase_if(Tuned, [&](const Annotation::Branch &Each) {
    return IsMaxNReg(Each) || Each.Chosen.asksTheSame(Plain);
  });
  return write(Tuned, Plain);
}

/// The arguments of one call that serves all builds. Empty unless the caps
/// differ in no more than one argument.
std::vector<std::string> CapWriter::argumentsFor(const Branches &Tuned,
                                                 const Cap &Original,
                                                 GuardWriter &Guards) const {
  std::vector<std::string> Arguments = Original.Arguments;
  if (Original.Is == Cap::Kind::None || !Original.MacroCall.empty())
    return {};
  // A minimum of 0 is none to CUDA, but HIP is to get the very same text.
  const bool MayPad = Original.Is == Cap::Kind::LaunchBounds &&
                      Original.Macro.empty() && Arguments.size() == 1 &&
                      !Kernel.Target.Style.IsPortable;
  if (MayPad && !Tuned.empty())
    Arguments.emplace_back("0");
  std::set<size_t> Differing;
  for (const Annotation::Branch &Each : Tuned) {
    const Cap &Chosen = Each.Chosen;
    if (Chosen.Is != Original.Is || Chosen.Macro != Original.Macro ||
        Chosen.Arguments.size() != Arguments.size())
      return {};
    for (const size_t Number : seq(Arguments.size()))
      if (Chosen.Arguments[Number] != Arguments[Number])
        Differing.insert(Number);
  }
  if (Differing.empty())
    return Original.Arguments;
  std::string &Choice = Arguments[*Differing.begin()];
  if (Differing.size() > 1 || StringRef(Choice).contains(','))
    return {};
  for (const Annotation::Branch &Each : reverse(Tuned))
    Choice = Guards.choose(Each.Condition,
                           Each.Chosen.Arguments[*Differing.begin()], Choice);
  return Arguments;
}

/// Changes only the arguments that differ, which keeps comments and layout.
static void writeArguments(const Annotation::Place &At,
                           ArrayRef<std::string> New, std::vector<Edit> &Into) {
  const SourceText &Source = At.File->Source;
  for (const auto [Old, Text] : zip_first(At.Arguments, New))
    if (spell(Source.tokens(Old)) != Text && Source.text(Old) != Text)
      Into.push_back(editIn(Source, Old, Text));
  if (New.size() == At.Arguments.size())
    return;
  const unsigned End = At.Where.End - 1;
  Into.push_back(
      editIn(Source, {End, End},
             ", " + join(New.drop_front(At.Arguments.size()), ", ")));
}

std::vector<Edit> CapWriter::write(const Branches &Tuned,
                                   const Cap &Original) const {
  std::vector<Edit> Edits;
  for (const Annotation::Place &At : Present.Places) {
    const SourceText &Source = At.File->Source;
    GuardWriter Guards(*At.File, Kernel);
    Cap Whole = Original;
    std::vector<std::string> Arguments = argumentsFor(Tuned, Original, Guards);
    const bool IsOneCall = !Arguments.empty();
    if (IsOneCall)
      Whole.Arguments = std::move(Arguments);
    std::string Text = Whole.text();
    if (!IsOneCall)
      for (const Annotation::Branch &Each : reverse(Tuned))
        Text = Guards.choose(Each.Condition, Each.Chosen.text(), Text);

    Guards.define(At.GuardAt, Edits);
    if (IsOneCall && !At.Arguments.empty() &&
        At.Arguments.size() <= Whole.Arguments.size() &&
        Whole.Is == Present.Original.Is &&
        Whole.Macro == Present.Original.Macro) {
      writeArguments(At, Whole.Arguments, Edits);
      continue;
    }
    // The comments in the old text stay, after the new.
    const std::string Old = Source.text(At.Where).str();
    for (const Span Comment : commentsIn(Old))
      Text += " " + Old.substr(Comment.Begin, Comment.End - Comment.Begin) +
              (Old[Comment.Begin + 1] == '/' ? "\n" : "");
    Edits.push_back(editIn(Source, At.Where, At.Before + Text + At.After));
  }
  return Edits;
}

} // namespace regtrim
