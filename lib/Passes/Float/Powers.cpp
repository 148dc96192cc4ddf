// pow(x, p / q) is the pth power of the qth root, or one over that.
#include "Powers.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool repeatsBase(Fraction Exponent) {
  return Exponent.isShortProduct() && std::abs(Exponent.Numerator) > 1;
}

static bool needsHelper(const CallExpr &Power, Fraction Exponent,
                        const FunctionView &Function) {
  return std::abs(Exponent.Numerator) > 1 &&
         (!Exponent.isShortProduct() ||
          checkRepeatable(Power, Function).isRefused());
}

static StringRef rootFor(Fraction Exponent) {
  return Exponent.Denominator == 3 ? "cbrt" : "sqrt";
}

Legality checkCheapPower(const CallExpr &Power, const PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  const std::optional<Fraction> Exponent = cheapExponentOf(Power, Function);
  if (!Exponent)
    return refused("its exponent has no cheaper form");
  const Expr &Base = *Power.getArg(0)->IgnoreImpCasts();
  if (!isFloat(Base.getType()) && !isDouble(Base.getType()))
    return refused("its base is not a float or a double");
  if (!Function.Text.exactSpanOf(Base.getSourceRange()) ||
      Function.source().hasComment(
          Function.Text.coverOf(Power.getSourceRange())))
    return refused("its base is a part of a macro, or it has a comment");
  if (Exponent->Denominator > 1 && isRedeclared(rootFor(*Exponent), Function))
    return refused("'" + rootFor(*Exponent) + "' means something else here");
  if (!needsHelper(Power, *Exponent, Function) ||
      (!Ctx.mayRunOnHost() && Function.Text.fileScopeOffset() &&
       !Function.Decl.isInExternCContext()))
    return legal();
  return repeatsBase(*Exponent) ? checkRepeatable(Power, Function)
                                : refused("it needs a helper, which cannot be "
                                          "declared for every build");
}

const std::string &PowerWriter::helper() {
  if (!Helper.empty())
    return Helper;
  Helper = Edits.freshGlobalName(Ctx.stem() + "_power");
  Edits.insertAtFileScope(
      formatv("// Cheaper than pow, but it rounds differently.\n"
              "template <int N, typename T>\n"
              "static __device__ T {0}(T base) {{\n"
              "{1}T product = base;\n"
              "{1}for (int i = 1; i < N; ++i) product *= base;\n"
              "{1}return product;\n}",
              Helper, Edits.indentStep()));
  return Helper;
}

/// Whether a product needs parentheses to stand where \p Power does.
static bool isTightlyBound(const CallExpr &Power,
                           const FunctionView &Function) {
  const Stmt *Parent = Function.Parents.getParent(&Power);
  while (isa_and_nonnull<ImplicitCastExpr>(Parent))
    Parent = Function.Parents.getParent(Parent);
  if (const auto *Binary = dyn_cast_or_null<BinaryOperator>(Parent))
    return Binary->isMultiplicativeOp();
  return !isa_and_nonnull<ParenExpr, CallExpr, DeclStmt, ReturnStmt,
                          ConditionalOperator>(Parent) ||
         isa<CXXOperatorCallExpr>(Parent);
}

std::string PowerWriter::write(const CallExpr &Power, std::string Base) {
  const Fraction Exponent = *cheapExponentOf(Power, Ctx.Function);
  const int Factors = std::abs(Exponent.Numerator);
  for (int Root = Exponent.Denominator; Root > 1; Root /= 2)
    Base = formatv("{0}({1})", rootFor(Exponent), Base);

  bool IsProduct = false;
  if (needsHelper(Power, Exponent, Ctx.Function)) {
    Base = formatv("{0}<{1}>({2})", helper(), Factors, Base);
  } else if (Exponent.Denominator == 1) {
    if (!isa<ParenExpr, DeclRefExpr, MemberExpr, ArraySubscriptExpr,
             FloatingLiteral, CallExpr>(Power.getArg(0)->IgnoreImpCasts()) ||
        isa<CXXOperatorCallExpr>(Power.getArg(0)->IgnoreImpCasts()))
      Base = "(" + Base + ")";
    Base = join(SmallVector<std::string>(Factors, Base), " * ");
    IsProduct = Factors > 1;
  }
  if (Exponent.Numerator < 0) {
    Base = IsProduct ? "1 / (" + Base + ")" : "1 / " + Base;
    IsProduct = true;
  }
  return IsProduct && isTightlyBound(Power, Ctx.Function) ? "(" + Base + ")"
                                                          : Base;
}

} // namespace regtrim
