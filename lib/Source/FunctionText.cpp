// Reads the #if branches and the macro calls in one function.
#include "regtrim/Source/FunctionText.h"

#include "BodyDirectives.h"
#include "HiddenNames.h"
#include "regtrim/Source/FixedClasses.h"
#include "regtrim/Source/Lambdas.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// Finds the tokens that the AST explains, and the `if constexpr` statements.
struct NameLocator : ConstDynamicRecursiveASTVisitor {
  std::vector<SourceLocation> Names;
  std::vector<SourceRange> ConstantBranches;
  std::vector<const CallExpr *> Calls;

  bool VisitDeclRefExpr(const DeclRefExpr *Ref) override {
    Names.push_back(Ref->getLocation());
    return true;
  }
  bool VisitMemberExpr(const MemberExpr *Member) override {
    Names.push_back(Member->getMemberLoc());
    return true;
  }
  bool VisitMSPropertyRefExpr(const MSPropertyRefExpr *Member) override {
    Names.push_back(Member->getMemberLoc());
    return true;
  }
  bool VisitNamedDecl(const NamedDecl *Named) override {
    Names.push_back(Named->getLocation());
    return true;
  }
  bool VisitCallExpr(const CallExpr *Call) override {
    Calls.push_back(Call);
    return true;
  }
  bool VisitIfStmt(const IfStmt *If) override {
    if (If->isConstexpr())
      ConstantBranches.push_back(If->getSourceRange());
    return true;
  }
};

} // namespace

const FunctionDecl &writtenAs(const FunctionDecl &Function) {
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  if (!isLambdaCallOperator(&Function))
    return *(Pattern ? Pattern : &Function);
  // Each template around a lambda makes a copy of it.
  if (const FunctionTemplateDecl *Generic =
          Function.getDescribedFunctionTemplate();
      Generic && Generic->getInstantiatedFromMemberTemplate())
    Pattern = Generic->getInstantiatedFromMemberTemplate()->getTemplatedDecl();
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the AST owns it.
  return Pattern && Pattern != &Function ? writtenAs(*Pattern) : Function;
}

bool hasOtherDeclarations(const FunctionDecl &Function) {
  const FunctionDecl &Written = writtenAs(Function);
  const FunctionTemplateDecl *Template = Function.getPrimaryTemplate();
  auto IsExplicit = [](const FunctionDecl *Each) {
    return isTemplateExplicitInstantiationOrSpecialization(
        Each->getTemplateSpecializationKind());
  };
  return Written.getFirstDecl() != Written.getMostRecentDecl() ||
         (Template && any_of(Template->specializations(), IsExplicit));
}

Legality checkLineEndings(StringRef Text) {
  return refusedIf(Text.count('\r') != Text.count("\r\n"),
                   "its lines end in a bare carriage return: save the file "
                   "with LF or CRLF");
}

Legality FunctionText::checkEditable(const FunctionDecl &Function,
                                     const UnitText &Unit) {
  const SourceManager &SM = Function.getASTContext().getSourceManager();
  const auto *Braces = dyn_cast_or_null<CompoundStmt>(Function.getBody());
  if (!Braces || Braces->getLBracLoc().isMacroID() ||
      Braces->getRBracLoc().isMacroID())
    return refused("its body comes from a macro");
  const auto [Id, Open] = SM.getDecomposedLoc(Braces->getLBracLoc());
  const UnitText::File *File = Unit.fileOf(Id);
  if (!File)
    return refused("it is not in the user's files");
  if (SM.getFileID(Braces->getRBracLoc()) != Id ||
      SM.getFileID(SM.getExpansionLoc(beginOf(writtenAs(Function)))) != Id)
    return refused("it is spread over several files");
  if (Legality Lines = checkLineEndings(
          File->Source.text({Open, SM.getFileOffset(Braces->getRBracLoc())}));
      Lines.isRefused())
    return Lines;
  // It would see every change of a qualifier or of a value category.
  if (any_of(File->Source.tokens({SM.getFileOffset(SM.getExpansionLoc(
                                      beginOf(writtenAs(Function)))),
                                  SM.getFileOffset(Braces->getRBracLoc())}),
             [](const RawToken &Token) {
               return Token.Text == "decltype" && (&Token)[2].Text == "auto";
             }))
    return refused("it uses decltype(auto)");
  const Legality Directives = checkDirectives(
      File->Source.tokens({Open, SM.getFileOffset(Braces->getRBracLoc())}),
      *File, Unit);
  return Directives.isRefused() ? Directives : checkHiddenNames(Function, Unit);
}

