// Evaluates integers and dim3s in host code.
#include "HostConstants.h"

#include "regtrim/Analysis/LaunchShape.h"
#include "regtrim/Source/AstQueries.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// `int n = n;` would never end.
static constexpr unsigned DeepestDefinition = 200;

static constexpr std::pair<StringRef, std::optional<int64_t> Extents::*>
    Axes[] = {{"x", &Extents::X}, {"y", &Extents::Y}, {"z", &Extents::Z}};

static std::optional<int64_t> compute(BinaryOperatorKind Operation,
                                      int64_t Left, int64_t Right) {
  switch (Operation) {
  case BO_Add:
    return checkedAdd(Left, Right);
  case BO_Sub:
    return checkedSub(Left, Right);
  case BO_Mul:
    return checkedMul(Left, Right);
  case BO_Div:
    return Right > 0 ? std::optional(Left / Right) : std::nullopt;
  case BO_Shl:
    return Left >= 0 && isUInt<5>(Right) ? checkedMul(Left, int64_t{1} << Right)
                                         : std::nullopt;
  case BO_Shr:
    return isUInt<5>(Right) ? std::optional(Left >> Right) : std::nullopt;
  case BO_Rem:
    return Right > 0 ? std::optional(Left % Right) : std::nullopt;
  case BO_And:
    return Left & Right;
  case BO_Or:
    return Left | Right;
  case BO_Xor:
    return Left ^ Right;
  case BO_LT:
    return Left < Right;
  case BO_GT:
    return Left > Right;
  case BO_LE:
    return Left <= Right;
  case BO_GE:
    return Left >= Right;
  case BO_EQ:
    return Left == Right;
  case BO_NE:
    return Left != Right;
  case BO_LAnd:
    return Left && Right;
  case BO_LOr:
    return Left || Right;
  default:
    return std::nullopt;
  }
}

const Expr *HostConstants::definitionOf(const Expr &Node) const {
  if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
    if (const Expr *Argument = Bindings.lookup(Ref->getDecl()))
      return Argument;
  const Expr *Initial = Fixed.initialiserOf(Node);
  // What a reference is bound to may be assigned afterwards.
  const auto *Target =
      Initial && Initial->isGLValue()
          ? dyn_cast<DeclRefExpr>(Initial->IgnoreParenImpCasts())
          : nullptr;
  return Target && !Target->getType().isConstQualified() ? nullptr : Initial;
}

std::optional<int64_t> HostConstants::integer(const Expr &Value) {
  if (Value.isValueDependent() || Value.containsErrors() ||
      !Value.getType()->isIntegralOrEnumerationType())
    return std::nullopt;
  const std::optional<int64_t> Result = evaluate(*Value.IgnoreParens());
  const unsigned Width = Context.getIntWidth(Value.getType());
  return Result && (Value.getType()->isSignedIntegerOrEnumerationType()
                        ? isIntN(Width, *Result)
                        : *Result >= 0 && isUIntN(Width, *Result))
             ? Result
             : std::nullopt;
}

