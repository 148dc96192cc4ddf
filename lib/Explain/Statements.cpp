// Visits a statement to find its accesses, its variables and its doubles.
#include "Statements.h"

#include "regtrim/Frontend/Functions.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

using Scalar = StatementFacts::Scalar;

/// The steps from a name to the object that an expression designates.
struct AccessPath {
  const VarDecl *Root = nullptr; ///< Null for `this`, or if there is no name.
  std::string Text;              ///< With its subscripts left out.
  std::string Base;              ///< The last name before it leaves the thread.
  bool LeavesThread = false;     ///< It ends in memory, not in a variable.
  SmallVector<const Expr *, 2> Subscripts;

  void follow(const Expr &Pointer) {
    const QualType Type = Pointer.IgnoreParenImpCasts()->getType();
    LeavesThread |= !Type->isArrayType();
  }
};

AccessPath pathTo(const Expr &Whole) {
  const Expr *Node = Whole.IgnoreParenCasts();
  AccessPath Path;
  if (const auto *Name = dyn_cast<DeclRefExpr>(Node)) {
    Path.Root = dyn_cast<VarDecl>(Name->getDecl());
    Path.Text = Path.Base = Name->getDecl()->getNameAsString();
    Path.LeavesThread = Path.Root && !Path.Root->hasLocalStorage();
  } else if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Node)) {
    Path = pathTo(*Element->getBase());
    Path.follow(*Element->getBase());
    Path.Text += "[]";
    Path.Subscripts.push_back(Element->getIdx());
  } else if (const auto *Member = dyn_cast<MemberExpr>(Node)) {
    const std::string Field = Member->getMemberDecl()->getNameAsString();
    Path = pathTo(*Member->getBase());
    if (Member->isArrow() && !Path.Text.empty())
      Path.follow(*Member->getBase());
    if (!Path.LeavesThread)
      Path.Base = Field;
    Path.Text += Path.Text.empty() ? "" : Member->isArrow() ? "->" : ".";
    Path.Text += Field;
  } else if (const auto *Unary = dyn_cast<UnaryOperator>(Node);
             Unary && is_contained({UO_Deref, UO_AddrOf}, Unary->getOpcode())) {
    Path = pathTo(*Unary->getSubExpr());
    if (Unary->getOpcode() == UO_Deref) {
      Path.follow(*Unary->getSubExpr()->IgnoreParenCasts());
      Path.Text += "[]";
    }
  } else if (const auto *Sum = dyn_cast<BinaryOperator>(Node);
             Sum && Sum->isAdditiveOp() && Sum->getType()->isPointerType()) {
    const bool IsFirst = Sum->getLHS()->getType()->isPointerType();
    Path = pathTo(*(IsFirst ? Sum->getLHS() : Sum->getRHS()));
    Path.Subscripts.push_back(IsFirst ? Sum->getRHS() : Sum->getLHS());
  } else if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(Node);
             Call && Call->isGLValue() &&
             is_contained({OO_Subscript, OO_Call}, Call->getOperator())) {
    Path = pathTo(*Call->getArg(0));
    Path.LeavesThread = true;
    Path.Text += Call->getOperator() == OO_Call ? "()" : "[]";
    append_range(Path.Subscripts, drop_begin(Call->arguments()));
  } else if (!isa<CXXThisExpr>(Node)) {
    Path.Subscripts.push_back(Node);
  }
  return Path;
}

bool isDesignator(const Stmt &Node) {
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Node))
    return Unary->getOpcode() == UO_Deref;
  if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(&Node))
    return Call->isGLValue() &&
           is_contained({OO_Subscript, OO_Call}, Call->getOperator());
  if (const auto *Member = dyn_cast<MemberExpr>(&Node))
    return isa<FieldDecl>(Member->getMemberDecl());
  const auto *Name = dyn_cast<DeclRefExpr>(&Node);
  return isa<ArraySubscriptExpr>(Node) ||
         (Name && isa<VarDecl>(Name->getDecl()));
}

Scalar scalarOf(QualType Type) {
  const clang::Type *Element = Type->getBaseElementTypeUnsafe();
  return Element->isPointerType() || Element->isReferenceType()
             ? Scalar::Pointer
         : Element->isIntegralOrEnumerationType() ? Scalar::Integer
         : Element->isRealFloatingType()          ? Scalar::Real
                                                  : Scalar::Other;
}

bool isLiteral(const Expr &Value) {
  return isa<IntegerLiteral, FloatingLiteral>(Value.IgnoreParenCasts());
}

bool isDouble(QualType Type) {
  return !Type.isNull() &&
         Type.getNonReferenceType()->isSpecificBuiltinType(BuiltinType::Double);
}