FunctionText::FunctionText(const FunctionDecl &Function, const UnitText &Unit)
    : Function(Function), SM(Function.getASTContext().getSourceManager()),
      Unit(Unit),
      File(*Unit.fileOf(SM.getFileID(Function.getBody()->getBeginLoc()))),
      Body(coverOf(Function.getBody()->getSourceRange())) {
  Whole = {offsetOf(beginOf(writtenAs(Function))), Body.End};
  findBranches();
  findUnknownUses();
}

void FunctionText::findBranches() {
  struct OpenIf {
    unsigned Begin, BranchBegin;
    bool TestsArchitecture = false;
  };
  std::vector<OpenIf> Open;
  for (const RawToken &Token : source().tokens(Body)) {
    if (isOtherElse(Token, File))
      BeforeOtherElse.push_back({(&Token)[-2].Begin, Token.End});
    if (Token.Is == Directive::If)
      Open.push_back({Token.Begin, Token.End});
    if (Token.Is == Directive::If || Token.Is == Directive::Else)
      Open.back().TestsArchitecture |= Token.Text.contains("__CUDA_ARCH");
    if (Token.Is != Directive::Else && Token.Is != Directive::Endif)
      continue;
    Branches.push_back(
        {std::exchange(Open.back().BranchBegin, Token.End), Token.Begin});
    if (Token.Is == Directive::Else)
      continue;
    if (Open.back().TestsArchitecture)
      TargetSpecific.push_back({Open.back().Begin, Token.End});
    Open.pop_back();
  }
}

void FunctionText::addUnknownUses(ArrayRef<RawToken> Tokens) {
  for (const RawToken &Token : Tokens)
    Unit.addExpansions(Token.Text, UnknownUses);
}

/// False only if each of \p Callees is a type, or a global function that takes
/// its arguments by value.
bool FunctionText::mayTakeReference(const NameSet &Callees) const {
  const ASTContext &Context = Function.getASTContext();
  auto TakesValues = [](const NamedDecl *Named) {
    const FunctionDecl *Callee = Named->getUnderlyingDecl()->getAsFunction();
    return Callee ? none_of(Callee->parameters(),
                            [](const ParmVarDecl *Each) {
                              return Each->getType()->isReferenceType();
                            })
                  : isa<TypedefNameDecl, UsingDecl>(Named);
  };
  return any_of(Callees.keys(), [&](StringRef Name) {
    if (wordsIn(Name).empty() || Name == "std" || Unit.isObjectLikeMacro(Name))
      return false;
    IdentifierInfo &Word = Context.Idents.get(Name);
    const auto Found = Context.getTranslationUnitDecl()->lookup(&Word);
    return !Word.isKeyword(Context.getLangOpts()) &&
           (Found.empty() || !all_of(Found, TakesValues) ||
            Unit.takesReferenceInInactiveCode(Name));
  });
}

