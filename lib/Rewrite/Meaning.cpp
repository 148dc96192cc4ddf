// Records what each term of a body resolves to.
#include "regtrim/Rewrite/Meaning.h"

#include "regtrim/Source/Lambdas.h"
#include "regtrim/Source/Spelling.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

using Term = Meaning::Term;

/// Hashes that are the same in two parses of like text.
class Identities {
public:
  explicit Identities(const ASTContext &Context)
      : Policy(Context.getPrintingPolicy()) {
    Policy.AnonymousTagLocations = false;
  }

  uint64_t exact(QualType Type) {
    const auto [Entry, IsNew] = Known.try_emplace(Type.getAsOpaquePtr());
    if (IsNew && !Type.isNull())
      Entry->second = hash_value(Type.getCanonicalType().getAsString(Policy));
    return Entry->second;
  }

  /// Passes add and drop qualifiers. Where one matters, a call changes too.
  uint64_t unqualified(QualType Type, bool WithExtents = false) {
    if (Type.isNull())
      return 0;
    if (Type->isPointerOrReferenceType())
      return hash_combine(Type->isPointerType(),
                          unqualified(Type->getPointeeType(), WithExtents));
    const ArrayType *Array = Type->getAsArrayTypeUnsafe();
    if (!Array)
      return exact(Type.getCanonicalType().getUnqualifiedType());
    const auto *Fixed = dyn_cast<ConstantArrayType>(Array);
    const uint64_t Element = unqualified(Array->getElementType(), WithExtents);
    return WithExtents ? uint64_t(hash_combine(
                             Element, Fixed ? Fixed->getZExtSize() : 0))
                       : Element;
  }

  uint64_t of(const ValueDecl &Named) {
    if (const auto Found = Known.find(&Named); Found != Known.end())
      return Found->second;
    // The full name of a local class holds its function's parameters.
    const auto *Class = dyn_cast<CXXRecordDecl>(Named.getDeclContext());
    return Known[&Named] = hash_combine(
               nameOf(Named, !Class), exact(Named.getType()),
               Class ? exact(Named.getASTContext().getCanonicalTagType(Class))
                     : 0);
  }

  std::string nameOf(const NamedDecl &Named, bool Qualified) const {
    std::string Name;
    raw_string_ostream Out(Name);
    Named.getNameForDiagnostic(Out, Policy, Qualified);
    return Name;
  }

private:
  PrintingPolicy Policy;
  DenseMap<const void *, uint64_t> Known;
};

bool steersControl(const Stmt &Node) {
  return isLoop(Node) || isa<IfStmt, SwitchStmt, LambdaExpr>(Node);
}

bool isTerm(const Stmt &Node) {
  const auto *Construct = dyn_cast<CXXConstructExpr>(&Node);
  const auto *This = dyn_cast<CXXThisExpr>(&Node);
  return !isa<CompoundStmt, DeclStmt, NullStmt, AttributedStmt, ParenExpr,
              ImplicitCastExpr, FullExpr, MaterializeTemporaryExpr,
              CXXBindTemporaryExpr, OpaqueValueExpr>(Node) &&
         !(Construct && Construct->getConstructor()->isTrivial()) &&
         !(This && This->isImplicit());
}

/// A token that is the node's own, and none of its operands'.
SourceLocation anchorOf(const Stmt &Node) {
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(&Node);
      Construct && Construct->getParenOrBraceRange().isValid())
    return Construct->getParenOrBraceRange().getEnd();
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(&Node))
    return Choice->getQuestionLoc();
  if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(&Node))
    return Operator->getOperatorLoc();
  if (isa<ArraySubscriptExpr, CallExpr, InitListExpr>(Node))
    return Node.getEndLoc();
  const auto *Value = dyn_cast<Expr>(&Node);
  // An implicit call of a conversion function has no token of its own.
  return Value && Value->getExprLoc().isValid() ? Value->getExprLoc()
                                                : Node.getBeginLoc();
}

class MeaningReader {
public:
  explicit MeaningReader(const FunctionView &Function)
      : Function(Function), SM(Function.Context.getSourceManager()),
        Body(Function.Text.body()), Ids(Function.Context),
        File(SM.getFileID(Function.Decl.getBody()->getBeginLoc())) {}