class StatementReader {
public:
  explicit StatementReader(const ASTContext &Context) : Context(Context) {}

  StatementFacts read(const Stmt &Whole) {
    const SourceManager &SM = Context.getSourceManager();
    Facts.Where.Line = SM.getExpansionLineNumber(Whole.getBeginLoc());
    Facts.LastLine = SM.getExpansionLineNumber(
        SM.getExpansionRange(Whole.getEndLoc()).getEnd());
    Facts.IsReturn = isa<ReturnStmt>(Whole);
    visit(&Whole);
    if (!MeansDouble)
      Facts.DoubleCause = DoubleConstant.empty() ? DoubleCall : DoubleConstant;
    return std::move(Facts);
  }

private:
  /// As written, unless a macro's body has it.
  StringRef spellingOf(const Expr &Node) const {
    return Lexer::getSourceText(
        CharSourceRange::getTokenRange(Node.getSourceRange()),
        Context.getSourceManager(), Context.getLangOpts());
  }

  void addObject(const VarDecl &Variable) {
    Facts.Objects.push_back(
        {Variable.getNameAsString(), locate(Variable.getLocation(), Context),
         bytesOf(Variable.getType(), Context), isa<ParmVarDecl>(Variable)});
  }

  /// Returns the path, having visited its subscripts.
  AccessPath visitDesignator(const Expr &Node, bool IsRead) {
    constexpr size_t LongestShown = 28;
    AccessPath Path = pathTo(Node);
    if (const bool IsConstant =
            Path.Root && Path.Root->isUsableInConstantExpressions(Context);
        isDouble(Node.getType())) {
      if (IsConstant ||
          (Path.Root && !Path.LeavesThread &&
           Path.Root->getType().isConstQualified() && Path.Root->getInit() &&
           isa<FloatingLiteral>(Path.Root->getInit())))
        noteDoubleConstant(Path.Text);
      else
        MeansDouble = true;
    }
    if (Path.Root && Path.Root->hasLocalStorage()) {
      if (IsRead || Path.LeavesThread)
        Facts.Mentions.insert(Path.Root->getNameAsString());
      if (scalarOf(Path.Root->getType()) == Scalar::Other ||
          Path.Root->getType()->isArrayType())
        addObject(*Path.Root);
    }
    for (const Expr *Each : Path.Subscripts)
      visit(Each);
    const bool IsBuiltIn =
        Path.Root && StringRef(Path.Root->getType().getAsString())
                         .contains("__cuda_builtin");
    if (Path.LeavesThread && !Path.Base.empty() && !IsBuiltIn &&
        !(Path.Root && Path.Root->isUsableInConstantExpressions(Context))) {
      const StringRef Written = spellingOf(Node);
      const bool Fits = !Written.empty() && Written.size() <= LongestShown &&
                        !Written.contains('\n');
      Facts.Accesses.push_back(
          {Fits ? Written.str() : Path.Text, Path.Base, IsRead});
    }
    return Path;
  }

  /// Returns the access whose value \p Value is, if it is just that.
  std::optional<size_t> visitValue(const Expr &Value) {
    const Expr *Bare = Value.IgnoreUnlessSpelledInSource();
    if (const auto *Call = dyn_cast<CallExpr>(Bare))
      if (const FunctionDecl *Callee = Call->getDirectCallee();
          Callee && Callee->getNameAsString() == "__ldg")
        if (const auto *Address =
                dyn_cast<UnaryOperator>(Call->getArg(0)->IgnoreParenImpCasts()))
          Bare = Address->getSubExpr()->IgnoreParens();
    const size_t Known = Facts.Accesses.size();
    visit(&Value);
    if (isDesignator(*Bare) && pathTo(*Bare).LeavesThread &&
        Facts.Accesses.size() > Known)
      return Facts.Accesses.size() - 1;
    return std::nullopt;
  }

  void addTarget(const std::string &Variable, std::string Text, QualType Type,
                 std::optional<size_t> Copies, bool IsUpdate = false) {
    Facts.Targets.push_back({Variable, std::move(Text), scalarOf(Type),
                             bytesOf(Context.getBaseElementType(Type), Context),
                             Copies, IsUpdate});
  }

  void visitAssignment(const Expr &Left, const Expr *Right, bool AlsoReads) {
    const std::optional<size_t> Copies =
        Right ? visitValue(*Right) : std::nullopt;
    if (!isDesignator(*Left.IgnoreParens()))
      return visit(&Left);
    const AccessPath Path = visitDesignator(*Left.IgnoreParens(), AlsoReads);
    if (Path.Root && !Path.LeavesThread && (AlsoReads || !isLiteral(*Right)))
      addTarget(Path.Root->getNameAsString(), Path.Text, Left.getType(),
                AlsoReads ? std::nullopt : Copies, AlsoReads);
  }