/// \p From starts with a macro in active code.
void FunctionText::readMacroCall(ArrayRef<RawToken> From) {
  const RawToken &Token = From.front();
  const ArrayRef<RawToken> Call = leadingCall(From);
  const StringRef Before = source().tokenBefore(Token.Begin).Text;
  const size_t Length = Call.size() == 1 ? 1 : Call.size() + 1;
  const bool IsStatement =
      (is_contained({";", "{", "}", ")", "else"}, Before) ||
       Before.starts_with("#")) &&
      Length < From.size() && From[Length].Text == ";";
  const NameSet Reached = Unit.expansionsOf(Token.Text);
  for (const StringRef Macro : Reached.keys()) {
    SpellingMatters |= Unit.usesSpelling(Macro) || Macro == "assert";
    if (!Unit.variesByBuild(Macro))
      continue;
    VaryingMacros.push_back(Token.Begin);
    const NameSet Words = Unit.expansionsOf(Macro);
    UnknownUses.insert_range(Words.keys());
    // A whole statement may be a declaration, unless its name is all that
    // varies.
    const bool IsName = Unit.isObjectLikeMacro(Macro);
    const bool Acts = Unit.mayActAsStatement(Macro) ||
                      (IsStatement && (!IsName || Call.size() == 1));
    if (Acts)
      StatementMacros.push_back(Token.Begin);
    if (Acts || !IsName ||
        (Unit.isObjectLikeMacro(Token.Text) && mayTakeReference(Words)))
      addUnknownUses(Call);
    for (const StringRef Word : Words.keys())
      for (const StringRef Prefix : Unit.pastedPrefixes(Word)) {
        if (!Prefix.empty())
          UnknownPrefixes.insert(Prefix);
        for (const RawToken &Argument : Call.drop_front())
          if (Prefix.empty() && Argument.isWord())
            UnknownPrefixes.insert(Argument.Text);
      }
  }
  // With NDEBUG the arguments are not expanded at all.
  if (Reached.contains("assert"))
    addUnknownUses(Call);
}

/// Another class may take by reference what this build's takes by value.
void FunctionText::readOtherCallees(const CallExpr &Call) {
  const bool IsOperator = isa<CXXOperatorCallExpr>(Call);
  for (const FunctionDecl *Other :
       FixedClasses(Function, Unit).otherCalleesOf(Call))
    for (const auto [Parameter, Argument] :
         zip(Other->parameters(),
             drop_begin(Call.arguments(),
                        IsOperator &&
                            isa<CXXMethodDecl>(Call.getDirectCallee())))) {
      const QualType Target = Parameter->getType().getNonReferenceType();
      // Each array class has operators that take indices as constants.
      if (Parameter->getType()->isReferenceType() && Argument->isPRValue() &&
          Argument->IgnoreImplicit()->isLValue() &&
          !(IsOperator && Target.isConstQualified()) &&
          (Target->isDependentType() ||
           Target->isFloatingType() == Argument->getType()->isFloatingType()))
        addUnknownUses(source().tokens(coverOf(Argument->getSourceRange())));
    }
}

void FunctionText::findUnknownUses() {
  NameLocator Visitor;
  Visitor.TraverseDecl(&Function);
  Visitor.TraverseStmt(Function.getBody());
  for (const SourceRange Range : Visitor.ConstantBranches)
    TargetSpecific.push_back(coverOf(Range));
  for (const CallExpr *Each : Visitor.Calls)
    if (Body.contains(offsetOf(Each->getExprLoc())))
      readOtherCallees(*Each);
  DenseSet<unsigned> ExplainedAt;
  for (const SourceLocation Loc : Visitor.Names)
    if (const RawToken *Token = spelledToken(Loc))
      ExplainedAt.insert(Token->Begin);

  // A macro argument that this build drops, say, hides only that very name.
  std::vector<StringRef> Unexplained;
  const ArrayRef<RawToken> Tokens = source().tokens(Whole);
  for (const auto [Index, Token] : enumerate(Tokens)) {
    for (const RawToken &Part : Token.Parts)
      Unit.addExpansions(Part.Text, Mentioned);
    if (Token.Is == Directive::Unroll || Token.Is == Directive::Other)
      addUnknownUses(Token.Parts);
    if (!Token.isWord())
      continue;
    Unit.addExpansions(Token.Text, Mentioned);
    if (File.isInactive(Token.Begin) || isTargetSpecific(Token.Begin)) {
      addUnknownUses(Token);
    } else if (Unit.isMacro(Token.Text)) {
      readMacroCall(Tokens.drop_front(Index));
    }
    const StringRef Next = source().tokenAt(Token.End).Text;
    const bool IsCall = Next == "(";
    // If it is not called, it is the type in a declaration.
    if (Body.contains(Token.Begin) &&
        Unit.takesReferenceInInactiveCode(Token.Text))
      addUnknownUses(
          IsCall ? leadingCall(Tokens.drop_front(Index))
                 : Tokens.drop_front(Index).take_until(
                       [](const RawToken &Each) { return Each.Text == ";"; }));
    if (Body.contains(Token.Begin) && !ExplainedAt.contains(Token.Begin) &&
        !(IsCall && Unit.isMacro(Token.Text)))
      Unexplained.push_back(Token.Text);
  }
  UnknownUses.insert_range(Unexplained);
  // The analyses see only the body, and not the initialisers of members.
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Each : Constructor->inits())
      if (Each->isWritten())
        addUnknownUses(
            source().tokens({offsetOf(Each->getSourceLocation()), Body.Begin}));
  readOtherHeads();
}

