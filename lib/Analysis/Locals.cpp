// Collects the variables of a function, and tells which can be tracked.
#include "regtrim/Analysis/Locals.h"

#include "regtrim/Analysis/FixedTypes.h"
#include "regtrim/Analysis/Origins.h"
#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/FixedClasses.h"
#include "regtrim/Source/NameLookup.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

struct NameCollector : ConstDynamicRecursiveASTVisitor {
  SetVector<const NamedDecl *> Declarations;
  SetVector<const DeclRefExpr *> References;
  /// Those that are named without an object, and so can be hidden.
  SetVector<const MemberExpr *> Members;

  bool VisitNamedDecl(const NamedDecl *Named) override {
    if (Named->getIdentifier())
      Declarations.insert(Named);
    return true;
  }
  bool VisitDeclRefExpr(const DeclRefExpr *Ref) override {
    if (Ref->getDecl()->getIdentifier())
      References.insert(Ref);
    return true;
  }
  bool VisitMemberExpr(const MemberExpr *Member) override {
    if (Member->getMemberDecl()->getIdentifier() &&
        Member->getBeginLoc() == Member->getMemberLoc())
      Members.insert(Member);
    return true;
  }
};

} // namespace

static bool isLeakyConstructor(const Decl *Member) {
  if (const auto *Template = dyn_cast<FunctionTemplateDecl>(Member))
    return any_of(Template->specializations(), isLeakyConstructor);
  const auto *Declared = dyn_cast<CXXConstructorDecl>(Member);
  if (!Declared || !Declared->isUserProvided() || isFromToolkit(*Declared))
    return false;
  const FunctionDecl *Defined = nullptr;
  const Stmt *Body = Declared->getBody(Defined);
  if (!Body)
    return Declared->isUsed() && !Declared->isDefaulted();
  return letsThisEscape(*Body) ||
         any_of(cast<CXXConstructorDecl>(Defined)->inits(),
                [](const CXXCtorInitializer *Each) {
                  return letsThisEscape(*Each->getInit());
                });
}

/// A constructor or a member's initialiser may keep `this`, or hand it out.
static bool leaksWhenConstructed(QualType Type) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition())
    return false;
  auto FieldLeaks = [](const FieldDecl *Each) {
    const Expr *Default = Each->getInClassInitializer();
    return (Default && letsThisEscape(*Default)) ||
           leaksWhenConstructed(Each->getType());
  };
  return ((Class->hasUserDeclaredConstructor() || !Class->isTrivial()) &&
          holdsPointer(Type)) ||
         any_of(Class->decls(), isLeakyConstructor) ||
         any_of(Class->fields(), FieldLeaks) ||
         any_of(Class->bases(), [](const CXXBaseSpecifier &Each) {
           return leaksWhenConstructed(Each.getType());
         });
}

static bool keepsTemporary(const VarDecl &Variable) {
  return !isa<ParmVarDecl>(Variable) && Variable.hasInit() &&
         anyNode(*Variable.getInit(), [&](const Stmt &Node) {
           const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(&Node);
           return Temporary && Temporary->getExtendingDecl() == &Variable;
         });
}

static bool namesNumberType(StringRef Word, const ASTContext &Context) {
  IdentifierInfo &Name = Context.Idents.get(Word);
  return Name.isKeyword(Context.getLangOpts()) || Word == "std" ||
         is_contained(HalfTypes, Word) ||
         any_of(Context.getTranslationUnitDecl()->lookup(&Name),
                [](const NamedDecl *Each) {
                  const auto *Alias = dyn_cast<TypedefNameDecl>(Each);
                  return Alias &&
                         Alias->getUnderlyingType()->isArithmeticType();
                });
}

static bool mayBeOtherKind(const Local &Variable, const FunctionText &Text) {
  const UnitText &Unit = Text.unit();
  const VarDecl &Declared = *Variable.Decl;
  // An empty macro or an #if can come before the start that Clang records.
  const unsigned Begin = Variable.Scope
                             ? Variable.Scope->itemAt(Variable.Offset).Begin
                             : Text.offsetOf(Declared.getBeginLoc());
  const ArrayRef<RawToken> Specifiers =
      Variable.Piece ? Variable.Statement->Specifiers
                     : Text.source().tokens({Begin, Variable.Offset});
  // Without a plain declaration, other statements may come first.
  const ArrayRef<RawToken> Own = Specifiers.take_back(
      find_if(reverse(Specifiers),
              [](const RawToken &Each) {
                return is_contained({";", "{", "}", "="}, Each.Text);
              }) -
      Specifiers.rbegin());
  NameSet Words;
  for (const RawToken &Token : Own)
    if (Text.isInactive(Token.Begin))
      Words.insert(Token.Text);
    else
      Unit.addOtherMeanings(Token.Text, Words);
  const QualType Element =
      Declared.getASTContext().getBaseElementType(Declared.getType());
  for (QualType Type = Element; const auto *Alias = Type->getAs<TypedefType>();
       Type = Alias->desugar()) {
    const NameSet Names =
        Unit.activeNamesIn(Alias->getDecl()->getSourceRange());
    for (const StringRef Name : Names.keys())
      Unit.addOtherMeanings(Name, Words);
  }
  return any_of(Words.keys(), [&](StringRef Word) {
    if (is_contained({"__shared__", "static", "extern", "volatile", "&"}, Word))
      return true;
    return Element->isArithmeticType() && !wordsIn(Word).empty() &&
           !Word.starts_with("#") &&
           (Word == "struct" || Word == "class" ||
            !(Unit.isMacro(Word) ||
              namesNumberType(Word, Declared.getASTContext())));
  });
}

