// Lists the imports of a unit, and the names whose lookup they could change.
#include "regtrim/Source/NameLookup.h"

#include "regtrim/Source/AstQueries.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static const DeclContext *scopeOf(const Decl &Named) {
  return Named.getDeclContext()->getRedeclContext()->getPrimaryContext();
}

struct NameLookup::Finder : ConstDynamicRecursiveASTVisitor {
  NameLookup &Into;
  explicit Finder(NameLookup &Into) : Into(Into) {}

  bool VisitNamedDecl(const NamedDecl *Named) override {
    const SourceRange Text = Named->getSourceRange();
    if (const auto *Directive = dyn_cast<UsingDirectiveDecl>(Named))
      Into.Imports.push_back({Text, Directive->getNominatedNamespace()});
    else if (const auto *Alias = dyn_cast<NamespaceAliasDecl>(Named))
      Into.Imports.push_back({Text, Alias->getNamespace()});
    else if (const auto *Using = dyn_cast<BaseUsingDecl>(Named))
      for (const UsingShadowDecl *Each : Using->shadows())
        Into.Imports.push_back({Text, Each->getTargetDecl()});
    else if (Named->getIdentifier() && !Named->isTemplateParameter() &&
             !isa<ParmVarDecl>(Named) && !Named->getParentFunctionOrMethod())
      Into.Scopes[Named->getName()].insert(scopeOf(*Named));
    return true;
  }

  bool VisitFunctionDecl(const FunctionDecl *Function) override {
    if (Function->isFirstDecl())
      Into.Functions[Function->getDeclName()].push_back(Function);
    if (!Function->hasAttr<CUDADeviceAttr>() || !Function->isUserProvided())
      return true;
    Into.HasDestructors |= isa<CXXDestructorDecl>(Function);
    if (const auto *Made = dyn_cast<CXXConstructorDecl>(Function);
        Made && Made->getNumParams() && Made->getMinRequiredArguments() <= 1 &&
        !Made->isCopyOrMoveConstructor()) {
      const QualType From =
          Made->getParamDecl(0)->getType().getNonReferenceType();
      Into.MayUseClassAsNumber |=
          (From->isFloatingType() || From->isTemplateTypeParmType()) &&
          Into.Unit.occursInOtherBuilds(Made->getParent()->getName());
    }
    return true;
  }

  bool VisitVarDecl(const VarDecl *Variable) override {
    if (!Variable->isLocalVarDeclOrParm() && Variable->getIdentifier() &&
        !Variable->getType().isConstQualified())
      Into.Variables.insert(Variable->getName());
    return true;
  }

  bool VisitFieldDecl(const FieldDecl *Field) override {
    Into.Variables.insert(Field->getName());
    const auto [File, Text] = Into.Unit.textOf(Field->getSourceRange());
    const NameSet Words = Into.Unit.activeNamesIn(Field->getSourceRange());
    if (Field->getType()->isReferenceType() ||
        (File && hasDirective(File->Source.tokens(Text))) ||

        any_of(Words.keys(),
               std::bind_front(&UnitText::takesReferenceInInactiveCode,
                               &Into.Unit)))
      Into.References.insert(Field->getName());
    return true;
  }

  bool VisitCXXRecordDecl(const CXXRecordDecl *Class) override {
    if (Class->isThisDeclarationADefinition())
      for (const CXXBaseSpecifier &Base : Class->bases())
        Into.Imports.push_back(
            {{Class->getLocation(), Class->getBraceRange().getBegin()},
             Base.getType()->getAsCXXRecordDecl(),
             true});
    return true;
  }
};

NameLookup::NameLookup(const UnitText &Unit, const ASTContext &Context)
    : Unit(Unit) {
  Finder Visitor(*this);
  traverseUserCode(Visitor, Context);
  MayUseClassAsNumber |= Unit.occursInOtherBuilds("complex");
  HasInactiveImport = Unit.redirectsNamespacesInInactiveCode();
  for (const UnitText::File &File : make_second_range(Unit.files()))
    for (const Span Part : File.Inactive)
      for (ArrayRef<RawToken> Rest = File.Source.tokens(Part); Rest.size() > 2;
           Rest.consume_front()) {
        HasInactiveImport |= Rest[2].Text == "=" ? Rest[0].Text == "namespace"
                                                 : Rest[0].Text == "using";
        HasDestructors |= Rest[0].Text == "~" && Rest[2].Text == "(";
        MayUseClassAsNumber |=
            Rest[0].Text == "operator" && Rest[1].Text == "*";
      }
}

ArrayRef<const FunctionDecl *>
NameLookup::functionsNamed(DeclarationName Name) const {
  const auto Found = Functions.find(Name);
  return Found == Functions.end() ? ArrayRef<const FunctionDecl *>()
                                  : ArrayRef(Found->second);
}

const NameLookup &UnitText::lookup(const ASTContext &Context) const {
  if (!Lookup)
    Lookup = std::make_shared<NameLookup>(*this, Context);
  return *Lookup;
}

static bool leadsTo(const Decl *Target, const NamedDecl &Named) {
  const auto *Class = dyn_cast_or_null<CXXRecordDecl>(Target);
  const auto *Owner = dyn_cast<CXXRecordDecl>(scopeOf(Named));
  const auto *Scope = dyn_cast_or_null<DeclContext>(Target);
  return (declaresSameEntity(Target, &Named) && !isa<NamespaceDecl>(Named)) ||
         (Scope && Scope->Encloses(scopeOf(Named))) ||
         (Class && Owner && Class->hasDefinition() &&
          Class->isDerivedFrom(Owner));
}

bool NameLookup::isFixed(const NamedDecl &Named, NestedNameSpecifier Qualifier,
                         SourceLocation Use) const {
  using Kind = NestedNameSpecifier::Kind;
  if (!Named.getIdentifier() || Named.getParentFunctionOrMethod())
    return true;
  const auto Declarers = Scopes.find(Named.getName());
  const bool HasNamesake =
      Declarers != Scopes.end() && Declarers->second.size() > 1;
  // A build that leaves it out finds the one that it hides.
  if (HasNamesake && isa<VarDecl, EnumConstantDecl>(Named) &&
      !Unit.isCompiledWith(Named.getLocation(), Use))
    return false;
  if (Qualifier.getKind() == Kind::Type)
    return true;
  if (Qualifier.getKind() == Kind::Namespace) {
    const auto [Written, Prefix] = Qualifier.getAsNamespaceAndPrefix();
    if (const auto *Space = dyn_cast<NamespaceDecl>(Written);
        Space && Space->Equals(scopeOf(Named)))
      return isFixed(*Space, Prefix, Use);
  }
  return !(HasNamesake && HasInactiveImport) &&
         none_of(Imports, [&](const Import &Each) {
           return (HasNamesake || leadsTo(Each.Target, Named)) &&
                  (Unit.textMayDiffer(Each.Text) ||
                   (!Each.IsBase &&
                    !Unit.isCompiledWith(Each.Text.getBegin(), Use)));
         });
}

} // namespace regtrim
