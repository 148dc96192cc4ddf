// params: lets a kernel read a struct parameter where the launch put it.
//
//   void k(Table t)    ->    void k(const __grid_constant__ Table t)
//
// Each thread otherwise copies the struct to its stack once its address is
// taken. Legal because nothing writes the parameter: every address of it points
// to const, no member is mutable, and no code that the kernel runs casts a
// const away.
#include "regtrim/Analysis/Origins.h"
#include "regtrim/Source/Spelling.h"
#include "regtrim/Passes/PassContext.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// What an lvalue is, or what a pointer points to.
static QualType objectTypeOf(const Expr &Node) {
  return Node.isGLValue() ? Node.getType() : Node.getType()->getPointeeType();
}

static bool reachesConst(const Expr &Node, const ASTContext &Context) {
  const QualType Type = objectTypeOf(Node);
  return !Type.isNull() && Context.getBaseElementType(Type).isConstQualified();
}

/// Whether the address becomes one to const before any code can see its type.
static bool escapesAsConst(const Use &Escape, const FunctionView &Function) {
  if (Escape.Ref->refersToEnclosingVariableOrCapture())
    return false;
  for (const Stmt *Node = Function.Parents.getParent(Escape.Object); Node;
       Node = Function.Parents.getParent(Node)) {
    const auto *Unary = dyn_cast<UnaryOperator>(Node);
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    if (!isa<ImplicitCastExpr, ParenExpr>(Node) &&
        !(Unary && Unary->getOpcode() == UO_AddrOf) &&
        !(Binary && Binary->isAdditiveOp()))
      return false;
    if (isa<ImplicitCastExpr>(Node) &&
        reachesConst(*cast<Expr>(Node), Function.Context))
      return true;
  }
  return false;
}

static bool needsAddress(const Use &Each, const ASTContext &Context) {
  return Each.How == Access::Escape ||
         (Each.How == Access::Read &&
          anyNode(*Each.Object, [&](const Stmt &Node) {
            const auto *Element = dyn_cast<ArraySubscriptExpr>(&Node);
            return Element && !Element->getIdx()->isEvaluatable(Context);
          }));
}

/// Whether another build may have another signature for it, which could take
/// the parameter where this one takes a reference to const.
static bool mayBeDeclaredOtherwise(const FunctionDecl &Callee,
                                   const UnitText &Unit) {
  const FunctionDecl &Written = writtenAs(Callee);
  const auto *Method = dyn_cast<CXXMethodDecl>(&Written);
  auto IsRedeclared = [&](const NamedDecl &Named) {
    return Named.getIdentifier() &&
           Unit.isDeclaredInInactiveCode(Named.getName());
  };
  if (isToolkits(Written))
    return false;
  if (IsRedeclared(Written) ||
      (Method &&
       (IsRedeclared(*Method->getParent()) ||
        !Unit.inactiveNamesIn(Method->getParent()->getSourceRange()).empty())))
    return true;
  // A name that only stands for a number or a number's type is harmless. Any
  // other constant or type may choose other code.
  auto MayMatter = [&](StringRef Name) {
    NameSet Parts;
    Unit.addOtherMeanings(Name, Parts);
    const bool IsPlain = none_of(Parts.keys(), [](StringRef Part) {
      return is_contained({"const", "const_cast", "&", "*", "=", ";"}, Part);
    });
    if (Unit.variesByBuild(Name))
      return !IsPlain || !Unit.isObjectLikeMacro(Name);
    return Unit.isDeclaredInInactiveCode(Name) &&
           !((Parts.contains("float") || Parts.contains("double")) &&
             !Parts.contains("*") && !Parts.contains("&"));
  };
  return !Unit.inactiveNamesIn(Written.getSourceRange()).empty() ||
         any_of(Unit.activeNamesIn(Written.getSourceRange()).keys(), MayMatter);
}

static bool mayDefeatConst(const FunctionView &Function) {
  return Function.Calls.effectsOf(Function.Decl).DefeatsConst ||
         any_of(Function.Calls.reachableFrom(Function.Decl),
                [&](const FunctionDecl *Each) {
                  return mayBeDeclaredOtherwise(*Each, Function.Text.unit());
                });
}

/// nvcc wants the same annotation on each declaration.
static bool isDeclaredElsewhere(const FunctionView &Function) {
  const FunctionDecl &Written = writtenAs(Function.Decl);
  const FunctionTemplateDecl *Template = Function.Decl.getPrimaryTemplate();
  return Written.getFirstDecl() != Written.getMostRecentDecl() ||
         Function.Text.unit().isDeclaredInInactiveCode(Written.getName()) ||
         (Template &&
          (Function.Text.unit().occursInInactiveCode(Written.getName()) ||
           any_of(Template->specializations(), [](const FunctionDecl *Each) {
             return isTemplateExplicitInstantiationOrSpecialization(
                 Each->getTemplateSpecializationKind());
           })));
}

