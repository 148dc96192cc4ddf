// fission: makes several kernels of one, each for some of its outputs.
//
//   __global__ void k(...) {           template <int Part>
//     a[i] = f(in);                    __global__ void k(...) {
//     b[i] = g(in);              ->      if (Part == 0) a[i] = f(in);
//   }                                    if (Part == 1) b[i] = g(in);
//   k<<<grid, block>>>(...);           }
//                                      k<0><<<grid, block>>>(...);
//                                      k<1><<<grid, block>>>(...);
//
// The compiler drops from each part what only the others need. Legal because no
// part reads what another writes, if the outputs overlap nothing, and because
// the launch's arguments can be evaluated again.
#include "IndependentThreads.h"
#include "Outputs.h"
#include "regtrim/Analysis/LaunchShape.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

constexpr StringRef FissionComment = "Each part is a launch of its own.";

bool hasNoEffect(const Stmt &Node) {
  if (const auto *Made = dyn_cast<CXXConstructExpr>(&Node))
    return isDim3(Made->getType()) || Made->getConstructor()->isTrivial();
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Node))
    return !Binary->isAssignmentOp();
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Node))
    return !Unary->isIncrementDecrementOp();
  return isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, CastExpr, ParenExpr,
             ConditionalOperator, IntegerLiteral, FloatingLiteral,
             CharacterLiteral, CXXBoolLiteralExpr, CXXNullPtrLiteralExpr,
             GNUNullExpr, CXXThisExpr, MaterializeTemporaryExpr,
             UnaryExprOrTypeTraitExpr, SubstNonTypeTemplateParmExpr>(Node) &&
         !cast<Expr>(Node).getType().isVolatileQualified();
}

Legality checkRepeatable(const EditableLaunch &Launch,
                         const FunctionView &Kernel) {
  SmallVector<const Expr *> Arguments(shapeOf(*Launch.Call));
  append_range(Arguments, Launch.Call->arguments());
  const bool MayAct = any_of(Arguments, [](const Expr *Each) {
    return anyNode(*Each, [](const Stmt &Node) {
      return !isa<CXXDefaultArgExpr>(Node) && !hasNoEffect(Node);
    });
  });
  return refusedIf(
      MayAct || any_of(Launch.Call->arguments(), IsaPred<CXXDefaultArgExpr>) ||
          Kernel.Text.unit().mayDiffer(Launch.Source->text(Launch.Statement)) ||
          Launch.Source->hasComment(Launch.Statement),
      "the launch at " + placeOf(*Launch.Call, Kernel.Context) +
          " cannot be repeated: it has a comment, or an argument that may have "
          "an effect");
}

/// Makes one launch of each part, in order.
std::vector<Edit> launchInParts(const EditableLaunch &Launch, int Parts) {
  const SourceText &Source = *Launch.Source;
  const size_t Open = Source.text(Launch.Kernel).find('<');
  const bool HasArguments = Open != StringRef::npos;
  const unsigned At =
      HasArguments ? Launch.Kernel.Begin + Open + 1 : Launch.Kernel.End;
  auto Argument = [&](int Part) {
    return formatv(HasArguments ? "{0}, " : "<{0}>", Part).str();
  };
  std::vector<std::string> Earlier;
  for (const int Part : seq(Parts - 1)) {
    Earlier.push_back((Source.text({Launch.Statement.Begin, At}) +
                       Argument(Part) + Source.text({At, Launch.Statement.End}))
                          .str());
    erase(Earlier.back(), '\r');
  }
  std::vector<Edit> Edits = putBefore(Launch, Earlier);
  Edits.push_back({Source.path(), At, At, Argument(Parts - 1)});
  return Edits;
}