  Meaning read() && {
    Result.Instance = Ids.nameOf(Function.Decl, /*Qualified=*/false);
    Result.BodyOffset = Body.Begin;
    Result.ResultType = Ids.exact(Function.Decl.getReturnType());
    ScopeEnd = Body.End - Body.Begin;
    for (const auto [Index, Each] : enumerate(Function.Decl.parameters()))
      Result.Declarations[declare(*Each)].Parameter = static_cast<int>(Index);
    walk(Function.Decl.getBody());
    readVariations();
    readKindOfFunction();
    return std::move(Result);
  }

private:
  std::optional<unsigned> inBody(SourceLocation InFile) const {
    if (InFile.isInvalid())
      return std::nullopt;
    const auto [Id, Offset] = SM.getDecomposedLoc(InFile);
    if (Id != File || !Body.contains(Offset))
      return std::nullopt;
    return Offset - Body.Begin;
  }

  uint64_t pathInMacros(SourceLocation Loc) const {
    if (Loc.isFileID())
      return 0;
    const uint64_t Outer =
        pathInMacros(SM.getImmediateExpansionRange(Loc).getBegin());
    return SM.isMacroArgExpansion(Loc)
               ? hash_combine(Outer,
                              pathInMacros(SM.getImmediateSpellingLoc(Loc)))
               : hash_combine(Outer, SM.getDecomposedLoc(Loc).second);
  }

  std::optional<Meaning::Place> placeOf(SourceLocation Loc) const {
    const auto Token = inBody(SM.getFileLoc(Loc));
    const auto Expansion = inBody(SM.getExpansionLoc(Loc));
    if (!Token || !Expansion)
      return std::nullopt;
    return Meaning::Place{*Token, *Expansion, pathInMacros(Loc)};
  }

  int declare(const ValueDecl &Named) {
    const auto [Entry, IsNew] =
        Declared.try_emplace(&Named, Result.Declarations.size());
    if (!IsNew)
      return Entry->second;
    const QualType Type = Named.getType();
    const auto *Variable = dyn_cast<VarDecl>(&Named);
    const Local *Own = Function.Variables.find(&Named);
    const Meaning::Place At =
        placeOf(Named.getLocation()).value_or(Meaning::Place());
    const Span Branch = Function.Text.branchAround(At.Expansion + Body.Begin);
    Result.Declarations.push_back(
        {.Name = Named.getNameAsString(),
         .At = At,
         .Type = Ids.unqualified(Type, /*WithExtents=*/true),
         .QualifiedType = Ids.exact(Type),
         .ScopeEnd = ScopeEnd,
         .Branch = {Branch.Begin - Body.Begin, Branch.End - Body.Begin},
         .IsArithmetic = !Type.isNull() && Type->isArithmeticType(),
         .IsAutomatic = Variable && Variable->hasLocalStorage() &&
                        !Type->isReferenceType(),
         .Escapes = Own && !Own->isTracked(),
         .HasDestructor = Own && Own->runsCodeAtEnd(),
         .UsedInOtherBuilds = Own && Own->HasUnknownUses,
         .NeedsRunTime =
             Own && (!Variable->hasLocalStorage() || !Own->isInitialised())});
    return Entry->second;
  }

  bool hidesBuiltIn(const ValueDecl &Named) const {
    return Named.getIdentifier() &&
           is_contained({"threadIdx", "blockDim", "__syncthreads"},
                        Named.getName()) &&
           !SM.isInSystemHeader(Named.getLocation()) && !Named.isImplicit();
  }

  void name(const ValueDecl &Named, Term &Into) {
    const auto *Callee = dyn_cast<FunctionDecl>(&Named);
    if (Declared.contains(&Named) ||
        (!Callee && !isa<FieldDecl>(Named) && placeOf(Named.getLocation())))
      Into.Variable = declare(Named);
    else
      Into.Entity = Ids.of(Named);
    const auto [Entry, IsNew] =
        NameNumbers.try_emplace(Named.getNameAsString(), Result.Names.size());
    if (IsNew)
      Result.Names.push_back(Entry->getKey().str());
    Into.Name = Entry->second;
    Into.NamesFunction = Callee;
    Into.NamesToolkitFunction = Callee && isFromToolkit(*Callee);
    Into.CallsImplicitly = Callee && !Callee->getIdentifier();
    Into.HidesBuiltIn = hidesBuiltIn(Named);
    Into.InOwnInitialiser = &Named == Initialising;
    const auto *Variable = dyn_cast<VarDecl>(&Named);
    Into.NeedsRunTime =
        Callee ? !Callee->isConstexpr()
               : Variable && !Variable->hasLocalStorage() &&
                     !Variable->isUsableInConstantExpressions(Function.Context);
  }

