// Evaluates integers and dim3s in host code.
#include "HostConstants.h"

#include "regtrim/Analysis/LaunchShape.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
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
  default:
    return std::nullopt;
  }
}

const Expr *HostConstants::definitionOf(const Expr &Node) const {
  if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
    if (const Expr *Argument = Bindings.lookup(Ref->getDecl()))
      return Argument;
  return Fixed.initialiserOf(Node);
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
  if (const auto *Cast = dyn_cast<CastExpr>(&Value))
    return integer(*Cast->getSubExpr());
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
  const Expr *Definition = definitionOf(Value);
  if (!Definition || Depth > DeepestDefinition)
    return std::nullopt;
  if (const auto [Known, IsNew] = Integers.try_emplace(Definition); !IsNew)
    return Known->second;
  const SaveAndRestore Deeper(Depth, Depth + 1);
  const std::optional<int64_t> Result = integer(*Definition);
  return Integers[Definition] = Result;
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
  for (const auto &[Name, Length] : Axes) {
    const std::optional<const Expr *> Last = lastAssigned(Variable, Name);
    if (!Last)
      (Lengths.*Length).reset();
    else if (*Last)
      Lengths.*Length = length(**Last);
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
  if (!Variable || !Variable->Home || !Variable->Decl->hasLocalStorage() ||
      Variable->Hidden || Host->Blocks.unstructuredAt())
    return std::nullopt;
  const ParentMap &Parents = Host->Parents;
  auto StandsBesideDeclaration = [&](const Stmt *Assignment) {
    const Stmt *Around = Parents.getParent(Assignment);
    if (isa_and_nonnull<ExprWithCleanups>(Around))
      Around = Parents.getParent(Around);
    return isa_and_nonnull<CompoundStmt>(Around) &&
           any_of(Around->children(), [&](const Stmt *Each) {
             const auto *List = dyn_cast<DeclStmt>(Each);
             return List && is_contained(List->decls(), Variable->Decl);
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
    const Stmt *Assignment = Part ? Parents.getParent(Part) : nullptr;
    const Expr *Value = Part ? assignedBy(Assignment, *Part) : nullptr;
    if (!Value || !StandsBesideDeclaration(Assignment))
      return std::nullopt;
    if (Each.Offset < Host->Text.offsetOf(Here->getLocation()))
      Last = Value;
  }
  return Last;
}

} // namespace regtrim