static bool hasMembersOfOtherBuilds(const CXXRecordDecl *Class,
                                    const UnitText &Unit) {
  auto TypeHasSome = [&](QualType Type) {
    return hasMembersOfOtherBuilds(
        Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl(), Unit);
  };
  return Class && Class->hasDefinition() &&
         (!Unit.inactiveNamesIn(Class->getSourceRange()).empty() ||
          any_of(map_range(Class->fields(), std::mem_fn(&FieldDecl::getType)),
                 TypeHasSome) ||
          any_of(map_range(Class->bases(),
                           std::mem_fn(&CXXBaseSpecifier::getType)),
                 TypeHasSome));
}

/// Whether another build may give it a destructor or, as a template's argument,
/// a class in the place of a number.
static bool mayBeOfOtherClass(const VarDecl &Variable,
                              const FunctionDecl &Function,
                              const UnitText &Unit) {
  const QualType Element =
      Function.getASTContext().getBaseElementType(Variable.getType());
  const NameLookup &Names = Unit.lookup(Function.getASTContext());
  if (Element->isArithmeticType())
    return Element->getAs<SubstTemplateTypeParmType>() &&
           Names.mayUseClassAsNumber();
  return Element->isRecordType() && !isa<ParmVarDecl>(Variable) &&
         Names.hasDestructors() &&
         (hasMembersOfOtherBuilds(Element->getAsCXXRecordDecl(), Unit) ||
          !FixedClasses(Function, Unit).isOfOneClass(Variable));
}

bool Local::isTracked() const {
  const QualType Type = Decl->getType();
  return Decl->hasLocalStorage() && !HasUnknownUses && !Escape &&
         !Type->isReferenceType() && !Type.isVolatileQualified() &&
         !isa<DecompositionDecl>(Decl) &&
         Type.isTriviallyCopyableType(Decl->getASTContext()) &&
         !LeaksWhenConstructed && !runsCodeAtEnd();
}

Legality Local::checkTracked() const {
  if (isTracked())
    return legal();
  if (MayBeOtherKind)
    return refused("may be in memory, or of a class, in another build");
  if (HasUnknownUses)
    return refused("may be used differently in another build or instantiation");
  if (Escape)
    return refused("is used by reference, by address or by type",
                   Escape->Offset);
  return refused("is not a plain local value");
}

bool Local::runsCodeAtEnd() const {
  return Decl->needsDestruction(Decl->getASTContext()) ||
         Decl->hasAttr<CleanupAttr>();
}

bool Local::isInitialised() const {
  if (isa<ParmVarDecl>(Decl))
    return true;
  const auto *Construct = dyn_cast_or_null<CXXConstructExpr>(Decl->getInit());
  return Decl->hasInit() && !(Construct && !Construct->getNumArgs() &&
                              Construct->getConstructor()->isTrivial() &&
                              !Construct->requiresZeroInitialization());
}

ArrayRef<Use> Local::usesIn(Span Part) const {
  auto From = [&](unsigned At) {
    return partition_point(ArrayRef(Uses),
                           [&](const Use &Each) { return Each.Offset < At; });
  };
  return {From(Part.Begin), From(std::max(Part.Begin, Part.End))};
}

bool Local::isWrittenIn(Span Part) const {
  return any_of(usesIn(Part), std::mem_fn(&Use::writes));
}

