// Gives a RAJA policy a minimum number of blocks. Its block size stays.
//
//   RAJA::forall<RAJA::cuda_exec<256>>(range, lambda)
//     ->   RAJA::forall<RAJA::cuda_exec_explicit<256, 4>>(range, lambda)
#include "Policies.h"
#include "regtrim/Core/TemplateText.h"
#include "regtrim/Source/Conditions.h"
#include "clang/AST/ParentMap.h"
#include "clang/AST/TypeLoc.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// The part of a policy that says how the kernel is launched.
struct LaunchPolicy {
  StringRef Name;
  /// The name of the form that takes a minimum, which may be this one.
  std::string Explicit;
  size_t ThreadsAt = 0, MinimumAt = 1;
  /// Its grid follows from the kernel's occupancy.
  bool FitsGrid = false;
  ArgumentList List = {};
};

std::optional<LaunchPolicy> policyNamed(StringRef Name) {
  if (is_contained({"cuda_launch_t", "cuda_launch_explicit_t"}, Name))
    return LaunchPolicy{.Name = Name,
                        .Explicit = "cuda_launch_explicit_t",
                        .ThreadsAt = 1,
                        .MinimumAt = 2};
  StringRef Stem = Name;
  if (Stem.consume_front("CudaKernelFixed"))
    return LaunchPolicy{.Name = Name,
                        .Explicit = Stem.ends_with("Async")
                                        ? "CudaKernelFixedSMAsync"
                                        : "CudaKernelFixedSM",
                        .FitsGrid = true};
  const bool IsAsync = Stem.consume_back("_async");
  Stem.consume_back("_explicit");
  const std::string Explicit =
      (Stem + "_explicit" + (IsAsync ? "_async" : "")).str();
  if (!Stem.consume_front("cuda_exec") ||
      !is_contained({"", "_grid", "_occ_calc", "_occ_max", "_occ_fraction",
                     "_occ_custom", "_with_reduce"},
                    Stem))
    return std::nullopt;
  return LaunchPolicy{.Name = Name,
                      .Explicit = Explicit,
                      .MinimumAt = Stem == "_grid" ? 2U : 1U,
                      .FitsGrid = !Stem.empty() && Stem != "_grid"};
}

/// Absent unless \p Text has just one.
std::optional<LaunchPolicy> launchPolicyIn(StringRef Text) {
  std::vector<LaunchPolicy> Found;
  for (const StringRef Word : wordsIn(Text))
    if (auto Policy = policyNamed(Word))
      if (const auto List =
              leadingArguments(Text.substr(Word.end() - Text.data()));
          List && List->Arguments.size() >= Policy->MinimumAt) {
        Policy->List = *List;
        Found.push_back(std::move(*Policy));
      }
  return Found.size() == 1 ? std::optional(Found.front()) : std::nullopt;
}

std::string withMinimum(StringRef Text, int Threads, int Blocks) {
  const LaunchPolicy Policy = *launchPolicyIn(Text);
  const ArrayRef<StringRef> Old = Policy.List.Arguments;
  const bool HasOne =
      Policy.Name == Policy.Explicit && Old.size() > Policy.MinimumAt;
  std::string Minimum = itostr(Blocks);
  // A size that was not measured keeps the minimum that it had.
  if (const StringRef Size = Old[Policy.ThreadsAt]; Size != itostr(Threads)) {
    const std::string Test = formatv(
        is_contained(wordsIn(Size), Size) ? "{0} == {1} ? " : "({0}) == {1} ? ",
        Size, Threads);
    StringRef Otherwise = HasOne ? Old[Policy.MinimumAt] : "1";
    if (Otherwise.starts_with(Test))
      Otherwise = Otherwise.split(" : ").second;
    Minimum = Test + Minimum + " : " + Otherwise.str();
  }
  if (HasOne)
    return replaced(Text, Old[Policy.MinimumAt], Minimum);
  return replaced(Text, Old[Policy.MinimumAt - 1].take_back(0), ", " + Minimum)
      .replace(Policy.Name.data() - Text.data(), Policy.Name.size(),
               Policy.Explicit);
}

