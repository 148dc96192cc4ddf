// Checks that a launch can be edited, and writes the edit.
#include "regtrim/Rewrite/LaunchEdits.h"

#include "regtrim/Analysis/LaunchShape.h"
#include "regtrim/Source/AstQueries.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

bool isMarkedDevice(const FunctionDecl &Function) {
  const auto *Device = Function.getAttr<CUDADeviceAttr>();
  return isKernel(Function) || (Device && !Device->isImplicit());
}

/// Whether \p Inner is the body or a branch of \p Outer.
bool isBodyOf(const Stmt *Inner, const Stmt *Outer) {
  if (const auto *If = dyn_cast_or_null<IfStmt>(Outer))
    return If->getThen() == Inner || If->getElse() == Inner;
  if (const auto *For = dyn_cast_or_null<ForStmt>(Outer))
    return For->getBody() == Inner;
  if (const auto *For = dyn_cast_or_null<CXXForRangeStmt>(Outer))
    return For->getBody() == Inner;
  if (const auto *While = dyn_cast_or_null<WhileStmt>(Outer))
    return While->getBody() == Inner;
  const auto *Do = dyn_cast_or_null<DoStmt>(Outer);
  return Do && Do->getBody() == Inner;
}

/// Each step fills in a part of the result, or refuses the launch.
class LaunchReader {
public:
  LaunchReader(const CUDAKernelCallExpr &Call, const FunctionDecl &Caller,
               const FunctionView &Kernel)
      : Call(Call), Caller(Caller), Kernel(Kernel),
        SM(Kernel.Context.getSourceManager()), Parents(Caller.getBody()) {
    Result.Call = &Call;
  }

  Legality read() {
    for (const auto Step :
         {&LaunchReader::checkCaller, &LaunchReader::readStatement,
          &LaunchReader::readKernel, &LaunchReader::readBytes,
          &LaunchReader::readPlace})
      if (Legality Part = (this->*Step)(); Part.isRefused())
        return Part;
    return legal();
  }

  EditableLaunch Result;

private:
  unsigned beginOf(const Stmt &Node) const {
    return SM.getFileOffset(SM.getExpansionLoc(Node.getBeginLoc()));
  }
  unsigned endOf(const Stmt &Node) const {
    const SourceLocation Last = SM.getExpansionRange(Node.getEndLoc()).getEnd();
    return Result.Source->tokenAt(SM.getFileOffset(Last)).End;
  }

  Legality checkCaller() {
    // Only the lambda as written is among its caller's statements.
    if (!Parents.hasParent(&Call))
      return refused("is in a generic lambda or a declaration");
    bool OnDevice = isMarkedDevice(Caller);
    for (const Stmt *Node = &Call; Node; Node = Parents.getParent(Node))
      if (const auto *Lambda = dyn_cast<LambdaExpr>(Node))
        OnDevice |= isMarkedDevice(*Lambda->getCallOperator());
    return refusedIf(OnDevice, "is in device code");
  }

  Legality readStatement() {
    const SourceLocation Begin = Call.getBeginLoc();
    if (Begin.isMacroID() || Call.getEndLoc().isMacroID() ||
        Call.getConfig()->getRParenLoc().isMacroID())
      return refused("is in a macro");
    const UnitText::File *File = Kernel.Text.unit().fileOf(SM.getFileID(Begin));
    if (!File)
      return refused("is not in the user's files");
    // Each file that includes the header may define a kernel of its own.
    if (!SM.isInMainFile(Begin) &&
        SM.isInMainFile(Kernel.Decl.getBody()->getBeginLoc()))
      return refused("is in a header, and the kernel is not");
    if (count_if(Kernel.Text.unit().files(), [&](const auto &Each) {
          return Each.second.Source.path() == File->Source.path();
        }) > 1)
      return refused("is in a file that is included twice");
    Result.Source = &File->Source;
    const RawToken &Next = File->Source.tokenAt(endOf(Call));
    Result.Statement = {beginOf(Call), Next.End};
    const ArrayRef<RawToken> Tokens = File->Source.tokens(Result.Statement);
    if (hasDirective(Tokens))
      return refused("differs between builds");
    if (Next.Text != ";" ||
        any_of(Tokens.drop_back(),
               [](const RawToken &Each) { return Each.Text == ";"; }))
      return refused("is not a statement of its own");
    return legal();
  }

