// Puts LaunchBounds in the policy of one Kokkos launch.
//
//   parallel_for("step", n, lambda)
//     ->   parallel_for("step", RangePolicy<LaunchBounds<256, 4>>(0, n),
//     lambda)
//
// A policy or an alias that other launches share stays as it is.
#include "KokkosLaunch.h"
#include "MovedTypes.h"
#include "PolicyOrigin.h"
#include "regtrim/Core/MinimumBlocks.h"
#include "regtrim/Core/TemplateText.h"
#include "regtrim/Source/Conditions.h"
#include "regtrim/Source/FixedClasses.h"
#include "clang/AST/TypeLoc.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// The text that a capped type takes the place of, or goes in front of.
struct PolicyText {
  Excerpt Old;
  std::string Type; ///< With no alias.
  /// With it, Old is an expression that the type is made from.
  std::optional<std::string> FirstArguments = {};
};

/// The last word of a type such as `Kokkos::RangePolicy<Tag>`, or empty.
StringRef policyNameIn(StringRef Text) {
  const std::vector<StringRef> Words = wordsIn(Text.split('<').first);
  const auto List = leadingArguments(Text.substr(Text.find('<')));
  return !Words.empty() && (!List || List->Inside.end() + 1 == Text.end()) &&
                 is_contained({"RangePolicy", "MDRangePolicy", "TeamPolicy"},
                              Words.back())
             ? Words.back()
             : "";
}

/// Whether \p Type, from the declaration of the variable or the member \p
/// Given, names the type of \p Given at the launch in every build.
bool isAlwaysDeclaredAs(StringRef Type, const Expr &Given,
                        const PolicyCall &Launch, const UnitText &Unit) {
  const FixedClasses Classes(Launch.Around, Unit);
  if (const auto *Member = dyn_cast<MemberExpr>(&Given))
    return Classes.isAlwaysFound(*Member) &&
           readsTheSameAt(Launch, Type, *Member->getMemberDecl(), Unit);
  const auto &Ref = cast<DeclRefExpr>(Given);
  return Unit.isCompiledWith(Ref.getDecl()->getLocation(), Ref.getLocation()) &&
         Classes.isAlwaysFound(*Ref.getDecl(), Ref.getQualifier(),
                               Ref.getLocation()) &&
         readsTheSameAt(Launch, Type, *Ref.getDecl(), Unit);
}

/// Whether another build may have a policy in the place of \p Count.
bool mayBePolicy(const Expr &Count, StringRef Text, const UnitText &Unit) {
  const Decl *Named = Count.getReferencedDeclOfCallee();
  if (const auto *Call = dyn_cast<CallExpr>(&Count))
    Named = Call->getCalleeDecl();
  const NameSet Words = Unit.expansionsIn(Text);
  return any_of(Words.keys(),
                [](StringRef Each) { return Each.ends_with("Policy"); }) ||
         (Named && Unit.mayDiffer(Text) &&
          Unit.textOf(Named->getLocation()).first &&
          !Unit.isCompiledWith(Named->getLocation(), Count.getExprLoc()));
}

std::optional<PolicyText> findPolicyText(const KernelToCap &Kernel,
                                         const PolicyCall &Launch) {
  const Expr &Given = withoutScratchSizes(policyOf(Launch));
  const Excerpt Whole(policyOf(Launch).getSourceRange(), Kernel);
  if (!Whole.File)
    return std::nullopt;
  if (policyOf(Launch).getType()->isIntegerType())
    return mayBePolicy(Given, Whole.text(), Kernel.Unit)
               ? std::nullopt
               : std::optional(
                     PolicyText{Whole, "Kokkos::RangePolicy<>", "0, "});

  const VarDecl *Variable = variableIn(Given);
  const TypeSourceInfo *Type = typeWrittenIn(&Given);
  const auto *Member = dyn_cast<MemberExpr>(&Given);
  if (Member && isa<FieldDecl>(Member->getMemberDecl()))
    Type = cast<FieldDecl>(Member->getMemberDecl())->getTypeSourceInfo();
  else if (Variable)
    Type = Variable->getType()->getContainedAutoType()
               ? typeWrittenIn(Variable->getInit())
               : Variable->getTypeSourceInfo();
  if (!Type)
    return std::nullopt;
  TypeLoc Named = Type->getTypeLoc().getUnqualifiedLoc();
  if (const auto Reference = Named.getAs<ReferenceTypeLoc>())
    Named = Reference.getPointeeLoc().getUnqualifiedLoc();
  const Excerpt Written(Named.getSourceRange(), Kernel);
  const auto Spelled =
      Written.File
          ? spellOut(Named, Written.text(), Launch, Kernel,
                     [](StringRef Text) { return !policyNameIn(Text).empty(); })
          : std::nullopt;
  if (!Spelled || !Spelled->Conditions.empty())
    return std::nullopt;
  std::optional<PolicyText> InPlace, Converted;
  if (const auto Own = textOfOwnAlias(*Spelled, Launch, Kernel);
      Own || Spelled->MayMove)
    InPlace = {Own.value_or(Written), Spelled->Text};
  // Of an alias, only the arguments are kept.
  const StringRef Kept = Spelled->Text == Written.text()
                             ? Written.text()
                             : Written.text().split('<').second;
  if (Spelled->MayMove && (Variable || Member) &&
      !Kernel.Unit.mayDiffer(Whole.text()) &&
      isAlwaysDeclaredAs(Kept, Given, Launch, Kernel.Unit))
    Converted = {Whole, Spelled->Text, ""};
  if (!Variable || Member)
    return Member ? Converted : InPlace;
  // Its declaration may have other variables.
  const SourceText &Source = Written.File->Source;
  const Excerpt Declaration(Variable->getSourceRange(), Kernel);
  const bool IsOwn =
      Variable->isLocalVarDecl() && !Variable->getType()->isReferenceType() &&
      isUsedOnce(*Variable, Launch, Kernel) && Declaration.File &&
      Source.tokenAt(Declaration.Where.End).Text == ";" &&
      Source.tokenBefore(Excerpt(Variable->getLocation(), Kernel).Where.Begin)
              .Text != ",";
  return IsOwn ? InPlace : Converted;
}

