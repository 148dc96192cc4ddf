// Finds the lambdas and function objects that kernels are built from, and what
// identifies them and the kernels themselves from one version to the next.
#include "Callables.h"

#include "regtrim/Frontend/Functions.h"
#include "regtrim/Frontend/UnitFacts.h"
#include "regtrim/Source/Lambdas.h"
#include "regtrim/Support/Text.h"
#include "clang/AST/Mangle.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// The text as it is written, so that it is the same in every build. Empty
/// outside the user's files.
std::string hashOfBody(const FunctionDecl &Function, const ParsedUnit &Parsed) {
  const Stmt *Body = writtenAs(Function).getBody();
  if (!Body)
    return "";
  // A body in a macro's argument is in the file; one in its definition is not.
  const SourceManager &SM = Parsed.Context.getSourceManager();
  SourceRange Range(SM.getFileLoc(Body->getBeginLoc()),
                    SM.getFileLoc(Body->getEndLoc()));
  if (Range.getBegin() == Range.getEnd())
    Range = SM.getExpansionRange(Body->getSourceRange()).getAsRange();
  const auto [Id, Begin] = SM.getDecomposedLoc(Range.getBegin());
  const auto [LastId, End] = SM.getDecomposedLoc(Range.getEnd());
  const UnitText::File *File = Parsed.Text.fileOf(Id);
  if (!File || LastId != Id || End <= Begin)
    return "";
  std::vector<StringRef> Tokens;
  for (const RawToken &Each : File->Source.tokens({Begin + 1, End}))
    if (!Each.isDirective())
      Tokens.push_back(Each.Text);
  return hashBody(Tokens);
}

/// The first string in \p Node, such as the one in `std::string("a") + Name`.
/// One made from `__FILE__` differs between checkouts, and is passed over.
StringRef firstStringIn(const Stmt &Node, const SourceManager &SM) {
  if (const auto *Literal = dyn_cast<clang::StringLiteral>(&Node)) {
    const StringRef File = sys::path::filename(
        SM.getFilename(SM.getExpansionLoc(Literal->getBeginLoc())));
    return Literal->getCharByteWidth() == 1 &&
                   !Literal->getString().contains(File)
               ? Literal->getString()
               : "";
  }
  if (isa<LambdaExpr, PredefinedExpr>(Node))
    return "";
  for (const Stmt *Child : Node.children())
    if (const StringRef Found = Child ? firstStringIn(*Child, SM) : "";
        !Found.empty())
      return Found;
  return "";
}

const CXXRecordDecl *lambdaOfType(QualType Type) {
  const CXXRecordDecl *Class =
      Type.isNull() ? nullptr : Type->getAsCXXRecordDecl();
  return Class && Class->isLambda() ? Class : nullptr;
}

/// The text of a call operator, which may be outside its class.
const FunctionDecl &definitionOf(const FunctionDecl &Call) {
  const FunctionDecl *Written = &writtenAs(Call);
  // Each instantiation of a class declares its member templates anew.
  while (const FunctionTemplateDecl *Template =
             Written->getDescribedFunctionTemplate()) {
    if (Written->isDefined() || !Template->getInstantiatedFromMemberTemplate())
      break;
    Written = Template->getInstantiatedFromMemberTemplate()->getTemplatedDecl();
  }
  return Written->isDefined() ? *Written->getDefinition() : *Written;
}

struct CallableFinder : ConstDynamicRecursiveASTVisitor {
  const ParsedUnit &Parsed;
  ASTContext &Context = Parsed.Context;

  std::vector<std::pair<const CXXRecordDecl *, Callable>> Found;
  /// For each lambda: a string that is passed with it, as Kokkos and RAJA have
  /// it, and the variable that holds it.
  DenseMap<const CXXRecordDecl *, StringRef> Strings, Variables;
  /// The call that has the lambda as an argument.
  DenseMap<const CXXRecordDecl *, SourceLocation> Calls;

  explicit CallableFinder(const ParsedUnit &Parsed) : Parsed(Parsed) {
    ShouldVisitTemplateInstantiations = true;
  }

  /// Whether \p Use is where the lambda was written, and not in a function that
  /// it was handed to, which has the same names for every lambda.
  bool isWhereWritten(const Expr &Use, const CXXRecordDecl &Lambda) const {
    const auto *Name = dyn_cast<DeclRefExpr>(Use.IgnoreUnlessSpelledInSource());
    return isa<LambdaExpr>(Use.IgnoreUnlessSpelledInSource()) ||
           (Name &&
            Name->getDecl()->getDeclContext() == Lambda.getDeclContext());
  }

  bool VisitCallExpr(const CallExpr *Call) override {
    for (const Expr *Argument : Call->arguments())
      if (const auto *Lambda =
              dyn_cast<LambdaExpr>(Argument->IgnoreUnlessSpelledInSource()))
        Calls.try_emplace(Lambda->getLambdaClass(), Call->getBeginLoc());
    for (const Expr *Argument : Call->arguments())
      if (const CXXRecordDecl *Lambda = lambdaOfType(Argument->getType());
          Lambda && isWhereWritten(*Argument, *Lambda))
        for (const Expr *Other : Call->arguments())
          if (const StringRef Text =
                  firstStringIn(*Other, Context.getSourceManager());
              !Text.empty())
            Strings.try_emplace(Lambda, Text);
    return true;
  }