/// The other branches of an #if that the head starts in may declare the same
/// parameters with other types.
void FunctionText::readOtherHeads() {
  int Depth = 0;
  for (const RawToken &Token : reverse(source().tokens({0, Body.Begin}))) {
    if (Depth <= 0 && Token.Begin < Whole.Begin)
      break;
    Depth -= Token.ifNesting();
    if (Token.isWord() && File.isInactive(Token.Begin))
      addUnknownUses(Token);
  }
}

bool FunctionText::hasUnknownUses(StringRef Name) const {
  return UnknownUses.contains(Name) ||
         any_of(UnknownPrefixes.keys(),
                [&](StringRef Prefix) { return Name.starts_with(Prefix); });
}

unsigned FunctionText::offsetOf(SourceLocation Loc) const {
  return SM.getFileOffset(SM.getExpansionLoc(Loc));
}

Span FunctionText::coverOf(SourceRange Range) const {
  const unsigned Last =
      SM.getFileOffset(SM.getExpansionRange(Range.getEnd()).getEnd());
  return {offsetOf(Range.getBegin()), source().tokenAt(Last).End};
}

std::optional<Span> FunctionText::exactSpanOf(SourceRange Range) const {
  const CharSourceRange Exact = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(Range), SM, Function.getLangOpts());
  const Span Cover = coverOf(Range);
  if (Exact.isInvalid() || SM.getFileOffset(Exact.getBegin()) != Cover.Begin ||
      SM.getFileOffset(Exact.getEnd()) != Cover.End)
    return std::nullopt;
  return Cover;
}

std::optional<Span> FunctionText::writtenSpanOf(SourceRange Range) const {
  if (SpellingMatters)
    return exactSpanOf(Range);
  const CharSourceRange Text = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(Range), SM, Function.getLangOpts());
  if (Text.isInvalid() || !spelledToken(Text.getBegin()))
    return std::nullopt;
  return Span{SM.getFileOffset(Text.getBegin()),
              SM.getFileOffset(Text.getEnd())};
}

const RawToken *FunctionText::spelledToken(SourceLocation Loc) const {
  if (Loc.isInvalid())
    return nullptr;
  const auto [Id, Offset] = SM.getDecomposedSpellingLoc(Loc);
  if (Unit.fileOf(Id) != &File || !Body.contains(Offset))
    return nullptr;
  const RawToken &Token = source().tokenAt(Offset);
  return Token.isDirective() ? nullptr : &Token;
}

bool FunctionText::isTargetSpecific(unsigned Offset) const {
  return any_of(TargetSpecific,
                [&](Span Part) { return Part.contains(Offset); });
}

static bool anyWithin(ArrayRef<unsigned> Sorted, Span Part) {
  const auto *First = lower_bound(Sorted, Part.Begin);
  return First != Sorted.end() && *First < Part.End;
}