class BoundsWriter {
public:
  BoundsWriter(const KernelToCap &Kernel, const PolicyCall &Launch,
               const KokkosLaunch &Facts, const PolicyText &Text)
      : Kernel(Kernel), Launch(Launch), Facts(Facts), Text(Text),
        Guards(*Text.Old.File, Kernel) {}

  /// Empty if the policy has bounds that its text does not spell.
  std::vector<Edit> write(int Threads, int Blocks) {
    const std::string Type = cappedType(Threads, Blocks);
    if (Type.empty())
      return {};
    std::vector<Edit> Edits = Text.Old.replaceWith(
        Text.FirstArguments
            ? Type + "(" + *Text.FirstArguments + Text.Old.text().str() + ")"
            : Type);
    const Decl *Outer = &Launch.Around;
    while (!Outer->getLexicalDeclContext()->isFileContext())
      Outer = cast<Decl>(Outer->getLexicalDeclContext());
    if (const auto *Function = dyn_cast<FunctionDecl>(Outer);
        Function && Function->getPrimaryTemplate())
      Outer = Function->getTemplateInstantiationPattern()
                  ? Function->getTemplateInstantiationPattern()
                  : Outer;
    if (const Decl *Template = Outer->getDescribedTemplate())
      Outer = Template;
    const auto [File, Start] = Kernel.Unit.textOf(Outer->getBeginLoc());
    const unsigned Use = Text.Old.Where.Begin;
    Guards.define(lineAbove(*Text.Old.File,
                            File == Text.Old.File && Start.Begin < Use
                                ? Start.Begin
                                : Text.Old.File->Source.lineStart(0),
                            Use),
                  Edits);
    return Edits;
  }

private:
  /// Kokkos gives the minimum to HIP too, where it means something else.
  std::string forCuda(StringRef Tuned, StringRef Otherwise) {
    return Kernel.Target.Style.IsPortable
               ? Guards.choose(nvidiaTerm(Kernel.Target), Tuned, Otherwise)
               : Tuned.str();
  }

  std::string retuned(const ArgumentList &Old, int Threads, int Blocks) {
    const StringRef Last = Old.Arguments.empty() ? "" : Old.Arguments.back();
    const auto [Guard, Choices] = Last.drop_back(!Last.empty()).split('(');
    const bool IsGuarded = Guard.contains("IF_");
    if (Old.Arguments.size() < 2 && (IsGuarded || !Facts.BoundThreads))
      return forCuda(formatv("{0}, {1}", Threads, Blocks).str(), "");
    const StringRef Size = Old.Arguments.front();
    const StringRef Otherwise = Old.Arguments.size() < 2 ? "0"
                                : IsGuarded ? Choices.rsplit(',').second.trim()
                                            : Last;
    std::string Minimum = itostr(Blocks);
    if (Size != itostr(Threads)) {
      const std::string Test = formatv("({0}) == {1} ? ", Size, Threads);
      Minimum = Test + Minimum + " : " +
                (Otherwise.starts_with(Test) ? Otherwise.split(" : ").second
                                             : Otherwise)
                    .str();
    }
    return Size.str() + ", " + forCuda(Minimum, Otherwise);
  }