Locals::Locals(const FunctionDecl &Function, const FunctionText &Text,
               const BlockTree &Blocks, const ParentMap &Parents,
               const NameSet &Excluded) {
  NameCollector Names;
  Names.Declarations.insert_range(
      make_filter_range(Function.parameters(), [](const ParmVarDecl *Each) {
        return Each->getIdentifier();
      }));
  Names.TraverseType(Function.getType());
  Names.TraverseStmt(Function.getBody());

  for (const NamedDecl *Named : Names.Declarations) {
    const unsigned Offset = Text.offsetOf(Named->getLocation());
    Declared[Named->getName()].push_back({Offset, Named});
    const auto *Variable = dyn_cast<VarDecl>(Named);
    if (!Variable || Variable->getLexicalDeclContext() != &Function)
      continue;
    Local &Added = Variables.emplace_back();
    Added.Decl = Variable;
    Added.Offset = Offset;
    Added.Excluded = Excluded.contains(Added.name());
    Added.HasUnknownUses = Added.Excluded || Text.hasUnknownUses(Added.name());
    Added.LeaksWhenConstructed =
        leaksWhenConstructed(Variable->getType()) || keepsTemporary(*Variable);
    Added.InPack =
        isa<ParmVarDecl>(Variable) &&
        any_of(writtenAs(Function).parameters(), [&](const ParmVarDecl *Each) {
          return Each->isParameterPack() && Each->getName() == Added.name();
        });
    ByDecl[Variable] = &Added;
  }
  for (const DeclRefExpr *Ref : Names.References) {
    const unsigned Offset = Text.offsetOf(Ref->getLocation());
    Referenced[Ref->getDecl()->getName()].push_back({Offset, Ref->getDecl()});
    if (Local *Variable = ByDecl.lookup(Ref->getDecl()))
      Variable->Uses.emplace_back(classifyUse(*Ref, Parents)).Offset = Offset;
  }
  for (const MemberExpr *Member : Names.Members)
    Referenced[Member->getMemberDecl()->getName()].push_back(
        {Text.offsetOf(Member->getMemberLoc()), Member->getMemberDecl()});
  for (Local &Variable : Variables) {
    std::ranges::stable_sort(Variable.Uses, {}, &Use::Offset);
    const auto Escape =
        std::ranges::find(Variable.Uses, Access::Escape, &Use::How);
    Variable.Escape = Escape == Variable.Uses.end() ? nullptr : &*Escape;
  }
  for (Mentions *All : {&Declared, &Referenced})
    for (auto &Each : *All)
      std::ranges::stable_sort(Each.second, {}, &Mention::Offset);
  findScopes(Text, Blocks);
  for (Local &Variable : Variables) {
    Variable.MayBeOtherKind =
        mayBeOtherKind(Variable, Text) ||
        mayBeOfOtherClass(*Variable.Decl, Function, Text.unit());
    Variable.HasUnknownUses |= Variable.MayBeOtherKind;
  }
}

/// The declarations that \p Statement makes in the scope that it stands in.
static std::vector<const VarDecl *> variablesOf(const Item &Statement) {
  std::vector<const VarDecl *> Found;
  for (const Stmt *Node : Statement.Statements)
    append_range(Found, variablesOf(*Node->stripLabelLikeStatements()));
  return Found;
}

void Locals::findScopes(const FunctionText &Text, const BlockTree &Blocks) {
  for (const Block &Scope : Blocks.blocks())
    for (const Item &Statement : Scope.Items) {
      for (const VarDecl *Variable : variablesOf(Statement))
        if (Local *Known = ByDecl.lookup(Variable))
          Known->Scope = &Scope;
      auto Parsed = Declaration::parse(Statement, Text);
      if (!Parsed)
        continue;
      const Declaration &Kept = Statements.emplace_back(std::move(*Parsed));
      for (const Declarator &Piece : Kept.Declarators)
        if (Local *Known = ByDecl.lookup(Piece.Variable)) {
          Known->Statement = &Kept;
          Known->Piece = &Piece;
        }
    }
}

std::vector<const Local *> Locals::named(const NameSet &Names) const {
  std::vector<const Local *> Found;
  for (const StringRef Name : Names.keys())
    if (const auto Known = Declared.find(Name); Known != Declared.end())
      for (const Mention &Each : Known->second)
        if (const Local *Variable = find(dyn_cast<VarDecl>(Each.Entity)))
          Found.push_back(Variable);
  std::ranges::sort(Found, {}, [](const Local *Each) {
    return std::pair(Each->Offset, Each->name());
  });
  return Found;
}

std::vector<const Local *> Locals::declaredBy(const Item &Statement) const {
  std::vector<const Local *> Found;
  for (const VarDecl *Variable : variablesOf(Statement))
    if (const Local *Known = find(Variable))
      Found.push_back(Known);
  return Found;
}

bool Locals::anyIn(const Mentions &All, StringRef Name, Span Part,
                   const Decl *Except) {
  const auto Found = All.find(Name);
  if (Found == All.end())
    return false;
  auto From = [&](unsigned At) {
    return std::ranges::lower_bound(Found->second, At, {}, &Mention::Offset);
  };
  return std::any_of(
      From(Part.Begin), From(std::max(Part.Begin, Part.End)),
      [&](const Mention &Each) { return Each.Entity != Except; });
}

bool Locals::isDeclaredIn(StringRef Name, Span Part, const Decl *Except) const {
  return anyIn(Declared, Name, Part, Except);
}

bool Locals::meansOtherIn(StringRef Name, Span Part,
                          const Decl *Variable) const {
  return anyIn(Referenced, Name, Part, Variable);
}

std::string listNames(ArrayRef<const Local *> Variables) {
  assert(!Variables.empty() && "there is something to list");
  SetVector<StringRef> Names;
  for (const Local *Each : Variables)
    Names.insert(Each->name());
  const std::string Last = Names.pop_back_val().str();
  return Names.empty() ? Last : join(Names, ", ") + " and " + Last;
}

} // namespace regtrim
