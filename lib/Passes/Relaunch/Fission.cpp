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

/// It has no effect, and reads no memory that an earlier part may be writing.
bool isRepeatable(const Stmt &Node) {
  if (const auto *Member = dyn_cast<MemberExpr>(&Node))
    return !Member->isArrow() && isa<FieldDecl>(Member->getMemberDecl()) &&
           !Member->getMemberDecl()->getType()->isReferenceType() &&
           !Member->getType().isVolatileQualified();
  if (const VarDecl *Named = variableIn(Node))
    return !Named->getType()->isReferenceType() &&
           !Named->getType().isVolatileQualified() &&
           !Named->hasAttr<CUDADeviceAttr>() &&
           !Named->hasAttr<HIPManagedAttr>();
  if (const auto *Made = dyn_cast<CXXConstructExpr>(&Node))
    return isDim3(Made->getType()) || Made->getConstructor()->isTrivial();
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Node))
    return !Binary->isAssignmentOp() && !Binary->isPtrMemOp();
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Node))
    return Unary->isArithmeticOp() || Unary->getOpcode() == UO_AddrOf;
  return isa<DeclRefExpr, CastExpr, ParenExpr, ConditionalOperator,
             IntegerLiteral, FloatingLiteral, CharacterLiteral,
             CXXBoolLiteralExpr, CXXNullPtrLiteralExpr, GNUNullExpr,
             CXXThisExpr, MaterializeTemporaryExpr, UnaryExprOrTypeTraitExpr,
             SubstNonTypeTemplateParmExpr>(Node) &&
         !cast<Expr>(Node).getType().isVolatileQualified();
}

Legality checkRepeatable(const EditableLaunch &Launch,
                         const FunctionView &Kernel) {
  SmallVector<const Expr *> Arguments(shapeOf(*Launch.Call));
  append_range(Arguments, Launch.Call->arguments());
  const bool MayAct = any_of(Arguments, [](const Expr *Each) {
    return anyNode(*Each, [](const Stmt &Node) {
      return !isa<CXXDefaultArgExpr>(Node) && !isRepeatable(Node);
    });
  });
  return refusedIf(
      MayAct || any_of(Launch.Call->arguments(), IsaPred<CXXDefaultArgExpr>) ||
          Kernel.Text.unit().mayDiffer(Launch.Source->text(Launch.Statement)) ||
          Launch.Source->hasComment(Launch.Statement),
      "the launch at " + placeOf(*Launch.Call, Kernel.Context) +
          " cannot be repeated: it has a comment, or an argument that reads "
          "memory or may have an effect");
}

/// Whether \p Launch visibly passes \p Output's memory for another parameter
/// too.
bool passesTwice(const EditableLaunch &Launch, const Local &Output,
                 const ASTContext &Context) {
  const Expr *Own = argumentFor(*Output.Decl, *Launch.Call);
  auto Names = [](const Expr &Argument, const VarDecl &Pointer) {
    return anyNode(Argument, [&](const Stmt &Node) {
      return variableIn(Node) == &Pointer;
    });
  };
  return Own && any_of(Launch.Call->arguments(), [&](const Expr *Other) {
           if (Other == Own || !Other->getType()->isPointerType() ||
               Other->isEvaluatable(Context))
             return false;
           return Expr::isSameComparisonOperand(Own, Other) ||
                  anyNode(*Own, [&](const Stmt &Node) {
                    const VarDecl *Named = variableIn(Node);
                    return Named && Named->getType()->isPointerType() &&
                           Names(*Other, *Named);
                  });
         });
}

bool isRestrictInEveryBuild(const Local &Pointer, const FunctionView &Kernel) {
  const StringRef Word = Kernel.source().tokenBefore(Pointer.Offset).Text;
  const NameSet Words = Kernel.Text.unit().expansionsOf(Word);
  return Pointer.Decl->getType().isRestrictQualified() &&
         !Kernel.Text.unit().mayDiffer(Word) &&
         (Words.contains("__restrict__") || Words.contains("__restrict"));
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
            [&](const Local *Each) {
              return !isRestrictInEveryBuild(*Each, Kernel);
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
  for (const OutputGroup &Group : Groups)
    for (const Local *Output : Group.Pointers)
      if (any_of(Launches, [&](const EditableLaunch &Each) {
            return passesTwice(Each, *Output, Kernel.Context);
          }))
        return Ctx.refuse(
            *Output, Output->Offset,
            "is passed together with a pointer that it may overlap");
  constexpr int MostParts = 6;
  offer("two", 2, Groups, Launches, Ctx);
  if (Groups.size() > 2)
    offer("each", std::min<int>(Groups.size(), MostParts), Groups, Launches,
          Ctx);
}

} // namespace regtrim