  std::string cappedType(int Threads, int Blocks) {
    const StringRef Type = Text.Type;
    const auto List = leadingArguments(Type.substr(Type.find('<')));
    for (const StringRef Each :
         List ? List->Arguments : ArgumentList().Arguments)
      if (Each.split('<').first.rtrim().ends_with("LaunchBounds"))
        if (const auto Old = leadingArguments(Each.substr(Each.find('<'))))
          return replaced(Type, Old->Inside, retuned(*Old, Threads, Blocks));
    if (Facts.BoundThreads)
      return "";
    const std::string Bounds =
        "Kokkos::LaunchBounds<" + retuned({}, Threads, Blocks) + ">";
    if (List)
      return List->Arguments.empty()
                 ? replaced(Type, List->Inside, Bounds)
                 : replaced(Type, List->Arguments.back().take_back(0),
                            ", " + Bounds);
    // Arguments that were deduced cannot be kept.
    const auto *Made = cast<ClassTemplateSpecializationDecl>(
        policyOf(Launch).getType()->getAsCXXRecordDecl());
    return Made->getTemplateArgs()[0].pack_size()
               ? ""
               : Type.str() + "<" + Bounds + ">";
  }

  const KernelToCap &Kernel;
  const PolicyCall &Launch;
  const KokkosLaunch &Facts;
  const PolicyText &Text;
  GuardWriter Guards;
};

/// On a GPU with no room for the minimum, ptxas ignores it. Kokkos does not,
/// and looks for a smaller block. This many warps fit whatever their registers.
bool startsOnAnyGpu(const KokkosLaunch &Facts, int Threads, int Blocks) {
  constexpr int FewestBlocks = 16, WarpsThatAlwaysFit = 8;
  return Facts.Is == KokkosLaunch::Policy::MDRange ||
         (Threads * Blocks <= MostThreadsInBlock && Blocks <= FewestBlocks) ||
         (Facts.Is == KokkosLaunch::Policy::Range &&
          Blocks <= WarpsThatAlwaysFit);
}

/// The bounds that leave the most registers within \p Limit; zeros if none do.
PolicyCap boundsFor(int Limit, const KokkosLaunch &Facts,
                    const TargetFacts &Target) {
  PolicyCap Best;
  auto WarpsOf = [](int Threads, int Blocks) {
    return alignTo(divideCeil(Threads, WarpSize) * Blocks, 4);
  };
  for (const int Threads : Facts.BoundThreads ? ArrayRef(Facts.BoundThreads)
                                              : ArrayRef(Facts.Sizes))
    if (const int Blocks = minimumFor(Limit, Threads, Target);
        Blocks && (Blocks == 1 || !Facts.MayHaveScratch) &&
        (Target.Style.CoversProject ||
         startsOnAnyGpu(Facts, Threads, Blocks)) &&
        (!Best.Threads ||
         WarpsOf(Threads, Blocks) < WarpsOf(Best.Threads, Best.MinBlocks)))
      Best = {Threads, Blocks};
  return Best;
}

} // namespace

Legality findKokkosCaps(const KernelToCap &Kernel, const PolicyCall &Launch,
                        ArrayRef<int> Limits, PolicyCaps &Into) {
  KokkosLaunch Facts;
  if (Legality May = readKokkosLaunch(Kernel, Launch, Facts);
      May.isRefused() || !Facts.RunsKernel)
    return May;
  const std::optional<PolicyText> Text = findPolicyText(Kernel, Launch);
  constexpr StringRef Unwritten =
      "a macro, a template or an #if chooses the type of its policy";
  if (!Text)
    return refused(Unwritten);
  for (const int Limit : Limits) {
    PolicyCap Cap = boundsFor(Limit, Facts, Kernel.Target);
    if (!Cap.Threads)
      continue;
    Cap.Summary =
        formatv("Kokkos::LaunchBounds<{0}, {1}>", Cap.Threads, Cap.MinBlocks);
    Cap.Reorders = Facts.Reorders;
    if (Cap.MinBlocks != Facts.BoundBlocks) {
      Cap.Edits = BoundsWriter(Kernel, Launch, Facts, *Text)
                      .write(Cap.Threads, Cap.MinBlocks);
      if (Cap.Edits.empty())
        return refused(Unwritten);
    }
    Into[Limit] = std::move(Cap);
  }
  return refusedIf(Into.empty() && !Limits.empty() && Facts.MayHaveScratch,
                   "that cap needs a minimum of blocks, and Kokkos refuses one "
                   "for which a team's scratch memory has no room");
}

} // namespace regtrim