static bool isNeverWritten(const Local &Parameter, Site &At) {
  const FunctionView &Function = At.Function;
  const QualType Type = Parameter.Decl->getType();
  auto Refuse = [&](unsigned Offset, StringRef Why) {
    At.refuse(Parameter, Offset, Why);
    return false;
  };
  if (Type->getAsCXXRecordDecl()->hasMutableFields() ||
      !Type.isTriviallyCopyableType(Function.Context) ||
      Type.isVolatileQualified())
    return Refuse(Parameter.Offset,
                  "has a mutable member, or is not plain data");
  // Other files may give a header's template a type with a mutable member.
  const bool SeesEveryType = isa<SubstTemplateTypeParmType>(Type) &&
                             Function.Context.getSourceManager().isInMainFile(
                                 Parameter.Decl->getLocation());
  if (typeVariesByBuild(*Parameter.Decl, Function) && !SeesEveryType)
    return Refuse(Parameter.Offset,
                  "may have another type in another build or instantiation");
  if (Parameter.Hidden)
    return !At.refuseIfUntracked(Parameter);
  if (Type.isConstQualified())
    return true;
  for (const Use &Each : Parameter.Uses) {
    if (Each.writes())
      return Refuse(Each.Offset, "is modified");
    if (Each.How == Access::Escape && !escapesAsConst(Each, Function))
      return Refuse(Each.Offset, "is used where const would matter");
    if (Each.How == Access::Read && mayChangeOverload(Each, Function.Parents))
      return Refuse(Each.Offset, "could select another overload");
  }
  return true;
}

void proposeParams(Site &At) {
  const FunctionView &Function = At.Function;
  const SourceText &Source = Function.source();
  std::vector<const Local *> Chosen;
  for (const Local &Each : Function.Variables.all())
    if (At.Info.IsKernel && isa<ParmVarDecl>(Each.Decl) && !Each.InPack &&
        Each.Decl->getType()->isRecordType() &&
        !Each.Decl->hasAttr<CUDAGridConstantAttr>() &&
        any_of(Each.Uses,
               [&](const Use &One) {
                 return needsAddress(One, Function.Context);
               }) &&
        isNeverWritten(Each, At))
      Chosen.push_back(&Each);
  // The mark may be there for another architecture or compiler.
  if (Chosen.empty() || Function.Text.mentions("__grid_constant__"))
    return;

  const std::optional<unsigned> FileScope = Function.Text.fileScopeOffset();
  if (At.Target.CudaVersion < 1107 ||
      all_of(
          At.Target.Architectures,
          [](const auto &Arch) { return Arch.Macro < 700; }))
    return At.refuse("__grid_constant__ needs CUDA 11.7 and sm_70");
  if (!FileScope ||
      any_of(Source.tokens({*FileScope, Function.Text.body().Begin}),
             std::mem_fn(&RawToken::isDirective)))
    return At.refuse("its head differs between builds");
  if (isDeclaredElsewhere(Function))
    return At.refuse("another declaration of the kernel would have to agree");
  if (mayDefeatConst(Function))
    return At.refuse(
        "code that it runs could write through a pointer to const");

  EditBuilder Edits(Function);
  const std::string Macro = Edits.freshGlobalName(
      StringRef(At.Info.Stem).rtrim('_').upper() + "_GRID_CONSTANT");
  Edits.insert(
      *FileScope,
      formatv(
          "// Saves each thread of {0} a copy of the parameter. Needs sm_70 "
          "and CUDA 11.7.\n"
          "#if defined(__NVCC__) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= "
          "700 && \\\n"
          "{2}__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1107\n"
          "#define {1} __grid_constant__\n#else\n#define {1}\n#endif\n\n",
          At.Info.Name, Macro, Edits.indentStep()));
  for (const Local *Each : Chosen) {
    const VarDecl &Written = *Each->Decl;
    const RawToken &First =
        Source.tokenAt(Function.Text.offsetOf(Written.getBeginLoc()));
    if (!Written.getLocation().isFileID() ||
        !is_contained({"(", ","}, Source.tokenBefore(First.Begin).Text))
      return At.refuse(*Each, Each->Offset, "is declared through a macro");
    if (First.Text == "const")
      Edits.insert(First.End, " " + Macro);
    else
      Edits.insert(First.Begin,
                   (Written.getType().isConstQualified() ? "" : "const ") +
                       Macro + " ");
  }
  At.propose("grid-constant",
             "__grid_constant__ on " + counted(Chosen.size(), "parameter"),
             Edits, {.IsDefault = true});
}

} // namespace regtrim
