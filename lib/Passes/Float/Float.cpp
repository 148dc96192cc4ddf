// float: keeps float arithmetic in float, and multiplies out constant powers.
//
//   float y = 0.5 * exp(x / 3.0);    ->    float y = 0.5f * expf(x / 3.0f);
//   d = pow(a - b, 2);                     d = (a - b) * (a - b);
//   T z = x / (1.0 + x);                   T z = x / (T(1) + x);
//
// Legal because only rounding changes. An expression is narrowed whole, and
// only where it ends up in a float, so no overload or deduction sees its new
// type. A product has the type of its call, and a base without side effects.
#include "FloatPlan.h"
#include "Powers.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

constexpr StringRef OtherTypes =
    "another build or instantiation may use other types";

class FloatPass {
public:
  explicit FloatPass(PassContext &Ctx)
      : Ctx(Ctx), Function(Ctx.Function), Types(Ctx.Function),
        Edits(Ctx.Function), Powers(Ctx, Edits) {}

  void run() {
    std::vector<const CallExpr *> Calls;
    forEachExpression(Function, [&](const Expr &Node) {
      visit(Node);
      if (const auto *Call = dyn_cast<CallExpr>(&Node))
        Calls.push_back(Call);
      return true;
    });
    // Inner calls first, as a product repeats the new text of its base.
    for (const CallExpr *Call : reverse(Calls))
      if (cheapExponentOf(*Call, Function))
        multiplyOut(*Call);

    for (const StringRef Name : Assumed)
      if (const std::string Sentence =
              formatv("Assumes that {0} is a floating-point type.", Name);
          !Function.Text.bodyHolds(Sentence))
        Edits.insertAssumption(Sentence);
    for (const auto &[Where, Text] : Changes)
      Edits.replace(Where, Text);
    SmallVector<std::string> Parts;
    if (Narrowed)
      Parts.push_back(counted(Narrowed, "expression") + " in float");
    if (Products)
      Parts.push_back(counted(Products, "power") + " multiplied out");
    Ctx.propose("all", join(Parts, ", "), Edits,
                {.IsDefault = true,
                 .SavesWork = true,
                 .Intent = {.ChangesArithmeticTypes = true}});
  }

private:
  /// Narrows \p Node or its operand, if that is where a value becomes a float.
  void visit(const Expr &Node) {
    if (narrowToGeneric(Node) || !isFloat(Node.getType()))
      return;
    if (const auto *Assign = dyn_cast<BinaryOperator>(&Node);
        Assign && Assign->isAssignmentOp())
      narrow(*Assign->getRHS(), Types.holdIn(*Assign->getLHS()),
             Assign->isCompoundAssignmentOp());
    if (const auto *Cast = dyn_cast<ExplicitCastExpr>(&Node);
        Cast && !isa<BuiltinBitCastExpr>(Cast))
      narrow(*Cast->getSubExpr(), Types.holdIn(*Cast));

    const Stmt *Parent = Function.Parents.getParent(&Node);
    if (isa_and_nonnull<ReturnStmt>(Parent) &&
        !Function.Decl.getReturnType()->getContainedAutoType())
      narrow(Node, Types.holdFor(Function.Decl));
    if (Parent)
      for (const VarDecl *Variable : variablesOf(*Parent))
        if (Variable->getInit() == &Node &&
            !Variable->getType()->getContainedAutoType())
          narrow(Node, Types.holdFor(*Variable));
    // The float functions of C have no overloads.
    if (const auto *Call = dyn_cast_or_null<CallExpr>(Parent)) {
      const StringRef Name = mathNameOf(*Call, Function);
      if (Name.ends_with("f") && !is_contained({"erf", "isinf"}, Name) &&
          !isRedeclared(Name, Function))
        narrow(Node, /*StaysFloat=*/true);
    }
  }