std::optional<int64_t> HostConstants::evaluate(const Expr &Value) {
  if (const auto *Cast = dyn_cast<CastExpr>(&Value);
      Cast && Cast->getCastKind() != CK_FloatingToIntegral) {
    const std::optional<int64_t> Operand = integer(*Cast->getSubExpr());
    return Operand && Cast->getCastKind() == CK_IntegralToBoolean
               ? *Operand != 0
               : Operand;
  }
  if (const auto *List = dyn_cast<InitListExpr>(&Value);
      List && List->getNumInits() == 1)
    return integer(*List->getInit(0));
  if (APValue Constant;
      Value.isCXX11ConstantExpr(Context, &Constant) && Constant.isInt())
    return Constant.getInt().tryExtValue();
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Value)) {
    const auto Left = integer(*Binary->getLHS());
    const auto Right = Left ? integer(*Binary->getRHS()) : std::nullopt;
    return Right ? compute(Binary->getOpcode(), *Left, *Right) : std::nullopt;
  }
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Value)) {
    const auto Operand = integer(*Unary->getSubExpr());
    if (Operand && Unary->getOpcode() == UO_LNot)
      return !*Operand;
    return Operand && Unary->getOpcode() == UO_Minus
               ? compute(BO_Sub, 0, *Operand)
               : std::nullopt;
  }
  if (const auto *Choice = dyn_cast<ConditionalOperator>(&Value)) {
    const auto Holds = integer(*Choice->getCond());
    return Holds ? integer(*(*Holds ? Choice->getTrueExpr()
                                    : Choice->getFalseExpr()))
                 : std::nullopt;
  }
  if (Depth > DeepestDefinition)
    return std::nullopt;
  if (const auto [Known, IsNew] = Integers.try_emplace(&Value); !IsNew)
    return Known->second;
  const SaveAndRestore Deeper(Depth, Depth + 1);
  const std::optional<int64_t> Result = stored(Value);
  return Integers[&Value] = Result;
}

/// What a variable, or a member of a dim3, holds where \p Place names it.
std::optional<int64_t> HostConstants::stored(const Expr &Place) {
  if (const auto Passed = Given.find(variableIn(Place)); Passed != Given.end())
    return Passed->second.X;
  if (const Expr *Definition = definitionOf(Place))
    return integer(*Definition);
  if (const auto *Member = dyn_cast<MemberExpr>(&Place);
      Member && isDim3(Member->getBase()->getType()))
    for (const auto &[Name, Length] : Axes)
      if (Member->getMemberDecl()->getName() == Name)
        return shape(*Member->getBase()).Lengths.*Length;
  const std::optional<const Expr *> Last = lastAssigned(Place, "");
  if (!Last)
    return std::nullopt;
  const auto &Variable = cast<VarDecl>(*cast<DeclRefExpr>(Place).getDecl());
  const Expr *Value = *Last ? *Last : Variable.getInit();
  return Value ? integer(*Value) : std::nullopt;
}

std::optional<bool> HostConstants::truth(const Expr &Condition) {
  if (Condition.isValueDependent() || Condition.containsErrors())
    return std::nullopt;
  if (bool Holds = false; Condition.EvaluateAsBooleanCondition(Holds, Context))
    return Holds;
  const Expr *Node = Condition.IgnoreParens();
  if (const auto *Not = dyn_cast<UnaryOperator>(Node);
      Not && Not->getOpcode() == UO_LNot) {
    const std::optional<bool> Operand = truth(*Not->getSubExpr());
    return Operand ? std::optional(!*Operand) : std::nullopt;
  }
  if (const auto *Both = dyn_cast<BinaryOperator>(Node);
      Both && Both->isLogicalOp()) {
    const bool Decides = Both->getOpcode() == BO_LOr;
    const auto Left = truth(*Both->getLHS()), Right = truth(*Both->getRHS());
    if (Left == Decides || Right == Decides)
      return Decides;
    return Left ? Right : std::nullopt;
  }
  const std::optional<int64_t> Value = integer(Condition);
  return Value ? std::optional(*Value != 0) : std::nullopt;
}

std::optional<bool> HostConstants::isEntered(const ForStmt &Loop) {
  // What is worked out from the counters' first values is not kept.
  HostConstants AtStart(Fixed, Context);
  if (const auto *List = dyn_cast_or_null<DeclStmt>(Loop.getInit()))
    for (const Decl *Each : List->decls())
      if (const auto *Counter = dyn_cast<VarDecl>(Each))
        AtStart.Bindings[Counter] = Counter->getInit();
  if (const auto *Start = dyn_cast_or_null<BinaryOperator>(Loop.getInit());
      Start && Start->getOpcode() == BO_Assign)
    if (const auto *Counter = dyn_cast<DeclRefExpr>(Start->getLHS()))
      AtStart.Bindings[Counter->getDecl()] = Start->getRHS();
  return AtStart.truth(*Loop.getCond());
}

