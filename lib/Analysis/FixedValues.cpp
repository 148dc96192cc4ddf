// The list of forms that mean the same in every build.
#include "regtrim/Analysis/FixedValues.h"

#include "regtrim/Analysis/LaunchShape.h"
#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/NameLookup.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// A longer chain of definitions is not followed, to spare the stack.
static constexpr size_t LongestPath = 200;

static const FunctionTemplateDecl *templateOf(const FunctionDecl &Function) {
  const FunctionTemplateDecl *Template = Function.getPrimaryTemplate();
  if (!Template)
    Template = Function.getDescribedFunctionTemplate();
  return Template ? Template->getCanonicalDecl() : nullptr;
}

static bool isInClassTemplate(const Decl &Member) {
  for (const DeclContext *Scope = Member.getDeclContext();
       !Scope->isFileContext() && !Scope->isFunctionOrMethod();
       Scope = Scope->getParent())
    if (isa<ClassTemplateSpecializationDecl>(Scope))
      return true;
  return false;
}

/// Stops at the first node that is not known to be fixed.
struct FixedValues::FormChecker : ConstDynamicRecursiveASTVisitor {
  FixedValues &Values;
  const SourceManager &SM;
  /// The `Config` of the latest `Config::threads` whose class declares it.
  TypeLoc OwnerOfMember;

  explicit FormChecker(FixedValues &Values)
      : Values(Values), SM(Values.Context.getSourceManager()) {}