bool reduces(const KernelToCap &Kernel) {
  auto IsReducer = [](const ValueDecl *Each) {
    const QualType Type = Each->getType();
    return StringRef(Type.getCanonicalType().getAsString())
               .contains("Reduce") ||
           (isa<ParmVarDecl>(Each) && Type->isLValueReferenceType() &&
            !Type.getNonReferenceType().isConstQualified());
  };
  return any_of(cast<CXXMethodDecl>(Kernel.Decl).getParent()->fields(),
                IsReducer) ||
         any_of(Kernel.Decl.parameters(), IsReducer) ||
         Kernel.info().Does.Communicates;
}

/// Declares an alias above the launch that is \p Capped only in the builds in
/// which the shared one is a CUDA policy.
std::vector<Edit> addOwnAlias(const KernelToCap &Kernel,
                              const PolicyCall &Launch, const Excerpt &Old,
                              const SpelledType &Capped) {
  const ParentMap Parents(Launch.Around.getBody());
  const Stmt *Statement = &Launch.Call;
  while (Statement &&
         !isa_and_nonnull<CompoundStmt>(Parents.getParent(Statement)))
    Statement = Parents.getParent(Statement);
  const std::string Stem =
      StringRef(Kernel.Index.Functions.at(Kernel.Id).Stem).rtrim('_').str() +
      "_policy";
  std::string Name = Stem;
  for (unsigned Number = 2; Kernel.Unit.occurs(Name); ++Number)
    Name = Stem + utostr(Number);
  if (!Statement || Statement->getBeginLoc().isMacroID())
    return {};
  const SourceText &Source = Old.File->Source;
  const unsigned Begin =
      Kernel.Unit.textOf(Statement->getBeginLoc()).second.Begin;
  const unsigned At = lineAbove(*Old.File, Begin, Old.Where.Begin);
  std::string Lines = formatv(
      "{0}#if {1}\n{2}using {3} = {4};\n#else\n{2}using {3} = {5};\n#endif\n",
      Source.startsLine(At) ? "" : "\n", conditionFor({}, Capped.Conditions),
      Source.indentAt(Begin), Name, Capped.Text, Old.text());
  erase(Lines, '\r');
  return {editIn(Source, {At, At}, Lines), editIn(Source, Old.Where, Name)};
}

} // namespace

Legality findRajaCaps(const KernelToCap &Kernel, const PolicyCall &Launch,
                      ArrayRef<int> Limits, PolicyCaps &Into) {
  const auto *Callee =
      dyn_cast<DeclRefExpr>(Launch.Call.getCallee()->IgnoreImpCasts());
  if (!Callee || !Callee->getNumTemplateArgs() ||
      Callee->getTemplateArgs()->getArgument().getKind() !=
          TemplateArgument::Type)
    return refused("its launch does not name its policy");
  const TemplateArgumentLoc &Given = *Callee->getTemplateArgs();
  const Excerpt Written(Given.getSourceRange(), Kernel);
  const auto Policy = Written.File
                          ? spellOut(Given.getTypeSourceInfo()->getTypeLoc(),
                                     Written.text(), Launch, Kernel,
                                     [](StringRef Text) {
                                       return launchPolicyIn(Text).has_value();
                                     })
                          : std::nullopt;
  const std::optional<int> Threads = Kernel.info().Launch.Declared.MostThreads;
  const std::optional<Excerpt> OwnAlias =
      Policy ? textOfOwnAlias(*Policy, Launch, Kernel) : std::nullopt;
  if (!Policy || (!OwnAlias && !Policy->MayMove))
    return refused("its policy is not one of RAJA's with a fixed block size, "
                   "or a macro, a template or an #if chooses it");
  if (!Threads)
    return refused("its policy has more than one block size");

  for (const int Limit : Limits) {
    const int Blocks = minimumFor(Limit, *Threads, Kernel.Target);
    if (!Blocks)
      continue;
    SpelledType Capped = *Policy;
    Capped.Text = withMinimum(Policy->Text, *Threads, Blocks);
    const LaunchPolicy New = *launchPolicyIn(Capped.Text);
    PolicyCap &Cap = Into[Limit] = {
        *Threads, Blocks,
        formatv("{0} with {1} blocks of {2}", New.Name, Blocks, *Threads)};
    if (Capped.Text != Policy->Text)
      Cap.Edits = OwnAlias || Policy->Conditions.empty()
                      ? OwnAlias.value_or(Written).replaceWith(Capped.Text)
                      : addOwnAlias(Kernel, Launch, Written, Capped);
    if (New.FitsGrid && reduces(Kernel))
      Cap.Reorders = "RAJA fits the grid of its reduction to its occupancy";
  }
  return legal();
}

} // namespace regtrim