bool FunctionText::differsByBuild(Span Part) const {
  return anyWithin(StatementMacros, Part) ||
         any_of(TargetSpecific,
                [&](Span Other) { return Other.overlaps(Part); }) ||
         any_of(source().tokens(Part), [](const RawToken &Token) {
           return Token.isDirective() && Token.Is != Directive::Unroll;
         });
}

Span FunctionText::branchAround(unsigned Offset) const {
  // Inner branches close, and so are listed, first.
  for (const Span Branch : Branches)
    if (Branch.contains(Offset))
      return Branch;
  return Body;
}

unsigned FunctionText::branchAt(unsigned Offset) const {
  const Span Branch = branchAround(Offset);
  return Branch == Body ? 0 : Branch.Begin;
}

bool FunctionText::changesMacros(Span Part) const {
  return any_of(source().tokens(Part), [](const RawToken &Token) {
    return Token.Is == Directive::Define || Token.Is == Directive::Other;
  });
}

bool FunctionText::hasDirectiveInHead() const {
  return hasDirective(source().tokens({Whole.Begin, Body.Begin}));
}

bool FunctionText::holdsOwnLambda(const Stmt &Node) const {
  return anyNode(Node, [&](const Stmt &Part) {
    const auto *Lambda = dyn_cast<LambdaExpr>(&Part);
    return Lambda && tokensIn(*Lambda->getBody(), Unit) >= SmallestOwnLambda;
  });
}

bool FunctionText::usesVaryingMacro(Span Part) const {
  return anyWithin(VaryingMacros, Part);
}

/// The declaration at namespace scope that \p Inner is written in.
static const Decl &outermost(const Decl *Inner) {
  while (true) {
    const DeclContext *Around = Inner->getLexicalDeclContext();
    const auto *Linkage = dyn_cast<LinkageSpecDecl>(Around);
    if (Around->isFileContext() || (Linkage && Linkage->hasBraces()))
      return *Inner;
    Inner = cast<Decl>(Around);
  }
}

/// The token or the #if before \p Begin, if it belongs to the declaration
/// there.
static const RawToken *specifierBefore(unsigned Begin,
                                       const UnitText::File &File,
                                       const UnitText &Unit) {
  const SourceText &Source = File.Source;
  const RawToken &Before = Source.tokenBefore(Begin);
  auto EndsDeclaration = [](StringRef Text) {
    return is_contained({";", "}", "{"}, Text);
  };
  auto IsPrefix = [&](const RawToken &Last) {
    const NameSet Words = Unit.expansionsOf(Last.Text);
    return Last.Text == "]" || Last.Text == "\"C\"" ||
           is_contained({"static", "inline", "extern", "constexpr", "__host__"},
                        Last.Text) ||
           (Unit.isObjectLikeMacro(Last.Text) &&
            none_of(Words.keys(), EndsDeclaration));
  };
  // The guard of a cap, which this build leaves empty.
  if (Before.Text == ")")
    for (const RawToken &Token :
         Source.tokens({Source.lineStart(Before.Begin), Before.Begin}))
      if (Token.Text.contains("IF_") &&
          Source.text({Token.End, Before.End}).ltrim().starts_with("(__"))
        return &Token;
  if (Before.Is == Directive::Endif) {
    const RawToken *At = &Before;
    bool IsUnfinished = false;
    for (int Depth = 1; Depth && At != Source.tokens().begin();) {
      --At;
      IsUnfinished |=
          !At->isDirective() && At[1].isDirective() && IsPrefix(*At);
      Depth -= At->ifNesting();
    }
    return IsUnfinished ? At : nullptr;
  }
  if (Before.Text.empty() || Before.isDirective() ||
      EndsDeclaration(Before.Text))
    return nullptr;
  return Before.End > Source.lineStart(Begin) || IsPrefix(Before) ? &Before
                                                                  : nullptr;
}

