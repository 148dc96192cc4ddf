// select: reaches the elements of a small private array by comparing.
//
//   w[at] = x;    ->    for (int k = 0; k < 3; ++k) w[k] = k == at ? x : w[k];
//   y = w[at];          y = (at == 0 ? w[0] : at == 1 ? w[1] : w[2]);
//
// Registers cannot be indexed, so one subscript that is known only at run time
// sends the whole array to the stack. Legal because the subscript has no effect
// and must be within the array, all of which is this thread's and has a value.
#include "regtrim/Analysis/CountedLoops.h"
#include "regtrim/Analysis/FixedValues.h"
#include "regtrim/Passes/PassContext.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// Each access costs a comparison and a select for every element.
constexpr uint64_t MostElements = 8;
constexpr unsigned MostNamesInIndex = 3, MostNamesInValue = 6;

/// A private array, or a parameter that always points to the start of one.
struct SmallArray {
  const Local *Variable = nullptr;
  uint64_t Elements = 0;
  QualType Element;
  std::string ElementType; ///< As it is spelled.
};

/// 0 unless \p Variable is a private row of numbers, as long in every build.
uint64_t lengthOf(const VarDecl &Variable, const FunctionView &Function) {
  const auto *Array =
      Function.Context.getAsConstantArrayType(Variable.getType());
  if (!Array || !Variable.hasLocalStorage() || !Variable.getTypeSourceInfo() ||
      !Array->getElementType()->isArithmeticType() ||
      Array->getElementType().isVolatileQualified())
    return 0;
  const auto Written =
      Variable.getTypeSourceInfo()->getTypeLoc().getAsAdjusted<ArrayTypeLoc>();
  const Expr *Size = Written ? Written.getSizeExpr() : nullptr;
  return Size && FixedValues(Function.Text.unit(), Function.Context)
                     .isFixed(*Size)
             ? Array->getZExtSize()
             : 0;
}

/// The length of the initialised arrays that every call passes, or 0.
uint64_t lengthPassedFor(const ParmVarDecl &Parameter, const PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  if (Ctx.isKernelBody() || !Ctx.Info.CallersKnown ||
      !Function.Decl.getIdentifier() ||
      Function.Calls.hasUnlistedCalls(Function.Decl) ||
      Function.Calls.isAddressTaken(Function.Decl) ||
      Function.Text.unit().occursInInactiveCode(Function.Decl.getName()))
    return 0;
  std::set<uint64_t> Lengths;
  for (const CallGraph::CallSite &Site :
       Function.Calls.callsOf(Function.Decl)) {
    const unsigned Number = Parameter.getFunctionScopeIndex();
    const VarDecl *Passed =
        Number < Site.Call->getNumArgs()
            ? variableIn(*Site.Call->getArg(Number)->IgnoreParenImpCasts())
            : nullptr;
    const bool IsPlain =
        Passed && Passed->hasInit() &&
        !Function.Text.unit().occursInInactiveCode(Passed->getName());
    Lengths.insert(IsPlain ? lengthOf(*Passed, Function) : 0);
  }
  return Lengths.size() == 1 ? *Lengths.begin() : 0;
}

std::optional<SmallArray> asSmallArray(const Local &Variable,
                                       const PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  const QualType Type = Variable.Decl->getType();
  SmallArray Found = {&Variable, 0, Function.Context.getBaseElementType(Type),
                      ""};
  if (const auto *Parameter = dyn_cast<ParmVarDecl>(Variable.Decl)) {
    if (!Type->isPointerType() || Variable.isWrittenIn(Function.Text.body()) ||
        Type->getPointeeType().isVolatileQualified() ||
        Function.Text.hasDirectiveInHead())
      return std::nullopt;
    Found.Element = Type->getPointeeType();
    Found.Elements = lengthPassedFor(*Parameter, Ctx);
    if (const auto Read = readPointerParam(Variable, Function))
      Found.ElementType = spell(Read->Type.drop_back());
  } else if (Variable.Piece && !Variable.Scope->HasLabels) {
    Found.Elements = lengthOf(*Variable.Decl, Function);
    Found.ElementType = StringRef(Variable.mutableType().value_or("")).rtrim();
  }
  return Found.Elements > 1 && Found.Elements <= MostElements
             ? std::optional(Found)
             : std::nullopt;
}

class SelectPass {
public:
  explicit SelectPass(PassContext &Ctx)
      : Ctx(Ctx), Function(Ctx.Function), Source(Function.source()),
        Types(Function), Edits(Function) {
    Origins Values(Function);
    for (const Loop &Each : loopsOf(Function, Values))
      if (Each.Trips)
        Counters.insert(Each.Counter);
  }