  bool VisitStmt(const Stmt *Node) override {
    // One from a library's macro or from the command line is not.
    if (isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr,
            FloatingLiteral>(Node))
      return Values.Unit.fileOf(
          SM.getFileID(SM.getSpellingLoc(Node->getBeginLoc())));
    if (const auto *Ref = dyn_cast<DeclRefExpr>(Node))
      return isFixedReference(*Ref);
    if (const auto *Given = dyn_cast<SubstNonTypeTemplateParmExpr>(Node))
      return Values.isFixedArgument(*Given->getAssociatedDecl(),
                                    Given->getIndex());
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(Node))
      return isDim3(Construct->getType()) ||
             Construct->getConstructor()->isTrivial() ||
             Values.isFixedAt(*Construct->getConstructor(),
                              Node->getBeginLoc());
    if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Node))
      return SM.isInSystemHeader(Default->getParam()->getLocation()) ||
             Values.isFixed(*Default->getExpr());
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      return Call->getDirectCallee() && !isa<CXXMemberCallExpr>(Call);
    return isa<ParenExpr, CastExpr, UnaryOperator, BinaryOperator,
               ConditionalOperator, ConstantExpr, InitListExpr,
               UnaryExprOrTypeTraitExpr, MaterializeTemporaryExpr,
               ExprWithCleanups, CompoundStmt, ReturnStmt>(Node);
  }

  bool isFixedReference(const DeclRefExpr &Ref) {
    const ValueDecl &Named = *Ref.getDecl();
    if (const TypeLoc Scope = Ref.getQualifierLoc().getAsTypeLoc();
        Scope && isa<VarDecl>(Named) &&
        Scope.getType()->getAsCXXRecordDecl() == Named.getDeclContext())
      OwnerOfMember = Scope;
    // The caller's arguments have been checked.
    if (isa<ParmVarDecl>(Named))
      return !Values.Path.empty() && isa<FunctionDecl>(Values.Path.back());
    // Only a qualifier shows which specialisation is meant.
    if (isInClassTemplate(Named) && !Ref.hasQualifier() &&
        !isEntered(*Named.getDeclContext()->getRedeclContext()))
      return false;
    if (isa<VarDecl>(Named) && !Values.initialiserOf(Ref))
      return false;
    return Values.Unit.lookup(Values.Context)
               .isFixed(Named, Ref.getQualifier(), Ref.getLocation()) &&
           Values.isFixedAt(Named, Ref.getLocation());
  }

  bool isEntered(const DeclContext &Class) const {
    return !Values.Path.empty() &&
           Class.Encloses(Values.Path.back()->getDeclContext());
  }

  bool VisitTypeLoc(TypeLoc Written) override {
    const Type *Kind = Written.getTypePtr();
    if (const auto *Alias = dyn_cast<TypedefType>(Kind))
      return (!isInClassTemplate(*Alias->getDecl()) || Alias->getQualifier() ||
              isEntered(*Alias->getDecl()->getDeclContext())) &&
             isFixedType(*Alias->getDecl(), Written);
    if (const auto *Tag = dyn_cast<TagType>(Kind))
      return !isa<ClassTemplateSpecializationDecl>(Tag->getDecl()) &&
             isFixedType(*Tag->getDecl(), Written);
    if (const auto *Instance = dyn_cast<TemplateSpecializationType>(Kind))
      return !Instance->isTypeAlias() && Kind->getAsTagDecl() &&
             isFixedType(*Kind->getAsTagDecl(), Written);
    if (const auto *Given = dyn_cast<SubstTemplateTypeParmType>(Kind))
      return Values.isFixedArgument(*Given->getAssociatedDecl(),
                                    Given->getIndex());
    if (const auto *Used = dyn_cast<UsingType>(Kind))
      return isFixedImport(*Used->getDecl(), Written);
    return isa<BuiltinType, PointerType, ConstantArrayType, ParenType,
               AttributedType, MacroQualifiedType, AutoType, DecltypeType>(
        Kind);
  }

  /// `using tree::Config;`. In a class, a base chooses what that brings in.
  bool isFixedImport(const UsingShadowDecl &Import, TypeLoc Written) {
    const NamedDecl &Target = *Import.getTargetDecl();
    return SM.isInSystemHeader(Import.getLocation()) ||
           (!Import.isCXXClassMember() &&
            Values.Unit.lookup(Values.Context)
                .isFixed(Target, std::nullopt, Written.getBeginLoc()) &&
            isFixedType(Target, Written));
  }

  /// A library's types, such as size_t and float4, are trusted.
  bool isFixedType(const NamedDecl &Named, TypeLoc Written) {
    const SourceLocation Use = Written.getBeginLoc();
    return SM.isInSystemHeader(Named.getLocation()) ||
           (Values.Unit.lookup(Values.Context)
                .isFixed(Named, Written.getTypePtr()->getPrefix(), Use) &&
            ((Written == OwnerOfMember && hasFixedMembers(Named, Use)) ||
             Values.isFixedAt(Named, Use)));
  }

  /// Every build declares the same members, whatever their values and types.
  bool hasFixedMembers(const NamedDecl &Named, SourceLocation Use) const {
    const auto *Class = dyn_cast<CXXRecordDecl>(&Named);
    Class = Class ? Class->getDefinition() : nullptr;
    return Class && !Class->getNumBases() &&
           !isa<ClassTemplateSpecializationDecl>(Class) &&
           !isInClassTemplate(*Class) &&
           Values.Unit.isCompiledWith(Class->getLocation(), Use) &&
           !Values.Unit.tokensMayDiffer(Class->getSourceRange());
  }
};

bool FixedValues::hasFixedForms(const Stmt &Node) {
  return FormChecker(*this).TraverseStmt(&Node);
}

bool FixedValues::hasFixedForms(TypeLoc Written) {
  return !Unit.textMayDiffer(Written.getSourceRange()) &&
         FormChecker(*this).TraverseTypeLoc(Written);
}

bool FixedValues::isFixed(const Expr &Value) {
  if (isa<CXXDefaultArgExpr>(Value))
    return hasFixedForms(Value);
  const SourceRange Range = Value.getSourceRange();
  const CharSourceRange Text =
      Context.getSourceManager().getExpansionRange(Range);
  // What stands beside the call of a macro is not beside a part of it.
  const bool IsInMacroCall =
      Range.getBegin().isMacroID() && Text.getBegin() != Text.getEnd() &&
      Context.getSourceManager().getExpansionRange(Range.getBegin()).getEnd() ==
          Text.getEnd();
  return !Unit.textMayDiffer(Range) &&
         (IsInMacroCall || Range.isInvalid() || !Unit.mayGainTerms(Range)) &&
         hasFixedForms(Value);
}