  /// cudaFuncSetAttribute gets the name without the arguments.
  Legality readKernel() {
    const auto *Name =
        dyn_cast<DeclRefExpr>(Call.getCallee()->IgnoreImpCasts());
    if (!Name || Name->hadMultipleCandidates() || Call.usesADL())
      return refused("needs its arguments to tell which kernel it means");
    Result.Kernel = {beginOf(*Name), endOf(*Name)};
    // The token that ends `k<a<b>>` is shared, so go by what follows.
    for (const RawToken &Token : Result.Source->tokens(Result.Statement))
      if (Token.Text == "<<<") {
        Result.Kernel.End = (&Token)[-1].End;
        break;
      }
    const FunctionTemplateDecl *Template =
        Call.getDirectCallee()->getPrimaryTemplate();
    if (!Template)
      return legal();
    const TemplateParameterList &Parameters =
        *Template->getTemplateParameters();
    if (Parameters.hasParameterPack() ||
        Name->getNumTemplateArgs() != Parameters.size())
      return refused("does not write out the template arguments");
    if (any_of(Template->specializations(), [](const FunctionDecl *Each) {
          return Each->getTemplateSpecializationKind() ==
                 TSK_ExplicitSpecialization;
        }))
      return refused("may also launch an explicit specialisation");
    return legal();
  }

  Legality readBytes() {
    const ArrayRef<const Expr *> Shape = shapeOf(Call);
    const SourceLocation Close = Call.getConfig()->getRParenLoc();
    const UnitText &Unit = Kernel.Text.unit();
    const NameSet Names = Unit.activeNamesIn({Shape[0]->getBeginLoc(), Close});
    // Another definition may hold the bytes or the stream too.
    if (any_of(Names.keys(), [&](StringRef Name) {
          const NameSet Parts = Unit.expansionsOf(Name);
          return Unit.variesByBuild(Name) && Parts.contains(",");
        }))
      return refused("takes its configuration from a macro");
    if (Shape.size() > 2 && !isa<CXXDefaultArgExpr>(Shape[2])) {
      const auto *Zero = dyn_cast<IntegerLiteral>(Shape[2]->IgnoreImpCasts());
      if (!Zero || Zero->getLocation().isMacroID() ||
          !Zero->getValue().isZero())
        return refused("already says how much shared memory it wants");
      Result.Bytes = {beginOf(*Zero), endOf(*Zero)};
      return legal();
    }
    // A macro that holds both sizes, or follows them, may hold more elsewhere.
    const unsigned End =
        Result.Source->tokenBefore(SM.getFileOffset(Close)).End;
    if (endOf(*Shape[1]) != End ||
        Result.Source->tokenBefore(beginOf(*Shape[1])).Text != ",")
      return refused("takes its configuration from a macro");
    Result.Bytes = {End, End};
    return legal();
  }

  Legality readPlace() {
    const Stmt *Node = &Call, *Outer = Parents.getParent(Node);
    while (isa_and_nonnull<ExprWithCleanups, SwitchCase, LabelStmt>(Outer))
      Node = std::exchange(Outer, Parents.getParent(Outer));
    const RawToken *Before =
        &Result.Source->tokenBefore(Result.Statement.Begin);
    if (isBodyOf(Node, Outer) && isa<Expr>(Node)) {
      const bool IsElse = Before->Text == "else";
      Result.Opener = Before;
      Result.OuterBegin = IsElse ? Before->Begin : beginOf(*Outer);
      if (!IsElse && Before->Text != "do" && Before->Text != ")")
        return refused("has a directive or a macro before it");
      // The parenthesis may be that of a _Pragma or of a macro that makes one.
      const SourceLocation Close =
          SM.getComposedLoc(SM.getFileID(Call.getBeginLoc()), Before->Begin);
      return refusedIf(Before->Text == ")" && endOfHead(Outer) != Close,
                       "has a directive or a macro before it");
    }
    if (!isa_and_nonnull<CompoundStmt>(Outer))
      return refused("is not a statement of its own");
    return refusedIf(!startsStatementInEveryBuild(*Before, beginOf(*Outer)),
                     "has a directive or a macro before it");
  }

  /// A pragma, or an `if` of another build, would take the new statement.
  bool startsStatementInEveryBuild(const RawToken &Before,
                                   unsigned BlockBegin) const {
    auto EndsStatement = [](const RawToken &Token) {
      return Token.isDirective()
                 ? Token.Is != Directive::Other
                 : is_contained({";", "{", "}", ":"}, Token.Text);
    };
    return EndsStatement(Before) &&
           (!Before.isDirective() ||
            all_of(Result.Source->tokens({BlockBegin + 1, Before.End}),
                   [&](const RawToken &Token) {
                     return !Token.isDirective() || EndsStatement((&Token)[-1]);
                   }));
  }

  const CUDAKernelCallExpr &Call;
  const FunctionDecl &Caller;
  const FunctionView &Kernel;
  const SourceManager &SM;
  const ParentMap Parents;
};

} // namespace

/// A type or a namespace of another build may send a kernel the launches of its
/// namesake.
static Legality checkNameIsUnique(const FunctionId &Kernel,
                                  const ProjectIndex &Index) {
  auto BareName = [](const FunctionInfo &Info) {
    return StringRef(Info.Name).substr(Info.Name.rfind(':') + 1);
  };
  const StringRef Own = BareName(Index.Functions.at(Kernel));
  for (const auto &[Id, Other] : Index.Functions)
    if (Other.IsKernel && Id != Kernel && BareName(Other) == Own)
      return refused("another build may give it the launches of another kernel "
                     "of the same name");
  return legal();
}