/// The first token of the head, if `Part` can become its first parameter.
const RawToken *startOfHead(const FunctionView &Kernel) {
  const std::optional<unsigned> Begin = Kernel.Text.fileScopeOffset();
  const SourceText &Source = Kernel.source();
  if (!Begin || hasOtherDeclarations(Kernel.Decl) || Kernel.Decl.isExternC() ||
      Kernel.Decl.isInExternCContext() ||
      hasDirective(Source.tokens({*Begin, Kernel.Text.body().Begin})))
    return nullptr;
  const RawToken &First = Source.tokenAt(*Begin);
  const bool IsTemplate = First.Text == "template" && (&First)[2].Text != ">";
  return IsTemplate == Kernel.Decl.isTemplateInstantiation() &&
                 (IsTemplate || First.Text != "template")
             ? &First
             : nullptr;
}

void offer(StringRef Variant, int Parts, ArrayRef<OutputGroup> Groups,
           ArrayRef<EditableLaunch> Launches, PassContext &Ctx) {
  const FunctionView &Kernel = Ctx.Function;
  EditBuilder Edits(Kernel);
  const std::string Part = Edits.freshGlobalName("Part");
  const RawToken &Head = *startOfHead(Kernel);
  if (Head.Text == "template")
    Edits.insert((&Head)[1].End, "int " + Part + ", ");
  else
    Edits.insert(Head.Begin, "template <int " + Part + ">\n" +
                                 Kernel.source().indentAt(Head.Begin));

  std::vector<const Local *> MayOverlap;
  for (const OutputGroup &Group : Groups)
    copy_if(Group.Pointers, std::back_inserter(MayOverlap),
            [](const Local *Each) {
              return !Each->Decl->getType().isRestrictQualified();
            });
  Edits.insertAssumption(
      FissionComment +
      (MayOverlap.empty()
           ? ""
           : " Assumes that no other pointer reaches the memory of " +
                 listNames(MayOverlap) + "."));
  for (const auto [Number, Group] : enumerate(Groups))
    for (const unsigned Store : Group.Stores)
      Edits.insert(Store, formatv("if ({0} == {1}) ", Part,
                                  Number * Parts / Groups.size()));

  Candidate Traits = {.IsDefault = true,
                      .Parts = Parts,
                      .Class = MayOverlap.empty() ? Safety::Safe
                                                  : Safety::Assumptions};
  for (const EditableLaunch &Each : Launches)
    append_range(Traits.Edits, launchInParts(Each, Parts));
  Ctx.propose(Variant, formatv("{0} kernels in sequence", Parts), Edits,
              std::move(Traits));
}

} // namespace

void proposeFission(PassContext &Ctx) {
  const FunctionView &Kernel = Ctx.Function;
  if (!Ctx.Info.IsKernel ||
      count_if(Kernel.Variables.all(), isDataPointerParam) < 2 ||
      Kernel.Text.bodyHolds(FissionComment) || Ctx.refuseIfUnstructured())
    return;
  if (Ctx.Target.SeparateOrDebug)
    return Ctx.refuse("it does not work with -rdc or -G");
  std::vector<EditableLaunch> Launches;
  std::vector<OutputGroup> Groups;
  if (!Ctx.accepts(checkIndependentThreads(Ctx, Launches)) ||
      !Ctx.accepts(checkAlikeInEveryBuild(Kernel.Text)) ||
      !Ctx.accepts(findOutputGroups(Kernel, Groups)))
    return;
  if (Groups.size() < 2)
    return Ctx.refuse("it has no two outputs that are independent");
  if (!startOfHead(Kernel) ||
      any_of(Kernel.Variables.all(), [](const Local &Each) {
        return Each.Decl->isStaticLocal() &&
               !Each.Decl->getType().isConstQualified();
      }))
    return Ctx.refuse("it cannot be given a template parameter");
  if (!all_of(Launches, [&](const EditableLaunch &Each) {
        return Ctx.accepts(checkRepeatable(Each, Kernel));
      }))
    return;
  constexpr int MostParts = 6;
  offer("two", 2, Groups, Launches, Ctx);
  if (Groups.size() > 2)
    offer("each", std::min<int>(Groups.size(), MostParts), Groups, Launches,
          Ctx);
}

} // namespace regtrim