  uint64_t constantOf(const Expr &Node) const {
    Expr::EvalResult Value;
    return !Node.isValueDependent() &&
                   Node.EvaluateAsInt(Value, Function.Context)
               ? uint64_t(hash_value(Value.Val.getInt()))
               : 0;
  }

  uint64_t operationOf(const Expr &Node) {
    if (const auto *Binary = dyn_cast<BinaryOperator>(&Node))
      return Binary->getOpcode();
    if (const auto *Unary = dyn_cast<UnaryOperator>(&Node))
      return Unary->getOpcode();
    // Any patch renumbers the lines below it.
    const StringRef Macro = placeMacroOf(Node, Function.Context);
    Result.CounterExpansions += Macro == "__COUNTER__";
    if (Macro != "__LINE__" && isa<IntegerLiteral, UnaryExprOrTypeTraitExpr,
                                   TypeTraitExpr, CXXNoexceptExpr>(Node))
      return constantOf(Node);
    // Some functions answer otherwise in the initialiser of a constant.
    const auto *Call = dyn_cast<CallExpr>(&Node);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(&Node))
      Callee = Construct->getConstructor();
    if (!Callee || !Function.Calls.effectsOfCalling(*Callee).TestsConstness)
      return 0;
    return hash_combine(
        constantOf(Node),
        Initialising &&
            Initialising->isUsableInConstantExpressions(Function.Context));
  }

  uint64_t typesOf(const Expr &Node) {
    hash_code Types = Ids.unqualified(Node.getType());
    if (isa<BinaryOperator, UnaryOperator, ConditionalOperator>(Node))
      for (const Stmt *Operand : Node.children())
        Types = hash_combine(Types,
                             Ids.unqualified(cast<Expr>(Operand)->getType()));
    // The callee fixes the types of the arguments, unless it is variadic.
    if (const auto *Call = dyn_cast<CallExpr>(&Node))
      for (const Expr *Argument : Call->arguments())
        Types = hash_combine(Types, isa<MaterializeTemporaryExpr>(Argument),
                             Call->getDirectCallee() &&
                                     Call->getDirectCallee()->isVariadic()
                                 ? Ids.unqualified(Argument->getType())
                                 : 0);
    return Types;
  }

  void describe(const Expr &Node, Term &Into) {
    const auto *Binary = dyn_cast<BinaryOperator>(&Node);
    Into.IsPlainAssignment = isTrivialAssignment(Node) ||
                             (Binary && Binary->getOpcode() == BO_Assign);
    Into.IsLoose =
        Into.IsPlainAssignment ||
        (Binary && (Binary->isAssignmentOp() || Binary->isCommaOp()));
    Into.IsArithmetic =
        !Node.getType().isNull() &&
        (Node.getType()->isArithmeticType() ||
         (Binary && Binary->isAdditiveOp() && Node.getType()->isPointerType()));
    Into.Operation = operationOf(Node);
    if (const auto *Ref = dyn_cast<DeclRefExpr>(&Node))
      name(*Ref->getDecl(), Into);
    if (const auto *Member = dyn_cast<MemberExpr>(&Node))
      name(*Member->getMemberDecl(), Into);
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(&Node))
      name(*Construct->getConstructor(), Into);
    Into.Types = Into.NamesFunction ? 0 : typesOf(Node);
  }

  void walkParts(const Stmt &Node, int Own) {
    for (const VarDecl *Variable : variablesOf(Node)) {
      declare(*Variable);
      const SaveAndRestore Inside(Initialising, Variable);
      walk(Variable->getInit());
    }
    if (isa<DeclStmt>(Node))
      return;
    if (const auto *Property = dyn_cast<PseudoObjectExpr>(&Node)) {
      for (const Expr *Each : Property->semantics())
        if (const auto *Object = dyn_cast<OpaqueValueExpr>(Each))
          walk(Object->getSourceExpr());
      return;
    }
    const bool Steers = steersControl(Node) && Own != Meaning::None;
    const SaveAndRestore Around(Control, Steers ? Own : Control);
    const SaveAndRestore Position(Part);
    const SaveAndRestore Scope(ScopeEnd);
    if (Steers || isa<CompoundStmt>(Node))
      ScopeEnd = inBody(SM.getFileLoc(Node.getEndLoc())).value_or(ScopeEnd);
    for (const auto [Index, Child] : enumerate(Node.children())) {
      Part = Steers ? Index : Part;
      if (Index || !isTrivialAssignment(Node))
        walk(Child);
    }
    if (const auto *Lambda = dyn_cast<LambdaExpr>(&Node))
      if (const auto *Generic = Lambda->getDependentCallOperator())
        for (const FunctionDecl *Each : Generic->specializations())
          walk(Each->getBody());
  }

  void walk(const Stmt *Node) {
    if (!Node)
      return;
    if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(Node);
        Temporary && Temporary->getExtendingDecl())
      if (const auto Begin = inBody(SM.getFileLoc(Node->getBeginLoc())))
        Result.KeptTemporaries[*Begin] = ScopeEnd;
    const auto At = isTerm(*Node) ? placeOf(anchorOf(*Node)) : std::nullopt;
    if (!At)
      return walkParts(*Node, Meaning::None);
    Term Read = {
        .At = *At,
        .Kind = Node->getStmtClass(),
        .First = inBody(SM.getFileLoc(Node->getBeginLoc())).value_or(At->Token),
        .Last = inBody(SM.getFileLoc(Node->getEndLoc())).value_or(At->Token),
        .Parent = Parent,
        .Control = Control,
        .Part = Part,
        .IsLoose = true,
        .IsTargetSpecific =
            Function.Text.isTargetSpecific(At->Expansion + Body.Begin),
        .NeedsRunTime = isa<AsmStmt>(Node)};
    if (const auto *Value = dyn_cast<Expr>(Node))
      describe(*Value, Read);
    const auto Own = static_cast<int>(Result.Terms.size());
    Result.Terms.push_back(Read);
    const SaveAndRestore Inside(Parent, Own);
    walkParts(*Node, Own);
    Result.Terms[Own].End = static_cast<int>(Result.Terms.size());
  }

  void readKindOfFunction() {
    const FunctionDecl &Own = Function.Decl;
    const FunctionText &Text = Function.Text;
    const bool IsLambda = isLambdaCallOperator(&Own);
    Result.IsConstexpr =
        Text.mayBeConstexpr() || (!IsLambda && writtenAs(Own).isConstexpr());
    Result.IsOneStatement = Function.Blocks.root().Items.size() == 1 &&
                            Function.Blocks.blocks().size() == 1;
    if (!IsLambda)
      return;
    // A lambda in device code is no parameter, but orders those of one around
    // it.
    const FunctionDecl *Outermost = &Own;
    for (const FunctionDecl *Around = &Own;
         Around && isLambdaCallOperator(Around);
         Around = functionAround(*Around))
      Outermost = Around;
    const FunctionDecl *Home = functionAround(*Outermost);
    if (!Home || isKernel(*Home) ||
        (Home->hasAttr<CUDADeviceAttr>() && !Home->hasAttr<CUDAHostAttr>()))
      return;
    for (const LambdaCapture &Each :
         cast<CXXMethodDecl>(Own).getParent()->captures())
      Result.Captures.push_back(Each.capturesVariable()
                                    ? Each.getCapturedVar()->getNameAsString()
                                    : "this");
  }

  void readVariations() {
    const FunctionText &Text = Function.Text;
    for (const Span Each : Text.leadsToOtherElse())
      Result.BeforeOtherElse.push_back(
          {Each.Begin - Body.Begin, Each.End - Body.Begin});
    for (const RawToken &Token : Text.source().tokens(Body)) {
      const bool IsMacro = Text.usesVaryingMacro(Token);
      const bool IsConstantIf =
          Token.Text == "if" && (&Token)[1].Text == "constexpr";
      if (IsMacro || IsConstantIf ||
          (Token.isDirective() && Token.Is != Directive::Unroll))
        Result.Variations.push_back(
            {.Offset = Token.Begin - Body.Begin,
             .Macro = IsMacro ? Token.Text.str() : "",
             .ChangesStatements = Text.differsByBuild(Token)});
    }
  }

  const FunctionView &Function;
  const SourceManager &SM;
  const Span Body;
  Identities Ids;
  const FileID File;
  Meaning Result;
  DenseMap<const ValueDecl *, int> Declared;
  StringMap<int> NameNumbers;
  // Where the walk is.
  int Parent = Meaning::None, Control = Meaning::None;
  unsigned Part = 0, ScopeEnd = 0;
  const VarDecl *Initialising = nullptr;
};

} // namespace

Meaning meaningOf(const FunctionView &Function) {
  return MeaningReader(Function).read();
}

} // namespace regtrim