bool FixedValues::isFixed(const Expr &Value, StringRef Spelling) {
  const NameSet Names = Unit.expansionsIn(Spelling);
  return Unit.areFixedNames(Names, Value.getBeginLoc()) && hasFixedForms(Value);
}

bool FixedValues::hasFixedType(const DeclaratorDecl &Variable) {
  const TypeSourceInfo *Written = Variable.getTypeSourceInfo();
  return Written && hasFixedForms(Written->getTypeLoc());
}

bool FixedValues::isFixedName(const DeclRefExpr &Ref) {
  FormChecker Checker(*this);
  return !Unit.textMayDiffer(Ref.getSourceRange()) &&
         Unit.lookup(Context).isFixed(*Ref.getDecl(), Ref.getQualifier(),
                                      Ref.getLocation()) &&
         Checker.TraverseNestedNameSpecifierLoc(Ref.getQualifierLoc()) &&
         all_of(Ref.template_arguments(), [&](const TemplateArgumentLoc &Each) {
           return Checker.TraverseTemplateArgumentLoc(Each);
         });
}

const Expr *FixedValues::initialiserOf(const Expr &Node) const {
  const VarDecl *Variable = variableIn(Node);
  if (!Variable || isa<ParmVarDecl>(Variable))
    return nullptr;
  const Local *Own = Host ? Host->Variables.find(Variable) : nullptr;
  const bool IsUnchanged =
      Variable->getType().isConstQualified() ||
      (Own && Own->isTracked() && !Own->isWrittenIn(Host->Text.body()));
  return IsUnchanged ? Variable->getAnyInitializer() : nullptr;
}

bool FixedValues::isFixedAt(const NamedDecl &Named, SourceLocation Use) {
  if (Path.size() >= LongestPath ||
      !Unit.isCompiledWith(Named.getLocation(), Use))
    return false;
  // A declaration that leads back to itself is not fixed.
  if (const auto [Known, IsNew] = Declarations.try_emplace(&Named, false);
      !IsNew)
    return Known->second;
  Path.push_back(&Named);
  const bool Result = examine(Named);
  Path.pop_back();
  return Declarations[&Named] = Result;
}

bool FixedValues::examine(const NamedDecl &Named) {
  if (const auto *Variable = dyn_cast<VarDecl>(&Named)) {
    const VarDecl *Definition = nullptr;
    const Expr *Initial = Variable->getAnyInitializer(Definition);
    return Initial && !isa<VarTemplateSpecializationDecl>(Variable) &&
           Unit.isCompiledWith(Definition->getLocation(),
                               Variable->getLocation()) &&
           hasFixedType(*Variable) && isFixed(*Initial);
  }
  if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(&Named))
    return examineEnumerator(*Enumerator);
  if (const auto *Function = dyn_cast<FunctionDecl>(&Named))
    return examineFunction(*Function);
  if (const auto *Alias = dyn_cast<TypedefNameDecl>(&Named))
    return hasFixedForms(Alias->getTypeSourceInfo()->getTypeLoc());
  if (const auto *Record = dyn_cast<RecordDecl>(&Named))
    return examineRecord(*Record);
  return isa<EnumDecl>(Named);
}

/// An enumerator without a value follows from those before it.
bool FixedValues::examineEnumerator(const EnumConstantDecl &Wanted) {
  if (Wanted.getInitExpr())
    return isFixed(*Wanted.getInitExpr());
  const auto &Enum = cast<EnumDecl>(*Wanted.getDeclContext());
  const Expr *Start = nullptr;
  for (const EnumConstantDecl *Each : Enum.enumerators()) {
    if (Each == &Wanted)
      break;
    if (Each->getInitExpr())
      Start = Each->getInitExpr();
  }
  return !Unit.textMayDiffer({Enum.getBeginLoc(), Wanted.getLocation()}) &&
         (!Start || isFixed(*Start));
}

bool FixedValues::examineFunction(const FunctionDecl &Function) {
  const FunctionDecl *Definition = Function.getDefinition();
  if (Definition != &Function || !Function.getBody() ||
      Function.isTemplateInstantiation() ||
      Unit.textMayDiffer(Function.getSourceRange()) ||
      !hasFixedForms(*Function.getBody()) ||
      !all_of(Function.parameters(),
              [&](const ParmVarDecl *Each) { return hasFixedType(*Each); }))
    return false;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    return all_of(Constructor->inits(), [&](const CXXCtorInitializer *Each) {
      return hasFixedForms(*Each->getInit());
    });
  return Function.isConstexpr() && Function.getReturnType()->isIntegerType();
}