NameSet FunctionText::wordsOfHead() const {
  unsigned Begin = Whole.Begin;
  if (!isLambdaCallOperator(&Function))
    while (const RawToken *Earlier = specifierBefore(Begin, File, Unit))
      Begin = Earlier->Begin;
  NameSet Words;
  for (const RawToken &Token : source().tokens({Begin, Body.Begin}))
    if (Token.isWord())
      Unit.addExpansions(Token.Text, Words);
  return Words;
}

bool FunctionText::mayBeConstexpr() const {
  const NameSet Words = wordsOfHead();
  // The definitions of a library's macro are not read, so its name must tell.
  return any_of(Words.keys(), [&](StringRef Word) {
    return Word == "constexpr" ||
           (Word.contains("CONSTEXPR") && Unit.isMacro(Word));
  });
}

bool FunctionText::qualifierMayVanish() const {
  const FunctionDecl &Marked = qualifiedAs(Function);
  return any_of(Marked.attrs(), [&](const Attr *Each) {
    if (!isa<CUDADeviceAttr, CUDAGlobalAttr>(Each) || Each->isInherited() ||
        Each->isImplicit())
      return false;
    const auto [Id, Offset] = SM.getDecomposedExpansionLoc(Each->getLocation());
    if (Unit.fileOf(Id) != &File)
      return true;
    // An #if that opens later holds some other part of the head.
    int Depth = 0;
    for (const RawToken &Token :
         source().tokens({Offset, offsetOf(Marked.getBody()->getBeginLoc())}))
      if (Depth += Token.ifNesting(); Depth < 0)
        return true;
    // A library's macro, such as RAJA_DEVICE, is empty in a build for the CPU.
    const NameSet Words = Unit.expansionsOf(source().tokenAt(Offset).Text);
    return any_of(Words.keys(),
                  [&](StringRef Word) { return Unit.variesByBuild(Word); }) ||
           none_of(
               ArrayRef<StringRef>{"__device__", "__global__", "__attribute__"},
               [&](StringRef Word) { return Words.contains(Word); });
  });
}

bool FunctionText::isInArchitectureBranch() const {
  return Unit.isUnderTestOf("__CUDA_ARCH", Function.getBody()->getBeginLoc());
}

std::optional<unsigned> FunctionText::fileScopeOffset() const {
  const Decl &Outer = outermost(&writtenAs(Function));
  const Decl *Template = Outer.getDescribedTemplate();
  // A lambda that initialises a global does not know where that starts.
  const auto *Class = dyn_cast<CXXRecordDecl>(&Outer);
  if ((Class && Class->isLambda()) ||
      SM.getFileID(SM.getExpansionLoc(Outer.getBeginLoc())) !=
          SM.getFileID(Function.getBody()->getBeginLoc()))
    return std::nullopt;
  unsigned Begin = offsetOf(Outer.getBeginLoc());
  if (Template)
    Begin = std::min(Begin, offsetOf(Template->getBeginLoc()));

  // Attributes, empty macros and other builds' specifiers come before the start
  // that Clang records.
  while (const RawToken *Earlier = specifierBefore(Begin, File, Unit))
    Begin = Earlier->Begin;
  int Depth = 0;
  for (const RawToken &Token : source().tokens({Begin, Body.Begin})) {
    Depth += Token.ifNesting();
    if (Depth < 0 || (Depth == 0 && Token.Is == Directive::Else))
      return std::nullopt;
  }
  if (!source().startsLine(Begin))
    return Begin;

  // The comment that touches the declaration belongs to it.
  const RawToken &Before = source().tokenBefore(Begin);
  const unsigned Earliest =
      Before.Text.empty()
          ? source().lineStart(0)
          : source().nextLine(source().pastTrailingComment(Before.End));
  unsigned Start = std::min(Earliest, source().lineStart(Begin));
  for (unsigned Line = Start; Line < source().lineStart(Begin);) {
    const bool Blank = source().endsLine(Line);
    Line = source().nextLine(source().pastTrailingComment(Line));
    if (Blank)
      Start = Line;
  }
  return Start;
}

} // namespace regtrim