  bool VisitVarDecl(const VarDecl *Variable) override {
    if (const CXXRecordDecl *Lambda =
            lambdaOfType(Variable->getType().getNonReferenceType());
        Lambda && Variable->getIdentifier() && Variable->getInit() &&
        isWhereWritten(*Variable->getInit(), *Lambda))
      Variables.try_emplace(Lambda, Variable->getName());
    return true;
  }

  StringRef labelOf(const CXXRecordDecl &Class) const {
    if (!Class.isLambda())
      return Class.getName();
    return Strings.lookup_or(&Class, Variables.lookup(&Class));
  }

  void add(const CXXRecordDecl &Class, const FunctionDecl *Call) {
    if (!Call || !Call->hasAttr<CUDADeviceAttr>() || Class.isInvalidDecl() ||
        Class.isDependentContext())
      return;
    const FunctionDecl &Body = definitionOf(*Call);
    const CXXRecordDecl *Tag = Class.isLambda() ? nullptr : tagOf(*Call);
    const Location Where =
        Class.isLambda() ? locate(Class.getLocation(), Context) : locate(Body);
    const SourceLocation Start = Calls.lookup(&Class);
    Found.emplace_back(
        &Class,
        Callable{
            .Type = demangledNameOf(Class),
            .Tag =
                Tag && !Tag->isDependentContext() ? demangledNameOf(*Tag) : "",
            .Where = Where,
            .FirstLine = Start.isValid()
                             ? std::min(Where.Line, locate(Start, Context).Line)
                             : Where.Line,
            .LastLine = lastLineOf(Body),
            .IsLambda = Class.isLambda(),
            .Identity = {.Body = hashOfBody(Body, Parsed)},
            .Owner = ownerOf(*Call)});
  }

  bool TraverseDecl(const Decl *Node) override {
    return !Node ||
           Context.getSourceManager().isInSystemHeader(Node->getLocation()) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(Node);
  }

  bool VisitLambdaExpr(const LambdaExpr *Lambda) override {
    add(*Lambda->getLambdaClass(), Lambda->getCallOperator());
    // Clang's visitor reads a generic lambda only as written.
    for (const FunctionDecl *Each : definitionsOf(*Lambda))
      if (Lambda->isGenericLambda())
        TraverseStmt(Each->getBody());
    return true;
  }

  bool VisitCXXRecordDecl(const CXXRecordDecl *Class) override {
    if (!Class->isThisDeclarationADefinition() || Class->isLambda())
      return true;
    for (const NamedDecl *Each :
         Class->lookup(Context.DeclarationNames.getCXXOperatorName(OO_Call)))
      add(*Class, Each->getAsFunction());
    return true;
  }
};

} // namespace

std::map<const Decl *, std::string> labelsOfLambdas(const ParsedUnit &Parsed) {
  CallableFinder Finder(Parsed);
  traverseUserCode(Finder, Parsed.Context);
  std::map<const Decl *, std::string> Labels;
  for (const CXXRecordDecl *Class : make_first_range(Finder.Found))
    Labels[Class] = Finder.labelOf(*Class);
  return Labels;
}

std::string demangledNameOf(const CXXRecordDecl &Class) {
  ASTContext &Context = Class.getASTContext();
  const std::unique_ptr<MangleContext> Mangler(Context.createMangleContext());
  std::string Symbol;
  raw_string_ostream Out(Symbol);
  Mangler->mangleCXXRTTIName(Context.getCanonicalTagType(&Class), Out);
  const std::string Name = stableName(Symbol);
  return StringRef(Name).split(" name for ").second.str();
}

std::string ownerOf(const FunctionDecl &Call) {
  std::string Name;
  for (const DeclContext *Scope = Call.getParent(); Scope;
       Scope = Scope->getParent()) {
    const auto *Named = dyn_cast<NamedDecl>(Scope);
    if (!Named || !Named->getDeclName() || isLambdaCallOperator(Scope))
      continue;
    Name.insert(0, Named->getNameAsString() + (Name.empty() ? "" : "::"));
  }
  return Name;
}

std::vector<Callable> findCallables(const ParsedUnit &Parsed) {
  CallableFinder Finder(Parsed);
  traverseUserCode(Finder, Parsed.Context);
  std::vector<Callable> Found;
  for (auto &[Class, Each] : Finder.Found) {
    Each.Identity.Label = asUtf8(Finder.labelOf(*Class));
    Found.push_back(std::move(Each));
  }
  // The name of one that wraps another holds the other's.
  auto Rank = [](const Callable &Each) {
    return std::tuple(!Each.IsLambda, Each.Type.size(), Each.Where);
  };
  stable_sort(Found, [&](const Callable &One, const Callable &Other) {
    return Rank(One) < Rank(Other);
  });
  return Found;
}

std::map<FunctionId, std::string> hashKernelBodies(const ParsedUnit &Parsed) {
  std::map<FunctionId, std::string> Hashes;
  for (const FunctionDecl *Each : definitionsIn(Parsed, Within::UserFiles))
    if (isKernel(*Each))
      if (const auto [Known, IsNew] =
              Hashes.try_emplace(idOf(*Each, Parsed.Text));
          IsNew)
        Known->second = hashOfBody(*Each, Parsed);
  return Hashes;
}

bool hasArgument(StringRef Instance, StringRef Type) {
  for (size_t At = Instance.find(Type); !Type.empty() && At != StringRef::npos;
       At = Instance.find(Type, At + 1)) {
    const StringRef After = Instance.drop_front(At + Type.size());
    if (At && StringRef("< ").contains(Instance[At - 1]) && !After.empty() &&
        StringRef(">, &*").contains(After.front()))
      return true;
  }
  return false;
}

} // namespace regtrim
