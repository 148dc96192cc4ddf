// Recognises the toolkit's math functions and their constant operands.
#include "regtrim/Analysis/MathCalls.h"

#include "regtrim/Analysis/Operands.h"
#include "regtrim/Source/AstQueries.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"

#include <cmath>

using namespace clang;
using namespace llvm;

namespace regtrim {

static constexpr unsigned MostNamesInBase = 8;

bool isFloat(QualType Type) {
  return Type->isSpecificBuiltinType(BuiltinType::Float);
}

bool isDouble(QualType Type) {
  return Type->isSpecificBuiltinType(BuiltinType::Double);
}

std::optional<double> constantOf(const Expr &Node, const ASTContext &Context) {
  Expr::EvalResult Result;
  if (!Node.EvaluateAsRValue(Result, Context) || Result.HasSideEffects)
    return std::nullopt;
  if (Result.Val.isInt())
    return Result.Val.getInt().roundToDouble(Result.Val.getInt().isSigned());
  if (Result.Val.isFloat() &&
      (isFloat(Node.getType()) || isDouble(Node.getType())))
    return Result.Val.getFloat().convertToDouble();
  return std::nullopt;
}

StringRef mathNameOf(const CallExpr &Call, const FunctionView &Function) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || !Function.Calls.isPureMath(*Callee) ||
      !Call.getBeginLoc().isFileID() || !Call.getEndLoc().isFileID())
    return "";
  StringRef Qualifier = Function.source().text(
      Function.Text.coverOf(Call.getCallee()->getSourceRange()));
  const StringRef Name = Callee->getName();
  return Qualifier.consume_back(Name) &&
                 is_contained({"", "::", "std::"}, Qualifier) &&
                 !Function.Text.unit().isDeclaredInInactiveCode(Name)
             ? Name
             : "";
}

static bool isRealInEveryBuild(const TypedefNameDecl &Alias,
                               const UnitText &Unit) {
  NameSet Words = Unit.activeNamesIn(Alias.getSourceRange());
  if (any_of(Words.keys(), [&](StringRef Word) {
        return Unit.isConfigurable(Word) && !Unit.variesByBuild(Word);
      }))
    return false;
  Unit.addOtherMeanings(Alias.getName(), Words);
  return all_of(Words.keys(), [&](StringRef Word) {
    return Word == Alias.getName() || Unit.isMacro(Word) ||
           is_contained({"typedef", "using", "=", ";", "float", "double"},
                        Word);
  });
}

GenericType genericTypeOf(QualType Type, const FunctionView &Function) {
  if (!isFloat(Type) && !isDouble(Type))
    return {};
  for (const clang::Type *Sugar = Type.getTypePtr(); !isa<BuiltinType>(Sugar);
       Sugar =
           Sugar->getLocallyUnqualifiedSingleStepDesugaredType().getTypePtr()) {
    if (const auto *Alias = dyn_cast<TypedefType>(Sugar)) {
      const TypedefNameDecl &Named = *Alias->getDecl();
      if (Named.getDeclContext()->isTranslationUnit())
        return {isRealInEveryBuild(Named, Function.Text.unit())
                    ? Named.getName()
                    : ""};
    }
    if (const auto *Argument = dyn_cast<SubstTemplateTypeParmType>(Sugar)) {
      const FunctionDecl *Owner =
          Argument->getAssociatedDecl()->getAsFunction();
      const bool IsOwn = Owner && !Argument->getPackIndex() &&
                         writtenAs(*Owner).getCanonicalDecl() ==
                             writtenAs(Function.Decl).getCanonicalDecl();
      return {IsOwn ? Argument->getReplacedParameter()->getName() : "", IsOwn};
    }
  }
  return {};
}

std::optional<Fraction> cheapExponentOf(const CallExpr &Call,
                                        const FunctionView &Function) {
  if (!is_contained({"pow", "powf"}, mathNameOf(Call, Function)))
    return std::nullopt;
  const Expr &Exponent = *Call.getArg(1);
  const std::optional<double> Value = constantOf(Exponent, Function.Context);
  if (!Value || operandsOf(Exponent, Function).Names ||
      anyNode(Exponent,
              [](const Stmt &Node) { return Node.getBeginLoc().isMacroID(); }))
    return std::nullopt;
  // Each factor adds a rounding.
  constexpr int MostFactors = 32;
  for (const int Denominator : {1, 2, 3, 4}) {
    const double Numerator = std::round(*Value * Denominator),
                 Exact = Numerator / Denominator;
    if (Numerator != 0 && std::abs(Numerator) <= MostFactors && Exact != 1 &&
        (*Value == Exact || *Value == static_cast<float>(Exact)))
      return Fraction{static_cast<int>(Numerator), Denominator};
  }
  return std::nullopt;
}

Legality checkRepeatable(const CallExpr &Power, const FunctionView &Function) {
  const Expr &Base = *Power.getArg(0)->IgnoreImpCasts();
  const Operands Value = operandsOf(Base, Function);
  if (!Value.Pure)
    return refused("its base has a side effect");
  if (!isFloat(Base.getType()) && !isDouble(Base.getType()))
    return refused("its base is not a float or a double");
  if (Value.Names > MostNamesInBase ||
      !Function.Text.exactSpanOf(Base.getSourceRange()) ||
      Function.source().hasComment(
          Function.Text.coverOf(Power.getSourceRange())))
    return refused("its base is too long to repeat, or has a comment");
  return legal();
}

bool isRedeclared(StringRef Name, const FunctionView &Function) {
  const UnitText &Unit = Function.Text.unit();
  auto Declares = [&](const DeclContext *Scope) {
    return any_of(Scope->lookup(&Function.Context.Idents.get(Name)),
                  [](const NamedDecl *Found) {
                    const FunctionDecl *Callee =
                        Found->getUnderlyingDecl()->getAsFunction();
                    return !Callee || !isFromToolkit(*Callee);
                  });
  };
  for (const DeclContext *Scope = Function.Decl.getDeclContext(); Scope;
       Scope = Scope->getParent()) {
    const auto *Class = dyn_cast<CXXRecordDecl>(Scope);
    if (Declares(Scope->getRedeclContext()) ||
        (Class && !Class->forallBases([&](const CXXRecordDecl *Base) {
          return !Declares(Base);
        })))
      return true;
  }
  return Unit.isMacro(Name) || Unit.isDeclaredInInactiveCode(Name) ||
         Function.Variables.isDeclaredIn(Name, Function.Text.whole());
}

bool isHeavyMath(const FunctionDecl &Callee) {
  static constexpr StringRef Names[] = {
      "exp",    "exp2",   "exp10",  "expm1",   "log",     "log2",
      "log10",  "log1p",  "pow",    "cbrt",    "hypot",   "sin",
      "cos",    "tan",    "sinpi",  "cospi",   "asin",    "acos",
      "atan",   "atan2",  "sinh",   "cosh",    "tanh",    "asinh",
      "acosh",  "atanh",  "erf",    "erfc",    "erfcx",   "fmod",
      "lgamma", "tgamma", "erfinv", "erfcinv", "normcdf", "normcdfinv"};
  if (!Callee.getIdentifier() || !isFromToolkit(Callee) ||
      isa<CXXMethodDecl>(Callee))
    return false;
  StringRef Name = Callee.getName();
  return is_contained(Names, Name) ||
         (Name.consume_back("f") && is_contained(Names, Name));
}

} // namespace regtrim
