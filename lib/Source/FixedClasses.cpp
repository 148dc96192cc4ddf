// Follows a name through aliases, variables, members and base classes.
#include "regtrim/Source/FixedClasses.h"

#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/FunctionText.h"
#include "regtrim/Source/NameLookup.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool isFromLibrary(const Decl &Named) {
  return Named.getASTContext().getSourceManager().isInSystemHeader(
      Named.getLocation());
}

bool FixedClasses::hasSettableMacro(SourceRange Text) const {
  return Unit.isAnyConfigurable(Unit.activeNamesIn(Text));
}

bool FixedClasses::isTheOnly(const NamedDecl &Named,
                             NestedNameSpecifier Qualifier,
                             SourceLocation Use) const {
  return (isFromLibrary(Named) ||
          Unit.isCompiledWith(Named.getLocation(), Use)) &&
         !Unit.isDeclaredInInactiveCode(Named.getName()) &&
         isAlwaysFound(Named, Qualifier, Use);
}

bool FixedClasses::isOneClass(QualType Type, SourceLocation Use) const {
  const clang::Type *Kind = Type.getTypePtr();
  if (isa<PointerType, ReferenceType>(Kind))
    return isOneClass(Kind->getPointeeType(), Use);
  if (const auto *Array = dyn_cast<ArrayType>(Kind))
    return isOneClass(Array->getElementType(), Use);
  if (const auto *Alias = dyn_cast<TypedefType>(Kind)) {
    const TypedefNameDecl &Named = *Alias->getDecl();
    return isTheOnly(Named, Alias->getQualifier(), Use) &&
           Unit.inactiveNamesIn(Named.getSourceRange()).empty() &&
           !hasSettableMacro(Named.getSourceRange()) &&
           isOneClass(Alias->desugar(), Named.getLocation());
  }
  if (const auto *Class = dyn_cast<TagType>(Kind))
    return !Class->getDecl()->getIdentifier() ||
           isTheOnly(*Class->getDecl(), Class->getQualifier(), Use);
  const auto *Instance = dyn_cast<TemplateSpecializationType>(Kind);
  return Instance && !Instance->isTypeAlias() &&
         !Instance->getTemplateName().getAsSubstTemplateTemplateParm() &&
         isTheOnly(*Instance->getTemplateName().getAsTemplateDecl(),
                   Instance->getTemplateName().getQualifier(), Use);
}

bool FixedClasses::isOneClass(const TypeSourceInfo *Written) const {
  if (!Written)
    return false;
  const TypeLoc Text = Written->getTypeLoc();
  // The arguments of a class template may differ.
  return Unit.inactiveNamesIn(Text.getSourceRange()).empty() &&
         !hasSettableMacro(Text.getBeginLoc()) &&
         isOneClass(Written->getType(), Text.getBeginLoc());
}

bool FixedClasses::hasFixedBases(const CXXRecordDecl &Class) const {
  return isFromLibrary(Class) ||
         (Unit.inactiveNamesIn(
                  {Class.getLocation(), Class.getBraceRange().getBegin()})
              .empty() &&
          all_of(Class.bases(), [&](const CXXBaseSpecifier &Each) {
            const CXXRecordDecl *Base = Each.getType()->getAsCXXRecordDecl();
            return Base && isOneClass(Each.getTypeSourceInfo()) &&
                   hasFixedBases(*Base);
          }));
}

bool FixedClasses::isAlwaysFound(const NamedDecl &Named,
                                 NestedNameSpecifier Qualifier,
                                 SourceLocation Use) const {
  if (Qualifier.getKind() == NestedNameSpecifier::Kind::Type)
    // Other arguments may choose a specialisation with other members.
    return !isa<ClassTemplateSpecializationDecl>(Named.getDeclContext()) &&
           isOneClass(QualType(Qualifier.getAsType(), 0), Use);
  if (Named.isCXXClassMember() && Named.getDeclContext()->Encloses(&Around))
    return true;
  // A template's arguments may choose the base class.
  return !(Named.isCXXClassMember() && writtenAs(Around).isTemplated()) &&
         Unit.lookup(Named.getASTContext()).isFixed(Named, Qualifier, Use);
}