  /// The same where it becomes a `T`, or a `Real` that depends on the build.
  /// The spelling `T(1)` is right for float and for double.
  bool narrowToGeneric(const Expr &Node) {
    auto Narrow = [&](const Expr &Root, QualType Into, bool IsFixed) {
      const auto [Name, IsParameter] = genericTypeOf(Into, Function);
      if (IsFixed || Name.empty() || constantOf(Root, Function.Context) ||
          Function.Variables.isDeclaredIn(Name, Function.Text.body()))
        return false;
      FloatPlan Plan = planInFloat(Root, Ctx, Name);
      const Span Text = Function.Text.coverOf(Root.getSourceRange());
      if (Function.Text.differsByBuild(Text) ||
          Function.Text.usesVaryingMacro(Text))
        Plan.Allowed = refused(OtherTypes);
      if (IsParameter && !Plan.Changes.empty() && Plan.Allowed.isLegal())
        Assumed.insert(Name);
      if (!Plan.Changes.empty() || !Plan.Powers.empty())
        adopt(std::move(Plan), Root);
      return true;
    };
    if (const auto *Assign = dyn_cast<BinaryOperator>(&Node);
        Assign && Assign->isAssignmentOp())
      return Narrow(*Assign->getRHS(), Assign->getLHS()->getType(),
                    Types.holdIn(*Assign->getLHS()));
    const Stmt *Parent = Function.Parents.getParent(&Node);
    if (isa_and_nonnull<ReturnStmt>(Parent) &&
        !Function.Decl.getReturnType()->getContainedAutoType())
      return Narrow(Node, Function.Decl.getReturnType(),
                    Types.holdFor(Function.Decl));
    return Parent && any_of(variablesOf(*Parent), [&](const VarDecl *Each) {
             return Each->getInit() == &Node &&
                    !Each->getType()->getContainedAutoType() &&
                    Narrow(Node, Each->getType(), Types.holdFor(*Each));
           });
  }

  /// A constant is folded anyway, unless it is the \p Operand of `*=` or such.
  void narrow(const Expr &Root, bool StaysFloat, bool Operand = false) {
    if (!Operand && constantOf(Root, Function.Context))
      return;
    FloatPlan Plan = planInFloat(Root, Ctx);
    const bool HasLiteral = anyNode(Root, [](const Stmt &Node) {
      const auto *Literal = dyn_cast<FloatingLiteral>(&Node);
      return Literal && isDouble(Literal->getType());
    });
    if (Plan.Changes.empty() && Plan.Powers.empty() &&
        (Plan.Allowed.isLegal() || !HasLiteral))
      return;
    if (!StaysFloat || !Types.holdIn(Root))
      Plan.Allowed = refused(OtherTypes);
    adopt(std::move(Plan), Root);
  }

  void adopt(FloatPlan Plan, const Expr &Root) {
    if (!Ctx.accepts(Plan.Allowed, Function.Text.offsetOf(Root.getBeginLoc()),
                     "this stays in double: "))
      return;
    Narrowed += !Plan.Changes.empty();
    Roots.insert(&Root);
    Changes.merge(Plan.Changes);
    NarrowedPowers.merge(Plan.Powers);
  }

  /// Whether the product surely has the type of the call. Compilers disagree on
  /// that of pow(float, int).
  bool keepsType(const CallExpr &Power) const {
    const QualType Base = Power.getArg(0)->IgnoreImpCasts()->getType();
    if (Power.getDirectCallee()->getName() == "powf")
      return isFloat(Base) || Roots.contains(Power.getArg(0));
    return isDouble(Power.getType())
               ? isDouble(Base)
               : isFloat(Base) &&
                     isFloat(Power.getArg(1)->IgnoreImpCasts()->getType());
  }

  /// The text of \p Part with its changes, which are then dropped.
  std::string takeText(Span Part) {
    std::string Text;
    unsigned From = Part.Begin;
    for (auto Each = Changes.lower_bound({From, From});
         Each != Changes.end() && Part.contains(Each->first);
         Each = Changes.erase(Each)) {
      Text += Function.source().text({From, Each->first.Begin});
      Text += Each->second;
      From = Each->first.End;
    }
    Text += Function.source().text({From, Part.End});
    // The edit builder puts the file's line endings back.
    erase(Text, '\r');
    return Text;
  }

  Legality checkProduct(const CallExpr &Power) const {
    if (Legality Base = checkCheapPower(Power, Ctx);
        Base.isRefused() || NarrowedPowers.contains(&Power))
      return Base;
    if (!Types.holdIn(Power))
      return refused(OtherTypes);
    return refusedIf(!keepsType(Power), "a product would have another type");
  }

  void multiplyOut(const CallExpr &Power) {
    const Span Whole = Function.Text.coverOf(Power.getSourceRange());
    if (!Ctx.accepts(checkProduct(Power), Whole.Begin,
                     "this power stays a call: "))
      return;

    const std::string Product = Powers.write(
        Power,
        takeText(Function.Text.coverOf(Power.getArg(0)->getSourceRange())));
    takeText(Whole);
    Changes[Whole] = Product;
    ++Products;
  }

  PassContext &Ctx;
  const FunctionView &Function;
  const FixedTypes Types;
  EditBuilder Edits;
  PowerWriter Powers;
  /// Template parameters that must not be integers.
  std::set<StringRef> Assumed;
  Replacements Changes;
  std::set<const Expr *> Roots; ///< Those that are narrowed.
  std::set<const CallExpr *> NarrowedPowers;
  size_t Narrowed = 0, Products = 0;
};

} // namespace

void proposeFloat(PassContext &Ctx) { FloatPass(Ctx).run(); }

} // namespace regtrim