bool FixedValues::examineRecord(const RecordDecl &Record) {
  const auto *Class = dyn_cast_or_null<CXXRecordDecl>(Record.getDefinition());
  if (!Class || Unit.textMayDiffer(Class->getSourceRange()) ||
      (isa<ClassTemplateSpecializationDecl>(Class) &&
       Unit.occursInInactiveCode(Class->getName())))
    return false;
  return all_of(Class->bases(),
                [&](const CXXBaseSpecifier &Each) {
                  return hasFixedForms(Each.getTypeSourceInfo()->getTypeLoc());
                }) &&
         all_of(Class->fields(),
                [&](const FieldDecl *Each) { return hasFixedType(*Each); });
}

namespace {

struct MentionFinder : ConstDynamicRecursiveASTVisitor {
  const FunctionTemplateDecl &Template;
  std::vector<const DeclRefExpr *> Found;
  /// In templates, where the arguments may not be known yet.
  std::vector<SourceLocation> Unresolved;

  explicit MentionFinder(const FunctionTemplateDecl &Template)
      : Template(Template) {
    ShouldVisitTemplateInstantiations = true;
  }
  bool VisitDeclRefExpr(const DeclRefExpr *Ref) override {
    if (const auto *Function = dyn_cast<FunctionDecl>(Ref->getDecl());
        Function && templateOf(*Function) == &Template)
      Found.push_back(Ref);
    return true;
  }
  bool VisitOverloadExpr(const OverloadExpr *Name) override {
    if (Name->getName() == Template.getDeclName())
      Unresolved.push_back(Name->getNameLoc());
    return true;
  }

  /// Another build may instantiate a template that this one does not.
  bool areAllInstantiated() const {
    return all_of(Found,
                  [](const DeclRefExpr *Ref) {
                    return Ref->getDecl()->isUsed();
                  }) &&
           all_of(Unresolved, [&](SourceLocation Place) {
             return is_contained(
                 map_range(Found, std::mem_fn(&DeclRefExpr::getLocation)),
                 Place);
           });
  }
};

} // namespace

bool FixedValues::isFixedArgument(const Decl &Template, unsigned Index) {
  // The type that led into a class has shown its arguments.
  if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(&Template))
    return !Path.empty() && (Path.back() == Class ||
                             (Class->Encloses(Path.back()->getDeclContext()) &&
                              !Path.back()->getParentFunctionOrMethod()));
  const FunctionDecl *Function = Template.getAsFunction();
  const FunctionTemplateDecl *Primary =
      Function ? templateOf(*Function) : nullptr;
  if (!Primary || Chooser == Instantiators::AnyFile ||
      Primary->getTemplateParameters()->hasParameterPack() ||
      Unit.occursInInactiveCode(Primary->getNameAsString()) ||
      any_of(Primary->specializations(), [](const FunctionDecl *Each) {
        return Each->getTemplateSpecializationKind() >=
               TSK_ExplicitInstantiationDeclaration;
      }))
    return false;
  if (const auto [Known, IsNew] =
          Arguments.try_emplace({Primary, Index}, false);
      !IsNew)
    return Known->second;

  MentionFinder Mentions(*Primary);
  traverseUserCode(Mentions, Context);
  auto IsFixed = [&](const DeclRefExpr *Ref) {
    if (Ref->getNumTemplateArgs() <= Index ||
        Unit.textMayDiffer({Ref->getLAngleLoc(), Ref->getRAngleLoc()}))
      return false;
    return FormChecker(*this).TraverseTemplateArgumentLoc(
        Ref->template_arguments()[Index]);
  };
  return Arguments[{Primary, Index}] = !Mentions.Found.empty() &&
                                       Mentions.areAllInstantiated() &&
                                       all_of(Mentions.Found, IsFixed);
}

} // namespace regtrim