  void run() {
    std::vector<const Local *> Done;
    for (const Local &Variable : Function.Variables.all())
      if (const auto Array = asSmallArray(Variable, Ctx);
          Array && rewrite(*Array))
        Done.push_back(&Variable);
    if (!Done.empty())
      Ctx.propose("all", "selects for " + listNames(Done), Edits,
                  {.IsDefault = true,
                   .SavesWork = true,
                   .Intent = {.ChangesArithmeticTypes = true}});
  }

private:
  /// Not if unrolling a loop can make a constant of it.
  bool isKnownOnlyAtRunTime(const Expr &Index) const {
    const Operands Reads = operandsOf(Index, Function);
    return !Index.isEvaluatable(Function.Context) &&
           (Reads.Loads || Reads.ReadsLaunch || !Reads.Pure ||
            any_of(Reads.Variables, [&](const Local *Each) {
              return !Counters.contains(Each->Decl);
            }));
  }

  const Stmt *parentOf(const Stmt &Node) const {
    return Function.Parents.getParentIgnoreParens(&Node);
  }

  bool isRead(const Expr &Element) const {
    const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(parentOf(Element));
    return Cast && Cast->getCastKind() == CK_LValueToRValue;
  }

  /// The statement that does nothing but write \p Element, or null.
  const Item *statementWriting(const Expr &Element) const {
    const auto *Write =
        dyn_cast_or_null<Expr>(Function.Parents.getParent(&Element));
    const auto *Assign = dyn_cast_or_null<BinaryOperator>(Write);
    const auto *Step = dyn_cast_or_null<UnaryOperator>(Write);
    if (Assign ? !Assign->isAssignmentOp() || Assign->getLHS() != &Element ||
                     !Function.Text.exactSpanOf(
                         Assign->getRHS()->getSourceRange()) ||
                     !operandsOf(*Assign->getRHS(), Function).Pure ||
                     Assign->getRHS()->IgnoreParenImpCasts()->refersToBitField()
               : !Step || !Step->isIncrementDecrementOp())
      return nullptr;
    const Span Text = Function.Text.coverOf(Write->getSourceRange());
    const Block &In = Function.Blocks.innermostAround(Text);
    const Item &Statement = In.itemAt(Text.Begin);
    return Statement.only() == Write && !In.HasLabels &&
                   Write->getExprLoc().isFileID() &&
                   !Source.hasComment(Statement)
               ? &Statement
               : nullptr;
  }

  Legality checkAccess(const ArraySubscriptExpr &Element,
                       const SmallArray &Array) const {
    const auto Whole = Function.Text.exactSpanOf(Element.getSourceRange());
    const Operands Index = operandsOf(*Element.getIdx(), Function);
    const unsigned At = Function.Text.offsetOf(Element.getBeginLoc());
    if (!Whole || Element.getEndLoc().isMacroID() ||
        !Function.Text.exactSpanOf(Element.getIdx()->getSourceRange()) ||
        Function.Text.differsByBuild(*Whole))
      return refused("is indexed in a macro, or differently in another build",
                     At);
    const bool IsNested = any_of(Index.Variables, [](const Local *Each) {
      return Each->Decl->getType()->isArrayType();
    });
    if (!Index.Pure || IsNested || Index.Names > MostNamesInIndex ||
        !Element.getIdx()->IgnoreImpCasts()->getType()->isBuiltinType())
      return refused("has a subscript that cannot be repeated", At);
    if (isRead(Element))
      return legal();
    if (!statementWriting(Element) || Array.ElementType.empty())
      return refused("is written in the middle of a statement, or by reference",
                     At);
    // A store to one element could change the subscript for the next.
    return refusedIf(Index.Loads && (isa<ParmVarDecl>(Array.Variable->Decl) ||
                                     !Array.Variable->isTracked()),
                     "has a subscript that is read from memory");
  }

  bool rewrite(const SmallArray &Array) {
    const Local &Variable = *Array.Variable;
    std::vector<const ArraySubscriptExpr *> Accesses;
    for (const Use &Each : Variable.Uses) {
      const auto *Element = dyn_cast_or_null<ArraySubscriptExpr>(
          Function.Parents.getParentIgnoreParenImpCasts(
              const_cast<DeclRefExpr *>(Each.Ref)));
      if (Element && isKnownOnlyAtRunTime(*Element->getIdx()))
        Accesses.push_back(Element);
    }
    if (Accesses.empty() ||
        ((Variable.HasUnknownUses || isa<ParmVarDecl>(Variable.Decl)) &&
         Ctx.refuseIfUntracked(Variable)) ||
        !all_of(Accesses, [&](const ArraySubscriptExpr *Each) {
          return Ctx.accepts(Variable, checkAccess(*Each, Array));
        }))
      return false;
    bool Writes = false;
    for (const ArraySubscriptExpr *Each : Accesses)
      if (isRead(*Each)) {
        rewriteRead(*Each, Array);
      } else {
        rewriteWrite(*Each, Array);
        Writes = true;
      }
    if (Writes && !Variable.isInitialised())
      Edits.insert(Variable.Piece->headEnd(), " = {}");
    return true;
  }