bool FixedClasses::isAlwaysFound(const MemberExpr &Member) const {
  const ValueDecl &Named = *Member.getMemberDecl();
  const Expr &Object = *Member.getBase()->IgnoreParenImpCasts();
  if (!isFromLibrary(Named) &&
      !Unit.isCompiledWith(Named.getLocation(), Member.getExprLoc()))
    return false;
  if (isa<CXXThisExpr>(Object))
    return isAlwaysFound(Named, Member.getQualifier(), Member.getExprLoc());
  const CXXRecordDecl *Class =
      (Member.isArrow() ? Object.getType()->getPointeeType() : Object.getType())
          ->getAsCXXRecordDecl();
  return Class &&
         !isa<ClassTemplateSpecializationDecl>(Named.getDeclContext()) &&
         (Class->Equals(Named.getDeclContext()) || hasFixedBases(*Class)) &&
         isOfOneClass(Object);
}

bool FixedClasses::isAlwaysFound(const CallExpr &Call) const {
  const Expr *Callee = Call.getCallee()->IgnoreParenImpCasts();
  if (const auto *Member = dyn_cast<MemberExpr>(Callee))
    return isAlwaysFound(*Member);
  const auto *Name = dyn_cast<DeclRefExpr>(Callee);
  if (!Name)
    return false;
  if (isa<CXXOperatorCallExpr>(Call))
    return all_of(
        ArrayRef(Call.getArgs(),
                 Name->getDecl()->isCXXClassMember() ? 1 : Call.getNumArgs()),
        [&](const Expr *Each) {
          return !Each->getType()->isRecordType() || isOfOneClass(*Each);
        });
  // A member of another base class would hide it.
  for (const DeclContext *Scope = &Around;
       Scope && !Name->hasQualifier() &&
       !Scope->Equals(Name->getDecl()->getDeclContext());
       Scope = Scope->getParent())
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Scope);
        Class && !Class->isLambda() && !hasFixedBases(*Class))
      return false;
  return isAlwaysFound(*Name->getDecl(), Name->getQualifier(),
                       Name->getLocation());
}

bool FixedClasses::isOfOneClass(const DeclaratorDecl &Declared) const {
  if (!Declared.getType()->getContainedAutoType())
    return isOneClass(Declared.getTypeSourceInfo());
  const auto *Variable = dyn_cast<VarDecl>(&Declared);
  return Variable && !isa<ParmVarDecl>(Variable) && Variable->hasInit() &&
         Unit.inactiveNamesIn(Variable->getSourceRange()).empty() &&
         isOfOneClass(*Variable->getInit());
}

bool FixedClasses::isOfOneClass(const Expr &Object) const {
  const Expr &Node = *Object.IgnoreUnlessSpelledInSource();
  if (const auto *Unary = dyn_cast<UnaryOperator>(&Node))
    return Unary->getOpcode() == UO_Deref && isOfOneClass(*Unary->getSubExpr());
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&Node))
    return isOfOneClass(*Element->getBase());
  if (const auto *Member = dyn_cast<MemberExpr>(&Node))
    return isa<FieldDecl>(Member->getMemberDecl()) && isAlwaysFound(*Member) &&
           isOfOneClass(*cast<FieldDecl>(Member->getMemberDecl()));
  const VarDecl *Variable = variableIn(Node);
  if (!Variable)
    return isa<CXXThisExpr, LambdaExpr>(Node) ||
           isOneClass(typeWrittenIn(&Node));
  return Unit.isCompiledWith(Variable->getLocation(), Node.getExprLoc()) &&
         isAlwaysFound(*Variable, cast<DeclRefExpr>(Node).getQualifier(),
                       Node.getExprLoc()) &&
         isOfOneClass(*Variable);
}

std::vector<const FunctionDecl *>
FixedClasses::otherCalleesOf(const CallExpr &Call) const {
  std::vector<const FunctionDecl *> Others;
  if (const FunctionDecl *Callee = Call.getDirectCallee())
    copy_if(Unit.lookup(Around.getASTContext())
                .functionsNamed(Callee->getDeclName()),
            std::back_inserter(Others), [&](const FunctionDecl *Each) {
              return !Each->getDeclContext()->Equals(
                  writtenAs(*Callee).getDeclContext());
            });
  if (!Others.empty() && isAlwaysFound(Call))
    Others.clear();
  return Others;
}

} // namespace regtrim