  void visitDeclaration(const VarDecl &Variable) {
    const QualType Type = Variable.getType();
    if (!Variable.hasLocalStorage() || !Variable.getInit())
      return;
    MeansDouble |= isDouble(Type);
    const std::string Name = Variable.getNameAsString();
    if (Type->isArrayType() || Type->isRecordType())
      addObject(Variable);
    const std::optional<size_t> Copies = visitValue(*Variable.getInit());
    if (!isLiteral(*Variable.getInit()))
      addTarget(Name, Name + (Type->isArrayType() ? "[]" : ""), Type,
                Type->isReferenceType() ? std::nullopt : Copies);
  }

  void noteDoubleConstant(StringRef Text) {
    if (DoubleConstant.empty())
      DoubleConstant = "the constant " + Text.str();
  }

  void noteDoubles(const Stmt &Node) {
    if (const auto *Literal = dyn_cast<FloatingLiteral>(&Node);
        Literal && isDouble(Literal->getType())) {
      // A macro that is just the literal is known by its name.
      SmallString<32> Digits;
      Literal->getValue().toString(Digits, 6);
      const StringRef Written = spellingOf(*Literal);
      noteDoubleConstant(Written.empty() ? Digits.str() : Written);
    }
    if (const auto *Cast = dyn_cast<ExplicitCastExpr>(&Node))
      MeansDouble |= isDouble(Cast->getType());
    if (const auto *Call = dyn_cast<CallExpr>(&Node);
        Call && Call->getDirectCallee()) {
      const std::string Name = Call->getDirectCallee()->getNameAsString();
      Facts.Callees.insert(Name);
      if (isDouble(Call->getType()))
        DoubleCall = "the call of " + Name;
    }
  }

  void visit(const Stmt *Node) {
    if (!Node || isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(Node))
      return;
    noteDoubles(*Node);
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    const auto *Unary = dyn_cast<UnaryOperator>(Node);
    const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Node);
    if (Binary && Binary->isAssignmentOp())
      return visitAssignment(*Binary->getLHS(), Binary->getRHS(),
                             Binary->isCompoundAssignmentOp());
    if (Operator && Operator->isAssignmentOp())
      return visitAssignment(*Operator->getArg(0), Operator->getArg(1),
                             Operator->getOperator() != OO_Equal);
    if (Unary && Unary->isIncrementDecrementOp())
      return visitAssignment(*Unary->getSubExpr(), nullptr, /*AlsoReads=*/true);
    if (Unary && Unary->getOpcode() == UO_AddrOf)
      if (const AccessPath Path = pathTo(*Unary);
          Path.Root && !Path.LeavesThread)
        addObject(*Path.Root);
    if (isDesignator(*Node)) {
      visitDesignator(*cast<Expr>(Node), /*IsRead=*/true);
    } else if (const auto *Declarations = dyn_cast<DeclStmt>(Node)) {
      for (const Decl *Each : Declarations->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Each))
          visitDeclaration(*Variable);
    } else {
      for (const Stmt *Child : Node->children())
        visit(Child);
    }
  }

  const ASTContext &Context;
  StatementFacts Facts;
  bool MeansDouble = false; ///< A variable or a cast in it is double.
  std::string DoubleConstant, DoubleCall;
};

void collect(const Stmt *Node, const ASTContext &Context,
             std::vector<StatementFacts> &Into) {
  if (!Node)
    return;
  if (isa<Expr, DeclStmt, ReturnStmt, AsmStmt>(Node))
    return Into.push_back(StatementReader(Context).read(*Node));
  for (const Stmt *Child : Node->children())
    collect(Child, Context, Into);
}

} // namespace

int bytesOf(QualType Type, const ASTContext &Context) {
  if (Type.isNull() || Type->isIncompleteType() || Type->isDependentType() ||
      Type->containsErrors() || !Type->isConstantSizeType())
    return 0;
  return static_cast<int>(Context.getTypeSizeInChars(Type).getQuantity());
}

std::vector<StatementFacts> statementsOf(const FunctionDecl &Definition) {
  std::vector<StatementFacts> Statements;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Definition))
    for (const CXXCtorInitializer *Each : Constructor->inits())
      if (Each->isWritten())
        collect(Each->getInit(), Definition.getASTContext(), Statements);
  collect(Definition.getBody(), Definition.getASTContext(), Statements);
  // What a function of type double returns is meant to be one.
  if (isDouble(Definition.getReturnType()))
    for (StatementFacts &Each : Statements)
      if (Each.IsReturn)
        Each.DoubleCause.clear();
  return Statements;
}

} // namespace regtrim