  /// As an operand of `==`.
  std::string indexOf(const ArraySubscriptExpr &Element) const {
    const Expr *Index = Element.getIdx()->IgnoreImpCasts();
    const std::string Text =
        spell(Source.tokens(Function.Text.coverOf(Index->getSourceRange())));
    // The comparisons must not mix signs, whatever its type is in another
    // build.
    if (!Types.holdIn(*Index) || !Index->getType()->isSignedIntegerType())
      return "static_cast<int>(" + Text + ")";
    const auto *Binary = dyn_cast<BinaryOperator>(Index);
    const bool Binds =
        Binary ? Binary->isAdditiveOp() || Binary->isMultiplicativeOp()
               : isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, ParenExpr>(
                     Index);
    return Binds && !anyNode(*Index,
                             [](const Stmt &Node) {
                               return Node.getBeginLoc().isMacroID();
                             })
               ? Text
               : "(" + Text + ")";
  }

  void rewriteRead(const ArraySubscriptExpr &Element, const SmallArray &Array) {
    std::string Text = "(";
    for (const uint64_t Number : seq(Array.Elements - 1))
      Text += formatv("{0} == {1} ? {2}[{1}] : ", indexOf(Element), Number,
                      Array.Variable->name());
    Edits.replace(Function.Text.coverOf(Element.getSourceRange()),
                  formatv("{0}{1}[{2}])", Text, Array.Variable->name(),
                          Array.Elements - 1));
  }

  /// The compiler would copy anything dearer for each element.
  bool isCheap(const Expr &Value, const SmallArray &Array) const {
    const Operands Reads = operandsOf(Value, Function);
    return !Reads.Loads && !Reads.Calls && Reads.Names <= MostNamesInValue &&
           !is_contained(Reads.Variables, Array.Variable) &&
           !Source.text(Function.Text.coverOf(Value.getSourceRange()))
                .contains('/');
  }

  void rewriteWrite(const ArraySubscriptExpr &Element,
                    const SmallArray &Array) {
    const Item &Statement = *statementWriting(Element);
    const auto *Write = Statement.only<Expr>();
    const auto *Assign = dyn_cast<BinaryOperator>(Write);
    const StringRef Operator =
        (Assign ? Assign->getOpcodeStr()
                : UnaryOperator::getOpcodeStr(
                      cast<UnaryOperator>(Write)->getOpcode()))
            .drop_back();
    if (Counter.empty())
      Counter = Edits.freshName("k");
    const std::string Own =
        formatv("{0}[{1}]", Array.Variable->name(), Counter);

    // The two arms of ?: must have one type, or the other elements would
    // change.
    const QualType Result = !Assign
                                ? Function.Context.IntTy
                                : Assign->getRHS()->IgnoreImpCasts()->getType();
    const bool NeedsCast =
        !Types.holdIn(*Write) ||
        !ASTContext::hasSameUnqualifiedType(Result, Array.Element);
    const std::string Before = formatv(
        "for (int {0} = 0; {0} < {1}; ++{0})\n{2}{3}{4} = {0} == {5} ? {6}{7}",
        Counter, Array.Elements, Edits.indentOf(Statement), Edits.indentStep(),
        Own, indexOf(Element),
        NeedsCast ? "static_cast<" + Array.ElementType + ">(" : "",
        Operator.empty() ? "" : (Own + " " + Operator + " ").str());
    const std::string After = (NeedsCast ? ") : " : " : ") + Own;
    const Span Whole = Function.Text.coverOf(Write->getSourceRange());
    if (!Assign)
      return Edits.replace(Whole, Before + "1" + After);

    const Span Value =
        Function.Text.coverOf(Assign->getRHS()->getSourceRange());
    if (isCheap(*Assign->getRHS(), Array)) {
      const bool Wraps =
          !Operator.empty() && (Source.tokens(Value).size() > 1 ||
                                Assign->getRHS()->getBeginLoc().isMacroID());
      Edits.replace({Whole.Begin, Value.Begin}, Before + (Wraps ? "(" : ""));
      return Edits.insert(Value.End, (Wraps ? ")" : "") + After);
    }
    const std::string Name =
        Edits.freshName(Array.Variable->name().rtrim('_') + "_value");
    Edits.replace({Whole.Begin, Value.Begin}, "const auto " + Name + " = ");
    Edits.insert(Value.End,
                 ";\n" + Edits.indentOf(Statement) + Before + Name + After);
  }

  PassContext &Ctx;
  const FunctionView &Function;
  const SourceText &Source;
  const FixedTypes Types;
  EditBuilder Edits;
  std::set<const VarDecl *> Counters; ///< Of loops that can be unrolled.
  std::string Counter;                ///< Of the new loops.
};

} // namespace

void proposeSelect(PassContext &Ctx) {
  if (!Ctx.Function.Blocks.unstructuredAt() &&
      any_of(Ctx.Function.Variables.all(), [&](const Local &Each) {
        return asSmallArray(Each, Ctx).has_value();
      }))
    SelectPass(Ctx).run();
}

} // namespace regtrim