/// A negative constant wraps, and the launch then asks for that much.
std::optional<int64_t> HostConstants::length(const Expr &Value) {
  if (!Value.isValueDependent())
    if (const auto Constant = Value.getIntegerConstantExpr(Context))
      return Constant->tryExtValue();
  return integer(Value);
}

HostConstants::Shape HostConstants::shape(const Expr &Dim3) {
  if (Depth > DeepestDefinition || Dim3.isValueDependent() ||
      Dim3.containsErrors())
    return {};
  const SaveAndRestore Deeper(Depth, Depth + 1);
  const Expr *Node = Dim3.IgnoreImplicit()->IgnoreParens();
  if (Node != &Dim3)
    return shape(*Node);
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Node))
    return shape(*Cast->getSubExpr());
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(Node))
    return constructed(*Construct);
  if (const auto Passed = Given.find(variableIn(*Node)); Passed != Given.end())
    return {Passed->second};
  if (const Expr *Definition = definitionOf(*Node))
    return shape(*Definition);
  if (const auto *Variable = dyn_cast<DeclRefExpr>(Node))
    return assigned(*Variable);
  // Such as the call of a constexpr function.
  Expr::EvalResult Folded;
  Shape Result;
  if (isDim3(Node->getType()) && Node->EvaluateAsRValue(Folded, Context) &&
      Folded.Val.isStruct())
    for (const auto [Index, Axis] : enumerate(Axes))
      if (const APValue &Field = Folded.Val.getStructField(Index);
          Field.isInt())
        Result.Lengths.*Axis.second = Field.getInt().getExtValue();
  return Result;
}

HostConstants::Shape
HostConstants::constructed(const CXXConstructExpr &Construct) {
  const CXXConstructorDecl *Constructor = Construct.getConstructor();
  if (Constructor->isCopyOrMoveConstructor() && Constructor->isTrivial())
    return shape(*Construct.getArg(0));
  Shape Result;
  if (isDim3(Construct.getType())) {
    if (Construct.getNumArgs() != std::size(Axes))
      return Result;
    for (const auto [Axis, Argument] : zip(Axes, Construct.arguments())) {
      Result.Lengths.*Axis.second = length(*Argument);
      if (!isa<CXXDefaultArgExpr>(Argument))
        Result.Factors.push_back(Argument);
    }
    return Result;
  }
  // A class derived from dim3, whose constructor only passes numbers on.
  const auto *Definition =
      cast_or_null<CXXConstructorDecl>(Constructor->getDefinition());
  const auto *Body = Definition
                         ? dyn_cast_or_null<CompoundStmt>(Definition->getBody())
                         : nullptr;
  if (!Body || !Body->body_empty() ||
      Definition->getNumCtorInitializers() != 1 ||
      (*Definition->init_begin())->isAnyMemberInitializer())
    return Result;
  for (const auto [Parameter, Argument] :
       zip(Definition->parameters(), Construct.arguments()))
    Bindings[Parameter] = Argument;
  // What was worked out from earlier arguments no longer holds.
  Integers.clear();
  return shape(*(*Definition->init_begin())->getInit());
}

/// `dim3 block; block.x = 32;`
HostConstants::Shape HostConstants::assigned(const DeclRefExpr &Variable) {
  const auto *Declared = dyn_cast<VarDecl>(Variable.getDecl());
  if (!Declared || !Declared->hasInit() || !isDim3(Declared->getType()))
    return {};
  Extents Lengths = shape(*Declared->getInit()).Lengths;
  // The last assignment to the whole is the same for each length.
  std::optional<Extents> Whole;
  for (const auto &[Name, Length] : Axes) {
    const std::optional<const Expr *> Last = lastAssigned(Variable, Name);
    if (!Last) {
      (Lengths.*Length).reset();
    } else if (*Last && isDim3((*Last)->getType())) {
      if (!Whole)
        Whole = shape(**Last).Lengths;
      Lengths.*Length = *Whole.*Length;
    } else if (*Last) {
      Lengths.*Length = length(**Last);
    }
  }
  return {Lengths};
}