Legality findEditableLaunches(const FunctionView &Kernel, const FunctionId &Id,
                              const ProjectIndex &Index,
                              std::vector<EditableLaunch> &Into) {
  const KernelLaunches &Known = Index.Kernels.at(Id).Launches;
  if (Known.AllKnown.isRefused())
    return refused("not every launch is known: " + Known.AllKnown.reason());
  if (Known.IsInspected)
    return refused("host code relies on its attributes or its occupancy");

  // The instantiations of a host template share their text.
  std::map<std::pair<std::string, unsigned>, EditableLaunch> ByPlace;
  for (const auto &[Call, Caller] : Kernel.Calls.callsOf(Kernel.Decl)) {
    const std::string Name = "the launch at " + placeOf(*Call, Kernel.Context);
    const auto *Launch = dyn_cast<CUDAKernelCallExpr>(Call);
    if (!Launch || !Caller->getBody() || Launch->isInstantiationDependent())
      return refused(Name + " is in a generic lambda or a declaration");
    LaunchReader Reader(*Launch, *Caller, Kernel);
    if (const Legality Editable = Reader.read(); Editable.isRefused())
      return refused(Name + " " + Editable.reason());
    const EditableLaunch &Found = Reader.Result;
    ByPlace[{Found.Source->path(), Found.Statement.Begin}] = Found;
  }
  if (ByPlace.size() != Known.Places)
    return refused("another file launches it, or a call of the runtime, or "
                   "code outside any function");
  append_range(Into, make_second_range(ByPlace));
  return checkNameIsUnique(Id, Index);
}

std::optional<Span> EditableLaunch::spanOf(const Expr &Part,
                                           const ASTContext &Context) const {
  const SourceManager &SM = Context.getSourceManager();
  const CharSourceRange Exact = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(Part.getSourceRange()), SM,
      Context.getLangOpts());
  if (Exact.isInvalid() ||
      SM.getExpansionLoc(Part.getBeginLoc()) != Exact.getBegin())
    return std::nullopt;
  return Span{SM.getFileOffset(Exact.getBegin()),
              SM.getFileOffset(Exact.getEnd())};
}

std::vector<Edit> putBefore(const EditableLaunch &Launch,
                            ArrayRef<std::string> Statements) {
  const SourceText &Source = *Launch.Source;
  const unsigned Begin = Launch.Statement.Begin;
  std::vector<Edit> Edits;
  // Each edit stays clear of the ends of the statement, where the edit of a
  // neighbouring launch may begin.
  auto Surround = [&](const Twine &Before, Span Old, const Twine &After) {
    auto Lines = [&](const Twine &Text) {
      const std::string Plain = Text.str();
      return join(split(Plain, '\n'), Source.newlineAt(Begin));
    };
    Edits.push_back({Source.path(), Old.Begin, Old.End,
                     Lines(Before) + Source.text(Old).str() + Lines(After)});
  };

  const bool OwnLine = Source.startsLine(Begin);
  const std::string Break =
      OwnLine ? ("\n" + Source.indentAt(Begin)).str() : " ";
  if (Launch.Opener)
    Surround("", *Launch.Opener, " {");
  Surround(join(Statements, Break) + Break, Source.tokenAt(Begin), "");
  if (!Launch.Opener)
    return Edits;
  Span Last = {Launch.Statement.End - 1,
               Source.pastTrailingComment(Launch.Statement.End)};
  if (OwnLine && Source.endsLine(Last.End)) {
    Surround("", Last, "\n" + Source.indentAt(Launch.OuterBegin) + "}");
  } else {
    Last.End = Launch.Statement.End;
    Surround("", Last, " }");
  }
  return Edits;
}

std::vector<Edit> giveDynamicShared(const EditableLaunch &Launch, int KiB) {
  const SourceText &Source = *Launch.Source;
  const bool OwnLine = Source.startsLine(Launch.Statement.Begin);
  const std::string Bytes = itostr(KiB) + " * 1024";
  std::vector<std::string> Lines;
  if (OwnLine)
    Lines.emplace_back("// The kernel keeps arrays in dynamic shared memory.");
  Lines.push_back(
      formatv("cudaFuncSetAttribute({0},{1}"
              "cudaFuncAttributeMaxDynamicSharedMemorySize, {2});",
              spell(Source.tokens(Launch.Kernel)),
              OwnLine ? ("\n" + Source.indentAt(Launch.Statement.Begin) +
                         std::string(21, ' '))
                            .str()
                      : " ",
              Bytes));
  std::vector<Edit> Edits = putBefore(Launch, Lines);
  Edits.push_back(
      {Source.path(), Launch.Bytes.Begin, Launch.Bytes.End,
       Launch.Bytes.Begin == Launch.Bytes.End ? ", " + Bytes : Bytes});
  return Edits;
}

} // namespace regtrim