/// The right side of \p Node, if it assigns to \p Target.
static const Expr *assignedBy(const Stmt *Node, const Expr &Target) {
  if (const auto *Plain = dyn_cast_or_null<BinaryOperator>(Node))
    return Plain->getOpcode() == BO_Assign && Plain->getLHS() == &Target
               ? Plain->getRHS()
               : nullptr;
  const auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(Node);
  return Call && Call->getOperator() == OO_Equal && Call->getArg(0) == &Target
             ? Call->getArg(1)
             : nullptr;
}

/// Whether \p Use hands the whole object only to what takes it as constant.
static bool isOnlyRead(const Expr &Use, const ParentMap &Parents) {
  const Stmt *Parent = Parents.getParentIgnoreParens(&Use);
  // What the lambda does with it is a use of its own.
  if (const auto *Lambda = dyn_cast_or_null<LambdaExpr>(Parent))
    return none_of(Lambda->captures(), [&](const LambdaCapture &Each) {
      return Lambda->isInitCapture(&Each);
    });
  if (const auto *Address = dyn_cast_or_null<UnaryOperator>(Parent);
      Address && Address->getOpcode() == UO_AddrOf)
    Parent = Parents.getParentIgnoreParens(Address);
  const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Parent);
  if (!Cast)
    return false;
  const QualType Type = Cast->getType();
  return Cast->getCastKind() == CK_LValueToRValue ||
         (Type->isPointerType() ? Type->getPointeeType() : Type)
             .isConstQualified();
}

std::optional<const Expr *>
HostConstants::lastAssigned(const Expr &Object, StringRef Member) const {
  const auto *Here = dyn_cast<DeclRefExpr>(&Object);
  const FunctionView *Host = Fixed.Host;
  const Local *Variable =
      Here && Host ? Host->Variables.find(Here->getDecl()) : nullptr;
  if (!Variable || !Variable->Scope || !Variable->Decl->hasLocalStorage() ||
      Variable->Decl->getType()->isReferenceType() ||
      Variable->Decl->getType().isVolatileQualified() ||
      Variable->HasUnknownUses || Host->Blocks.unstructuredAt())
    return std::nullopt;
  const ParentMap &Parents = Host->Parents;
  auto StandsBesideDeclaration = [&](const Stmt *Assignment) {
    const Stmt *Around = Parents.getParent(Assignment);
    if (isa_and_nonnull<ExprWithCleanups>(Around))
      Around = Parents.getParent(Around);
    return isa_and_nonnull<CompoundStmt>(Around) &&
           any_of(Around->children(), [&](const Stmt *Each) {
             return is_contained(variablesOf(*Each), Variable->Decl);
           });
  };
  const Expr *Last = nullptr;
  for (const Use &Each : Variable->Uses) {
    const auto *Part =
        dyn_cast_or_null<MemberExpr>(Parents.getParent(Each.Ref));
    if (Part ? Part->getMemberDecl()->getDeclName().getAsString() != Member ||
                   isOnlyRead(*Part, Parents)
             : isOnlyRead(*Each.Ref, Parents))
      continue;
    const Expr *Target = Part ? cast<Expr>(Part) : Each.Ref;
    const Stmt *Assignment = Parents.getParent(Target);
    const Expr *Value = assignedBy(Assignment, *Target);
    if (!Value || !StandsBesideDeclaration(Assignment) ||
        !(Part || Member.empty() || isDim3(Object.getType())))
      return std::nullopt;
    const unsigned End = Host->Text.offsetOf(Assignment->getEndLoc()),
                   At = Host->Text.offsetOf(Here->getLocation());
    // A macro hides the order, and a lambda may run later than it is written.
    if (End == At || (End > At && Here->refersToEnclosingVariableOrCapture()))
      return std::nullopt;
    if (End < At)
      Last = Value;
  }
  return Last;
}

} // namespace regtrim
